import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.statistics.builders import calls, scored, with_errors
from werdict.analysis.measures import Measure
from werdict.model.corpus import Labels
from werdict.model.counts import errors_and_lengths
from werdict.statistics import compare
from werdict.uncertainty.clusters import are_roles


@pytest.mark.parametrize("errors", [[2, 30, 11, 19, 7, 25], [3, 4, 6, 5, 9, 40], [2, 30, 28, 31, 27, 25]])
def test_equal_units_give_students_interval_bent_for_skew(errors):
    rates = np.array(errors) / 100
    rate, margin = rates.mean(), stats.t.ppf(0.975, 5) * stats.sem(rates)
    skew = max(stats.skew(rates), 0) * (2 * stats.norm.ppf(0.975) ** 2 + 1) / (6 * 6**0.5) * stats.sem(rates)
    expected = [(rate**0.5 - margin / (2 * rate**0.5)) ** 2, rate + margin + margin**2 / (2 * rate) + skew]
    assert with_errors(errors).interval == pytest.approx(expected)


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


@pytest.mark.parametrize(
    ("calls", "unit", "units"),
    [
        ("ab ab ab ab ab", "recording", 5),
        ("0123 0124 015", "recording", 3),
        ("ha hb hc hd", "recording", 4),
        ("ab ab cd cd ef ef", "speaker", 6),
        ("a a a a b", "speaker", 2),
        ("ab cd", "speaker", 4),
        ("abc", "speaker", 3),
    ],
)
def test_labels_that_recur_in_most_conversations_are_roles(calls, unit, units):
    turns = [(speaker, str(number)) for number, call in enumerate(calls.split()) for speaker in call]
    speakers, recordings = map(list, zip(*turns, strict=True))
    result = with_errors([3] * len(turns), speakers=speakers, recordings=recordings)
    assert result.sampling == compare(result, result)["sampling"] == {"unit": unit, "units": units}
    assert result.slices("length")["items"][0]["sampling"] == result.sampling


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
        measure = Measure("error_rate", *errors_and_lengths(np.array(counts)), None)
        return measure.estimates(labels, *((np.array(groups), 3) if grouped else ()))

    def has_roles(rows):
        return are_roles(*(np.array(["abc".find(row[column] or "-") for row in rows]) for column in (1, 2)))

    for group, together in enumerate(estimates(rows, grouped=True)):
        # Whether speakers are roles is judged on the whole job.
        if (own := [row for row in rows if row[3] == group]) and has_roles(own) == has_roles(rows):
            (alone,) = estimates(own[::-1], grouped=False)
            assert together["sampling"] == alone["sampling"]
            assert together["interval"] == pytest.approx(alone["interval"])
            if alone["interval"]:
                total = np.sum([row[0] for row in own], axis=0)
                assert 0 <= alone["interval"][0] <= total[1:].sum() / total[:3].sum() <= alone["interval"][1]


def test_heavy_libraries_are_loaded_only_as_needed():
    script = """
import sys, werdict, werdict.statistics.gate_rules
assert "numpy" not in sys.modules
import werdict.statistics.ranking
assert werdict.score("a b", "a c").interval is None and "scipy.special" not in sys.modules
assert werdict.score(["a b", "c"], ["a c", "c"]).interval and "scipy.stats" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
