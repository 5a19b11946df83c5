"""95% intervals for error rates. They are closed forms, so the same counts always give the same bounds."""

from typing import TYPE_CHECKING

import numpy as np
from typing_extensions import TypedDict

from werdict.alignments import Counts
from werdict.corpus import Labels
from werdict.statistics.jackknife import NORMAL_QUANTILE, Sample, divide, jackknife, plain_intervals
from werdict.statistics.placement import locate
from werdict.statistics.sampling import Floats, Integers, Sampling, Units, errors_and_lengths
from werdict.statistics.stretches import sample_stretches, stretch_count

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
    lengths = errors_and_lengths(result.counts)[1]
    if count := stretch_count(lengths, result.options.unit):
        (sample,), sampling = sample_stretches([locate(result.parts[0].alignments)], int(lengths[0]), count)
        return {"interval": rate_intervals(sample)[0], "sampling": sampling}
    return {"interval": None, "sampling": {"unit": "utterance", "units": 1}}


def estimate_groups(
    counts: Counts, labels: Labels, groups: Integers | None = None, group_count: int = 1
) -> list[Estimate]:
    """The intervals of many slices at once. `groups` gives each utterance's slice, counted from 0."""
    units = Units(labels, groups, group_count)
    errors, lengths = map(units.totals, errors_and_lengths(counts))
    intervals = rate_intervals(Sample(errors, lengths, units.groups, group_count))
    return [
        {"interval": interval, "sampling": sampling}
        for interval, sampling in zip(intervals, units.samplings(), strict=True)
    ]


def rate_intervals(sample: Sample) -> list[list[float] | None]:
    """Student's interval on the square root of the rate, which takes out most of its skew."""
    rates = sample.rates()
    roots = np.sqrt(rates)
    margins = jackknife(sample, sample.shifts()).margin() / np.where(roots > 0, 2 * roots, 1)
    low, high = _wilson(rates, sample.total(sample.lengths))
    return plain_intervals(
        np.minimum(np.maximum(roots - margins, 0) ** 2, low), np.maximum((roots + margins) ** 2, high)
    )


def _wilson(rates: Floats, lengths: Floats) -> tuple[Floats, Floats]:
    """The interval if every token were independent. Units that agree by luck earn no narrower one."""
    shares, weights = np.minimum(rates, 1), divide(np.full_like(rates, NORMAL_QUANTILE**2), lengths)
    centres = (shares + weights / 2) / (1 + weights) + (rates - shares)
    margins = np.sqrt(weights * shares * (1 - shares) + weights**2 / 4) / (1 + weights)
    return np.clip(centres - margins, 0, rates), np.maximum(centres + margins, rates)
