"""Align a short pair that has few errors, within a band of the table that fits in one vector.

The gains and the tie rule are those of `table.py`. Each anti-diagonal stays in a register, and the distance
need not be known first: the errors that were found show whether the band was wide enough.
"""

from numpy import uint64

from werdict.kernels.compiler import subroutine
from werdict.kernels.table import CELLS, Ops
from werdict.kernels.vectors import lane_numbers, load, shift_in, shift_out, store, where
from werdict.model.alignments import DELETION, HIT, INSERTION, SUBSTITUTION, Ids

# Tokens on both sides together. As a gap's cost it outweighs any number of substitutions.
MOST_TOKENS = 1024
# No alignment with up to this many insertions and deletions leaves the band.
MOST_GAPS = 2 * CELLS - 1


@subroutine
def trace_narrow(
    reference: Ids, hypothesis: Ids, gap_cost: int, lanes: Ids, moves: Ops, ops: Ops
) -> tuple[int, int]:
    """Write the band's best alignment at the end of `ops`. Return where it starts, and its errors."""
    rows, columns = len(reference), len(hypothesis)
    said, heard = lanes[0], lanes[1]
    zeros = lane_numbers(said) & 0
    # Before the start of each side lie tokens that match none. The hypothesis runs backwards.
    store(said, 0, zeros - 1)
    store(heard, CELLS + columns, zeros - 2)
    for row in range(rows):
        said[uint64(CELLS + row)] = reference[row]
    for column in range(columns):
        heard[uint64(CELLS + column)] = hypothesis[uint64(columns - 1 - column)]

    # Lane 0 holds the highest value of column - row, which is this or one less, by turns.
    highest = (columns - rows + MOST_GAPS) >> 1
    last = before_last = zeros
    for diagonal in range(2, rows + columns + 1):
        row = (diagonal - highest + 1) >> 1
        ours, theirs = load(said, CELLS + row - 1), load(heard, CELLS + columns - diagonal + row)
        gain = where(ours == theirs, 2 * gap_cost, where(ours | theirs < 0, 0, gap_cost - 1))
        by_diagonal = before_last + gain
        if (diagonal - highest) & 1:
            by_insertion, by_deletion = shift_out(last), last
        else:
            by_insertion, by_deletion = last, shift_in(last, 0)
        deleting = by_deletion > by_insertion
        by_gap = where(deleting, by_deletion, by_insertion)
        paired = where(ours == theirs, HIT, SUBSTITUTION)
        store(
            moves, diagonal * CELLS, where(by_gap > by_diagonal, where(deleting, DELETION, INSERTION), paired)
        )
        before_last, last = last, where(by_gap > by_diagonal, by_gap, by_diagonal)

    row, column, end, errors = rows, columns, len(ops), 0
    while row and column:
        op = moves[uint64((row + column) * CELLS + ((highest - column + row) >> 1))]
        if op == HIT:
            row, column = row - 1, column - 1
        else:
            row, column, errors = row - (op != INSERTION), column - (op != DELETION), errors + 1
        end -= 1
        ops[uint64(end)] = op
    for place in range(end - row - column, end):
        ops[uint64(place)] = DELETION if row else INSERTION
    return end - row - column, errors + row + column
