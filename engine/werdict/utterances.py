"""One utterance of a result, built only when someone looks at it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, overload

from werdict.alignments import DELETION, INSERTION, OPERATIONS, Step
from werdict.metrics import Metrics
from werdict.options import Options
from werdict.parts import Part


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
        hits, substitutions, deletions, insertions = self._part.counts[self._row].tolist()
        wrong = int(substitutions + deletions + insertions > 0)
        return Metrics(hits, substitutions, deletions, insertions, 1, wrong, self._options.unit)

    @cached_property
    def alignment(self) -> list[Step]:
        alignments, vocabulary = self._part.alignments, self._part.alignments.vocabulary
        said = (vocabulary[token] or None for token in alignments.reference.row(self._row).tolist())
        heard = (vocabulary[token] or None for token in alignments.hypothesis.row(self._row).tolist())
        return [
            Step(
                OPERATIONS[op],
                None if op == INSERTION else next(said),
                None if op == DELETION else next(heard),
            )
            for op in alignments.row_ops(self._row).tolist()
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "reference": self.reference,
            "hypothesis": self.hypothesis,
            "metrics": self.metrics.to_dict(),
            "alignment": [
                {"op": step.op, "reference": step.reference, "hypothesis": step.hypothesis}
                for step in self.alignment
            ],
        }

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
