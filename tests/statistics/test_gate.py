import pytest

from tests.statistics.builders import scored, with_errors
from werdict import InputError
from werdict.statistics import compare
from werdict.statistics.gate import judge, needs_comparison, parse_rules

FAILED = {"status": "failed", "result": None, "error": {"detail": "The worker died."}}


def stored(result):
    return {"status": "succeeded", "result": result.to_dict(), "error": None}


def gate(candidate, baseline=None, **rules):
    rules, jobs = parse_rules(rules), [stored(candidate), baseline and stored(baseline)]
    if needs_comparison(rules, *jobs):
        jobs.append({"status": "succeeded", "result": compare(baseline, candidate)})
    return judge(rules, *jobs)


@pytest.mark.parametrize(
    ("rules", "passed"),
    [
        ({"max_regression": 0.02}, True),
        ({"max_regression": "1.99%"}, False),
        ({"max_regression": 0}, False),
        ({"max_relative_regression": "40%"}, True),
        ({"max_relative_regression": 0.39}, False),
        ({"max_regression": 1, "max_error_rate": "7%"}, True),
        ({"max_regression": 1, "max_error_rate": 0.0699}, False),
        ({"max_regression": 1, "not_significantly_worse": True}, False),
        ({"max_error_rate": 0.5}, False),
        ({}, False),
    ],
)
def test_a_rise_from_five_to_seven_percent(rules, passed):
    assert gate(with_errors([7] * 8), with_errors([5] * 8), **rules)["passed"] is passed


def test_it_says_why():
    summary = gate(with_errors([7, 7]), max_error_rate=0.05)["summary"]
    assert summary == "Failed. The error rate is 7.00%, above the limit of 5.00%."


def test_a_rise_within_chance_passes():
    assert gate(with_errors([9, 2, 8, 4, 6]), with_errors([5] * 5))["passed"]


def test_a_rise_that_cannot_be_tested_fails():
    assert not gate(with_errors([90]), with_errors([1]))["passed"]
    assert gate(with_errors([1]), with_errors([90]))["passed"]


def test_what_cannot_be_judged_fails():
    whole = scored(["a b", "c"], ["a b", "c"])
    partial = scored(["a b", "c"], ["a b", ""], missing=[False, True])
    for judgement, reason in [
        (gate(partial, max_error_rate=1), "The job is missing hypotheses for 1 of 2"),
        (gate(whole, partial), "The baseline is missing hypotheses"),
        (gate(scored([""], [""]), max_error_rate=1), "undefined"),
        (gate(whole, with_errors([5]), max_regression=1), "different references"),
        (judge(parse_rules({"max_error_rate": 1}), FAILED), "The worker died."),
        (judge(parse_rules({}), stored(whole), {"status": "running"}), "its status is running"),
        (judge(parse_rules({}), stored(whole), stored(whole), FAILED), "The comparison has not succeeded"),
        (judge(parse_rules({}), stored(whole), stored(whole)), "has not been compared"),
    ]:
        assert not judgement["passed"]
        assert reason in judgement["summary"]


@pytest.mark.parametrize(
    "rules",
    [{}, {"max_regression": 0.1}, {"ceiling": 0.1}]
    + [{"max_error_rate": limit} for limit in (12, -0.1, "nan", "many%", True)],
)
def test_rules_that_would_pass_anything_are_refused(rules):
    with pytest.raises(InputError):
        gate(with_errors([1, 2]), **rules)
