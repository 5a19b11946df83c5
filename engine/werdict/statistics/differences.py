"""The paired interval for a change in error rate, and the verdict that follows from it."""

import numpy as np

from werdict.model.schemas.comparison import Change, Verdict
from werdict.model.schemas.result import Sampling
from werdict.uncertainty.jackknife import NORMAL_QUANTILE, Sample, divide, jackknife, plain, plain_intervals


def changes(baseline: Sample, candidate: Sample, samplings: list[Sampling]) -> list[Change]:
    """Return each group's change. The p-value is below 0.05 just when the interval leaves out zero."""
    from scipy.special import ndtr, stdtr

    differences = candidate.rates() - baseline.rates()
    # With alternations the two jobs' lengths differ, so each rate is left to move by its own.
    pooled = baseline._replace(lengths=(baseline.lengths + candidate.lengths) / 2)
    spread = jackknife(pooled, candidate.shifts() - baseline.shifts())
    # Units that changed alike by luck show no spread. So the change must also be more than if each error
    # gained or lost were a coin's toss, by the normal approximation with its correction of one error.
    tosses, lengths = pooled.total(abs(candidate.errors - baseline.errors)), pooled.total(pooled.lengths)
    noise, correction = divide(np.sqrt(tosses), lengths), divide(np.sign(tosses), lengths)
    margins = np.maximum(spread.margin(), NORMAL_QUANTILE * noise + correction)
    tiny = np.finfo(np.float64).eps ** 2
    by_units = stdtr(spread.degrees_of_freedom, -abs(differences) / (spread.standard_error + tiny))
    by_tosses = ndtr(-np.maximum(abs(differences) - correction, 0) / (noise + tiny))
    columns = (
        plain(differences),
        plain_intervals(differences - margins, differences + margins),
        plain(2 * np.maximum(by_units, by_tosses)),
        samplings,
    )
    return [
        {"difference": difference, "interval": interval, "p_value": p_value, "sampling": sampling}
        for difference, interval, p_value, sampling in zip(*columns, strict=True)
    ]


def verdict(change: Change) -> Verdict:
    low, high = change["interval"] or (0, 0)
    return "better" if high < 0 else "worse" if low > 0 else "inconclusive"
