"""The unit of sampling. One speaker's errors go together, so their utterances are not separate evidence."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from werdict.alignments import Counts
from werdict.corpus import Labels

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
SamplingUnit = Literal["speaker", "recording", "utterance", "stretch"]
_KINDS: tuple[SamplingUnit, ...] = ("speaker", "recording", "utterance")


class Sampling(TypedDict):
    """What was taken as independent evidence, and how many there were."""

    unit: SamplingUnit
    units: int


def errors_and_lengths(counts: Counts) -> tuple[Integers, Integers]:
    hits, substitutions, deletions, insertions = counts.T
    wrong = np.add(substitutions, deletions, dtype=np.int64)
    return wrong + insertions, wrong + hits


def _number(names: list[str | None]) -> Integers:
    """Equal names get equal numbers, and an unknown one gets -1."""
    numbers = {name: number if name else -1 for number, name in enumerate(dict.fromkeys(names))}
    return np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))


class Units:
    """Utterances gathered into units, within each of some groups, such as slices.

    A group's unit is the speaker if it has several, else the recording if it has several, else the
    utterance. An utterance that lacks the label is a unit by itself.
    """

    def __init__(self, labels: Labels, groups: Integers | None = None, group_count: int = 1) -> None:
        groups = np.zeros(len(labels.ids), np.int64) if groups is None else groups
        self.group_count = group_count
        self._kinds = np.full(group_count, _KINDS.index("utterance"))
        self._of_row = np.full(len(groups), -1)
        # The group that each unit lies in.
        self.groups: Integers = np.empty(0, np.int64)
        for kind, names in enumerate((labels.speakers, labels.recordings)):
            undecided = self._kinds > kind
            if names and undecided.any():
                self._gather(kind, _number(names), groups, undecided)
        alone = np.flatnonzero(self._of_row < 0)
        self._of_row[alone] = len(self.groups) + np.arange(len(alone))
        self.groups = np.concatenate([self.groups, groups[alone]])

    def _gather(self, kind: int, names: Integers, groups: Integers, undecided: NDArray[np.bool_]) -> None:
        rows = np.flatnonzero((names >= 0) & undecided[groups])
        pairs, pair_of_row = np.unique(groups[rows] * len(names) + names[rows], return_inverse=True)
        pair_groups = pairs // len(names)
        several = np.bincount(pair_groups, minlength=self.group_count) > 1
        kept = several[pair_groups]
        self._of_row[rows] = np.where(kept, len(self.groups) + np.cumsum(kept) - 1, -1)[pair_of_row]
        self.groups = np.concatenate([self.groups, pair_groups[kept]])
        self._kinds[several] = kind

    def totals(self, values: Integers) -> Floats:
        """Add one value an utterance up to one a unit."""
        return np.bincount(self._of_row, values, len(self.groups)).astype(np.float64, copy=False)

    def samplings(self) -> list[Sampling]:
        """One a group."""
        sizes = np.bincount(self.groups, minlength=self.group_count).tolist()
        return [
            {"unit": _KINDS[kind], "units": size}
            for kind, size in zip(self._kinds.tolist(), sizes, strict=True)
        ]
