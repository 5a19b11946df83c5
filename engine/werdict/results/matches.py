"""The steps of an utterance's alignment that a query's filters are about."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from werdict.analysis.hallucinations import flag_spans
from werdict.analysis.occurrences import Sought, find_steps, readings_of
from werdict.analysis.query import UtteranceQuery
from werdict.analysis.word_classes import KINDS, find_kinds
from werdict.model.alignments import OPERATIONS
from werdict.model.edits import Edits
from werdict.model.options import Options
from werdict.model.part import Part
from werdict.model.ragged import Indexes
from werdict.results.result import Result
from werdict.results.utterance import Utterance

POINTING_FILTERS = ("word", "word_kind", "flag", "keyword", "concept", "entity", "mark")


def points_to_steps(query: UtteranceQuery) -> bool:
    """Whether a query is about some steps of an utterance, and not about all of it or all of its errors."""
    return query.error in OPERATIONS or any(getattr(query, name) is not None for name in POINTING_FILTERS)


def find_matches(result: Result, query: UtteranceQuery, rows: Sequence[int]) -> dict[int, list[list[int]]]:
    """Return, for each row, the start and end of each run of steps that the query is about, in order."""
    found = {}
    for start, group in groupby(sorted(rows), lambda row: row - result.locate(row)[1]):
        part = result.locate(start)[0]
        filters = list(_spans(part, query, result.options))
        for row in group:
            first, end = part.alignments.op_offsets[row - start :][:2].tolist()
            spans = [] if query.mark is None else _wrong_marks(result.utterances[row], query.mark)
            for readings in filters:
                own = (each[(each[:, 0] >= first) & (each[:, 0] < end)] - first for each in readings)
                spans += next((each.tolist() for each in own if len(each)), [])
            found[row] = _merged(spans)
    return found


def _spans(part: Part, query: UtteranceQuery, options: Options) -> Iterator[list[Indexes]]:
    """Yield the first and last steps of each filter's matches, under each way to read that filter."""
    alignments, edits = part.alignments, Edits(part.alignments)

    def steps_of(readings: list[Sought]) -> list[Indexes]:
        return [find_steps(alignments, sought) for sought in readings]

    def single(steps: Indexes) -> list[Indexes]:
        return [np.column_stack([steps, steps])]

    if query.word is not None:
        yield steps_of(readings_of(query.word, query.replaced_by, query.error, options))
    if query.keyword is not None:
        yield steps_of(readings_of(query.keyword, None, None, options))
    for phrase in options.concepts.get(query.concept or "", ()):
        yield steps_of(readings_of(phrase, None, "any", options))
    if query.word_kind is not None:
        texts = part.corpus.reference.chosen_texts(alignments.chosen)
        kinds = find_kinds(texts, alignments, edits, options).of_errors(edits)
        yield single(edits.steps[kinds == KINDS.index(query.word_kind)])
    if query.entity is not None and options.unit == "word":
        # Here, so that reading a stored analysis does not load numba.
        from werdict.metrics.written.entities import entity_errors

        yield single(entity_errors(part.corpus.reference, alignments, options, query.entity))
    for flag, (steps, lengths) in flag_spans(alignments, edits, options.unit).items() if query.flag else ():
        if query.flag in (flag, "any"):
            yield [np.column_stack([steps, steps + lengths - 1])]
    if query.error in OPERATIONS and all(getattr(query, name) is None for name in POINTING_FILTERS):
        yield single(edits.steps[edits.ops == OPERATIONS.index(query.error)])


def _wrong_marks(utterance: Utterance, mark: str) -> list[list[int]]:
    from werdict.metrics.written.marks import ends_with

    return [
        [place, place]
        for place, step in enumerate(utterance.alignment)
        if ends_with(step.raw_reference or step.reference or "", mark)
        != ends_with(step.raw_hypothesis or step.hypothesis or "", mark)
    ]


def _merged(spans: list[list[int]]) -> list[list[int]]:
    """Join spans that share a step, and give each its end in place of its last step."""
    runs: list[list[int]] = []
    for first, last in sorted(spans):
        if runs and first < runs[-1][1]:
            runs[-1][1] = max(runs[-1][1], last + 1)
        else:
            runs.append([first, last + 1])
    return runs
