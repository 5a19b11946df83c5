"""The least cost of aligning two lattices, found again for verification.

On purpose it shares no code with the aligner: it works from the end, in integers, pushes each cost to the
cells before it, and knows nothing of ties or paths.
"""

import numpy as np
from numpy import int32, uint64

from werdict.kernels.compiler import kernel, subroutine
from werdict.kernels.lattice_model import ACTIVE, FROM, JOIN, ORDER, UNTIL, Lattices
from werdict.model.alignments import Ids

# The cost of a pair that cannot be aligned within its bound.
BEYOND = 1 << 29
# What a substitution costs, a gap, and a gap for an optional token.
Prices = tuple[int, int, int]
_SHORTEST, _LONGEST, _SKIP, _TOKEN, _MISS, _NEXT_SPECIAL = range(6)


@subroutine
def _describe(codes: Ids, first: Ids, second: Ids, fragments: Ids, prices: Prices, facts: Ids) -> None:
    """Fill `facts` for a lattice. A state is special unless it is a whole token after the state before."""
    for state in range(len(codes)):
        code, shortest, longest = codes[state], 0, 0
        if state:
            shortest, longest = facts[_SHORTEST, first[state]], facts[_LONGEST, first[state]]
        if code == JOIN:
            shortest = min(shortest, facts[_SHORTEST, second[state]])
            longest = max(longest, facts[_LONGEST, second[state]])
        facts[_SHORTEST, state] = shortest + (code >= 0 and code % 2 == 0)
        facts[_LONGEST, state] = longest + (code >= 0)
        facts[_SKIP, state] = 0 if code < 0 else prices[2] if code % 2 else prices[1]
        is_special = code < 0 or first[state] != state - 1 or fragments[code, ACTIVE] != 0
        facts[_TOKEN, state], facts[_MISS, state] = (-1, BEYOND) if is_special else (code // 2, prices[0])
        facts[_NEXT_SPECIAL, state] = state if is_special else facts[_NEXT_SPECIAL, state - 1]


@subroutine
def _least_gaps(ref: Ids, hyp: Ids, state: int, column: int) -> int:
    """Return the fewest gaps that a path from the start to this cell can have."""
    surplus = ref[_SHORTEST, state] - hyp[_LONGEST, column]
    return max(surplus, hyp[_SHORTEST, column] - ref[_LONGEST, state], 0)


@subroutine
def _agree(ref: int, hyp: int, fragments: Ids) -> bool:
    if fragments[ref, ACTIVE] + fragments[hyp, ACTIVE] == 0:
        return ref // 2 == hyp // 2
    if fragments[ref, ORDER] == 0:
        ref, hyp = hyp, ref
    return bool(fragments[ref, FROM] <= fragments[hyp, fragments[ref, ORDER]] < fragments[ref, UNTIL])


# Optimized only as part of its caller, this loop comes out twice as slow.
@kernel
def _push_insertions(row: Ids, top: int, bottom: int, first: Ids, second: Ids, hyp: Ids) -> int:
    """Push insertions from each column from `top` down to `bottom`, and return the lowest reached."""
    skip, lowest, column = hyp[_SKIP], max(bottom - 1, 0), top
    while column >= max(bottom, 1):
        special, cost = max(hyp[_NEXT_SPECIAL, column], bottom - 1), row[column]
        for ordinary in range(column, special, -1):
            cost = min(cost + skip[uint64(ordinary)], row[uint64(ordinary - 1)])
            row[uint64(ordinary - 1)] = cost
        if special >= max(bottom, 1):
            for before in (first[special], second[special]):
                if before >= 0:
                    row[before] = min(row[before], cost + skip[special])
                    lowest = min(lowest, before)
        column = special - 1
    return lowest


@subroutine
def _push_down(cells: Ids, earlier: Ids, price: int) -> None:
    for cell in range(len(cells)):
        earlier[cell] = min(earlier[cell], int32(cells[cell] + int32(price)))


@subroutine
def _push_across(cells: Ids, earlier: Ids, tokens: Ids, misses: Ids, token: int) -> None:
    for cell in range(len(cells)):
        price = int32(0) if tokens[cell] == int32(token) else misses[cell]
        earlier[cell] = min(earlier[cell], int32(cells[cell] + price))


@subroutine
def _push_pairs(
    code: int,
    row: Ids,
    earlier: Ids,
    low: int,
    high: int,
    hyp: Ids,
    lattice: Lattices,
    fragments: Ids,
    price: int,
) -> int:
    """Pair a token with each from `low` to `high`, and return the lowest column reached."""
    start, stop, is_fragment = max(low, 1), high + 1, fragments[code, ACTIVE] != 0
    if not is_fragment:
        tokens, misses = hyp[_TOKEN][start:stop], hyp[_MISS][start:stop]
        _push_across(row[start:stop], earlier[start - 1 : high], tokens, misses, code // 2)
    lowest, column = start - 1, high if is_fragment else hyp[_NEXT_SPECIAL, high]
    while column >= start:
        if lattice.codes[column] >= 0:
            before = lattice.first[column]
            cost = row[column] + (0 if _agree(code, lattice.codes[column], fragments) else price)
            earlier[before], lowest = min(earlier[before], cost), min(lowest, before)
        column = column - 1 if is_fragment else hyp[_NEXT_SPECIAL, column - 1]
    return lowest


@subroutine
def _one(lattices: Lattices, pair: int) -> Lattices:
    start, stop = lattices.offsets[pair], lattices.offsets[pair + 1]
    codes, first, second = lattices.codes[start:stop], lattices.first[start:stop], lattices.second[start:stop]
    return Lattices(codes, first, second, lattices.offsets)


@subroutine
def _least_cost(
    sides: tuple[Lattices, Lattices],
    pair: int,
    bound: int,
    fragments: Ids,
    prices: Prices,
    space: tuple[Ids, ...],
) -> int:
    reference, hypothesis = _one(sides[0], pair), _one(sides[1], pair)
    ref, hyp, pool, spare, pending = space
    _describe(reference.codes, reference.first, reference.second, fragments, prices, ref)
    _describe(hypothesis.codes, hypothesis.first, hypothesis.second, fragments, prices, hyp)
    last, gap, spares, least = len(reference.codes) - 1, prices[1], pool.shape[0] - 1, BEYOND
    # For each state that has been pushed to: its row in the pool, and its lowest and highest columns.
    pending[:last] = -1
    pending[last, 0], pending[last, 1:] = spare[0, spares], len(hypothesis.codes) - 1
    pool[pending[last, 0], pending[last, 1]] = 0
    for state in range(last, -1, -1):
        if pending[state, 0] < 0:
            continue
        row, low, high = pool[pending[state, 0]], pending[state, 1], pending[state, 2]
        touched, top = low, high
        while low <= top:
            touched = min(touched, _push_insertions(row, top, low, hypothesis.first, hypothesis.second, hyp))
            top, low = low - 1, touched
            while low <= high and row[low] + gap * _least_gaps(ref, hyp, state, low) > bound:
                low += 1
        while low <= high and row[high] + gap * _least_gaps(ref, hyp, state, high) > bound:
            high -= 1
        for before in (reference.first[state], reference.second[state]):
            if before < 0 or low > high:
                continue
            if pending[before, 0] < 0:
                spares -= 1
                pending[before, 0], pending[before, 1], pending[before, 2] = spare[0, spares], low, high
            earlier, lowest, code = pool[pending[before, 0]], low, reference.codes[state]
            _push_down(row[low : high + 1], earlier[low : high + 1], ref[_SKIP, state])
            if code >= 0:
                lowest = _push_pairs(code, row, earlier, low, high, hyp, hypothesis, fragments, prices[0])
            pending[before, 1], pending[before, 2] = (
                min(pending[before, 1], lowest),
                max(pending[before, 2], high),
            )
        if not state and row[0] <= bound:
            least = row[0]
        row[touched : pending[state, 2] + 1] = BEYOND
        spare[0, spares] = pending[state, 0]
        spares += 1
    return least


@kernel
def least_costs(
    references: Lattices, hypotheses: Lattices, bounds: Ids, fragments: Ids, prices: Prices, open_rows: int
) -> Ids:
    """Return each pair's least cost. `open_rows` exceeds the states that can await a successor at once."""
    rows = columns = 0
    for pair in range(len(bounds)):
        rows = max(rows, references.offsets[pair + 1] - references.offsets[pair])
        columns = max(columns, hypotheses.offsets[pair + 1] - hypotheses.offsets[pair])
    pool, spare = np.empty((open_rows, columns), np.int32), np.empty((1, open_rows), np.int32)
    pool[:] = BEYOND
    for row in range(open_rows):
        spare[0, row] = row
    ref, hyp = np.empty((6, rows), np.int32), np.empty((6, columns), np.int32)
    space = (ref, hyp, pool, spare, np.empty((rows, 3), np.int32))
    costs = np.empty(len(bounds), np.int32)
    for pair in range(len(bounds)):
        costs[pair] = _least_cost((references, hypotheses), pair, bounds[pair], fragments, prices, space)
    return costs
