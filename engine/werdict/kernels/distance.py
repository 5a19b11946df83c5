"""The edit distance, and the cells through which every minimal alignment passes.

The table has a row for each reference token. It is swept in strips of 256 rows by Myers's bit-parallel
method, which keeps only the differences between neighbouring cells. Cells outside the swept columns count
as reached by insertions and deletions, so every value is a real path's cost, and exact on minimal paths.
"""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from werdict.alignments import Ids
from werdict.kernels.compiler import subroutine

Masks = NDArray[np.uint64]
Deltas = NDArray[np.int8]
Marks = NDArray[np.int64]

STRIP = 256
# The columns of `marks`: one row for each saved table row.
_ROW, _LEFT, _RIGHT, _RIGHT_COST, _SAVED_END = range(5)
MARK_COLUMNS = 5
_ONE, _TOP = uint64(1), uint64(63)


@subroutine
def _advance(
    equal: uint64, rises: uint64, falls: uint64, rise_in: uint64, fall_in: uint64
) -> tuple[uint64, uint64, uint64, uint64]:
    """Move 64 rows on by one column: their new vertical differences, and the horizontal one below them."""
    vertical = equal | falls
    equal |= fall_in
    horizontal = (((equal & rises) + rises) ^ rises) | equal
    rise, fall = falls | ~(horizontal | rises), rises & horizontal
    shifted_rise = (rise << _ONE) | rise_in
    shifted_fall = (fall << _ONE) | fall_in
    return shifted_fall | ~(vertical | shifted_rise), shifted_rise & vertical, rise >> _TOP, fall >> _TOP


@subroutine
def _rows_from(first: int) -> uint64:
    return uint64(0) if first >= 64 else ~uint64(0) << uint64(max(first, 0))


@subroutine
def _sweep(
    reference: Ids,
    hypothesis: Ids,
    backward: bool,
    top: int,
    height: int,
    left: int,
    right: int,
    deltas: Deltas,
    masks: Masks,
) -> int:
    """Carry `deltas[left:right]` down through one strip, and return their sum."""
    step = -1 if backward else 1
    first_row = len(reference) - 1 - top if backward else top
    first_column = len(hypothesis) - 1 if backward else 0
    # A short strip is always the first. Its spare rows lie above the table, where they change nothing.
    spare = STRIP - height
    for row in range(height):
        token = uint64(reference[uint64(first_row + step * row)])
        masks[token, uint64((spare + row) >> 6)] |= _ONE << uint64((spare + row) & 63)
    rises0, rises1 = _rows_from(spare), _rows_from(spare - 64)
    rises2, rises3 = _rows_from(spare - 128), _rows_from(spare - 192)
    falls0 = falls1 = falls2 = falls3 = uint64(0)
    total = 0
    for column in range(left, right):
        token = uint64(hypothesis[uint64(first_column + step * column)])
        rise, fall = uint64(deltas[uint64(column)] > 0), uint64(deltas[uint64(column)] < 0)
        if height > 64:
            rises0, falls0, rise, fall = _advance(masks[token, 0], rises0, falls0, rise, fall)
            rises1, falls1, rise, fall = _advance(masks[token, 1], rises1, falls1, rise, fall)
            rises2, falls2, rise, fall = _advance(masks[token, 2], rises2, falls2, rise, fall)
        rises3, falls3, rise, fall = _advance(masks[token, 3], rises3, falls3, rise, fall)
        delta = int(np.int64(rise) - np.int64(fall))
        deltas[uint64(column)] = delta
        total += delta
    for row in range(height):
        masks[uint64(reference[uint64(first_row + step * row)]), uint64((spare + row) >> 6)] = 0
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
        right_cost = left_cost + _sweep(reference, hypothesis, False, row, height, left, right, deltas, masks)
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
    """The distance, and how many rows were saved and marked for `find_cuts`."""
    rows, columns = len(reference), len(hypothesis)
    gap, most = abs(columns - rows), max(rows, columns)
    slack = most if rows <= 4 * STRIP else STRIP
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
        start, start_cost = min(last, marks[mark, _RIGHT]), marks[mark, _RIGHT_COST]
        for column in range(start, marks[mark, _RIGHT]):
            start_cost -= saved[uint64(base + column)]
        stop, cost = start, start_cost
        while stop > marks[mark, _LEFT] and cost + first - stop - height <= first_cost:
            stop -= 1
            cost -= saved[uint64(base + stop)]

        reach = max(reach, columns - stop)
        for top in range(rows - row, rows - row + height, STRIP):
            _sweep(reference, hypothesis, True, top, STRIP, columns - last, reach, deltas, masks)
        row -= height

        remainder, cost = last_remainder + height, start_cost
        for column in range(last, start, -1):
            remainder += deltas[uint64(columns - column)]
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
