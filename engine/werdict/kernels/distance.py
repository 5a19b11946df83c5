"""The edit distance, and the cells through which every minimal alignment passes.

The table has a row for each reference token. It is swept in strips of 512 rows by Myers's bit-parallel
method, which keeps only the differences between neighbouring cells. Cells outside the swept columns count
as reached by insertions and deletions, so every value is a real path's cost, and exact on minimal paths.
"""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from werdict.kernels.compiler import subroutine
from werdict.kernels.vectors import VECTOR_BYTES, lane_numbers, last_lane, load_each, shift_in, where
from werdict.model.alignments import Ids

Masks = NDArray[np.uint64]
Deltas = NDArray[np.int8]
Marks = NDArray[np.int64]

# A strip is one vector of 64-bit words.
WORDS = VECTOR_BYTES // 8
STRIP = 64 * WORDS
# The columns of `marks`: one row for each saved table row.
_ROW, _LEFT, _RIGHT, _RIGHT_COST, _SAVED_END = range(5)
MARK_COLUMNS = 5
_ALL, _TOP = ~uint64(0), uint64(63)


@subroutine
def _advance(equal: Any, rises: Any, falls: Any, no_rise_in: Any, fall_in: Any) -> tuple[Any, Any, Any, Any]:
    """Move 64 rows on by one column: their new vertical differences, and the horizontal one below them."""
    level = (((equal & rises) + rises + fall_in) ^ rises) | equal | falls
    no_rise, fall = (falls ^ _ALL) & (level | rises), rises & level
    shifted_no_rise, shifted_fall = no_rise + no_rise + no_rise_in, fall + fall + fall_in
    rises, falls = shifted_fall | ((level ^ _ALL) & shifted_no_rise), (shifted_no_rise ^ _ALL) & level
    return rises, falls, no_rise >> _TOP, fall >> _TOP


@subroutine
def _rows_from(first: int) -> uint64:
    return uint64(0) if first >= 64 else _ALL << uint64(max(first, 0))


@subroutine
def _sweep_word(hypothesis: Ids, spare: int, deltas: Deltas, masks: Masks) -> None:
    rises, falls = _rows_from(spare), uint64(0)
    for column in range(len(deltas)):
        equal = masks[uint64(hypothesis[column] * WORDS + WORDS - 1)]
        above = deltas[column]
        rises, falls, no_rise, fall = _advance(equal, rises, falls, uint64(above < 1), uint64(above < 0))
        deltas[column] = uint64(1) - no_rise - fall


@subroutine
def _sweep_vector(hypothesis: Ids, first: int, step: int, spare: int, deltas: Deltas, masks: Masks) -> None:
    """Sweep a strip with vectors. Each 64-bit word lags a column behind the one above, for its carries."""
    words = lane_numbers(masks)
    falls = no_rise = fall = words ^ words
    rises = initial = falls
    for word in range(WORDS - 1, -1, -1):
        rises = initial = shift_in(initial, _rows_from(spare - 64 * word))
    places = words
    for column in range(len(deltas) + WORDS - 1):
        inside = uint64(min(column, len(deltas) - 1))
        places = shift_in(places + 1, hypothesis[uint64(first + step * np.int64(inside))] * WORDS)
        no_rise, fall = shift_in(no_rise, deltas[inside] < 1), shift_in(fall, deltas[inside] < 0)
        rises, falls, no_rise, fall = _advance(load_each(masks, places), rises, falls, no_rise, fall)
        if column >= WORDS - 1:
            deltas[uint64(column - WORDS + 1)] = uint64(1) - last_lane(no_rise + fall)
        else:
            rises, falls = where(words > column, initial, rises), where(words > column, 0, falls)


@subroutine
def _sweep(
    reference: Ids,
    hypothesis: Ids,
    backward: bool,
    top: int,
    height: int,
    left: int,
    deltas: Deltas,
    masks: Masks,
) -> None:
    """Carry the horizontal differences from column `left` on down through one strip."""
    step = -1 if backward else 1
    first_row = len(reference) - 1 - top if backward else top
    # A short strip is always the first. Its spare rows lie above the table, where they change nothing.
    spare = STRIP - height
    for row in range(height):
        token = reference[uint64(first_row + step * row)]
        masks[uint64(token * WORDS + ((spare + row) >> 6))] |= uint64(1) << uint64((spare + row) & 63)
    if height <= 64:
        _sweep_word(hypothesis, 64 - height, deltas, masks)
    elif len(deltas):
        _sweep_vector(
            hypothesis, len(hypothesis) - 1 - left if backward else left, step, spare, deltas, masks
        )
    for row in range(height):
        masks[uint64(reference[uint64(first_row + step * row)] * WORDS + ((spare + row) >> 6))] = 0


@subroutine
def _sum(deltas: Deltas) -> int:
    total = 0
    for column in range(len(deltas)):
        total += deltas[column]
    return total


@subroutine
def _forward(
    reference: Ids, hypothesis: Ids, bound: int, masks: Masks, deltas: Deltas, saved: Deltas, marks: Marks
) -> tuple[int, int, int]:
    """Sweep the cells that a path within `bound` could use, saving as many rows as fit.

    Returns the last row that such a path reaches, the distance if that is the last, and the number of marks.
    """
    rows, columns = len(reference), len(hypothesis)
    gap = columns - rows
    interval = STRIP * (rows // STRIP * min(columns, bound) // len(saved) + 1)
    deltas[:columns] = 1
    row = left = left_cost = right = right_cost = reach = marked = saved_end = 0
    while row < rows:
        height = (rows - row - 1) % STRIP + 1
        # The furthest diagonal from which a path can still return to the last cell within the bound.
        furthest = (bound - right_cost + right - row + gap) // 2
        reach = max(reach, min(columns, row + height + furthest))
        left_cost += height
        right = reach
        _sweep(reference, hypothesis, False, row, height, left, deltas[left:right], masks)
        right_cost = left_cost + _sum(deltas[left:right])
        row += height
        while left_cost + abs(gap - left + row) > bound:
            if left == right:
                return row - height, 0, 0
            left_cost += deltas[left]
            left += 1
        while right_cost + abs(gap - right + row) > bound:
            right -= 1
            right_cost -= deltas[right]
        if row < rows and (rows - row) % interval == 0:
            for column in range(left, right):
                saved[uint64(saved_end + column - left)] = deltas[uint64(column)]
            saved_end += right - left
            marks[marked, _ROW], marks[marked, _SAVED_END] = row, saved_end
            marks[marked, _LEFT], marks[marked, _RIGHT], marks[marked, _RIGHT_COST] = left, right, right_cost
            marked += 1
    return rows, right_cost, marked


@subroutine
def edit_distance(
    reference: Ids, hypothesis: Ids, masks: Masks, deltas: Deltas, saved: Deltas, marks: Marks
) -> tuple[int, int]:
    """Return the distance, and how many rows were saved and marked for `find_cuts`."""
    rows, columns = len(reference), len(hypothesis)
    gap, most = abs(columns - rows), max(rows, columns)
    slack = most if rows <= 2 * STRIP else STRIP // 2
    while True:
        reached, distance, marked = _forward(
            reference, hypothesis, min(gap + slack, most), masks, deltas, saved, marks
        )
        if reached == rows:
            return distance, marked
        # Errors tend to be spread evenly, so how far this bound got tells what the whole pair needs.
        # Only a sweep that got far is trusted with the final guess, since one that overshoots is dear.
        needed = slack * rows // (reached + STRIP // 2)
        slack = max(needed * 9 // 8, slack * 9 // 8) if needed < 5 * slack else min(needed // 3, 8 * slack)


@subroutine
def find_cuts(
    reference: Ids,
    hypothesis: Ids,
    distance: int,
    masks: Masks,
    deltas: Deltas,
    saved: Deltas,
    marks: Marks,
    cuts: Marks,
) -> int:
    """Write (row, column, cost so far), last first, for each marked row with just one cell on a minimal path.

    This sweeps from the end. The saved costs from the start are exact, so very few columns are needed.
    """
    rows, columns = len(reference), len(hypothesis)
    deltas[:columns] = 1
    # On the row last swept, minimal paths use the columns from `first` to `last`.
    row, first, last, first_cost, last_remainder = rows, columns, columns, distance, 0
    reach = found = 0
    for mark in range(len(marks) - 1, -1, -1):
        height = row - marks[mark, _ROW]
        base = marks[mark, _SAVED_END] - marks[mark, _RIGHT]
        start = min(last, marks[mark, _RIGHT])
        start_cost = marks[mark, _RIGHT_COST] - _sum(saved[base + start : marks[mark, _SAVED_END]])
        stop, cost = start, start_cost
        while stop > marks[mark, _LEFT] and cost + first - stop - height <= first_cost:
            stop -= 1
            cost -= saved[uint64(base + stop)]

        reach = max(reach, columns - stop)
        for top in range(rows - row, rows - row + height, STRIP):
            _sweep(
                reference, hypothesis, True, top, STRIP, columns - last, deltas[columns - last : reach], masks
            )
        row -= height

        remainder, cost = last_remainder + height + _sum(deltas[columns - last : columns - start]), start_cost
        last = -1
        for column in range(start, stop - 1, -1):
            if cost + remainder == distance:
                first, first_cost = column, cost
                if last < 0:
                    last, last_remainder = column, remainder
            if column > stop:
                cost -= saved[uint64(base + column - 1)]
                remainder += deltas[uint64(columns - column)]
        if first == last:
            cuts[found, 0], cuts[found, 1], cuts[found, 2] = row, first, first_cost
            found += 1
    return found
