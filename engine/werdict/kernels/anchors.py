"""Guess where the hypothesis has each reference word, to guide the search for an interleaving."""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from werdict.kernels.compiler import kernel, subroutine
from werdict.kernels.vectors import VECTOR_BYTES, bits, load
from werdict.model.alignments import Ids, Offsets
from werdict.model.ragged import Integers

_LANES = VECTOR_BYTES // 4
_LONGEST_RUN = 16


@subroutine
def _longest_run(words: Ids, hypothesis: Ids, expected: int, reach: int) -> tuple[int, int]:
    """Return the length and the column of the nearest of the longest matches, of two words at least."""
    longest, found, size = 0, 0, len(hypothesis) - _LANES
    for start in range(max(expected - reach, 0), min(expected + reach, size), _LANES):
        pairs = bits(load(hypothesis, start) == words[0]) & bits(load(hypothesis, start + 1) == words[1])
        for lane in range(_LANES if pairs else 0):
            if pairs >> uint64(lane) & uint64(1):
                column, length = start + lane, 2
                while length < len(words) and hypothesis[column + length] == words[length]:
                    length += 1
                if length > longest or (length == longest and abs(column - expected) < abs(found - expected)):
                    longest, found = length, column
    return longest, found


@kernel
def anchor_words(
    words: Ids, offsets: Offsets, hypothesis: Ids, expected: Integers, reach: int
) -> tuple[Integers, NDArray[np.bool_]]:
    """Return each word's likely column, and whether a run of its turn's words was found there.

    The hypothesis ends in a vector of spare places. A word outside such runs is put beside one of its turn.
    """
    columns, anchored = expected.copy(), np.zeros(len(words), np.bool_)
    for turn in range(len(offsets) - 1):
        word, end, previous = offsets[turn], offsets[turn + 1], -1
        while word < end:
            length = column = 0
            # One run that is found by chance must not lead the rest of a long turn astray.
            near = previous if previous >= 0 and abs(previous - expected[word]) < reach else expected[word]
            if word + 1 < end:
                length, column = _longest_run(
                    words[word : min(word + _LONGEST_RUN, end)], hypothesis, near, reach
                )
            # Two words also meet by chance, so they count only as a turn or soon after the previous run.
            if length > 2 or (length and (end - offsets[turn] == 2 or 0 <= column - previous < _LANES)):
                if previous < 0:
                    columns[offsets[turn] : word] = column
                for step in range(length):
                    columns[word + step], anchored[word + step] = column + step, True
                word, previous = word + length, column + length
            else:
                columns[word] = near
                word += 1
    return columns, anchored
