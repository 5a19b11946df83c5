"""Nothing may depend on how a job was cut."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analysis.builders import corpus_of, pairs_of, scored, selected
from werdict.exports import export

WORDS = ["a", "a", "b", "Ann", "Ann.", "not", "uh", "3", "three", "runs", "running"]
OPTIONS = {
    "keywords": {"a b": 0.1, "ann": 0.7, "3": 1.3},
    "vocabulary": ["a", "not"],
    "concepts": {"x": ["a b", "3"], "y": ["b"]},
    "extra_metrics": ["cer", "bleu", "chrf", "meteor"],
}
QUERIES = [
    {"sort": "error_rate"},
    {"word": "a", "error": "any"},
    {"word_kind": "name"},
    {"flag": "any"},
    {"keyword": "a b"},
    {"concept": "x"},
]


def everything(result):
    exports = [b"".join(export(result, format).chunks) for format in ("csv", "jsonl", "json", "txt", "words")]
    return exports, result.error_analysis(2), [selected(result, **query) for query in QUERIES]


@settings(max_examples=40)
@given(
    pairs_of(WORDS, longest=12),
    st.sets(st.integers(0, 8)),
    st.booleans(),
    st.sampled_from(["word", "character"]),
    st.sampled_from([{"normalizer": "standard"}, {"normalizer": "spoken", "language": "en"}]),
)
def test_every_view_is_the_same_in_one_part_as_in_many(pairs, cuts, shared, unit, rules):
    rows = range(len(pairs))
    corpus = corpus_of(
        pairs,
        speakers=[f"s{row % 3}" for row in rows],
        keywords=[["runs"] if row == 1 else None for row in rows],
        metadata={"noise": [row / 3 for row in rows]},
    )
    many = scored(corpus, cuts & set(rows), shared, unit=unit, **OPTIONS | rules)
    assert everything(many) == everything(scored(corpus, unit=unit, **OPTIONS | rules))


@pytest.mark.parametrize("shared", [False, True])
def test_real_calls_are_analysed_alike_in_any_parts(data, shared):
    calls = sorted((data / "long/ref").iterdir())[:4]
    pairs = [(call.read_text(), (data / "long/google" / call.name).read_text()) for call in calls]
    assert scored(pairs, (1, 3), shared).error_analysis(None) == scored(pairs).error_analysis(None)


def test_the_longest_examples_survive_when_parts_have_too_many():
    pairs = [("", "word " * (1 + row * 7 % 11)) for row in range(450)]
    assert scored(pairs, (150, 320)).error_analysis(None) == scored(pairs).error_analysis(None)


def test_tallies_are_plain_json():
    part = scored([("a b Ann 3 x y z w v u", "a b three"), ("", "uh")], **OPTIONS).parts[0]
    assert json.loads(json.dumps([part.totals, part.analysis])) == [part.totals, part.analysis]
