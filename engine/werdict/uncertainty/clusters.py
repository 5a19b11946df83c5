"""The unit of sampling. One speaker's errors go together, so their utterances are not separate evidence."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from werdict.model.corpus import Labels
from werdict.model.ragged import Floats, Integers
from werdict.model.schemas.result import Sampling, SamplingUnit

_KINDS: tuple[SamplingUnit, ...] = ("speaker", "recording", "utterance")
_RECORDING, _UTTERANCE = _KINDS.index("recording"), _KINDS.index("utterance")


def _number(names: Sequence[str | None]) -> Integers:
    """Number the names: equal ones get equal numbers, and an unknown one gets -1."""
    numbers = {name: number if name else -1 for number, name in enumerate(dict.fromkeys(names))}
    return np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))


def are_roles(speakers: Integers, recordings: Integers) -> bool:
    """Whether labels such as agent and customer, or 0 and 1, stand for other people in each recording.

    So it seems when most recordings hold several labels, and one label turns up in most recordings.
    """
    size, known = max(speakers.max(), recordings.max()) + 1, (speakers >= 0) & (recordings >= 0)
    speakers, recordings = speakers[known], recordings[known]
    one_voice = np.full(size, -1)
    one_voice[recordings] = speakers
    count = np.count_nonzero(one_voice >= 0)
    shared = np.count_nonzero(np.bincount(recordings[one_voice[recordings] != speakers]))
    if count < 2 or 2 * shared <= count:
        return False
    appearances = np.unique(recordings * size + speakers)
    return bool(2 * np.bincount(appearances % size).max() > count)


class Sources:
    """Who or what each utterance came from, as numbers, with the label that makes the better unit first.

    `recordings` are given for a metric that is counted by recording. They are then the only unit.
    """

    def __init__(self, labels: Labels, recordings: list[str] | None = None) -> None:
        self.size = len(labels.ids)
        self.fewest_units = 1 if recordings else 2
        columns = (
            [(_RECORDING, recordings)] if recordings else [*enumerate((labels.speakers, labels.recordings))]
        )
        self.columns = [(kind, _number(names)) for kind, names in columns if names]
        if len(self.columns) == 2 and are_roles(self.columns[0][1], self.columns[1][1]):
            self.columns.reverse()


class Clusters:
    """Utterances gathered into units, within each of some groups, such as slices.

    A group's unit is the speaker if it has several, else the recording if it has several, else the
    utterance. Where the speakers are roles, the recording comes first. An utterance that lacks the label is a
    unit by itself.
    """

    def __init__(self, sources: Sources, groups: Integers | None = None, group_count: int = 1) -> None:
        groups = np.zeros(sources.size, np.int64) if groups is None else groups
        self.group_count, self._fewest = group_count, sources.fewest_units
        self._kinds = np.full(group_count, _UTTERANCE)
        self._of_row = np.full(len(groups), -1)
        # The group that each unit lies in.
        self.groups: Integers = np.empty(0, np.int64)
        for kind, numbers in sources.columns:
            if (undecided := self._kinds == _UTTERANCE).any():
                self._gather(kind, numbers, groups, undecided)
        alone = np.flatnonzero(self._of_row < 0)
        self._of_row[alone] = len(self.groups) + np.arange(len(alone))
        self.groups = np.concatenate([self.groups, groups[alone]])

    def _gather(self, kind: int, names: Integers, groups: Integers, undecided: NDArray[np.bool_]) -> None:
        rows = np.flatnonzero((names >= 0) & undecided[groups])
        pairs, pair_of_row = np.unique(groups[rows] * len(names) + names[rows], return_inverse=True)
        pair_groups = pairs // len(names)
        several = np.bincount(pair_groups, minlength=self.group_count) >= self._fewest
        kept = several[pair_groups]
        self._of_row[rows] = np.where(kept, len(self.groups) + np.cumsum(kept) - 1, -1)[pair_of_row]
        self.groups = np.concatenate([self.groups, pair_groups[kept]])
        self._kinds[several] = kind

    def totals(self, values: Integers) -> Floats:
        """Add one value an utterance up to one a unit."""
        return np.bincount(self._of_row, values, len(self.groups)).astype(np.float64, copy=False)

    def samplings(self) -> list[Sampling]:
        """Return each group's sampling unit and their number."""
        sizes = np.bincount(self.groups, minlength=self.group_count).tolist()
        return [
            {"unit": _KINDS[kind], "units": size}
            for kind, size in zip(self._kinds.tolist(), sizes, strict=True)
        ]
