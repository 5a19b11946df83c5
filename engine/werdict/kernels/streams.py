"""Give each turn of a reference to one of a hypothesis's streams, so that the errors in time are fewest.

Between two turns, a table with an axis for each stream holds the best gain for each number of words that the
streams have used. An axis spans only the words that turns on both sides can reach. No axis ever falls.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from werdict.kernels.compiler import kernel
from werdict.kernels.timed import Streams, Timed, advance
from werdict.model.alignments import Ids
from werdict.model.ragged import Integers

# With these gains, the errors are the words of both sides less the gain.
HIT_GAIN, SUBSTITUTION_GAIN = 2, 1
# Rows that go through a turn together. So many still fit the processor's nearest cache.
_LANES = 128


class Plan(NamedTuple):
    """Places among the hypothesis's words, with a column for each stream."""

    # The ends of each axis, both included, before each turn and after the last.
    lows: Integers
    highs: Integers
    # The end of the words that each turn can reach, or 0 for none.
    reaches: Integers


@kernel
def _strides(plan: Plan, turn: int) -> Integers:
    """Return each axis's stride in the table before a turn, followed by the table's size."""
    strides = np.ones(plan.lows.shape[1] + 1, np.int64)
    for stream in range(len(strides) - 1):
        strides[stream + 1] = strides[stream] * (plan.highs[turn, stream] - plan.lows[turn, stream] + 1)
    return strides


@kernel
def _rows_along(stream: int, plan: Plan, turn: int, old: Integers, new: Integers) -> tuple[Ids, Ids]:
    """Return where the rows along one axis start, in the tables before and after a turn."""
    kept = np.maximum(plan.highs[turn] - plan.lows[turn + 1], 0) + 1
    kept[stream] = 1
    sources, targets = np.zeros(kept.prod(), np.int32), np.zeros(kept.prod(), np.int32)
    for other in range(len(kept)):
        if other != stream:
            sources[0] += (
                min(plan.lows[turn + 1, other], plan.highs[turn, other]) - plan.lows[turn, other]
            ) * old[other]
    size = 1
    for other in range(len(kept)):
        for row in range(size, size * kept[other]):
            sources[row] = sources[uint64(row - size)] + old[other]
            targets[row] = targets[uint64(row - size)] + new[other]
        size *= kept[other]
    return sources, targets


@kernel
def next_table(table: Ids, turn: int, plan: Plan, reference: Timed, hypothesis: Streams) -> Ids:
    """Return the table after a turn, given the one before it."""
    old, new = _strides(plan, turn), _strides(plan, turn + 1)
    following, is_heard = np.zeros(new[-1], np.int32), plan.reaches[turn].any()
    for stream in range(len(new) - 1):
        # A turn that no stream can reach is deleted, on the first.
        if not plan.reaches[turn, stream] and (is_heard or stream):
            continue
        low, high = plan.lows[turn, stream], plan.highs[turn, stream]
        end = max(high, plan.reaches[turn, stream])
        kept = min(plan.lows[turn + 1, stream], end)
        sources, targets = _rows_along(stream, plan, turn, old, new)
        rows = np.empty((end - low + 1) * min(_LANES, len(sources)), np.int32)
        for start in range(0, len(sources), _LANES):
            some_sources, some_targets = sources[start : start + _LANES], targets[start : start + _LANES]
            lanes = len(some_sources)
            for column in range(high - low + 1):
                cells, row = table[column * old[stream] :], rows[column * lanes :]
                for lane in range(lanes):
                    row[lane] = cells[uint64(some_sources[lane])]
            for cell in range((high - low + 1) * lanes, (end - low + 1) * lanes):
                rows[uint64(cell)] = rows[uint64(cell - lanes)]
            advance(rows, lanes, reference, turn, hypothesis, low, end, HIT_GAIN, SUBSTITUTION_GAIN)
            for column in range(end - kept + 1):
                cells, row = following[column * new[stream] :], rows[(kept - low + column) * lanes :]
                for lane in range(lanes):
                    place = uint64(some_targets[lane])
                    cells[place] = max(cells[place], row[lane])
    # The words of the other streams that the turn brought within reach are insertions so far.
    for stream in range(len(new) - 1):
        stride = new[stream]
        known = max(plan.highs[turn, stream] - plan.lows[turn + 1, stream], 0) + 1
        for block in range(0, new[-1] if known * stride < new[stream + 1] else 0, new[stream + 1]):
            for start in range(block + known * stride, block + new[stream + 1], stride):
                for cell in range(start, start + stride):
                    following[uint64(cell)] = max(following[uint64(cell)], following[uint64(cell - stride)])
    return following


@kernel
def step_back(
    table: Ids, turn: int, used: Integers, plan: Plan, reference: Timed, hypothesis: Streams
) -> int:
    """Return the best stream for a turn, given the table before it and the words that are used after it.

    `used` becomes the words that are used before it.
    """
    strides, earlier = _strides(plan, turn), np.minimum(used, plan.highs[turn])
    corner = ((earlier - plan.lows[turn]) * strides[:-1]).sum()
    best, chosen, origin = -1, 0, 0
    for stream in range(len(used)):
        low = plan.lows[turn, stream]
        end, known = (
            min(used[stream], max(earlier[stream], plan.reaches[turn, stream])),
            earlier[stream] - low,
        )
        # Below its gain, each cell carries the column that its path set out from.
        scale, row = end - low + 1, np.empty(end - low + 1, np.int64)
        for column in range(scale):
            start = min(column, known)
            row[column] = table[corner - (known - start) * strides[stream]] * scale + start
        advance(row, 1, reference, turn, hypothesis, low, end, HIT_GAIN * scale, SUBSTITUTION_GAIN * scale)
        if row[-1] // scale > best:
            best, chosen, origin = row[-1] // scale, stream, low + row[-1] % scale
    used[:] = earlier
    used[chosen] = origin
    return chosen
