"""Align a batch of pairs, giving the weighted table only the cells that need it."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from werdict.kernels.compiler import kernel, subroutine
from werdict.kernels.distance import (
    MARK_COLUMNS,
    STRIP,
    WORDS,
    Deltas,
    Marks,
    Masks,
    edit_distance,
    find_cuts,
)
from werdict.kernels.narrow_band import MOST_GAPS, MOST_TOKENS, trace_narrow
from werdict.kernels.table import CELLS, LANES, Ops, table_space, trace
from werdict.kernels.vectors import bits, load
from werdict.model.alignments import DELETION, HIT, INSERTION, Counts, Ids, Offsets

SCLITE_GAP_COST = 3
# No difference in substitutions can outweigh one more error.
MINIMAL_GAP_COST = 1 << 29
# Bytes that a pair may use for saved rows, and for moves, before it turns to checkpoints.
MEMORY_BUDGET = 1 << 24


class _Workspace(NamedTuple):
    masks: Masks
    deltas: Deltas
    saved: Deltas
    marks: Marks
    cuts: Marks
    lanes: Ids
    moves: Ops
    checkpoints: Ids
    ops: Ops


@subroutine
def _align_middle(reference: Ids, hypothesis: Ids, gap_cost: int, space: _Workspace) -> int:
    """Write the alignment at the end of `space.ops`, and return where it starts."""
    row, column = len(reference), len(hypothesis)
    if row + column <= MOST_TOKENS and abs(row - column) <= MOST_GAPS:
        start, errors = trace_narrow(
            reference, hypothesis, min(gap_cost, MOST_TOKENS), space.lanes, space.moves, space.ops
        )
        # The cheapest alignment may have more errors than this one, but cannot cost more.
        if errors + errors // gap_cost <= MOST_GAPS:
            return start
    errors, cuts = row + column, 0
    if row and column:
        errors, marked = edit_distance(
            reference, hypothesis, space.masks, space.deltas, space.saved, space.marks
        )
        if gap_cost != MINIMAL_GAP_COST:
            errors += errors // gap_cost
        elif marked:
            marks = space.marks[:marked]
            cuts = find_cuts(
                reference, hypothesis, errors, space.masks, space.deltas, space.saved, marks, space.cuts
            )
    start = len(space.ops)
    # Every minimal path goes through every cut, so the stretches between them are aligned alone.
    for cut in range(cuts + 1):
        top, left, before = (
            (space.cuts[cut, 0], space.cuts[cut, 1], space.cuts[cut, 2]) if cut < cuts else (0, 0, 0)
        )
        start = trace(
            reference[top:row],
            hypothesis[left:column],
            errors - before,
            gap_cost,
            space.lanes,
            space.moves,
            space.checkpoints,
            space.ops,
            start,
        )
        row, column, errors = top, left, before
    return start


@subroutine
def _same_run(reference: Ids, row: int, hypothesis: Ids, column: int) -> bool:
    return bool(bits(load(reference, row) == load(hypothesis, column)) == uint64((1 << CELLS) - 1))


@subroutine
def _align_pair(reference: Ids, hypothesis: Ids, gap_cost: int, space: _Workspace, ops: Ops) -> int:
    """Write the alignment into `ops`, which holds only hits, and return its length."""
    rows, columns = len(reference), len(hypothesis)
    while min(rows, columns) >= CELLS and _same_run(reference, rows - CELLS, hypothesis, columns - CELLS):
        rows, columns = rows - CELLS, columns - CELLS
    while rows and columns and reference[uint64(rows - 1)] == hypothesis[uint64(columns - 1)]:
        rows, columns = rows - 1, columns - 1
    suffix = len(reference) - rows
    if not rows and not columns:
        return suffix
    prefix = 0
    while prefix + CELLS <= min(rows, columns) and _same_run(reference, prefix, hypothesis, prefix):
        prefix += CELLS
    while prefix < min(rows, columns) and reference[uint64(prefix)] == hypothesis[uint64(prefix)]:
        prefix += 1
    middle = space.ops[_align_middle(reference[prefix:rows], hypothesis[prefix:columns], gap_cost, space) :]
    for index in range(len(middle)):
        ops[uint64(prefix + index)] = middle[index]

    # The walk back takes a hit whenever it can, so gaps that follow the common prefix may move into it.
    gap_op, gaps = middle[0], 0
    if gap_op in (DELETION, INSERTION):
        while gaps < len(middle) and middle[gaps] == gap_op:
            gaps += 1
        longer, shorter = (reference, hypothesis) if gap_op == DELETION else (hypothesis, reference)
        matched = prefix
        while gaps:
            hit = matched > 0 and longer[matched + gaps - 1] == shorter[matched - 1]
            ops[matched + gaps - 1] = HIT if hit else gap_op
            matched, gaps = (matched - 1, gaps) if hit else (matched, gaps - 1)
    return prefix + len(middle) + suffix


@subroutine
def _align_rows(
    reference: Ids,
    reference_offsets: Offsets,
    hypothesis: Ids,
    hypothesis_offsets: Offsets,
    gap_cost: int,
    space: _Workspace,
    ops: Ops,
    op_offsets: Offsets,
    counts: Counts,
) -> None:
    for row in range(len(counts)):
        ref = reference[reference_offsets[row] : reference_offsets[row + 1]]
        hyp = hypothesis[hypothesis_offsets[row] : hypothesis_offsets[row + 1]]
        row_ops = ops[op_offsets[row] :]
        for index in range(len(ref) + len(hyp)):
            row_ops[index] = HIT
        length = _align_pair(ref, hyp, gap_cost, space, row_ops)
        op_offsets[row + 1] = op_offsets[row] + length
        errors = 0
        for index in range(length):
            errors += row_ops[index] != HIT
        deletions, insertions = length - len(hyp), length - len(ref)
        counts[row, 0], counts[row, 1] = length - errors, errors - deletions - insertions
        counts[row, 2], counts[row, 3] = deletions, insertions


@kernel
def align_batch(
    reference: Ids,
    reference_offsets: Offsets,
    hypothesis: Ids,
    hypothesis_offsets: Offsets,
    vocabulary_size: int,
    gap_cost: int,
    memory_budget: int,
) -> tuple[Ops, Offsets, Counts]:
    """Return the operations, their offsets and the counts of every pair."""
    pairs = len(reference_offsets) - 1
    rows = columns = 0
    for row in range(pairs):
        rows = max(rows, reference_offsets[row + 1] - reference_offsets[row])
        columns = max(columns, hypothesis_offsets[row + 1] - hypothesis_offsets[row])
    # Sized for the worst case. Pages that are never touched cost nothing.
    moves, checkpoints = table_space(rows, columns, memory_budget)
    space = _Workspace(
        np.zeros((vocabulary_size + 1) * WORDS, uint64),
        np.empty(columns, np.int8),
        np.empty(min(rows // STRIP * columns, memory_budget) + columns + 1, np.int8),
        np.empty((rows // STRIP, MARK_COLUMNS), np.int64),
        np.empty((rows // STRIP, 3), np.int64),
        np.empty((LANES, max(rows, columns) + 2 * CELLS), np.int32),
        np.empty(max(moves, min(rows + columns, MOST_TOKENS) * CELLS) + CELLS, np.uint8),
        np.empty(checkpoints, np.int32),
        np.empty(rows + columns, np.uint8),
    )
    ops = np.empty(len(reference) + len(hypothesis), np.uint8)
    op_offsets = np.empty(pairs + 1, np.int64)
    op_offsets[0] = 0
    counts = np.empty((pairs, 4), np.int32)
    _align_rows(
        reference, reference_offsets, hypothesis, hypothesis_offsets, gap_cost, space, ops, op_offsets, counts
    )
    return ops[: op_offsets[pairs]], op_offsets, counts
