"""The paired interval for a change in a rate, and the verdict that follows from it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from werdict.model.ragged import Floats
from werdict.model.schemas.comparison import Change, Verdict
from werdict.model.schemas.result import Sampling
from werdict.uncertainty.jackknife import (
    NORMAL_QUANTILE,
    Sample,
    StandardErrors,
    divide,
    jackknife,
    plain,
    plain_intervals,
)

_Key = TypeVar("_Key")
_TINY = np.finfo(np.float64).eps ** 2


class Differences(NamedTuple):
    """Each group's rise in the rate of faults, with two measures of how far chance could take it.

    Units that changed alike by luck show no spread. So a change must also be more than if each fault gained
    or lost were a coin's toss, by the normal approximation with its correction of one fault.
    """

    rises: Floats
    spread: StandardErrors
    noise: Floats
    correction: Floats

    def margins(self) -> Floats:
        return np.maximum(self.spread.margin(), NORMAL_QUANTILE * self.noise + self.correction)

    def p_values(self) -> Floats:
        """Return two-sided p-values, which are below 0.05 just when the interval leaves out zero."""
        from scipy.special import ndtr, stdtr

        sizes = abs(self.rises)
        by_units = stdtr(self.spread.degrees_of_freedom, -sizes / (self.spread.standard_error + _TINY))
        by_tosses = ndtr(-np.maximum(sizes - self.correction, 0) / (self.noise + _TINY))
        p_values: Floats = 2 * np.maximum(by_units, by_tosses)
        return p_values


def differences(baseline: Sample, candidate: Sample) -> Differences:
    # With alternations the two jobs' lengths differ, so each rate is left to move by its own.
    pooled = baseline._replace(lengths=(baseline.lengths + candidate.lengths) / 2)
    spread = jackknife(pooled, candidate.shifts() - baseline.shifts())
    tosses, lengths = pooled.total(abs(candidate.errors - baseline.errors)), pooled.total(pooled.lengths)
    noise, correction = divide(np.sqrt(tosses), lengths), divide(np.sign(tosses), lengths)
    return Differences(candidate.rates() - baseline.rates(), spread, noise, correction)


def mean_differences(datasets: Sequence[Differences]) -> Differences:
    """Return the change in the plain mean over independent datasets, with Satterthwaite's freedom."""
    if len(datasets) == 1:
        return datasets[0]
    count = len(datasets)
    variances = np.array([one.spread.standard_error for one in datasets]) ** 2
    freedoms = np.array([one.spread.degrees_of_freedom for one in datasets])
    freedom = np.fmax(divide(variances.sum(axis=0) ** 2, (variances**2 / freedoms).sum(axis=0)), 1)
    return Differences(
        np.mean([one.rises for one in datasets], axis=0),
        StandardErrors(np.sqrt(variances.sum(axis=0)) / count, freedom),
        np.linalg.norm([one.noise for one in datasets], axis=0) / count,
        np.max([one.correction for one in datasets], axis=0) / count,
    )


def changes(baseline: Sample, candidate: Sample, samplings: list[Sampling], sign: int = 1) -> list[Change]:
    """Return each group's change. `sign` is -1 for a metric that falls as its faults rise."""
    found = differences(baseline, candidate)
    # Adding zero turns -0.0 into 0.0.
    moves, margins = sign * found.rises + 0.0, found.margins()
    columns = (plain(moves), plain_intervals(moves - margins, moves + margins), plain(found.p_values()))
    return [
        {"difference": difference, "interval": interval, "p_value": p_value, "sampling": sampling}
        for difference, interval, p_value, sampling in zip(*columns, samplings, strict=True)
    ]


def verdict(change: Change, sign: int = 1) -> Verdict:
    low, high = sorted(sign * bound for bound in change["interval"] or (0, 0))
    return "better" if high < 0 else "worse" if low > 0 else "inconclusive"


def holm(p_values: Mapping[_Key, float]) -> dict[_Key, float]:
    """Return Holm's corrected p-values, with which more tests do not make a false finding likelier."""
    corrected, highest = {}, 0.0
    for place, key in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = corrected[key] = max(highest, min(1.0, p_values[key] * (len(p_values) - place)))
    return corrected
