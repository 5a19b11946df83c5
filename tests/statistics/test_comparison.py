import json

import pytest
from pydantic import TypeAdapter
from scipy import stats

from tests.statistics.builders import calls, librispeech, scored, with_errors
from werdict import InputError, Options
from werdict.model.schemas.comparison import ComparisonResult
from werdict.statistics import compare
from werdict.statistics.comparability import ComparisonKey, require_comparable


@pytest.mark.parametrize(
    ("baseline", "candidate", "verdict"),
    [
        ("rnnt", "rnnt_nnlm", "better"),
        ("rnnt_nnlm", "rnnt", "worse"),
        ("wfst100", "dbrnnt100", "inconclusive"),
    ],
)
def test_verdicts_on_librispeech(data, baseline, candidate, verdict):
    comparison = compare(librispeech(data, baseline), librispeech(data, candidate))
    assert (comparison["verdict"], comparison["sampling"]) == (verdict, {"unit": "speaker", "units": 40})
    assert TypeAdapter(ComparisonResult).validate_json(json.dumps(comparison, allow_nan=False)) == comparison


def test_absolute_and_relative_change():
    lengths = [223] * 4
    comparison = compare(with_errors([30, 28, 31, 28], lengths), with_errors([13, 12, 14, 13], lengths))
    assert comparison["difference"] == pytest.approx(-65 / 892)
    assert comparison["relative_change"] == pytest.approx(-65 / 117)
    assert comparison["summary"].startswith(
        "The candidate is better: the error rate fell from 13.12% to 5.83%, a relative reduction of 56% ("
    )


def test_equal_units_give_the_paired_t_test():
    before, after = [40, 10, 35, 60, 22], [20, 14, 11, 31, 25]
    expected = stats.ttest_rel(after, before)
    comparison = compare(with_errors(before), with_errors(after))
    assert comparison["interval"] == pytest.approx([bound / 100 for bound in expected.confidence_interval()])
    assert comparison["p_value"] == pytest.approx(expected.pvalue)


@pytest.mark.parametrize(("mended", "verdict"), [(2, "inconclusive"), (5, "inconclusive"), (6, "better")])
def test_a_few_mended_errors_are_no_verdict_even_without_spread(mended, verdict):
    assert compare(with_errors([1] * mended), with_errors([0] * mended))["verdict"] == verdict


def test_a_job_against_itself():
    comparison = compare(with_errors([3, 5, 0]), with_errors([3, 5, 0]))
    assert (comparison["verdict"], comparison["interval"]) == ("inconclusive", [0, 0])
    assert {test["p_value"] for test in comparison["tests"].values()} == {comparison["p_value"]} == {1}


def test_a_single_unit_is_inconclusive():
    comparison = compare(with_errors([90]), with_errors([0]))
    assert (comparison["verdict"], comparison["interval"]) == ("inconclusive", None)


def test_empty_references_have_no_difference():
    comparison = compare(scored(["", ""], ["a", ""]), scored(["", ""], ["", ""]))
    assert comparison["difference"] is comparison["relative_change"] is comparison["interval"] is None
    assert "undefined" in comparison["summary"]


def test_vendors_on_eleven_calls_and_on_one(data):
    references, amazon, google = (calls(data, name) for name in ("ref", "amazon", "google"))
    overall = compare(scored(references, amazon), scored(references, google))
    assert (overall["verdict"], overall["sampling"]) == ("inconclusive", {"unit": "utterance", "units": 11})
    one = compare(scored(references[4:5], amazon[4:5]), scored(references[4:5], google[4:5]))
    assert (one["verdict"], one["sampling"]) == ("worse", {"unit": "stretch", "units": 30})
    assert one["tests"]["mapsswe"]["z"] < -3


@pytest.mark.parametrize("kept", [0, 0.5])
def test_losing_much_of_a_call_is_worse(data, kept):
    reference, whole = calls(data, "ref")[:1], calls(data, "google")[0]
    cut_short = whole[: int(len(whole) * kept)]
    assert compare(scored(reference, [whole]), scored(reference, [cut_short]))["verdict"] == "worse"


ROWS = [
    ("a", "ann", "north", "the cat sat on the mat", "the hat sat on a mat", "the cat sat on the mat"),
    ("b", "ann", "north", "a cat ran", "a hat ran", "a cat ran"),
    ("c", "bob", "south", "dogs bark", "dogs bark", "um dogs park"),
    ("d", "cy", "south", "birds sing", "birds", "birds"),
]


def job(rows, side, labelled=True, **settings):
    ids, speakers, accents, references, *hypotheses = map(list, zip(*rows, strict=True))
    labels = {"speakers": speakers, "metadata": {"accent": accents}} if labelled else {}
    return scored(references, hypotheses[side], ids=ids, **labels, **settings)


def test_what_got_better_and_worse():
    comparison = compare(job(ROWS, 0), job(ROWS, 1))
    utterances, words = comparison["utterances"], comparison["words"]
    assert [utterances[name] for name in ("better", "worse", "unchanged")] == [2, 1, 1]
    assert [item["id"] for item in utterances["most_improved"]] == ["a", "b"]
    assert [tuple(item.values()) for item in words["most_improved"]] == [("cat", 2, 2, 0), ("the", 2, 1, 0)]
    assert [tuple(item.values()) for item in words["most_worsened"]] == [("bark", 1, 0, 1), ("um", 0, 0, 1)]
    slices = {changes["by"]: changes["items"] for changes in comparison["slices"]}
    assert list(slices) == ["speaker", "length", "accent"]
    assert [(item["value"], item["difference"]) for item in slices["accent"]] == [
        ("north", pytest.approx(-3 / 9)),
        ("south", pytest.approx(2 / 4)),
    ]


@pytest.mark.parametrize("labelled", [0, 1])
def test_order_parts_and_one_sided_labels_change_nothing(labelled):
    expected = compare(job(ROWS, 0), job(ROWS, 1))
    rotated = ROWS[1:] + ROWS[:1]
    found = compare(job(ROWS, 0, labelled == 0, part_cost=100), job(rotated, 1, labelled == 1, part_cost=150))
    for name in ("summary", "interval", "tests", "words", "slices"):
        assert found[name] == expected[name]
    first = found["utterances"]["most_improved"][0]
    assert (first["baseline_row"], first["candidate_row"]) == (0, 3)


def test_differing_labels_are_settled_alike_either_way_round():
    first = with_errors([9, 5, 7, 3], speakers=list("aabb"), metadata={"confidence": [1, 1, 2, 2]})
    second = with_errors([1, 2, 3, 4], speakers=list("abcc"), metadata={"confidence": [2, 1, 2, 1]})
    for comparison in (compare(first, second), compare(second, first)):
        assert comparison["sampling"] == {"unit": "speaker", "units": 2}
        assert [changes["by"] for changes in comparison["slices"]] == ["speaker"]


def test_of_many_slices_those_that_changed_most_are_listed():
    speakers = [f"speaker {row}" for row in range(300)]
    jobs = (with_errors(errors, 5, speakers=speakers) for errors in ([0] * 299 + [4], [0] * 300))
    (changes,) = compare(*jobs)["slices"]
    assert (changes["total"], len(changes["items"])) == (300, 100)
    assert (changes["items"][0]["value"], changes["items"][0]["difference"]) == ("speaker 299", -0.8)


@pytest.mark.parametrize("reverse", [False, True])
def test_errors_are_matched_across_references_of_different_lengths(reverse):
    ids, references = ["x", "y"], ["{ a / p q r s } b c d e f g", "h i"]
    baseline = scored(references, ["a b c d WRONG f g", "h i"], ids=ids, markup=True)
    candidate = scored(references[::-1], ["h i", "p q r s b c d BAD f g more"], ids=ids[::-1], markup=True)
    comparison = compare(*((candidate, baseline) if reverse else (baseline, candidate)))
    assert abs(comparison["difference"]) == pytest.approx(2 / 12 - 1 / 9)
    # One for the word that both got wrong, and one for the insertion at the end.
    assert comparison["tests"]["mapsswe"]["segments"] == 2
    assert comparison["tests"]["mapsswe"]["standard_deviation"] == pytest.approx(0.5**0.5)


def test_a_lone_long_utterance_with_alternations():
    reference = "{ a / p q r } b c d e f " * 120
    baseline = scored([reference], ["a b c d e f " * 120], markup=True)
    candidate = scored([reference], ["p q r b c x e f " * 120 + "more"], markup=True)
    comparison = compare(baseline, candidate)
    assert (comparison["verdict"], comparison["sampling"]["unit"]) == ("worse", "stretch")
    assert comparison["difference"] == pytest.approx(121 / 960)


@pytest.mark.parametrize(
    ("given", "shown"), [(0.36, 0.36), ("1.5", 1.5), (0, 0), ("$1", None), ("nan", None), (True, None)]
)
def test_costs(given, shown):
    comparison = compare(with_errors([1] * 5), with_errors([2] * 5), candidate_cost=given)
    assert (comparison["baseline"]["cost_per_hour"], comparison["candidate"]["cost_per_hour"]) == (
        None,
        shown,
    )
    assert bool(comparison["warnings"]) == (shown is None)


def test_different_references_are_refused():
    with pytest.raises(InputError, match="Rescore both jobs against the same dataset") as refusal:
        compare(scored(["a b"], ["a"]), scored(["a c"], ["a"]))
    assert refusal.value.code == "different_references"


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"keep_case": True}, 'the options {"keep_case": false}.'),
        ({"normalizer": "none", "unit": "character"}, '{"unit": "word", "normalizer": "standard"}.'),
        ({"language": "de"}, '{"language": null}.'),
        ({"replacements": {"a": "b"}}, "the same replacements as the baseline."),
    ],
)
def test_different_signatures_are_refused_with_the_rescore(options, remedy):
    with pytest.raises(InputError) as refusal:
        compare(
            scored(["a b"], ["a"]),
            scored(["a b"], ["a"], options=Options(**{"normalizer": "standard", **options})),
        )
    assert refusal.value.code == "different_signatures"
    assert all(name in refusal.value.detail for name in options)
    assert refusal.value.remedy.endswith(remedy)


def test_a_changed_rule_needs_both_jobs_rescored():
    with pytest.raises(InputError, match=r"standard\.1 in the baseline.*Rescore both jobs"):
        require_comparable(
            ComparisonKey("normalizer:standard.1", "f", {}), ComparisonKey("normalizer:standard.2", "f", {})
        )


def test_the_warnings_of_both_jobs_go_with_the_verdict():
    small, style, *_ = compare(scored(["pay 15"], ["pay 15"]), scored(["pay 15"], ["pay fifteen"]))[
        "warnings"
    ]
    assert small.startswith("With fewer than 100")
    assert style.startswith("Candidate: In 1 place, one side has digits")
