"""Slices, intervals, comparisons and rankings on every row of the table of metrics."""

import json

import numpy as np
import pytest
from scipy import stats

from tests.statistics.builders import scored, with_errors
from werdict import InputError, Options
from werdict.analysis.speed import pooled_rtfx, rtfx_of
from werdict.model.metric_specs import metric_choices, require_output
from werdict.statistics import compare
from werdict.statistics.ranking import mean_interval, rank, rank_by_mean

OPTIONS = Options(normalizer="standard", extra_metrics=["cer", "bleu", "cpwer"], keywords=["aspirin"])
REFERENCE = "take the aspirin with some water"
ROWS = 60


def system(wrong, rows=range(ROWS), options=OPTIONS):
    """Each utterance whose row `wrong` picks loses its keyword and gains a hallucination."""
    bad = "take the aspen with some water thanks for watching and please subscribe"
    return scored(
        [REFERENCE] * len(rows),
        [bad if wrong(row) else REFERENCE for row in rows],
        options=options,
        part_cost=600,
        ids=[f"u{row}" for row in rows],
        speakers=[f"s{row // 3}" for row in rows],
        recordings=[f"r{row // 6}" for row in rows],
        metadata={"accent": ["north" if row < 30 else "south" for row in rows]},
    )


GOOD, BAD = system(lambda row: row == 40), system(lambda row: row % 3 or row > 50, range(ROWS)[::-1])
METRICS = metric_choices(GOOD.metrics.to_dict())
RATIOS = [name for name in METRICS if require_output(name).is_ratio]


@pytest.mark.parametrize("metric", RATIOS)
def test_each_metric_knows_which_way_is_better(metric):
    comparison = compare(GOOD, BAD, metric=metric)
    json.dumps(comparison, allow_nan=False)
    assert comparison["difference"] == pytest.approx(BAD.value(metric) - GOOD.value(metric))
    if metric != "keyword_precision":
        assert (comparison["verdict"], compare(BAD, GOOD, metric=metric)["verdict"]) == ("worse", "better")
        second, first = rank([BAD, GOOD], metric)
        assert (second["rank"], second["tied_with_best"], first["rank"]) == (2, False, 1)
        assert second["p_value"] == pytest.approx(comparison["p_value"])


@pytest.mark.parametrize("metric", [*RATIOS, "wil"])
def test_a_slice_is_what_scoring_it_alone_gives(metric):
    slices = {one["value"]: one for one in GOOD.slices("accent", metric=metric)["items"]}
    alone = system(lambda row: row == 40, range(30, 60))
    assert slices["south"]["metrics"][metric] == pytest.approx(alone.value(metric))
    assert slices["south"]["interval"] == pytest.approx(alone.estimate(metric)["interval"])
    if metric != "keyword_precision":
        assert GOOD.slices("accent", metric=metric)["gap"]["worst"] == "south"


def test_a_share_has_an_interval_around_it_within_bounds():
    low, high = BAD.estimate("keyword_recall")["interval"]
    assert 0 <= low < BAD.value("keyword_recall") < high <= 1
    assert with_errors([1, 0]).estimate("ser")["interval"][1] == 1
    assert GOOD.value("hallucination_rate") == 1 / ROWS


def test_a_metric_of_recordings_is_sampled_and_sliced_by_them():
    assert compare(GOOD, BAD, metric="cpwer")["sampling"] == {"unit": "recording", "units": 10}
    assert [one["by"] for one in compare(GOOD, BAD, metric="cpwer")["slices"]] == ["recording", "accent"]
    assert {one["interval"] for one in GOOD.slices("recording", metric="cpwer")["items"]} == {None}
    with pytest.raises(InputError, match="whole recordings"):
        GOOD.slices("speaker", metric="cpwer")
    unnamed = scored(["a b"] * 4, ["a c"] * 4, options=OPTIONS, speakers=list("xyxy"))
    assert unnamed.estimate("cpwer") == {"interval": None, "sampling": {"unit": "recording", "units": 1}}


def test_bleu_is_ranked_and_compared_but_not_tested():
    comparison = compare(GOOD, BAD, metric="bleu")
    assert (comparison["verdict"], comparison["interval"]) == ("inconclusive", None)
    assert comparison["difference"] == BAD.metrics.bleu - GOOD.metrics.bleu
    assert [(one["rank"], one["p_value"]) for one in rank([BAD, GOOD], "bleu")] == [(2, None), (1, None)]
    with pytest.raises(InputError):
        GOOD.slices("accent", metric="bleu")


def test_jobs_with_other_keywords_are_not_compared_on_them():
    other = system(lambda row: False, options=OPTIONS.model_copy(update={"keywords": ("water",)}))
    assert compare(GOOD, other)["difference"] < 0
    for attempt in (lambda: compare(GOOD, other, metric="b_wer"), lambda: rank([GOOD, other], "b_wer")):
        with pytest.raises(InputError, match="differ in the keywords"):
            attempt()
    own = [scored(["a b"] * 2, ["a c"] * 2, keywords=[[word], None]) for word in "ab"]
    with pytest.raises(InputError, match="differ in the keywords"):
        compare(*own, metric="keyword_recall")


@pytest.mark.parametrize(("metric", "message"), [("wre", "no metric 'wre'"), ("chrf", "has no chrf")])
def test_a_metric_that_is_not_there_is_refused(metric, message):
    with pytest.raises(InputError, match=message):
        compare(GOOD, BAD, metric=metric)


def test_a_mean_over_datasets_is_tested_as_welch_would():
    first, second = (
        np.array([[10, 30, 22, 41, 9], [19, 33, 38, 45, 30]]),
        np.array([[5, 50, 20], [9, 71, 22]]),
    )
    datasets = [[with_errors(errors.tolist()) for errors in dataset] for dataset in (first, second)]
    best, other = rank_by_mean(datasets)
    assert best["value"] == pytest.approx((first[0].mean() + second[0].mean()) / 200)
    welch = stats.ttest_ind(first[1] - first[0], second[0] - second[1], equal_var=False)
    assert other["p_value"] == pytest.approx(welch.pvalue)


def test_the_interval_of_a_mean():
    assert mean_interval([0.1], [[0.08, 0.15]]) == pytest.approx([0.08, 0.15])
    assert mean_interval([0.1, 0.3], [[0.07, 0.16], [0.26, 0.38]]) == pytest.approx([0.175, 0.25])
    assert mean_interval([0.1, 0.3], [[0.07, 0.16], None]) is None


def test_two_recordings_are_said_to_be_too_few():
    result = with_errors([2, 40], recordings=["a", "b"])
    assert "2 recordings are too few for a useful interval." in result.warnings
    assert "too few" in compare(result, with_errors([30, 35], recordings=["a", "b"]))["summary"]
    assert not with_errors([10, 11, 12]).warnings


def test_speed_is_all_audio_over_all_time():
    speed = with_errors([0] * 3, metadata={"duration": [10, "30", 5], "time": [1, "0.25", None]}).speed
    assert speed == {"audio_seconds": 45, "processing_seconds": None, "rtfx": 32}
    assert [rtfx_of(speed, own) for own in ({}, {"time": "9"}, {"rtfx": 7}, {"time": 0})] == [32, 5, 7, 32]
    assert with_errors([0], metadata={"time": ["noon"]}).speed is None
    assert pooled_rtfx([10, 40], [100, 400]) == 25
    assert pooled_rtfx([10, None], [100, 400]) is None
