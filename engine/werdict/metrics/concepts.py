"""The concept error rate: each side becomes the sequence of concepts that it expresses."""

from collections.abc import Iterator

import numpy as np

from werdict.errors import InputError
from werdict.metrics.base import LivePart, Measurement, Metric
from werdict.model.alignments import Tokens
from werdict.model.corpus import Corpus
from werdict.model.counts import Ratio, errors_and_lengths, ratio
from werdict.model.edits import Edits
from werdict.model.limits import Limits
from werdict.model.listed_order import in_listed_order
from werdict.model.options import Options
from werdict.model.schemas.analysis import ConceptErrors
from werdict.model.tally import Tally
from werdict.text.phrase_lists import Phrases, as_tokens, job_phrases
from werdict.text.phrases import find_phrases


def _phrases(options: Options) -> tuple[list[str], list[int], Phrases]:
    """Return every phrase as it was given, its concept's place, and the phrases normalized."""
    texts = [text for listed in options.concepts.values() for text in listed]
    owners = [place for place, listed in enumerate(options.concepts.values()) for _ in listed]
    return texts, owners, job_phrases(texts, options)


class ConceptErrorRate(Metric):
    def validate(self, corpus: Corpus, options: Options, limits: Limits) -> None:
        texts, owners, phrases = _phrases(options)
        names, seen = list(options.concepts), dict[bytes, int]()
        for place, owner in enumerate(owners):
            words = phrases.tokens.row(place).tobytes()
            if words and (rival := seen.setdefault(words, owner)) != owner:
                both = f"{names[rival]!r} and {names[owner]!r}"
                detail = f"Once normalized, {texts[place]!r} expresses both {both}."
                raise InputError(
                    "invalid_option", detail, "List it under one of them.", field="options.concepts"
                )

    def measure(self, part: LivePart) -> Measurement:
        # Here, so that reading a stored analysis does not load numba.
        from werdict.alignment.plain import align
        from werdict.text.spoken.phrase_styles import other_styles

        alignments, options = in_listed_order(part.in_unit("word").alignments), part.options
        _, owners, phrases = _phrases(options)
        owner_of = {form: owners[place] for place, form in phrases.within(alignments.vocabulary).items()}
        if options.traits.restyles:
            for place, _, form in other_styles(phrases, options, alignments.vocabulary):
                owner_of.setdefault(form, owners[place])
        concepts = np.array(list(owner_of.values()), np.int32)

        def sequences(side: Tokens) -> Tokens:
            matches = find_phrases(side, as_tokens(list(owner_of)))
            return Tokens(concepts[matches.phrases], np.searchsorted(matches.starts, side.offsets))

        names = list(options.concepts)
        aligned = align(names, sequences(alignments.reference), sequences(alignments.hypothesis))
        edits = Edits(aligned)
        counts = np.bincount(aligned.reference.ids, minlength=len(names))
        table = np.vstack([counts, edits.by_operation(edits.tokens, len(names))])
        rows: dict[int, set[int]] = {}
        for concept, row in zip(edits.tokens.tolist(), edits.rows.tolist(), strict=True):
            rows.setdefault(concept, set()).add(row)
        figures = ("reference_count", "substitutions", "deletions", "insertions")
        by_concept = {
            names[concept]: {
                **dict(zip(figures, table[:, concept].tolist(), strict=True)),
                "rows": sorted(rows.get(concept, ())),
            }
            for concept in np.flatnonzero(table.any(axis=0)).tolist()
        }
        totals = {"reference_count": int(counts.sum()), "errors": len(edits.steps)}
        return Measurement(
            totals, {"concept_error_rate": Ratio(*errors_and_lengths(aligned.counts))}, by_concept
        )

    def values(self, totals: Tally) -> dict[str, float | None]:
        return {"concept_error_rate": ratio(totals["errors"], totals["reference_count"])}

    def warnings(self, totals: Tally) -> Iterator[str]:
        if not totals["reference_count"]:
            yield "No concept's phrase occurs in the references, so the concept error rate is undefined."

    def entries(self, analysis: Tally) -> list[ConceptErrors]:
        listed: list[ConceptErrors] = [
            {
                "concept": concept,
                "reference_count": found["reference_count"],
                "substitutions": found["substitutions"],
                "deletions": found["deletions"],
                "insertions": found["insertions"],
            }
            for concept, found in analysis.items()
        ]
        return sorted(
            listed,
            key=lambda one: (-one["substitutions"] - one["deletions"] - one["insertions"], one["concept"]),
        )

    def absent_entries(self, analysis: Tally, options: Options) -> Iterator[ConceptErrors]:
        return (
            {"concept": concept, "reference_count": 0, "substitutions": 0, "deletions": 0, "insertions": 0}
            for concept in options.concepts
            if concept not in analysis
        )
