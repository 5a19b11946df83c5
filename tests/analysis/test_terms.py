"""Keywords, the recognizer's vocabulary and concepts."""

import pytest
from hypothesis import given
from rapidfuzz.distance import Levenshtein

import werdict
from tests.analysis.builders import corpus_of, pairs_of, scored, selected
from werdict.errors import InputError


def keywords_of(result):
    return {
        entry["keyword"]: (entry["hits"], entry["reference_count"], entry["hypothesis_count"])
        for entry in result.error_analysis(None)["keywords"]
    }


@given(pairs_of(["a", "b", "c"]))
def test_single_keywords_split_and_weigh_the_steps(pairs):
    weights = {"a": 4.0, "b": 0.5}
    result = scored(pairs, cuts=[1], keywords=weights)
    steps = [step for utterance in result.utterances for step in utterance.alignment]

    def rate(counted):
        base = sum(counted(step.reference) for step in steps if step.reference)
        return sum(counted(step.reference or step.hypothesis) for step in steps if step.op != "hit"), base

    for name, (errors, base) in (("b_wer", rate(weights.__contains__)), ("u_wer", rate("c".__eq__))):
        assert getattr(result.metrics, name) == (errors / base if base else None)
    cost = sum(max(weights.get(word, 1) for word in step[1:3] if word) for step in steps if step.op != "hit")
    _, base = rate(lambda word: weights.get(word, 1))
    assert result.metrics.weighted_wer == (pytest.approx(cost / base) if base else None)


@pytest.mark.parametrize("unit", ["word", "character"])
def test_a_phrase_is_a_hit_only_when_it_is_whole(unit):
    pairs = [
        ("Acme Corp. grew", "acme corp grew"),
        ("Acme Corp fell", "acme uh corp fell"),
        ("a big corp", "acme corp"),
        ("acmes", "acmes"),
    ]
    result = scored(pairs, keywords=["ACME Corp", "Acme", "acme", "unsaid"], unit=unit)
    assert keywords_of(result) == {"acme corp": (1, 2, 2), "acme": (2, 2, 3), "unsaid": (0, 0, 0)}
    metrics = result.metrics
    assert (metrics.keyword_recall, metrics.keyword_precision, metrics.keyword_f1) == (3 / 4, 3 / 5, 2 / 3)
    assert selected(result, keyword="Acme Corp") == [0, 1, 2]


def test_an_utterances_keywords_count_only_there():
    corpus = corpus_of(
        [("x", "x dose"), ("x", "x dose"), ("dose y", "dose y")], keywords=[["dose"], None, ["dose"]]
    )
    result = scored(corpus, cuts=[1, 2])
    assert (result.metrics.b_wer, result.metrics.u_wer) == (1, 1 / 3)
    assert keywords_of(result) == {"dose": (1, 1, 2)}


def test_an_utterances_weight_overrides_the_jobs_and_a_plain_list_does_not():
    corpus = corpus_of([("dose x", "x"), ("dose x", "dose x")], keywords=[{"Dose": 2}, ["dose"]])
    assert scored(corpus, keywords={"dose": 6}).metrics.weighted_wer == 2 / 10


def test_keywords_that_never_occur_are_warned_of():
    result = scored([("a", "b")], keywords=["zebra", "!"])
    assert result.metrics.b_wer is None
    assert any("No keyword occurs" in warning for warning in result.warnings)


def test_the_vocabulary_is_normalized_like_the_text():
    pairs = [("the zork is well known", "the fork is well known ok"), ("zork quux the", "zork cooks a")]
    result = scored(pairs, cuts=[1], vocabulary=["THE", "is", "well-known"])
    assert (result.metrics.oov_rate, result.metrics.oov_error_share) == (3 / 8, 2 / 4)
    assert result.error_analysis()["out_of_vocabulary"] == [
        {"word": "zork", "count": 2, "errors": 1},
        {"word": "quux", "count": 1, "errors": 1},
    ]


@given(pairs_of(["a", "b", "c", "d"]))
def test_the_concept_error_rate_is_an_edit_distance(pairs):
    def concepts(text):
        return [
            word for word in text.replace("a b", "X").replace("c", "X").replace("a", "Y") if word.isupper()
        ]

    result = scored(pairs, cuts=[1], concepts={"X": ["a b", "C"], "Y": ["a"]})
    distances = [Levenshtein.distance(*map(concepts, pair)) for pair in pairs]
    base = sum(len(concepts(reference)) for reference, _ in pairs)
    assert result.metrics.concept_error_rate == (sum(distances) / base if base else None)
    rows = {*selected(result, concept="X"), *selected(result, concept="Y")}
    assert rows == {row for row, distance in enumerate(distances) if distance}


@pytest.mark.parametrize(("normalizer", "rate"), [("spoken", 1 / 3), ("standard", 1.0)])
def test_a_concept_is_found_in_the_style_of_the_references(normalizer, rate):
    concepts = {"low": ["5 mg"], "high": ["50 mg"], "care": ["healthcare"]}
    references = ["give five milligrams", "give fifty milligrams", "healthcare"]
    hypotheses = ["give fifty milligrams", "give fifty milligrams", "health care"]
    result = werdict.score(references, hypotheses, concepts=concepts, normalizer=normalizer)
    assert result.metrics.concept_error_rate == rate


def test_a_listed_phrase_is_not_taken_for_another_concepts_style():
    result = werdict.score("health care", "care", concepts={"one": ["healthcare"], "two": ["health care"]})
    missed = {entry["concept"]: entry["deletions"] for entry in result.error_analysis()["concepts"]}
    assert missed == {"one": 0, "two": 1}


def test_one_phrase_cannot_express_two_concepts():
    with pytest.raises(InputError, match="both 'buy' and 'sell'"):
        werdict.score("a", "a", concepts={"buy": ["Trade"], "sell": ["trade!"]})


def test_what_was_not_asked_for_is_null():
    analysis = scored([("a", "b")]).error_analysis()
    assert analysis["keywords"] is analysis["out_of_vocabulary"] is analysis["concepts"] is None
