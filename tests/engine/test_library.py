import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import werdict
from tests.engine.oracle import oracle_alignment

LETTERS = {"hit": "C", "substitution": "S", "deletion": "D", "insertion": "I"}
sentences = st.lists(st.sampled_from(["a", "b", "ab", "é", "B"]), max_size=12).map(" ".join)


def edit_string(utterance):
    return "".join(LETTERS[step.op] for step in utterance.alignment)


def test_the_metrics_of_one_substitution_and_one_insertion():
    metrics = werdict.score("the quick brown fox", "the quick red fox jumps").metrics
    assert metrics.to_dict() == pytest.approx(
        {"reference_length": 4, "hypothesis_length": 5, "hits": 3, "substitutions": 1, "deletions": 0}
        | {"insertions": 1, "errors": 2, "error_rate": 0.5, "wer": 0.5, "accuracy": 0.5}
        | {"mer": 0.4, "wip": 0.45, "wil": 0.55, "ser": 1.0}
    )


def test_corpus_rates_are_pooled_and_count_insertions_against_an_empty_reference():
    result = werdict.score(["a b c d", "", ""], ["a b c d", "x y", ""])
    assert (result.metrics.error_rate, result.metrics.ser) == (0.5, 1 / 3)
    invented, silent = result.utterances[1].metrics, result.utterances[2].metrics
    assert (invented.error_rate, invented.accuracy, invented.mer, invented.wip) == (None, None, 1, 0)
    assert (silent.error_rate, silent.mer, silent.wip, silent.wil) == (None, None, None, None)


@given(
    st.lists(st.tuples(sentences, sentences), min_size=1, max_size=6), st.sampled_from(["word", "character"])
)
def test_alignments_from_text_match_the_oracle(pairs, unit):
    result = werdict.score(*zip(*pairs, strict=True), unit=unit, normalizer="none")
    tokens = str.split if unit == "word" else list
    assert result.verified
    for utterance, (reference, hypothesis) in zip(result.utterances, pairs, strict=True):
        assert edit_string(utterance) == oracle_alignment(tokens(reference), tokens(hypothesis))
        assert [step.reference for step in utterance.alignment if step.reference] == tokens(reference)
        assert [step.hypothesis for step in utterance.alignment if step.hypothesis] == tokens(hypothesis)


punctuated = st.text("aB é,.'-1[]<你\u3000\n", max_size=30)


@given(punctuated, punctuated, st.booleans())
def test_two_strings_give_what_two_lists_give(reference, hypothesis, verify):
    alone = werdict.score(reference, hypothesis, verify=verify)
    listed = werdict.score([reference], [hypothesis], verify=verify)
    assert alone.to_dict() == listed.to_dict()
    assert alone.utterances[0].to_dict() == listed.utterances[0].to_dict()
    assert alone.error_analysis() == listed.error_analysis()
    assert alone.verified == verify


@pytest.mark.parametrize("words", [127, 128, 129, 600])
def test_two_strings_on_both_sides_of_the_short_pair_limit(words):
    reference = [str(number) for number in range(words)]
    hypothesis = [str(number + words) if number % 9 else str(number) for number in range(words)]
    result = werdict.score(" ".join(reference), " ".join(hypothesis))
    assert edit_string(result.utterances[0]) == oracle_alignment(reference, hypothesis)


def test_many_utterances_with_a_large_vocabulary_keep_their_places():
    rng = random.Random(5)
    references = [
        f"{rng.getrandbits(rng.choice([20, 60, 200])):x} w{row} v{row} end" for row in range(60_000)
    ]
    hypotheses = [text.replace(" w", " x") if row % 7 == 0 else text for row, text in enumerate(references)]
    result = werdict.score(references, hypotheses)
    assert result.counts[:, 1].tolist() == [int(row % 7 == 0) for row in range(60_000)]
    last = result.utterances[-1]
    assert (last.id, [step.reference for step in last.alignment]) == ("60000", references[-1].split())


@pytest.mark.parametrize(
    "container", [list, tuple, iter, np.array, pd.Series, lambda texts: pd.Series(texts, [9, 3], "category")]
)
def test_any_ordered_container_of_strings_is_taken(container):
    result = werdict.score(container(["a b", "c"]), container(["a", "c"]))
    assert [utterance.metrics.errors for utterance in result.utterances] == [1, 0]


@pytest.mark.parametrize("options", [{}, {"normalizer": "english"}, {"optional_words": True}])
@pytest.mark.parametrize("bad", [None, float("nan"), pd.NA, 7, b"a", ["a"], "a\0b", "\ud800"], ids=ascii)
def test_a_value_that_is_not_text_is_refused_with_its_row(bad, options):
    with pytest.raises(werdict.InputError, match=r"hypotheses\[1\]"):
        werdict.score(["a", "nan"], pd.Series(["a", bad], dtype=object), **options)


@pytest.mark.parametrize(
    ("references", "hypotheses", "code"),
    [
        (["a", "b"], ["a"], "unequal_counts"),
        ([], [], "no_utterances"),
        ({"u1": "a"}, {"u1": "b"}, "invalid_type"),
        ({"a", "b"}, {"a", "b"}, "invalid_type"),
        (pd.DataFrame({"text": ["a"]}), ["a"], "invalid_type"),
        (None, "a", "invalid_type"),
        ("a\0", "a", "invalid_text"),
        ("a", "\udc80", "invalid_text"),
        ("a " * 500_001, "a", "too_many_tokens"),
    ],
    ids=range(9),
)
def test_input_that_cannot_be_paired_is_refused(references, hypotheses, code):
    with pytest.raises(werdict.InputError) as refusal:
        werdict.score(references, hypotheses)
    assert refusal.value.code == code


def test_an_unknown_option_is_refused_with_the_known_ones():
    with pytest.raises(werdict.InputError, match=r"keepcase.*keep_case"):
        werdict.score("a", "a", keepcase=True)


def test_changing_the_lists_afterwards_changes_no_result():
    references, hypotheses = ["a b", "c"], ["a", "c"]
    result = werdict.score(references, hypotheses)
    references.reverse()
    assert result.utterances[0].reference == "a b"


def test_metrics_and_refusals_can_cross_between_processes():
    assert pickle.loads(pickle.dumps(werdict.score("a b", "a").metrics)).wer == 0.5
    refusal = werdict.InputError("code", "Detail.", "Remedy.", file="a.txt", line=3)
    assert str(pickle.loads(pickle.dumps(refusal))) == "a.txt, line 3: Detail. Remedy."


def test_options_may_be_a_mapping():
    assert werdict.score("ab", "ac", options={"unit": "character"}).metrics.cer == 0.5
    assert werdict.score("Ab", "ab", options={"unit": "character"}, keep_case=True).metrics.cer == 0.5
    for options in ({"unit": "syllable"}, {"units": "word"}, "character"):
        with pytest.raises(werdict.InputError):
            werdict.score("a", "b", options=options)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a", {"concepts": {"buy": ["Trade"], "sell": ["trade!"]}}),
        ("a", {"extra_metrics": ["cpwer"]}),
        ("abcdefghij " * 50_000, {"extra_metrics": ["cer"]}),
        ("a " * 200_000, {"keywords": ["a " * length for length in range(1, 20)]}),
    ],
    ids=["clashing concepts", "no speakers", "too many characters", "overlapping keywords"],
)
def test_a_metric_refuses_in_the_call_and_not_when_the_result_is_read(text, options):
    with pytest.raises(werdict.InputError):
        werdict.score(text, text, **options)


def test_the_limit_that_a_refusal_names_holds_in_the_library(monkeypatch):
    monkeypatch.setenv("WERDICT_MAX_TOKENS", "2")
    for reference in ("a b c", ["a b c"]):
        with pytest.raises(werdict.InputError, match="WERDICT_MAX_TOKENS"):
            werdict.score(reference, reference)
    monkeypatch.setenv("WERDICT_MAX_TOKENS", "600000")
    assert werdict.score("a " * 500_001, "a").metrics.deletions == 500_000


def test_help_shows_the_public_names():
    program = "import pydoc, werdict; print('score' in dir(werdict), pydoc.plaintext.document(werdict))"
    shown = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert shown.startswith("True") and "score(references" in shown


def test_a_misspelt_metric_is_no_attribute_to_a_type_checker():
    assert not hasattr(werdict.Metrics, "__getattr__")
    assert {"wer", "cer", "keyword_recall"} <= set(dir(werdict.Metrics))
