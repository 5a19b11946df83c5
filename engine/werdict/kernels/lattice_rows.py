"""Fill the table of two lattices: a row for each reference state, a column for each hypothesis state.

Only a window of each row is kept: the cells from which a target could still be reached within a bound.
"""

from typing import Any, NamedTuple

from numpy import uint64
from numpy.typing import NDArray

from werdict.kernels.compiler import subroutine
from werdict.kernels.lattice_model import ACTIVE, FROM, JOIN, ORDER, UNTIL
from werdict.model.alignments import Ids, Offsets

# One type throughout: 32-bit floats for sclite's costs, and otherwise 64-bit integers.
Cost = Any
Row = NDArray[Any]
# The columns of `Table.windows`.
_PLACE, _LEFT, _RIGHT = range(3)


class Costs(NamedTuple):
    hit: Cost
    substitution: Cost
    gap: Cost
    optional_gap: Cost
    empty_gap: Cost
    # The most that the rest of a path can cost less than its gaps.
    slack: Cost
    unreachable: Cost


class Side(NamedTuple):
    codes: Ids
    first: Ids
    second: Ids
    # The least number of required tokens before each state and at it, and the most of any tokens.
    fewest: Ids
    most: Ids
    # The last state that follows this one or any before it, and the last that follows this one.
    reach: Ids
    last_use: Ids
    # The token, where it is required, no fragment, and follows the state just before it. Otherwise -1.
    plain: Ids


class Table(NamedTuple):
    rows: Row
    # Saved windows. Those of the present stretch of rows fill it from the start, lasting ones from the end.
    store: Row
    free: Offsets
    windows: Offsets


class Target(NamedTuple):
    row: int
    column: int
    bound: Cost


@subroutine
def matches(ref: int, hyp: int, fragments: Ids) -> bool:
    if not (fragments[ref, ACTIVE] or fragments[hyp, ACTIVE]):
        return ref >> 1 == hyp >> 1
    fragment, word = (ref, hyp) if fragments[ref, ORDER] else (hyp, ref)
    rank = fragments[word, fragments[fragment, ORDER]]
    return bool(fragments[fragment, FROM] <= rank < fragments[fragment, UNTIL])


@subroutine
def gap_cost(code: int, costs: Costs) -> Cost:
    return costs.empty_gap if code < 0 else costs.optional_gap if code & 1 else costs.gap


@subroutine
def pair_cost(ref: int, hyp: int, fragments: Ids, costs: Costs) -> Cost:
    if ref < 0 or hyp < 0:
        return costs.unreachable
    return costs.hit if matches(ref, hyp, fragments) else costs.substitution


@subroutine
def saved_cost(table: Table, state: int, column: int, costs: Costs) -> Cost:
    place, left, right = (
        table.windows[state, _PLACE],
        table.windows[state, _LEFT],
        table.windows[state, _RIGHT],
    )
    return table.store[place + column - left] if left <= column < right else costs.unreachable


@subroutine
def _lesser(one: Cost, other: Cost) -> Cost:
    return one if one < other else other


@subroutine
def _fill(
    ref: int, hypothesis: Side, above: Row, row: Row, start: int, stop: int, fragments: Ids, costs: Costs
) -> None:
    plain, deletion, token = hypothesis.plain, gap_cost(ref, costs), ref >> 1
    hit, miss = (costs.hit, costs.substitution) if ref >= 0 else (costs.unreachable, costs.unreachable)
    whole = ref < 0 or not fragments[ref, ACTIVE]
    best = row[start - 1] if start else costs.unreachable
    for column in range(start, stop):
        here = uint64(column)
        if whole and plain[here] >= 0:
            diagonal = above[here - uint64(1)] + (hit if plain[here] == token else miss)
            best = _lesser(best + costs.gap, _lesser(diagonal, above[here] + deletion))
        else:
            hyp, before = hypothesis.codes[here], hypothesis.first[here]
            best = above[here] + deletion
            if hyp == JOIN:
                best = _lesser(row[before], row[hypothesis.second[here]])
            elif column:
                best = _lesser(best, above[before] + pair_cost(ref, hyp, fragments, costs))
                best = _lesser(best, row[before] + gap_cost(hyp, costs))
        row[here] = best


@subroutine
def _is_hopeless(
    reference: Side, hypothesis: Side, state: int, column: int, cost: Cost, target: Target, costs: Costs
) -> bool:
    deletions = reference.fewest[target.row] - reference.fewest[state]
    deletions -= hypothesis.most[target.column] - hypothesis.most[column]
    insertions = hypothesis.fewest[target.column] - hypothesis.fewest[column]
    insertions -= reference.most[target.row] - reference.most[state]
    return bool(cost + max(deletions, insertions, 0) * costs.gap > target.bound + costs.slack)


@subroutine
def _absorb(table: Table, state: int, row: Row, left: int, right: int) -> tuple[int, int]:
    """Lower a row to a saved one, and return the window that holds both."""
    place, start, stop = (
        table.windows[state, _PLACE],
        table.windows[state, _LEFT],
        table.windows[state, _RIGHT],
    )
    saved, cells = table.store[place : place + stop - start], row[start:stop]
    for cell in range(len(cells)):
        cells[cell] = _lesser(cells[cell], saved[cell])
    if start == stop or left == right:
        return (left, right) if start == stop else (start, stop)
    return min(left, start), max(right, stop)


@subroutine
def _save(table: Table, state: int, row: Row, left: int, right: int, lasting: bool) -> bool:
    free, width = table.free, right - left
    if free[0] + width > free[1]:
        return False
    if lasting:
        place = free[1] = free[1] - width
    else:
        place, free[0] = free[0], free[0] + width
    table.windows[state, _PLACE], table.windows[state, _LEFT], table.windows[state, _RIGHT] = (
        place,
        left,
        right,
    )
    saved, cells = table.store[place : place + width], row[left:right]
    for cell in range(width):
        saved[cell] = cells[cell]
    return True


@subroutine
def sweep(
    reference: Side,
    hypothesis: Side,
    start: int,
    stop: int,
    target: Target,
    table: Table,
    fragments: Ids,
    costs: Costs,
) -> bool:
    """Fill a stretch of rows, and return whether the store had room.

    A stretch that ends at the target saves every row. Any other keeps what later stretches need.
    """
    above, row = table.rows[0], table.rows[1]
    table.free[0] = left = right = 0
    for state in range(start, stop):
        ref = reference.codes[state]
        before = reference.second[state] if ref == JOIN else reference.first[state]
        if state == start or before != state - 1:
            above[left:right] = costs.unreachable
            left, right = _absorb(table, before, above, 0, 0) if state else (0, 1)
        if ref == JOIN:
            left, right = _absorb(table, reference.first[state], above, left, right)
        else:
            if not state:
                above[0] = -costs.empty_gap
            filled, wanted = left, hypothesis.reach[right - 1] + 1 if left < right else left
            while filled < min(wanted, target.column + 1):
                begun, filled = filled, min(wanted, target.column + 1)
                _fill(ref, hypothesis, above, row, begun, filled, fragments, costs)
                for column in range(filled - 1, begun - 1, -1):
                    if not _is_hopeless(reference, hypothesis, state, column, row[column], target, costs):
                        wanted = hypothesis.reach[column] + 1
                        break
            above[left:right] = costs.unreachable
            above, row, right = row, above, filled
        while left < right and _is_hopeless(reference, hypothesis, state, left, above[left], target, costs):
            above[left] = costs.unreachable
            left += 1
        while left < right and _is_hopeless(
            reference, hypothesis, state, right - 1, above[right - 1], target, costs
        ):
            right -= 1
            above[right] = costs.unreachable

        used, is_final = reference.last_use[state], stop > target.row
        is_needed = is_final or used >= stop or used > state + 1 or reference.codes[used] == JOIN
        if is_needed and not _save(table, state, above, left, right, used >= stop and not is_final):
            return False
    above[left:right] = costs.unreachable
    return True
