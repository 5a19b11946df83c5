"""The weighted table that settles ties, and the walk back through it.

An insertion or deletion costs K and a substitution K + 1. That is the same as gaining 2K for a hit, K - 1
for a substitution and nothing otherwise. The table keeps only how much a cell gains over the one above it
and the one to its left: these never pass 2K, so 32 bits serve any length. It is filled by anti-diagonals,
whose cells do not depend on each other and so are computed many at a time.
"""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from werdict.kernels.compiler import subroutine
from werdict.kernels.vectors import VECTOR_BYTES, lane_numbers, load, store, where
from werdict.model.alignments import DELETION, HIT, INSERTION, SUBSTITUTION, Ids

Ops = NDArray[np.uint8]
# The lowest and highest value of column - row that a best path can have.
Band = tuple[int, int]

# The rows of `lanes`. Those by column run backwards, so that an anti-diagonal reads all of them forwards.
_REFERENCE, _HYPOTHESIS, _OVER_ABOVE, _OVER_LEFT = range(4)
LANES = 4
# Cells are filled this many at a time, so `lanes` and `moves` need as many spare places.
CELLS = VECTOR_BYTES // 4


@subroutine
def _window(diagonal: int, rows: int, columns: int, band: Band) -> tuple[int, int]:
    """Return the rows, from 0, at which this anti-diagonal lies within the table and the band."""
    first = max(0, diagonal - columns + 1, (diagonal - band[1] + 1) >> 1)
    return first, min(rows, diagonal + 1, ((diagonal - band[0]) >> 1) + 1)


@subroutine
def _fill(
    rows: int,
    columns: int,
    all_columns: int,
    band: Band,
    gap_cost: int,
    start: int,
    stop: int,
    lanes: Ids,
    moves: Ops,
    stride: int,
) -> None:
    """Fill the anti-diagonals from `start` to `stop`, with `stride` places for the moves of each."""
    over_above, over_left = lanes[_OVER_ABOVE], lanes[_OVER_LEFT]
    for diagonal in range(start, stop):
        first, end = _window(diagonal, rows, columns, band)
        row = first
        while row < end:
            column = all_columns - 1 - diagonal + row
            same = load(lanes[_REFERENCE], row) == load(lanes[_HYPOTHESIS], column)
            by_diagonal = where(same, 2 * gap_cost, gap_cost - 1)
            by_insertion, by_deletion = load(over_above, row), load(over_left, column)
            # The tie rule: diagonal, then insertion, then deletion.
            deleting = by_deletion > by_insertion
            by_gap = where(deleting, by_deletion, by_insertion)
            best = where(by_gap > by_diagonal, by_gap, by_diagonal)
            move = where(
                by_gap > by_diagonal, where(deleting, DELETION, INSERTION), where(same, HIT, SUBSTITUTION)
            )
            inside = lane_numbers(lanes) < end - row
            store(over_above, row, where(inside, best - by_deletion, by_insertion))
            store(over_left, column, where(inside, best - by_insertion, by_deletion))
            store(moves, (diagonal - start) * stride + row - first, move)
            row += CELLS


@subroutine
def table_space(rows: int, columns: int, least_moves: int) -> tuple[int, int]:
    """Return how many moves and checkpoint values `trace` needs for any table up to this size."""
    diagonals, width = rows + columns, min(rows, columns)
    if diagonals * width <= least_moves:
        return diagonals * width + 1, 1
    # Longer stretches need more moves and fewer checkpoints; this length balances the two.
    stretch = max(int(least_moves**0.5), int((4.0 * diagonals * width) ** (1 / 3)), 1)
    return max(stretch * stretch, width, least_moves), (diagonals // stretch + 1) * 2 * width


@subroutine
def trace(
    reference: Ids,
    hypothesis: Ids,
    most_gaps: int,
    gap_cost: int,
    lanes: Ids,
    moves: Ops,
    checkpoints: Ids,
    ops: Ops,
    end: int,
) -> int:
    """Write the best alignment so that it ends at `ops[end]`, and return where it starts.

    No best alignment may have more than `most_gaps` insertions and deletions. Where the moves do not
    fit, a first pass keeps checkpoints, and each stretch is filled again as the walk reaches it.
    """
    rows, columns = len(reference), len(hypothesis)
    detour = (most_gaps - abs(columns - rows)) // 2
    band = (min(0, columns - rows) - detour, max(0, columns - rows) + detour)
    width = min(rows, columns, (band[1] - band[0]) // 2 + 1)
    stretch = rows + columns
    room = len(moves) - CELLS
    if stretch * width > room:
        stretch = max(room // width, int(room**0.5))
    stride = min(width, stretch)
    for row in range(rows):
        lanes[_OVER_ABOVE, row] = 0
        lanes[_REFERENCE, row] = reference[row]
    for column in range(columns):
        lanes[_OVER_LEFT, column] = 0
        lanes[_HYPOTHESIS, column] = hypothesis[uint64(columns - 1 - column)]

    for start in range(stretch, rows + columns - 1, max(stretch, 1)):
        _fill(rows, columns, columns, band, gap_cost, start - stretch, start, lanes, moves, 0)
        first, stop = _window(start, rows, columns, band)
        place = (start // stretch - 1) * 2 * width
        for cell in range(stop - first):
            checkpoints[place + cell] = lanes[_OVER_ABOVE, first + cell]
            checkpoints[place + width + cell] = lanes[_OVER_LEFT, columns - 1 - start + first + cell]

    row, column = rows, columns
    while row and column:
        start = 0
        if stretch < rows + columns - 1:
            start = (row + column - 2) // stretch * stretch
            first, stop = _window(start, rows, columns, band)
            lanes[_OVER_ABOVE, first:row] = 0
            lanes[_OVER_LEFT, columns - column : columns - 1 - start + stop] = 0
            place = (start // stretch - 1) * 2 * width
            for cell in range(stop - first if start else 0):
                lanes[_OVER_ABOVE, first + cell] = checkpoints[place + cell]
                lanes[_OVER_LEFT, columns - 1 - start + first + cell] = checkpoints[place + width + cell]
        # Only the cells above and to the left of the walk can still matter.
        last_row, last_column = row, column
        _fill(row, column, columns, band, gap_cost, start, row + column - 1, lanes, moves, stride)
        while row and column and row + column - 2 >= start:
            diagonal = row + column - 2
            first = _window(diagonal, last_row, last_column, band)[0]
            op = moves[uint64((diagonal - start) * stride + row - 1 - first)]
            if op == INSERTION:
                column -= 1
            elif op == DELETION:
                row -= 1
            else:
                row, column = row - 1, column - 1
            end -= 1
            ops[uint64(end)] = op
    ops[end - row - column : end] = DELETION if row else INSERTION
    return end - row - column
