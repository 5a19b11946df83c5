"""Align a batch of pairs of lattices under sclite's tie rule."""

import numpy as np

from werdict.kernels.compiler import kernel, subroutine
from werdict.kernels.lattice_model import ACTIVE, JOIN, Lattices
from werdict.kernels.lattice_rows import (
    Costs,
    Row,
    Side,
    Table,
    Target,
    gap_cost,
    matches,
    pair_cost,
    saved_cost,
    sweep,
)
from werdict.model.alignments import DELETION, HIT, INSERTION, SUBSTITUTION, Ids, Offsets

# The rows of a walk, which has a column for each step: its operation, and the states that it enters.
OPERATION, REF, HYP = range(3)
# A step that enters no state on one side has this there.
STAYS = -1
_MEASURES = 5


@subroutine
def _measure(lattices: Lattices, pair: int, fragments: Ids, space: Ids) -> Side:
    start, stop = lattices.offsets[pair], lattices.offsets[pair + 1]
    codes, first, second = lattices.codes[start:stop], lattices.first[start:stop], lattices.second[start:stop]
    fewest, most, reach, last_use, plain = space[0], space[1], space[2], space[3], space[4]
    fewest[0], most[0], last_use[0], plain[0] = 0, 0, 0, -1
    for state in range(1, len(codes)):
        code, before = codes[state], first[state]
        other = second[state] if code == JOIN else before
        is_required = code >= 0 and not code & 1
        fewest[state] = min(fewest[before], fewest[other]) + is_required
        most[state] = max(most[before], most[other]) + (code >= 0)
        last_use[state] = last_use[before] = last_use[other] = state
        is_plain = is_required and before == state - 1 and not fragments[code, ACTIVE]
        plain[state] = code >> 1 if is_plain else -1
    furthest = 0
    for state in range(len(codes)):
        furthest = reach[state] = max(furthest, last_use[state])
    return Side(codes, first, second, fewest, most, reach, last_use, plain)


@subroutine
def _step_back(
    reference: Side, hypothesis: Side, state: int, column: int, table: Table, fragments: Ids, costs: Costs
) -> tuple[int, int, int]:
    """Return the operation that ends at this cell, and the cell before. Ties take the first choice."""
    ref, hyp = reference.codes[state], hypothesis.codes[column]
    up, left = reference.first[state], hypothesis.first[column]
    cost = saved_cost(table, state, column, costs)
    if ref == JOIN:
        is_first = saved_cost(table, up, column, costs) == cost
        return DELETION, up if is_first else reference.second[state], column
    if hyp == JOIN:
        is_first = saved_cost(table, state, left, costs) == cost
        return INSERTION, state, left if is_first else hypothesis.second[column]
    if (
        state
        and column
        and saved_cost(table, up, left, costs) + pair_cost(ref, hyp, fragments, costs) == cost
    ):
        return HIT if matches(ref, hyp, fragments) else SUBSTITUTION, up, left
    if column and (not state or saved_cost(table, state, left, costs) + gap_cost(hyp, costs) == cost):
        return INSERTION, state, left
    return DELETION, up, column


@subroutine
def _align_pair(
    sides: tuple[Lattices, Lattices],
    pair: int,
    bound: int,
    table: Table,
    fragments: Ids,
    costs: Costs,
    space: Ids,
) -> int:
    """Write the steps, last first, in `space[0]`. Return their number, or -1 if the store had no room."""
    reference = _measure(sides[0], pair, fragments, space[1])
    hypothesis = _measure(sides[1], pair, fragments, space[2])
    walk = space[0]
    state, column = len(reference.codes) - 1, len(hypothesis.codes) - 1
    # A stretch is filled again when the walk reaches it. By then the target is near, so windows are narrow.
    stretch = max(int(state**0.5), (1 << 16) // (column + 1), 1)
    target, steps = Target(state, column, bound), 0
    table.free[1] = len(table.store)
    for start in range(0, state // stretch * stretch, stretch):
        if not sweep(reference, hypothesis, start, start + stretch, target, table, fragments, costs):
            return -1
    while state or column:
        start = state // stretch * stretch
        if not sweep(reference, hypothesis, start, state + 1, target, table, fragments, costs):
            return -1
        while state >= start and (state or column):
            operation, up, left = _step_back(reference, hypothesis, state, column, table, fragments, costs)
            walk[OPERATION, steps] = operation
            walk[REF, steps] = STAYS if operation == INSERTION else state
            walk[HYP, steps] = STAYS if operation == DELETION else column
            state, column, steps = up, left, steps + 1
        target = Target(state, column, saved_cost(table, state, column, costs))
    return steps


@kernel
def align_lattices(
    references: Lattices, hypotheses: Lattices, bounds: Row, fragments: Ids, costs: Costs, store: Row
) -> tuple[Ids, Offsets]:
    """Return the best walk of each pair, none of which may cost more than its bound.

    The offsets end early, at a pair for which the store is too small.
    """
    rows = columns = 0
    for pair in range(len(bounds)):
        rows = max(rows, references.offsets[pair + 1] - references.offsets[pair])
        columns = max(columns, hypotheses.offsets[pair + 1] - hypotheses.offsets[pair])
    space = np.empty((3, _MEASURES, rows + columns), np.int32)
    table = Table(
        np.empty((2, columns), store.dtype), store, np.zeros(2, np.int64), np.empty((rows, 3), np.int64)
    )
    table.rows[:] = costs.unreachable
    walks = np.empty((3, len(references.codes) + len(hypotheses.codes)), np.int32)
    offsets = np.zeros(len(bounds) + 1, np.int64)
    for pair in range(len(bounds)):
        steps = _align_pair((references, hypotheses), pair, bounds[pair], table, fragments, costs, space)
        if steps < 0:
            return walks, offsets[: pair + 1]
        for step in range(steps):
            for field in range(3):
                walks[field, offsets[pair] + step] = space[0, field, steps - 1 - step]
        offsets[pair + 1] = offsets[pair] + steps
    return walks, offsets
