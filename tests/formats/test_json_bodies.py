import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.reading import rows, side
from werdict.errors import InputError, LimitError
from werdict.formats import ReadSettings, parse_json, read_pair, read_records, read_reference_records
from werdict.model.limits import Limits

STRINGS = st.text('[]{}"\\u0 é', max_size=6)
VALUES = st.recursive(
    STRINGS | st.integers(-9, 9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(STRINGS, inner, max_size=3),
)
GOOD = {"id": "u1", "reference": "a", "hypothesis": "b"}


def depth(value):
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(depth, value), default=0) if isinstance(value, list) else 0


@given(VALUES, st.booleans())
def test_the_depth_limit_is_exact(value, escaped):
    text = json.dumps([value], ensure_ascii=escaped)
    assert parse_json(text, Limits(max_json_depth=depth([value]))) == [value]
    with pytest.raises(LimitError):
        parse_json(text, Limits(max_json_depth=depth([value]) - 1))


@pytest.mark.parametrize("value", [b"0,", b"[[]],"])
def test_too_many_values_are_refused_unparsed_but_text_does_not_count(value):
    many, limits = value * (4_000_000 if value == b"0," else 2_000_000), Limits(max_utterances=10)
    with pytest.raises(LimitError, match="WERDICT_MAX_UTTERANCES"):
        parse_json(b"[" + many, limits)
    assert parse_json(b'["\\"' + many + b'"]', limits) == ['"' + many.decode()]


def test_depth_beyond_any_parser():
    with pytest.raises(LimitError):
        parse_json(b"[" * 100_000 + b"]" * 100_000)


@pytest.mark.parametrize("escape", ["\\u0000", "\\ud800", "\\udc00x", "\\ud800\\u0041"])
def test_unstorable_text_is_named(escape):
    with pytest.raises(InputError) as refused:
        parse_json(f'{{"utterances": [{{"id": "\\ud83d\\ude00"}}, {{"reference": "a{escape}"}}]}}')
    assert (refused.value.code, refused.value.field) == ("invalid_text", "utterances[1].reference")


@pytest.mark.parametrize("text", [b'{"a":\nNaN}', b'{"a":\n1,}', b'{"a":\n"\xff"}'])
def test_malformed_json(text):
    with pytest.raises(InputError) as refused:
        parse_json(text)
    assert refused.value.code == "malformed_json"


def test_records_with_every_field():
    corpus, _ = read_records(
        [
            {"id": 7, "references": ["a", "b"], "hypothesis": "b", "speaker": 3, "keywords": {"b": 2}},
            {"id": "x", "reference": "c", "recording": "r", "metadata": {"age": 30}, "keywords": ["c"]},
        ]
    )
    reference = corpus.reference
    assert rows(corpus) == [("7", "a", "b"), ("x", "c", "")]
    assert corpus.missing == [False, True]
    assert (reference.alternatives, reference.keywords) == ([["b"], None], [{"b": 2}, ["c"]])
    assert (reference.speakers, reference.recordings, reference.metadata) == (
        ["3", None],
        [None, "r"],
        {"age": [None, 30]},
    )


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"id": "u1"}, "id"),
        ({"id": None}, "id"),
        ({"id": True}, "id"),
        ({"id": " "}, "id"),
        ({"reference": None}, "reference"),
        ({"reference": 5}, "reference"),
        ({"hypothesis": ["a"]}, "hypothesis"),
        ({"references": "a"}, "references"),
        ({"speaker": {}}, "speaker"),
        ({"keywords": "a"}, "keywords"),
        ({"keywords": {"a": -1}}, "keywords"),
        ({"metadata": []}, "metadata"),
        ({"metadata": {"tags": ["a"]}}, "metadata.tags"),
        ({"hypotesis": "a"}, "hypotesis"),
    ],
)
def test_bad_fields_are_named(change, field):
    with pytest.raises(InputError) as refused:
        read_records([GOOD, GOOD | {"id": "u2"} | change])
    assert refused.value.field == f"utterances[1].{field}"


@pytest.mark.parametrize("records", [None, [], "a", ["a"], [{}], [{"reference": "a"}], [{"hypothesis": "a"}]])
def test_records_that_are_no_job(records):
    with pytest.raises(InputError) as refused:
        read_records(records)
    assert refused.value.field.startswith("utterances")


def test_records_against_a_dataset():
    dataset, stated = read_reference_records([{"id": "u1", "reference": "a"}, {"id": "u2", "reference": "b"}])
    corpus, provenance = read_records([{"id": "u2", "hypothesis": "c"}], reference=dataset)
    assert rows(corpus) == [("u1", "a", ""), ("u2", "b", "c")]
    assert provenance.fingerprint == stated.fingerprint
    with pytest.raises(InputError, match="dataset"):
        read_records([GOOD], reference=dataset)


def test_two_strings_are_one_utterance_unless_a_format_is_stated():
    assert rows(read_pair("u1 a\nb", "")[0]) == [("1", "u1 a\nb", "")]
    assert rows(read_pair(side({"talk.txt": "a"}, format="document"), "b")[0]) == [("1", "a", "b")]
    assert len(read_pair("a\nb", "a\nc", settings=ReadSettings(format="lines"))[0]) == 2
    for bad in (None, 5, "\0", "\ud800"):
        with pytest.raises(InputError) as refused:
            read_pair("a", bad)
        assert refused.value.field == "hypothesis"
