"""95% intervals for error rates. They are closed forms, so the same counts always give the same bounds."""

from typing import TYPE_CHECKING

import numpy as np
from typing_extensions import TypedDict

from werdict.alignments import HIT, INSERTION, Alignments, Counts
from werdict.corpus import Labels
from werdict.options import Unit
from werdict.statistics.jackknife import NORMAL_QUANTILE, Spread, jackknife
from werdict.statistics.sampling import Floats, Integers, Sampling, Units, errors_and_lengths
from werdict.statistics.stretches import stretch_count, stretch_starts

if TYPE_CHECKING:
    from werdict.result import Result


class Estimate(TypedDict):
    """The interval is the low and the high bound, or null with fewer than two units."""

    interval: list[float] | None
    sampling: Sampling


def estimate(result: "Result") -> Estimate:
    """The interval of a whole job. Only a lone long utterance needs more than counts and labels."""
    if len(result.counts) > 1:
        return estimate_groups(result.counts, result.labels)[0]
    if stretch_count(result.metrics.reference_length, result.options.unit) > 1:
        return _estimate_stretches(result.parts[0].alignments, result.options.unit)
    return {"interval": None, "sampling": {"unit": "utterance", "units": 1}}


def estimate_groups(
    counts: Counts, labels: Labels, groups: Integers | None = None, group_count: int = 1
) -> list[Estimate]:
    """The intervals of many slices at once. `groups` gives each utterance's slice, counted from 0."""
    units = Units(labels, groups, group_count)
    errors, lengths = map(units.totals, errors_and_lengths(counts))
    intervals = rate_intervals(jackknife(errors, lengths, units.groups, group_count))
    return [
        {"interval": interval, "sampling": sampling}
        for interval, sampling in zip(intervals, units.samplings(), strict=True)
    ]


def _estimate_stretches(alignments: Alignments, unit: Unit) -> Estimate:
    wrong, said = alignments.ops != HIT, alignments.ops != INSERTION
    positions = np.cumsum(said)
    between_hits = np.flatnonzero(~wrong[:-1] & ~wrong[1:])
    starts = stretch_starts(positions[between_hits], int(positions[-1]), unit)
    first_steps = np.append(0, np.searchsorted(positions, starts[1:]) + 1)
    errors, lengths = (np.add.reduceat(steps, first_steps, dtype=np.float64) for steps in (wrong, said))
    spread = jackknife(errors, lengths, np.zeros(len(starts), np.int64), 1)
    return {"interval": rate_intervals(spread)[0], "sampling": {"unit": "stretch", "units": len(starts)}}


def rate_intervals(spread: Spread) -> list[list[float] | None]:
    """Student's interval on the square root of the rate, which takes out most of its skew."""
    with np.errstate(divide="ignore", invalid="ignore"):
        root = np.sqrt(spread.rate)
        margin = spread.margin() / np.where(root > 0, 2 * root, 1)
        narrowest_low, narrowest_high = _wilson(spread.rate, spread.length)
    low = np.minimum(np.maximum(root - margin, 0) ** 2, narrowest_low)
    high = np.maximum((root + margin) ** 2, narrowest_high)
    known = np.isfinite(margin).tolist()
    return [
        bounds if is_known else None
        for bounds, is_known in zip(np.stack([low, high], axis=1).tolist(), known, strict=True)
    ]


def _wilson(rate: Floats, length: Floats) -> tuple[Floats, Floats]:
    """The interval if every token were independent. Units that agree by luck earn no narrower one."""
    share, weight = np.minimum(rate, 1), NORMAL_QUANTILE**2 / length
    centre = (share + weight / 2) / (1 + weight) + (rate - share)
    margin = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return np.clip(centre - margin, 0, rate), np.maximum(centre + margin, rate)
