"""The optimal reference combination: which of the hypothesis's streams each turn is given to."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from werdict.kernels.streams import Plan, next_table, step_back
from werdict.kernels.timed import Streams, Timed, windows
from werdict.model.ragged import Floats, Indexes


class Effort(NamedTuple):
    """What a plan will take, in cells that are filled and in cells that are held at once."""

    filled: float
    held: float


def make_plan(reference: Timed, hypothesis: Streams) -> tuple[Plan, Effort]:
    offsets = hypothesis.words.offsets
    found = [windows(reference, hypothesis, stream) for stream in range(len(offsets) - 1)]
    firsts, ends, cells = map(np.column_stack, zip(*found, strict=True))
    lows = np.minimum.accumulate(np.vstack([firsts, offsets[1:]])[::-1])[::-1].copy()
    highs = np.maximum(np.maximum.accumulate(np.vstack([offsets[:-1], ends])), lows)
    plan = Plan(lows, highs, np.where(cells > 0, ends, 0))
    kept = (highs[:-1] - lows[1:]).clip(0) + 1.0
    with np.errstate(over="ignore"):
        sizes, rows = _sizes(plan), kept.prod(axis=1, keepdims=True) / kept
        columns = np.maximum(highs[:-1], ends) - lows[:-1] + 1
        filled = (rows * (cells + 4 * columns))[cells > 0].sum() + sizes.sum()
    return plan, Effort(float(filled), float(2 * (_stretch(sizes) + sizes.max())))


def _sizes(plan: Plan) -> Floats:
    sizes: Floats = (plan.highs - plan.lows + 1.0).prod(axis=1)
    return sizes


def _stretch(sizes: Floats) -> float:
    """Return how many cells lie between two checkpoints: about as many as all the checkpoints hold."""
    return float(np.sqrt((sizes**2).sum()))


def best_streams(reference: Timed, hypothesis: Streams) -> tuple[Indexes, int]:
    """Return each turn's stream, and the gain. The tables between two checkpoints are filled twice."""
    plan, turns = make_plan(reference, hypothesis)[0], len(reference.offsets) - 1
    sizes = _sizes(plan)
    stretches = np.cumsum(sizes[:-1]) // _stretch(sizes)
    spans = list(pairwise([*np.flatnonzero(np.diff(stretches, prepend=-1)).tolist(), turns]))
    table, checkpoints = np.zeros(1, np.int32), []
    for start, stop in spans:
        checkpoints.append(table)
        for turn in range(start, stop):
            table = next_table(table, turn, plan, reference, hypothesis)
    streams, used = np.zeros(turns, np.intp), plan.highs[-1].copy()
    for start, stop in reversed(spans):
        tables = [checkpoints.pop()]
        for turn in range(start, stop - 1):
            tables.append(next_table(tables[-1], turn, plan, reference, hypothesis))
        for turn in reversed(range(start, stop)):
            streams[turn] = step_back(tables.pop(), turn, used, plan, reference, hypothesis)
    return streams, int(table[-1])
