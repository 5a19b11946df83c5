import json
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.statistics.builders import librispeech, scored, with_errors
from werdict.statistics import compare
from werdict.statistics.significance import wilcoxon

PAIRS = list(combinations(["rnnt", "rnnt_nnlm", "wfst100", "dbrnnt100"], 2))


@pytest.mark.parametrize("pair", PAIRS, ids="-".join)
def test_sc_stats_figures_reproduce(data, pair):
    published = json.loads((data / "short" / "expected.json").read_text())["significance"]["pairs"]
    expected = published[" vs ".join(pair)]
    tests = compare(*(librispeech(data, system) for system in pair))["tests"]

    found, mapsswe = tests["mapsswe"], expected["mapsswe"]
    assert found["segments"] == mapsswe["segments"]
    assert [round(found[name], 3) for name in ("mean", "standard_deviation", "z")] == [
        mapsswe[name] for name in ("mean", "std_dev", "z")
    ]
    assert tests["wilcoxon"]["z"] == pytest.approx(expected["wilcoxon_by_speaker"]["z"], abs=0.02)
    mcnemar = expected["mcnemar_by_utterance"]
    assert tests["mcnemar"] == {
        "both_right": mcnemar["both_right"],
        "only_baseline_right": mcnemar["only_first_right"],
        "only_candidate_right": mcnemar["only_second_right"],
        "both_wrong": mcnemar["both_wrong"],
        "p_value": pytest.approx(mcnemar["p_exact_binomial"], rel=1e-9, abs=0),
    }
    found, sign = tests["sign"], expected["sign_by_speaker"]
    assert sorted([found["better"], found["worse"]]) == [sign["smaller_count"], sign["larger_count"]]
    assert found["p_value"] == pytest.approx(sign["p_exact_binomial_ties_dropped"], rel=1e-9, abs=0)


def marks(alignment):
    """For each gap and reference word in turn, its number of errors."""
    found = [0]
    for step in alignment:
        if step.op == "insertion":
            found[-1] += 1
        else:
            found += [int(step.op != "hit"), 0]
    return found


def walk_segments(baseline, candidate):
    gains = []
    for first, second in zip(baseline.utterances, candidate.utterances, strict=True):
        right = 2
        for place, (one, other) in enumerate(
            zip(marks(first.alignment), marks(second.alignment), strict=True)
        ):
            if one or other:
                gains += [0] * (right >= 2)
                gains[-1] += one - other
                right = 0
            else:
                right += place % 2
    return gains


_TEXT = st.lists(st.sampled_from("aaab"), max_size=12).map(" ".join)


@given(st.lists(st.tuples(_TEXT, _TEXT, _TEXT), min_size=1, max_size=6))
def test_segments_match_a_walk_through_both_alignments(rows):
    references, first, second = zip(*rows, strict=True)
    baseline, candidate = scored(references, first, part_cost=150), scored(references, second)
    gains, comparison = walk_segments(baseline, candidate), compare(baseline, candidate)
    found = comparison["tests"]["mapsswe"]
    assert found["segments"] == len(gains)
    if len(gains) > 1:
        squares = sum((gain - sum(gains) / len(gains)) ** 2 for gain in gains)
        assert found["standard_deviation"] == pytest.approx((squares / (len(gains) - 1)) ** 0.5)
    json.dumps(comparison, allow_nan=False)
    if comparison["interval"]:
        assert (comparison["p_value"] < 0.05) == (comparison["verdict"] != "inconclusive")


def test_wilcoxon_is_exact_with_few_units():
    tests = compare(with_errors([11, 12, 13, 14, 15]), with_errors([10] * 5))["tests"]
    assert tests["wilcoxon"]["p_value"] == tests["sign"]["p_value"] == pytest.approx(2 / 2**5)


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=8))
def test_wilcoxon_is_exact_with_ties_and_zeros(changes):
    signed = np.sign(changes) * stats.rankdata(np.abs(changes))
    sums = np.array(list(product([-1, 1], repeat=len(changes)))) @ signed
    expected = np.mean(abs(sums) >= abs(signed.sum()))
    assert wilcoxon(np.array(changes, float))["p_value"] == pytest.approx(expected)


_MARKED = st.lists(st.sampled_from(["a", "b", "{ a / @ }", "{ b b / a }"]), max_size=6).map(" ".join)


@given(st.lists(st.tuples(_MARKED, _TEXT, _TEXT), min_size=1, max_size=4))
def test_alternations_lose_no_error(rows):
    references, *sides = zip(*rows, strict=True)
    baseline, candidate = (scored(references, side, markup=True) for side in sides)
    comparison = compare(baseline, candidate)
    found = comparison["tests"]["mapsswe"]
    gain = baseline.metrics.errors - candidate.metrics.errors
    assert (found["mean"] or 0) * found["segments"] == pytest.approx(gain)
    json.dumps(comparison, allow_nan=False)
