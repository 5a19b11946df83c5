"""Several references for one utterance."""

import json

import pytest
from rapidfuzz.distance import Levenshtein

from tests.nist.test_speakers import score_turns
from werdict.errors import LimitError


def score(records, **options):
    return score_turns(records, extra_metrics=[], **options)


def test_the_closest_counts_and_is_named():
    result = score(
        [
            {"references": ["a b c", "a x", "a x y"], "hypothesis": "a x y"},
            {"reference": "d e", "hypothesis": "d"},
            {"references": ["f g", "f g h i"], "hypothesis": "f g h"},
            {"references": ["j k", "j l"], "hypothesis": "j"},
        ]
    )
    assert result.counts.tolist() == [[3, 0, 0, 0], [1, 0, 1, 0], [3, 0, 1, 0], [1, 0, 1, 0]]
    shown = [utterance.to_dict() for utterance in result.utterances]
    assert [one.get("chosen_reference") for one in shown] == [2, None, 1, 0]
    assert [one["reference"] for one in shown] == ["a x y", "d e", "f g h i", "j k"]


def test_the_excess_is_over_the_minimum_of_any_reference():
    records = [{"references": ["x y z a b q q q q q q", "a b c d e"], "hypothesis": "x y z a b"}]
    result = score(records, alignment="sclite")
    assert (result.utterances[0].chosen_reference, result.to_dict()["excess_errors"]) == (0, 1)


def test_past_the_limit_they_are_refused():
    assert score([{"references": [*map(str, range(32))], "hypothesis": "31"}]).metrics.errors == 0
    with pytest.raises(LimitError, match="more than 32 references"):
        score([{"references": [*map(str, range(33))], "hypothesis": "31"}])


def test_two_transcribers_of_egyptian_arabic(data):
    rows = [json.loads(line) for line in (data / "multilingual/ar.tdnn.jsonl").read_text().splitlines()]
    records = [
        {"references": [row["reference"], row["reference_2"]], "hypothesis": row["hypothesis"]}
        for row in rows
    ]
    result = score(records, normalizer="none", part_cost=300_000)
    assert len(result.parts) > 1
    assert result.counts[:, 1:].sum(axis=1).tolist() == [
        min(Levenshtein.distance(text.split(), record["hypothesis"].split()) for text in record["references"])
        for record in records
    ]
