"""Test sets drawn from a known population, to count how often intervals and verdicts are wrong."""

from typing import NamedTuple

import numpy as np

from werdict.statistics.differences import changes, verdict
from werdict.uncertainty.intervals import rate_intervals
from werdict.uncertainty.jackknife import Sample

UNIT_COUNTS = (2, 5, 11, 40)


class Population(NamedTuple):
    """Sizes and rates are log-normal; a spread is the standard deviation of the logarithm."""

    words: int
    size_spread: float
    rate: float
    rate_spread: float
    # How much a system suits one unit more than another.
    system_spread: float = 0.15


POPULATIONS = {
    "even speakers": Population(1300, 0.1, 0.04, 0.35),
    "unequal speakers": Population(1000, 1.0, 0.10, 0.35),
    "skewed rates": Population(1000, 0.5, 0.08, 0.7),
    "short utterances": Population(20, 0.6, 0.15, 0.5),
}


def simulate(population, units, trials, seed=0):
    """The shares of rates covered, of changes covered, and of false verdicts between equal systems."""
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(trials), units)

    def factors(spread):
        return random.lognormal(-(spread**2) / 2, spread, len(groups))

    lengths = np.ceil(population.words * factors(population.size_spread))
    rates = population.rate * factors(population.rate_spread)

    def system(scale):
        own_rates = np.minimum(scale * rates * factors(population.system_spread), 1)
        return Sample(random.binomial(lengths.astype(int), own_rates).astype(float), lengths, groups, trials)

    baseline, samplings = system(1), [None] * trials
    improved = [change["interval"] for change in changes(baseline, system(0.8), samplings)]
    return (
        np.mean([low <= population.rate <= high for low, high in rate_intervals(baseline)]),
        np.mean([low <= -0.2 * population.rate <= high for low, high in improved]),
        np.mean([verdict(change) != "inconclusive" for change in changes(baseline, system(1), samplings)]),
    )
