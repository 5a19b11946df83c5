"""Array operations on the sequences of a batch."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from werdict.alignments import Ids, Offsets

Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]
_Value = TypeVar("_Value", bound=Hashable)


def rows_of(positions: Indexes, offsets: Offsets) -> Indexes:
    """The sequence that each position lies in. The positions must be sorted."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(np.searchsorted(positions, offsets)))


def spread(starts: NDArray[Any], lengths: NDArray[Any]) -> Indexes:
    """Every position of some spans, one span after another."""
    ends = np.cumsum(lengths)
    positions: Indexes = np.repeat(starts - (ends - lengths), lengths) + np.arange(lengths.sum())
    return positions


def runs(positions: Indexes, rows: Indexes) -> tuple[Indexes, Indexes]:
    """The start and length of each run of consecutive positions within a row."""
    begins = np.ones(len(positions), bool)
    begins[1:] = (np.diff(positions) != 1) | (np.diff(rows) != 0)
    firsts = np.flatnonzero(begins)
    return positions[firsts], np.diff(firsts, append=len(positions))


def distinct(places: Indexes | Ids) -> list[int]:
    """Each once, in order."""
    found: list[int] = np.flatnonzero(np.bincount(places)).tolist()
    return found


def encode(values: Sequence[_Value], known: Sequence[_Value]) -> Indexes:
    """The place of each value among the known ones."""
    places = {value: place for place, value in enumerate(known)}
    return np.fromiter(map(places.__getitem__, values), np.intp, len(values))
