"""The error rate inside the reference's tagged spans, for each class of entity."""

from collections.abc import Iterator
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from werdict.errors import LimitError
from werdict.metrics.base import LivePart, Measurement, Metric
from werdict.metrics.written.tracing import revisions
from werdict.model.alignments import DELETION, INSERTION, SUBSTITUTION, Alignments, Tokens
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.counts import Ratio, ratio
from werdict.model.edits import Edits
from werdict.model.limits import Limits
from werdict.model.listed_order import in_listed_order, listed_steps
from werdict.model.metric_specs import ENTITY_PREFIX
from werdict.model.options import Options
from werdict.model.ragged import Indexes, encode, offsets_of
from werdict.model.schemas.analysis import EntityErrors
from werdict.model.tally import Tally
from werdict.text.tokenizer import Tokenizer

# Each class has its counts for every utterance.
MAX_CLASSES = 100
_POOLED = "entity_error_rate"
_COUNTS = ("reference_length", "substitutions", "deletions", "insertions")


class _Spans(NamedTuple):
    classes: Indexes
    rows: Indexes
    # Places among the reference's tokens.
    starts: Indexes
    ends: Indexes


def _spans(reference: Transcripts, tokenizer: Tokenizer, tokens: Tokens) -> tuple[list[str], _Spans]:
    """Return the classes' names and the spans. Cutting the text at the spans' ends shows their words."""
    listed = [spans or [] for spans in reference.entities or ()]
    every = list(chain.from_iterable(listed))
    labels, *bounds = (list(map(itemgetter(field), every)) for field in range(3))
    names = sorted(set(labels))
    rows = np.repeat(np.arange(len(listed)), list(map(len, listed)))
    # One character more for each text, so that even an empty one has a cut of its own.
    text = " ".join(reference.texts)
    text_starts = offsets_of(np.fromiter(map(len, reference.texts), np.int64, len(reference)) + 1)
    starts, ends = (np.array(column, np.int64) + text_starts[rows] for column in bounds)
    cuts = np.sort(np.concatenate([text_starts, starts, ends]))
    words = tokenizer.words([text[start:end] for start, end in pairwise(cuts.tolist())])
    row_starts, starts, ends = (
        words.offsets[np.searchsorted(cuts, places)] for places in (text_starts, starts, ends)
    )
    changes = revisions(tokenizer.word_vocabulary, Tokens(words.ids, row_starts), tokens)
    worded = starts < ends
    firsts, lasts = changes.locate(starts[worded])[0], changes.locate(ends[worded] - 1, last=True)[0]
    return names, _Spans(encode(labels, names)[worded], rows[worded], firsts, lasts + 1)


def _without_overlap(classes: Indexes, starts: Indexes, ends: Indexes) -> tuple[Indexes, Indexes]:
    """Shorten the spans so that no two of one class share a place."""
    apart = classes * (ends.max(initial=0) + 1)
    order = np.argsort(apart + starts, kind="stable")
    reached = np.zeros(len(order), np.intp)
    reached[order[1:]] = np.maximum.accumulate((apart + ends)[order])[:-1]
    starts = np.maximum(starts, reached - apart)
    return starts, np.maximum(starts, ends)


def _counts(spans: _Spans, edits: Edits) -> Indexes:
    """Return each span's words, substitutions, deletions and insertions, as four rows."""
    words = _without_overlap(spans.classes, spans.starts, spans.ends)
    # An insertion has the place of the word before it, and is inside a span if the next word is too.
    joints = _without_overlap(spans.classes, spans.starts, np.maximum(spans.starts, spans.ends - 1))
    counts = [words[1] - words[0]]
    for op, (starts, ends) in ((SUBSTITUTION, words), (DELETION, words), (INSERTION, joints)):
        places = edits.reference_positions[edits.ops == op]
        counts.append(np.searchsorted(places, ends) - np.searchsorted(places, starts))
    return np.stack(counts)


def _by_row(counts: Indexes, rows: Indexes, size: int) -> Ratio:
    sums = (np.bincount(rows, column, size) for column in (counts[1:].sum(axis=0), counts[0]))
    return Ratio(*(column.astype(np.int32) for column in sums))


def entity_errors(reference: Transcripts, by_word: Alignments, options: Options, label: str) -> Indexes:
    """Return the steps of a stored batch that are errors inside an entity of one class."""
    if not reference.entities:
        return np.zeros(0, np.intp)
    alignments, tokenizer = in_listed_order(by_word), Tokenizer(options)
    ids = tokenizer.literal([word or "_" for word in alignments.vocabulary]).ids
    names, spans = _spans(
        reference, tokenizer, alignments.reference._replace(ids=ids[alignments.reference.ids])
    )
    edits, own = Edits(alignments), spans.classes == (names.index(label) if label in names else -1)
    started = np.searchsorted(np.sort(spans.starts[own]), edits.reference_positions, "right")
    # An insertion is inside a span only if the word after it is.
    ended = np.searchsorted(np.sort(spans.ends[own]), edits.reference_positions + edits.inserted, "right")
    steps: Indexes = listed_steps(by_word)[edits.steps[started > ended]]
    return steps


class Entities(Metric):
    def validate(self, corpus: Corpus, options: Options, limits: Limits) -> None:
        classes = {span.label for spans in corpus.reference.entities or () for span in spans or ()}
        if len(classes) > MAX_CLASSES:
            detail = f"The entities have more than {MAX_CLASSES} classes."
            remedy = "Name each one's kind, such as PERSON. For single words and names, use `keywords`."
            raise LimitError("too_many_classes", detail, remedy, field="entities")

    def measure(self, part: LivePart) -> Measurement:
        by_word = part.in_unit("word")
        alignments = in_listed_order(by_word.alignments)
        names, spans = _spans(by_word.corpus.reference, by_word.aligner.tokenizer, alignments.reference)
        edits = Edits(alignments)
        counts = _counts(spans, edits)
        of_any_class = _counts(spans._replace(classes=np.zeros_like(spans.classes)), edits)
        pooled = _by_row(of_any_class, spans.rows, part.size)
        ratios, by_class = {_POOLED: pooled}, {}
        for code, name in enumerate(names):
            own = np.flatnonzero(spans.classes == code)
            ratios[ENTITY_PREFIX + name] = by_row = _by_row(counts[:, own], spans.rows[own], part.size)
            sums = dict(zip(_COUNTS, counts[:, own].sum(axis=1).tolist(), strict=True))
            by_class[name] = sums | {"rows": np.flatnonzero(by_row.numerators).tolist()}
        totals = {
            name: {"errors": int(errors.sum()), "reference_length": int(lengths.sum())}
            for name, (errors, lengths) in ratios.items()
        }
        return Measurement(totals, ratios, by_class)

    def values(self, totals: Tally) -> dict[str, float | None]:
        names = [_POOLED, *sorted(totals.keys() - {_POOLED})]
        return {name: ratio(totals[name]["errors"], totals[name]["reference_length"]) for name in names}

    def warnings(self, totals: Tally) -> Iterator[str]:
        if not totals[_POOLED]["reference_length"]:
            yield "No entity's span holds a word of the references, so the entity error rate is undefined."

    def entries(self, analysis: Tally) -> list[EntityErrors]:
        listed: list[EntityErrors] = []
        for name, found in analysis.items():
            length, substitutions, deletions, insertions = (found[count] for count in _COUNTS)
            errors = substitutions + deletions + insertions
            listed.append(
                {
                    "class": name,
                    "reference_length": length,
                    "substitutions": substitutions,
                    "deletions": deletions,
                    "insertions": insertions,
                    "errors": errors,
                    "error_rate": ratio(errors, length),
                }
            )
        return sorted(listed, key=lambda entry: (-entry["errors"], entry["class"]))
