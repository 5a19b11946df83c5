"""Find where string-rewriting rules apply: from left to right, and at each place the first that fits."""

import numpy as np
from numpy.typing import NDArray

from werdict.kernels.compiler import kernel, subroutine
from werdict.model.alignments import Ids, Offsets

# A rule is three strings in a row: what it replaces, and what must stand before and after that.
FIELDS = 3


@subroutine
def _stands_at(wanted: Ids, place: int, text: Ids, surroundings: Ids) -> bool:
    if place < 0 or place + len(wanted) > len(text):
        return False
    for index in range(len(wanted)):
        if wanted[index] != text[place + index] and wanted[index] != surroundings[place + index]:
            return False
    return True


@subroutine
def _first_from(strings: Ids, offsets: Offsets, low: int, high: int, depth: int, character: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if strings[offsets[FIELDS * middle] + depth] < character:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def find_rewrites(
    text: Ids, surroundings: Ids, strings: Ids, offsets: Offsets, ranks: Ids
) -> NDArray[np.int64]:
    """The place and rule of each rewrite. Rules are sorted by what they replace, and the lowest rank wins.

    A context may match `surroundings` in place of `text`.
    """
    found, count, place = np.empty((len(text), 2), np.int64), 0, 0
    while place < len(text):
        low, high, best, end = 0, len(ranks), -1, place
        while low < high and end < len(text):
            low = _first_from(strings, offsets, low, high, end - place, text[end])
            high = _first_from(strings, offsets, low, high, end - place, text[end] + 1)
            end += 1
            while low < high and offsets[FIELDS * low + 1] - offsets[FIELDS * low] == end - place:
                before = strings[offsets[FIELDS * low + 1] : offsets[FIELDS * low + 2]]
                after = strings[offsets[FIELDS * low + 2] : offsets[FIELDS * low + 3]]
                if (
                    (best < 0 or ranks[low] < ranks[best])
                    and _stands_at(before, place - len(before), text, surroundings)
                    and _stands_at(after, end, text, surroundings)
                ):
                    best = low
                low += 1
        if best >= 0:
            found[count, 0], found[count, 1] = place, best
            count += 1
        place += 1 if best < 0 else offsets[FIELDS * best + 1] - offsets[FIELDS * best]
    return found[:count]
