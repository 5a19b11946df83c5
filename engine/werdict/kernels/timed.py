"""Alignment in which two words can be paired only if their times overlap.

The table holds gains: a pair gains something, and a deletion or an insertion nothing. So a word of the
reference changes only the few columns that are near it in time.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from werdict.kernels.compiler import kernel, subroutine
from werdict.model.alignments import Ids, Offsets
from werdict.model.ragged import Floats, Integers


class Timed(NamedTuple):
    """Sequences of words end to end, such as one for each speaker. Their times need not rise."""

    ids: Ids
    offsets: Offsets
    starts: Floats
    ends: Floats


class Streams(NamedTuple):
    """A hypothesis, with two bounds that do rise within each of its streams."""

    words: Timed
    latest_end_so_far: Floats
    earliest_start_to_come: Floats


@kernel
def as_streams(words: Timed) -> Streams:
    latest, earliest = words.ends.copy(), words.starts.copy()
    for stream in range(len(words.offsets) - 1):
        first, end = words.offsets[stream], words.offsets[stream + 1]
        for step in range(1, end - first):
            latest[first + step] = max(latest[first + step], latest[first + step - 1])
            earliest[end - 1 - step] = min(earliest[end - 1 - step], earliest[end - step])
    return Streams(words, latest, earliest)


@subroutine
def window(hypothesis: Streams, first: int, end: int, start_time: float, end_time: float) -> tuple[int, int]:
    """Narrow some words of one stream to a range outside which none overlaps the given times."""
    low, high = first, end
    while low < high:
        middle = (low + high) >> 1
        is_past = hypothesis.latest_end_so_far[uint64(middle)] > start_time
        low, high = (low, middle) if is_past else (middle + 1, high)
    first, high = low, end
    while low < high:
        middle = (low + high) >> 1
        is_past = hypothesis.earliest_start_to_come[uint64(middle)] >= end_time
        low, high = (low, middle) if is_past else (middle + 1, high)
    return first, low


@subroutine
def _raise(rows: NDArray[Any], column: int, lanes: int, gain: int) -> None:
    """Raise a column to the one before it plus a gain."""
    if lanes == 1:
        rows[uint64(column)] = max(rows[uint64(column)], rows[uint64(column - 1)] + gain)
        return
    before, here = rows[(column - 1) * lanes :], rows[column * lanes :]
    step = rows.dtype.type(gain)
    for lane in range(lanes):
        here[lane] = max(here[lane], rows.dtype.type(before[lane] + step))


@subroutine
def advance(
    rows: NDArray[Any],
    lanes: int,
    reference: Timed,
    sequence: int,
    hypothesis: Streams,
    first: int,
    end: int,
    hit: int,
    substitution: int,
) -> None:
    """Carry rows of the table through a sequence of the reference, against the words from `first` to `end`.

    `rows[column * lanes + lane]` is the best gain in one of several independent rows, which never fall.
    """
    words, settled = hypothesis.words, 0
    for word in range(reference.offsets[sequence], reference.offsets[sequence + 1]):
        start_time, end_time = reference.starts[word], reference.ends[word]
        low, high = window(hypothesis, first, end, start_time, end_time)
        if low == high:
            continue
        for column in range(settled + 1, high - first + 1):
            _raise(rows, column, lanes, 0)
        for other in range(high - 1, low - 1, -1):
            if words.starts[uint64(other)] < end_time and start_time < words.ends[uint64(other)]:
                gain = hit if words.ids[uint64(other)] == reference.ids[word] else substitution
                _raise(rows, other - first + 1, lanes, gain)
        settled = low - first + 1
    for column in range(settled + 1, end - first + 1):
        _raise(rows, column, lanes, 0)


@kernel
def pair_gains(reference: Timed, hypothesis: Streams, hit: int, substitution: int) -> Integers:
    """Return the best gain of each reference sequence against each stream."""
    offsets = hypothesis.words.offsets
    gains = np.zeros((len(reference.offsets) - 1, len(offsets) - 1), np.int64)
    for sequence in range(gains.shape[0]):
        for stream in range(gains.shape[1]):
            first, end = offsets[stream], offsets[stream + 1]
            row = np.zeros(end - first + 1, np.int64)
            advance(row, 1, reference, sequence, hypothesis, first, end, hit, substitution)
            gains[sequence, stream] = row[-1]
    return gains


@kernel
def windows(reference: Timed, hypothesis: Streams, stream: int) -> tuple[Integers, Integers, Integers]:
    """For each sequence, return the range of the stream's words in reach, and the cells to fill."""
    first, end = hypothesis.words.offsets[stream], hypothesis.words.offsets[stream + 1]
    size = len(reference.offsets) - 1
    firsts, ends, cells = np.full(size, end), np.full(size, first), np.zeros(size, np.int64)
    for sequence in range(size):
        previous = -1
        for word in range(reference.offsets[sequence], reference.offsets[sequence + 1]):
            low, high = window(hypothesis, first, end, reference.starts[word], reference.ends[word])
            if low < high:
                firsts[sequence], ends[sequence] = min(firsts[sequence], low), max(ends[sequence], high)
                cells[sequence] += high - (min(low, previous) if previous >= 0 else low)
                previous = low
    return firsts, ends, cells
