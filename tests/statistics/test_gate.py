import pytest

from tests.statistics.builders import scored, with_errors
from werdict import InputError, Options
from werdict.statistics.gate import Run, Trial, gate, judge
from werdict.statistics.gate_rules import parse_rules

FAILED = Run({"status": "failed", "result": None, "error": {"detail": "The worker died."}})
ACCENTS = {"accent": ["common"] * 30 + ["rare"] * 10}


def failures(judgement):
    assert judgement["passed"] == all(check["passed"] for check in judgement["checks"])
    return [(one["rule"], one["dataset"] or one["slice"]) for one in judgement["checks"] if not one["passed"]]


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
        ({"metric": "accuracy", "max_regression": "2%", "min_value": "93%"}, True),
        ({"metric": "accuracy", "max_regression": "1.99%"}, False),
        ({"metric": "accuracy", "max_regression": 1, "min_value": "93.01%"}, False),
        ({"metric": "accuracy"}, False),
        ({"metric": "wip", "min_value": 0.86}, True),
        ({"metric": "wip", "max_regression": "3%"}, False),
        ({"rules": [{"max_regression": "2%"}, {"metric": "ser", "max_regression": 0}]}, True),
        ({"rules": [{"max_regression": "2%"}, {"metric": "ser", "max_value": "99%"}]}, False),
        ({"rules": [{"max_regression": "2%"}], "max_regression": "1%"}, False),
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
    assert not gate(with_errors([40]), with_errors([1]))["passed"]
    assert gate(with_errors([1]), with_errors([40]))["passed"]


@pytest.mark.parametrize(
    ("rules", "broken"),
    [
        ({}, "not_significantly_worse"),
        ({"max_regression": "1%"}, "max_regression"),
        ({"max_regression": 1, "max_error_rate": "8%"}, "max_error_rate"),
    ],
)
def test_a_slice_that_got_worse_fails_though_the_whole_got_better(rules, broken):
    baseline, candidate = with_errors([8] * 40, metadata=ACCENTS), with_errors([3] * 30 + [12, 14] * 5)
    assert gate(candidate, baseline, **rules)["passed"]
    judgement = gate(candidate, baseline, by="accent", **rules)
    assert failures(judgement) == [(broken, "rare")]
    assert "accent rare: " in judgement["summary"]


def test_slices_never_make_a_gate_more_lenient():
    labels = {"metadata": {"room": list("abcdefgh") * 2}}
    baseline, candidate = with_errors([5] * 16, **labels), with_errors([9, 4, 8, 5] * 4, **labels)
    assert failures(gate(candidate, baseline)) == failures(gate(candidate, baseline, by="room")) != []


def test_slices_that_cannot_be_tested_are_named_and_do_not_pass_alone():
    def judged(rooms):
        return gate(
            with_errors([1] * 5 + [9]), with_errors([5] * 6, metadata={"room": list(rooms)}), by="room"
        )

    assert judged("aaaaaz")["passed"]
    assert "It got worse in 'z', with too few units" in judged("aaaaaz")["summary"]
    assert not judged("abcdez")["passed"]


def test_of_many_failing_slices_the_worst_are_listed():
    judgement = gate(
        with_errors(list(range(30)), speakers=[f"s{n}" for n in range(30)]), by="speaker", max_value="4%"
    )
    assert [name for _, name in failures(judgement)][1:3] == ["s29", "s28"]
    assert "in 5 more slices" in judgement["checks"][-2]["reason"]


def test_silence_is_gated_on_its_insertions():
    quiet, chatty = (scored([""] * 20, [text] * 19 + ["hello"]) for text in ("", "thank you"))
    assert gate(quiet, max_insertions=1)["passed"]
    assert failures(gate(chatty, max_insertions=38)) == [("max_insertions", None)]
    assert gate(chatty, metric="insertions_per_utterance", max_value=1.95)["passed"]
    assert not gate(chatty, metric="hallucination_rate", max_value="5%")["passed"]
    assert "set max_insertions" in gate(quiet, max_error_rate=1)["summary"]
    for rules in ({}, {"max_regression": "5%"}, {"max_relative_regression": "50%"}):
        assert gate(quiet, chatty, **rules)["passed"]
        assert not gate(chatty, quiet, **rules)["passed"]


@pytest.mark.parametrize("rules", [{}, {"max_regression": "50%"}])
def test_a_slice_of_silence_is_judged_too(rules):
    references, labels = (
        ["a b c d"] * 40 + [""] * 10,
        {"metadata": {"kind": ["speech"] * 40 + ["silence"] * 10}},
    )
    baseline = scored(references, ["a b c x"] * 40 + [""] * 10, **labels)
    candidate = scored(references, ["a b c d"] * 40 + ["you"] * 10, **labels)
    assert [name for _, name in failures(gate(candidate, baseline, by="kind", **rules))] == ["silence"]


def test_each_dataset_must_pass_under_the_rules_that_name_it():
    good, bad = (
        Run.of(with_errors([3] * 8)),
        Run.of(with_errors([9] * 8, metadata={"room": list("aaaabbbb")})),
    )
    trials = [Trial(good, bad, "calls"), Trial(bad, good, "read"), Trial(good, good, "plain")]
    assert failures(judge(parse_rules({}), trials)) == [("not_significantly_worse", "read")]
    loose, strict = {"max_regression": "6%", "by": "room"}, {"max_regression": 0, "datasets": ["calls"]}
    judgement = judge(parse_rules({"rules": [loose, strict]}), trials)
    assert judgement["passed"]
    assert judgement["warnings"] == ["plain: There are no slices by 'room', so only the whole is judged."]
    assert failures(judge(parse_rules({"rules": [strict]}), trials)) == [
        ("covered", "read"),
        ("covered", "plain"),
    ]
    for misspelt in (strict | {"datasets": ["cals"]}, {"by": "rom"}):
        with pytest.raises(InputError):
            judge(parse_rules({"rules": [loose, misspelt]}), trials)


def test_what_cannot_be_judged_fails():
    whole = scored(["a b", "c"], ["a b", "c"])
    partial = scored(["a b", "c"], ["a b", ""], missing=[False, True])
    no_keywords = scored(["a b", "c"], ["a b", "c"], options=Options(keywords=["zebra"]))
    for judgement, reason in [
        (gate(partial, max_error_rate=1), "The job is missing hypotheses for 1 of 2"),
        (gate(whole, partial), "The baseline is missing hypotheses"),
        (gate(scored([""], [""]), max_error_rate=1), "undefined"),
        (gate(no_keywords, no_keywords, metric="b_wer"), "undefined"),
        (gate(whole, with_errors([5]), max_regression=1), "different references"),
        (judge(parse_rules({"max_error_rate": 1}), [Trial(FAILED)]), "The worker died."),
        (judge(parse_rules({}), [Trial(Run.of(whole), Run({"status": "running"}))]), "its status is running"),
        (
            judge(parse_rules({}), [Trial(Run(None), Run.of(whole), "calls")]),
            "calls: The candidate has no job",
        ),
    ]:
        assert not judgement["passed"]
        assert reason in judgement["summary"]


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"max_regression": 0.1},
        {"ceiling": 0.1},
        {"min_value": 0.1},
        {"max_insertions": "5%"},
        {"rules": [{}]},
    ]
    + [{"max_error_rate": limit} for limit in (12, -0.1, "nan", "many%", True)]
    + [{"metric": "accuracy", "max_error_rate": 1}, {"metric": "bleu", "min_value": "30%"}]
    + [{"metric": name, "max_value": 1} for name in ("wre", "cer")]
    + [{"by": "acent", "max_value": 1}, {"metric": "wil", "by": "length", "max_value": 1}],
)
def test_rules_that_would_pass_anything_are_refused(rules):
    with pytest.raises(InputError):
        gate(with_errors([1, 2]), **rules)
