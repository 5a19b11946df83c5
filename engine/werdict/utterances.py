"""One utterance of a result, built only when someone looks at it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import overload

import numpy as np

from werdict.alignments import DELETION, INSERTION, OPERATIONS, SUBSTITUTION, Step
from werdict.metrics import Metrics
from werdict.options import Options
from werdict.parts import Part
from werdict.replies import StepDict, StripCell, UtteranceDict


def _step_dict(step: Step) -> StepDict:
    shown: StepDict = {"op": step.op, "reference": step.reference, "hypothesis": step.hypothesis}
    if step.raw_reference is not None:
        shown["raw_reference"] = step.raw_reference
    if step.raw_hypothesis is not None:
        shown["raw_hypothesis"] = step.raw_hypothesis
    return shown


@dataclass(frozen=True, repr=False)
class Utterance:
    _part: Part
    _row: int
    _options: Options

    @property
    def id(self) -> str:
        return self._part.labels.ids[self._row]

    @property
    def reference(self) -> str:
        return self._part.corpus.reference.texts[self._row]

    @property
    def hypothesis(self) -> str:
        return self._part.corpus.hypothesis.texts[self._row]

    @cached_property
    def metrics(self) -> Metrics:
        return Metrics.of_one(self._part.counts[self._row].tolist(), self._options.unit)

    @cached_property
    def alignment(self) -> list[Step]:
        return self.steps()

    def steps(self, start: int = 0, limit: int | None = None) -> list[Step]:
        """A window on the alignment."""
        alignments, vocabulary = self._part.alignments, self._part.alignments.vocabulary
        ops = alignments.row_ops(self._row)
        window = ops[start:][:limit].tolist()
        sides = []
        for tokens, absent in ((alignments.reference, INSERTION), (alignments.hypothesis, DELETION)):
            first = start and int(np.count_nonzero(ops[:start] != absent))
            ids = iter(tokens.row(self._row)[first : first + len(window)].tolist())
            sides.append([None if op == absent else vocabulary[next(ids)] or None for op in window])
        return list(map(Step, [OPERATIONS[op] for op in window], *sides))

    def error_strip(self, cells: int = 200) -> list[StripCell]:
        """Where the errors lie: the alignment in at most this many stretches of about equal length."""
        ops = self._part.alignments.row_ops(self._row)
        cells = min(cells, len(ops))
        places = np.arange(len(ops)) * cells // len(ops) if cells else np.zeros(0, int)
        table = np.bincount(places * 4 + ops[: len(places)], minlength=4 * cells).reshape(cells, 4).tolist()
        return [
            {
                "start": start,
                "length": sum(counts),
                "substitutions": counts[SUBSTITUTION],
                "deletions": counts[DELETION],
                "insertions": counts[INSERTION],
            }
            for start, counts in zip(accumulate(map(sum, table), initial=0), table, strict=False)
        ]

    def to_dict(self, start: int = 0, limit: int | None = None) -> UtteranceDict:
        """With at most `limit` steps of the alignment, from `start` on."""
        row, labels, corpus = self._row, self._part.labels, self._part.corpus
        shown: UtteranceDict = {
            "id": self.id,
            "reference": self.reference,
            "hypothesis": self.hypothesis,
            "metrics": self.metrics.to_dict(),
            "alignment": list(map(_step_dict, self.steps(start, limit))),
            "alignment_start": start,
            "alignment_length": self.metrics.hits + self.metrics.errors,
        }
        if speaker := labels.speakers and labels.speakers[row]:
            shown["speaker"] = speaker
        if recording := labels.recordings and labels.recordings[row]:
            shown["recording"] = recording
        if metadata := {
            key: column[row] for key, column in labels.metadata.items() if column[row] is not None
        }:
            shown["metadata"] = metadata
        if corpus.missing and corpus.missing[row]:
            shown["missing"] = True
        return shown

    def __repr__(self) -> str:
        return f"Utterance(id={self.id!r}, errors={self.metrics.errors})"


class Utterances(Sequence[Utterance]):
    def __init__(self, parts: Sequence[Part], options: Options) -> None:
        self._parts, self._options = parts, options
        self._starts = [0, *accumulate(part.size for part in parts)]

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Utterance]:
        return (Utterance(part, row, self._options) for part in self._parts for row in range(part.size))

    @overload
    def __getitem__(self, index: int) -> Utterance: ...

    @overload
    def __getitem__(self, index: slice) -> list[Utterance]: ...

    def __getitem__(self, index: int | slice) -> Utterance | list[Utterance]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        row = range(len(self))[index]
        part = bisect_right(self._starts, row) - 1
        return Utterance(self._parts[part], row - self._starts[part], self._options)
