"""The concept error rate: each side becomes the sequence of concepts that it expresses."""

import numpy as np

from werdict.errors import InputError
from werdict.model.alignments import Alignments, Tokens
from werdict.model.edits import Edits
from werdict.model.options import Options
from werdict.model.schemas.analysis import ConceptErrors
from werdict.model.tally import Tally
from werdict.text.phrase_lists import Phrases, as_tokens, job_phrases
from werdict.text.phrases import find_phrases


def _phrases(options: Options) -> tuple[list[str], list[int], Phrases]:
    """Every phrase as it was given, its concept's place, and the phrases normalized."""
    texts = [text for listed in options.concepts.values() for text in listed]
    owners = [place for place, listed in enumerate(options.concepts.values()) for _ in listed]
    return texts, owners, job_phrases(texts, options)


def check_concepts(options: Options) -> None:
    texts, owners, phrases = _phrases(options)
    names, seen = list(options.concepts), dict[bytes, int]()
    for place, owner in enumerate(owners):
        words = phrases.tokens.row(place).tobytes()
        if words and (rival := seen.setdefault(words, owner)) != owner:
            detail = (
                f"Once normalized, {texts[place]!r} expresses both {names[rival]!r} and {names[owner]!r}."
            )
            raise InputError("invalid_option", detail, "List it under one of them.", field="options.concepts")


def concept_tallies(alignments: Alignments, options: Options) -> tuple[Tally, Tally]:
    """The totals, and the figures for each concept."""
    # Here, so that reading a stored analysis does not load numba.
    from werdict.alignment.plain import align

    check_concepts(options)
    _, owners, phrases = _phrases(options)
    possible = phrases.within(alignments.vocabulary)
    concepts = np.array([owners[place] for place in possible], np.int32)

    def sequences(side: Tokens) -> Tokens:
        matches = find_phrases(side, as_tokens(list(possible.values())))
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
    return {"reference_count": int(counts.sum()), "errors": len(edits.steps)}, by_concept


def concept_errors(tally: Tally) -> list[ConceptErrors]:
    """Those with the most errors first."""
    listed: list[ConceptErrors] = [
        {
            "concept": concept,
            "reference_count": found["reference_count"],
            "substitutions": found["substitutions"],
            "deletions": found["deletions"],
            "insertions": found["insertions"],
        }
        for concept, found in tally.items()
    ]
    return sorted(
        listed, key=lambda one: (-one["substitutions"] - one["deletions"] - one["insertions"], one["concept"])
    )
