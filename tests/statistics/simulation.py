"""Test sets drawn from a known population, to count how often intervals and verdicts are wrong."""

from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from werdict.model.corpus import Labels
from werdict.model.options import DEFAULT_OPTIONS
from werdict.model.provenance import Provenance
from werdict.results.result import Result
from werdict.statistics.differences import changes, verdict
from werdict.statistics.gate import Run, Trial, judge
from werdict.statistics.gate_rules import parse_rules
from werdict.statistics.gate_tests import slice_tests, whole_test
from werdict.statistics.paired import Matched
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


def simulate_gate(population, slices, units, trials, seed=0, datasets=1):
    """The shares of gates by slice that equal systems fail, with and without the correction, and that a
    system fails whose rate has doubled in one slice. Counts are drawn, and the real gate judges them.
    A suite has several datasets, and the slice is in its first."""
    random, size = np.random.default_rng(seed), slices * units
    ids = list(map(str, range(size)))
    labels = Labels(ids, None, None, {"slice": [f"s{row // units}" for row in range(size)]})
    rules, failed = parse_rules({"by": "slice"}), []
    shown = {"signature": "", "fingerprint": "", "coverage": {"missing": 0}, "warnings": []}

    def factors(spread):
        return random.lognormal(-(spread**2) / 2, spread, size)

    def system(lengths, rates):
        errors = random.binomial(lengths, np.minimum(rates * factors(population.system_spread), 1))
        counts = np.column_stack([lengths - errors, errors, 0 * errors, 0 * errors])
        part = SimpleNamespace(size=size, counts=counts, labels=labels, totals={})
        return Run({"status": "succeeded", "result": shown}, Result(DEFAULT_OPTIONS, [part], Provenance("")))

    def runs(rise):
        lengths = np.ceil(population.words * factors(population.size_spread)).astype(int)
        rates = population.rate * factors(population.rate_spread)
        return [system(lengths, rates * np.where(np.arange(size) < units, own, 1)) for own in (1, 1, rise)]

    def fails(suite, candidate):
        judged = [Trial(one[candidate], one[0], f"set {number}") for number, one in enumerate(suite)]
        return not judge(rules, judged)["passed"]

    for _ in range(trials):
        suite = [runs(1 if number else 2) for number in range(datasets)]
        pairs = [Matched(baseline.result, equal.result) for baseline, equal, _ in suite]
        tests = [
            test for pair in pairs for test in (whole_test(pair), *slice_tests(pair, pair.group("slice")))
        ]
        failed.append(
            [fails(suite, 1), any(verdict(test.change) == "worse" for test in tests), fails(suite, 2)]
        )
    return np.mean(failed, axis=0)
