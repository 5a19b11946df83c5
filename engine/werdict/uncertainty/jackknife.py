"""The standard error of a pooled rate, from how far it moves when each unit is left out."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from werdict.model.ragged import Floats, Integers

SIGNIFICANCE = 0.05
# The normal distribution's two-sided quantile at that level.
NORMAL_QUANTILE = 1.959963984540054
# The logarithm of Student's quantile as a polynomial in 2 / degrees - 1, through SciPy's values at the
# Chebyshev points. It is good to twelve digits, and loading SciPy would take a sixth of a short run.
_LOG_QUANTILE = (
    *(-1.80595347e-07, 4.48447737e-07, 1.33738313e-07, -1.090654223e-06, 4.01558315e-07, 5.57383563e-07),
    *(1.591255029e-06, -5.513367264e-06, 3.697578947e-06, 1.5383535023e-05, -4.6749201249e-05),
    *(1.727403721e-05, 0.000188597396712, -0.000366832552462, -0.000600336114074, 0.003750461647816),
    *(-0.003392441127332, -0.027119986425154, 0.152121806078601, 0.958291467058764, 1.459231746381588),
)


class Sample(NamedTuple):
    """One system's errors and reference lengths by unit, and the group, such as a slice, of each unit."""

    errors: Floats
    lengths: Floats
    groups: Integers
    group_count: int = 1

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.groups, values, self.group_count).astype(np.float64, copy=False)

    def by_unit(self, totals: Floats) -> Floats:
        """Give each unit its group's value."""
        return totals[self.groups]

    def rates(self) -> Floats:
        return divide(self.total(self.errors), self.total(self.lengths))

    def shifts(self) -> Floats:
        """Return how far its group's rate falls without each unit."""
        rest = self.by_unit(self.total(self.lengths)) - self.lengths
        return divide(self.errors - self.by_unit(self.rates()) * self.lengths, rest)


class Stack(Sample):
    """Several systems on the same units. Each is a row and a group, so they are all worked out at once."""

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        errors, lengths = np.array([one.errors for one in samples]), [one.lengths for one in samples]
        # Most metrics have the same denominators in every system, and then one row serves for all.
        is_shared = bool(((stacked := np.array(lengths)) == lengths[0]).all())
        return cls(errors, stacked[:1] if is_shared else stacked, np.arange(len(samples)), len(samples))

    def total(self, values: Floats) -> Floats:
        totals: Floats = values.sum(axis=1)
        return totals

    def by_unit(self, totals: Floats) -> Floats:
        return totals[:, None]


class StandardErrors(NamedTuple):
    """Each group's standard error, which is NaN where fewer than two units have reference tokens."""

    standard_error: Floats
    degrees_of_freedom: Floats

    def margin(self) -> Floats:
        """Return half the width of Student's interval."""
        return student_quantile(self.degrees_of_freedom) * self.standard_error


def student_quantile(degrees_of_freedom: Floats) -> Floats:
    """Return Student's two-sided quantile at the level SIGNIFICANCE, for 1 degree of freedom or more."""
    quantiles: Floats = np.exp(np.polyval(_LOG_QUANTILE, 2 / degrees_of_freedom - 1))
    return quantiles


def jackknife(sample: Sample, shifts: Floats) -> StandardErrors:
    units = sample.total(np.sign(sample.lengths))
    variance = divide(sample.total(shifts**2) * (units - 1), units * (units > 1))
    # A few large units outweigh many small ones, so count them as Kish's effective sample size does.
    effective = divide(sample.total(sample.lengths) ** 2, sample.total(sample.lengths**2))
    return StandardErrors(np.sqrt(variance), np.fmax(effective - 1, 1))


def divide(parts: Floats, wholes: Floats) -> Floats:
    """Divide, with NaN where the whole is 0."""
    return parts / np.where(wholes == 0, np.nan, wholes)


def plain(values: Floats) -> list[float | None]:
    """Return the values as a list with None for NaN, which JSON lacks."""
    return [None if value != value else value for value in values.tolist()]


def plain_intervals(low: Floats, high: Floats) -> list[list[float] | None]:
    return [
        None if first is None or last is None else [first, last]
        for first, last in zip(plain(low), plain(high), strict=True)
    ]
