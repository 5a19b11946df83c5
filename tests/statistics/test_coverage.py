import numpy as np
import pytest

from tests.statistics.simulation import POPULATIONS, UNIT_COUNTS, simulate, simulate_gate
from werdict.analysis.measures import Measure
from werdict.model.corpus import Labels


@pytest.mark.parametrize("units", UNIT_COUNTS)
@pytest.mark.parametrize("name", POPULATIONS)
def test_intervals_cover_and_equal_systems_seldom_get_a_verdict(name, units):
    rates, changes, false_verdicts = simulate(POPULATIONS[name], units, trials=4000)
    # A small sample often lacks the rare bad speaker, and no interval can know of one.
    least = 0.92 if name == "skewed rates" else 0.935
    assert least < rates < 0.985
    assert 0.92 < changes < 0.985
    # Two short utterances hold too few errors to give verdicts as often as chance allows.
    fewest = 0 if (name, units) == ("short utterances", 2) else 0.02
    assert fewest < false_verdicts < 0.06


@pytest.mark.parametrize("name", ["even speakers", "short utterances"])
def test_equal_systems_seldom_fail_a_gate_by_twenty_slices(name):
    corrected, uncorrected, caught = simulate_gate(POPULATIONS[name], slices=20, units=40, trials=300)
    assert corrected <= 0.05 < 0.2 < uncorrected
    assert caught > 0.9


def test_ignoring_speakers_would_not_cover():
    random, trials = np.random.default_rng(1), 400
    rates = np.repeat(random.gamma(6, 0.1 / 6, trials * 11), 30)
    errors = random.binomial(20, rates)
    measure = Measure("error_rate", errors, np.full_like(errors, 20), None)
    rows = range(len(errors))

    def coverage(speakers):
        labels = Labels(list(map(str, rows)), speakers, None, {})
        estimates = measure.estimates(labels, np.array(rows) // 330, trials)
        return np.mean([found["interval"][0] <= 0.1 <= found["interval"][1] for found in estimates])

    assert coverage([str(row // 30) for row in rows]) > 0.92
    assert coverage(None) < 0.7
