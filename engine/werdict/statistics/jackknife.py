"""The standard error of a pooled rate, from how far it moves when each unit is left out."""

from typing import NamedTuple

import numpy as np

from werdict.statistics.sampling import Floats, Integers

CONFIDENCE = 0.95
# The normal distribution's two-sided quantile at that confidence.
NORMAL_QUANTILE = 1.959963984540054


class Spread(NamedTuple):
    """One value a group. The standard error is NaN where fewer than two units have reference tokens."""

    length: Floats
    rate: Floats
    standard_error: Floats
    degrees_of_freedom: Floats

    def margin(self) -> Floats:
        """Half the width of Student's interval."""
        if np.isnan(self.standard_error).all():
            return self.standard_error
        from scipy.special import stdtrit

        quantile: Floats = stdtrit(self.degrees_of_freedom, (1 + CONFIDENCE) / 2)
        return quantile * self.standard_error


def jackknife(errors: Floats, lengths: Floats, groups: Integers, group_count: int) -> Spread:
    """Take each unit's errors, reference length and group."""

    def total(values: Floats) -> Floats:
        return np.bincount(groups, values, group_count).astype(np.float64, copy=False)

    with np.errstate(divide="ignore", invalid="ignore"):
        length, units = total(lengths), total(np.sign(lengths))
        rate = total(errors) / length
        shifts = (errors - rate[groups] * lengths) / (length[groups] - lengths)
        variance = np.where(units > 1, total(shifts**2) * (units - 1) / units, np.nan)
        # A few large units outweigh many small ones, so count them as Kish's effective sample size does.
        effective = length**2 / total(lengths**2)
    return Spread(length, rate, np.sqrt(variance), np.fmax(effective - 1, 1))
