"""A large body is parsed in pieces, and must give just what it gives when parsed whole."""

import io
import json
from unittest.mock import patch

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from werdict.errors import InputError
from werdict.formats import LongList, archives, json_pieces, parse_body, parse_json, read_records, safe_json
from werdict.model.limits import DEFAULT_LIMITS, Limits
from werdict.model.spooled import SpooledColumn

MARKS = ["},{", '"utterances":[', "]", '"', "\\", "a", "\0"]
TEXTS = st.lists(st.sampled_from(MARKS[:-1] * 9 + MARKS), max_size=3).map("".join)
KEYS = st.sampled_from(["utterances", 'a"utterances', "id"])
VALUES = st.recursive(
    TEXTS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=5
)
ITEMS = st.lists(st.dictionaries(KEYS, VALUES), max_size=8)
# As pairs, so that a key can repeat.
MEMBERS = st.lists(st.tuples(KEYS, ITEMS | st.dictionaries(KEYS, ITEMS)), min_size=1, max_size=3)


@settings(max_examples=300)
@given(MEMBERS, st.sampled_from([None, 1]), st.integers(16, 40), st.none() | st.integers(0, 200))
def test_pieces_give_what_one_call_does_or_nothing(members, indent, piece_bytes, dropped):
    text = ",".join(f"{json.dumps(key)}: {json.dumps(value, indent=indent)}" for key, value in members)
    raw, limits = f"{{{text}}}".encode(), Limits(max_json_depth=5)
    if dropped is not None:
        raw = raw[:dropped] + raw[dropped + 1 :]
    with patch.object(json_pieces, "PIECE_BYTES", piece_bytes):
        pieces = json_pieces.find_pieces(io.BytesIO(raw), limits)
        items = [item for run in pieces or () for item in run]
    if pieces and pieces.others is not None:
        assert pieces.others | {"utterances": items} == parse_json(raw, limits)


@given(VALUES, st.integers(0, 4))
def test_depth_is_that_of_the_deepest_value(value, most):
    def depth(value):
        items = value.values() if isinstance(value, dict) else value
        return 0 if isinstance(value, str) else 1 + max(map(depth, items), default=0)

    assert safe_json.is_deeper(value, most) == (depth(value) > most)


@given(st.lists(TEXTS | st.just(","), min_size=1), st.integers(1, 5))
def test_marks_inside_strings_are_not_counted_wherever_blocks_end(texts, size):
    raw = json.dumps(texts).encode()
    blocks = [raw[start : start + size] for start in range(0, len(raw), size)]
    assert sum(safe_json._outside_strings(blocks, b",")) == len(texts) - 1


def outcome(parse, raw, limits):
    try:
        body = parse(raw, limits)
        return body["name"], read_records(body["utterances"], limits=limits)
    except InputError as fault:
        return fault.code, fault.detail, fault.field, fault.line


@pytest.mark.parametrize("most_bytes", [0, 10**9])
@pytest.mark.parametrize(
    ("odd", "code"),
    [
        ('{"id": "x", "reference": "a"}', "n"),
        ('{"id": 7, "references": ["a", "b"], "hypothesis": "", "metadata": {"k": 1}}', "n"),
        ('{"id": "x", "reference": "a", "hypothesis": "a", "speaker": null}', "n"),
        ('{"id": "x", "reference": "a", "hypothesis": 1}', "invalid_value"),
        ('{"id": "u3", "reference": "a"}', "duplicate_id"),
        ('{"id": "x", "reference": "a", "accent": null}', "unknown_field"),
        ('{"id": "x", "reference": "\\u0000"}', "invalid_text"),
        ('{"id": "x", "reference": "\\ud800"}', "invalid_text"),
        ('{"id": "x", "metadata": [[[[]]]]}', "json_too_deep"),
        ('{"id": "x", "reference": "a",}', "malformed_json"),
        ('"text"', "invalid_value"),
        ('{"id": "x", "reference": "a"}, {"id": "y", "reference": "a"}', "too_many_utterances"),
    ],
)
def test_a_body_in_pieces_is_read_or_refused_as_a_whole_one(odd, code, most_bytes, monkeypatch):
    monkeypatch.setattr(json_pieces, "PIECE_BYTES", 200)
    monkeypatch.setattr(archives, "MOST_BYTES_AS_STRINGS", most_bytes)
    rows = [json.dumps({"id": f"u{row}", "reference": "a é", "hypothesis": "a"}) for row in range(40)]
    raw = b'{"utterances": [%s], "name": "n"}' % ",\n".join([*rows[:25], odd, *rows[25:]]).encode()
    limits = Limits(max_utterances=41, max_json_depth=6)
    expected = outcome(parse_json, raw, limits)
    assert expected[0] == code
    assert outcome(parse_body, io.BytesIO(raw), limits) == expected


def test_too_many_values_are_refused_before_any_piece_is_parsed():
    raw = b'{"utterances": [%s{}]}' % (b'{"keywords": [%s0]},' % (b"0," * 50_000) * 70)
    with pytest.raises(InputError, match="more values"):
        parse_body(io.BytesIO(raw), Limits(max_utterances=100))


def test_a_long_list_is_never_parsed_whole(monkeypatch):
    monkeypatch.setattr(archives, "MOST_BYTES_AS_STRINGS", 0)
    spans = [{"class": "X", "start": 0, "end": 1}] * 20
    rows = [{"reference": "a},{" * 20, "entities": spans} for _ in range(5_000)]
    with patch.object(orjson, "loads", wraps=orjson.loads) as loads:
        body = parse_body(io.BytesIO(orjson.dumps({"name": "n", "utterances": rows})), DEFAULT_LIMITS)
    assert max(len(call.args[0]) for call in loads.call_args_list) < 2 * json_pieces.PIECE_BYTES
    assert body.keys() == {"name", "utterances"} and isinstance(found := body["utterances"], LongList)
    assert type(found.table.columns["reference"]) is SpooledColumn
    assert [row for run in found.pieces for row in run] == rows
