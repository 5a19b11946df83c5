import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.statistics.builders import calls, scored, with_errors
from werdict.corpus import Labels
from werdict.statistics.intervals import estimate_groups


def test_equal_units_give_students_interval_on_the_root():
    errors = [2, 30, 11, 19, 7, 25]
    rates = np.array(errors) / 100
    root = rates.mean() ** 0.5
    margin = stats.t.ppf(0.975, 5) * stats.sem(rates) / (2 * root)
    assert with_errors(errors).interval == pytest.approx([(root - margin) ** 2, (root + margin) ** 2])


@pytest.mark.parametrize("wrong", [0, 10, 100])
def test_units_that_agree_get_wilsons_interval(wrong):
    expected = stats.binomtest(3 * wrong, 300).proportion_ci(method="wilson")
    assert with_errors([wrong] * 3).interval == pytest.approx(list(expected))


@pytest.mark.parametrize(
    ("columns", "unit", "units"),
    [
        ({}, "utterance", 4),
        ({"speakers": list("aabb"), "recordings": list("wxyz")}, "speaker", 2),
        ({"speakers": list("aaaa"), "recordings": list("xxyz")}, "recording", 3),
        ({"speakers": list("aaaa"), "recordings": list("xxxx")}, "utterance", 4),
        ({"speakers": ["a", "a", "b", None]}, "speaker", 3),
        ({"speakers": ["a", "a", "", None]}, "utterance", 4),
    ],
)
def test_the_unit_of_sampling(columns, unit, units):
    assert with_errors([1, 5, 9, 2], **columns).sampling == {"unit": unit, "units": units}


@pytest.mark.parametrize("references", [["a b"], [""], ["", ""], ["a b", ""]])
def test_fewer_than_two_units_with_text_give_no_interval(references):
    assert scored(references, ["a c"] * len(references)).interval is None


def test_a_lone_call_is_cut_into_stretches(data):
    result = scored(calls(data, "ref")[:1], calls(data, "google")[:1])
    low, high = result.interval
    assert result.sampling == {"unit": "stretch", "units": 30}
    assert 0.01 < result.metrics.error_rate - low < high - result.metrics.error_rate < 0.03


_COUNT, _NAME = st.integers(0, 9), st.sampled_from(["a", "b", "c", None])


@given(st.lists(st.tuples(st.tuples(*[_COUNT] * 4), _NAME, _NAME, st.integers(0, 2)), min_size=1))
def test_slices_at_once_equal_slices_one_by_one(rows):
    def estimates(rows, grouped):
        counts, speakers, recordings, groups = map(list, zip(*rows, strict=True))
        labels = Labels([""] * len(rows), speakers, recordings, {})
        return estimate_groups(np.array(counts), labels, *((np.array(groups), 3) if grouped else ()))

    for group, together in enumerate(estimates(rows, grouped=True)):
        if own := [row for row in rows if row[3] == group]:
            (alone,) = estimates(own[::-1], grouped=False)
            assert together["sampling"] == alone["sampling"]
            assert together["interval"] == pytest.approx(alone["interval"])
            if alone["interval"]:
                total = np.sum([row[0] for row in own], axis=0)
                assert 0 <= alone["interval"][0] <= total[1:].sum() / total[:3].sum() <= alone["interval"][1]


def test_heavy_libraries_are_loaded_only_as_needed():
    script = """
import sys, werdict, werdict.statistics.gate
assert "numpy" not in sys.modules
import werdict.statistics.ranking
assert werdict.score("a b", "a c").interval is None and "scipy.special" not in sys.modules
assert werdict.score(["a b", "c"], ["a c", "c"]).interval and "scipy.stats" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
