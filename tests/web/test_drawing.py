"""The geometry behind alignments and charts, and the memory of views."""

from datetime import UTC, datetime

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import werdict
from werdict_service.web.alignment import Layout
from werdict_service.web.charts import Scale, histogram, trend
from werdict_service.web.view_cache import ViewCache

texts = st.lists(st.sampled_from("abc"), max_size=8).map(" ".join)


def aligned(reference, hypothesis):
    return werdict.score(reference, hypothesis).utterances[0].to_dict()


@given(texts, texts, texts)
def test_merged_columns_read_as_the_reference_and_as_each_hypothesis(reference, first, second):
    (layout,) = Layout.of([aligned(reference, first), aligned(reference, second)], {})
    assert [column.reference for column in layout.columns if column.reference] == reference.split()
    for system, hypothesis in enumerate((first, second)):
        steps = [(column, column.steps[system]) for column in layout.columns if column.steps[system]]
        assert [step["hypothesis"] for _, step in steps if step["hypothesis"]] == hypothesis.split()
        assert all(step["reference"] == column.reference for column, step in steps)


def test_systems_that_took_different_references_are_not_merged():
    assert len(Layout.of([aligned("all right", "all right"), aligned("alright", "alright")], {})) == 2


@given(st.lists(st.integers(-(10**7), 10**7).map(lambda number: number / 10**6), min_size=1, max_size=4))
def test_a_scale_covers_its_values_with_a_few_ticks(values):
    ticks = Scale.around(values, None).ticks
    assert 2 <= len(ticks) <= 7
    assert ticks[0] - 1e-8 <= min(values) and max(values) <= ticks[-1] + 1e-8


def test_a_band_includes_its_upper_end():
    counts = np.array([[0, 0, 0, 0], [19, 1, 0, 0], [18, 1, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]])
    found = {band: count for band, count in histogram(counts).items() if count}
    assert found == {"No error": 1, "0–5%": 1, "5–10%": 1, "50–100%": 1, "Over 100%": 1}


def test_a_trend_joins_only_comparable_jobs():
    def job(day, signature="s", fingerprint="f"):
        result = {"signature": signature, "fingerprint": fingerprint, "metrics": {"error_rate": day / 100}}
        return {
            "team": "t",
            "system": "m",
            "created_at": datetime(2026, 1, day, tzinfo=UTC),
            "result": result,
        }

    others = [job(2, signature="other"), job(3, fingerprint="other")]
    assert [point.rate for point in trend([job(4), *others, job(1)]).series["t", "m"]] == [0.01, 0.04]
    assert trend([job(1), *others]) is None


def test_the_view_cache_keeps_what_was_used_last_within_its_size():
    cache, worked_out = ViewCache(16_000), []

    def recall(job_id, size=900):
        return cache.get({"id": job_id}, "view", lambda: worked_out.append(job_id) or "x" * size)

    for number in range(30):
        assert recall("often") == recall(number) == "x" * 900
    recall(0), recall(29), recall("large", 2_000), recall("large", 2_000)
    assert worked_out == ["often", *range(30), 0, "large", "large"]
