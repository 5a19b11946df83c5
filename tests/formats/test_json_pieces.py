import json
from unittest.mock import patch

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from werdict.formats import json_pieces

TEXTS = st.lists(st.sampled_from(["},{", '"utterances":[', "]", '"', "\\", "a"]), max_size=3).map("".join)
KEYS = st.sampled_from(["utterances", 'a"utterances', "id"])
VALUES = st.recursive(
    TEXTS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=5
)
ITEMS = st.lists(st.dictionaries(KEYS, VALUES), max_size=8)
# As pairs, so that a key can repeat.
MEMBERS = st.lists(st.tuples(KEYS, ITEMS | st.dictionaries(KEYS, ITEMS)), min_size=1, max_size=3)


def outcome(load, raw):
    try:
        return load(raw)
    except orjson.JSONDecodeError as fault:
        return str(fault)


@settings(max_examples=300)
@given(MEMBERS, st.sampled_from([None, 1]), st.integers(1, 20), st.none() | st.integers(0, 200))
def test_pieces_give_what_one_call_does_even_for_damaged_text(members, indent, piece_bytes, dropped):
    text = ",".join(f"{json.dumps(key)}: {json.dumps(value, indent=indent)}" for key, value in members)
    raw = f"{{{text}}}".encode()
    if dropped is not None:
        raw = raw[:dropped] + raw[dropped + 1 :]
    with patch.object(json_pieces, "PIECE_BYTES", piece_bytes):
        assert outcome(json_pieces.load, raw) == outcome(orjson.loads, raw)


def test_a_long_list_is_never_parsed_whole():
    body = {"name": "n", "utterances": [{"reference": "a},{" if row % 7 else "b"} for row in range(300_000)]}
    body["utterances"][1::2] = [{"reference": "c"}] * 150_000
    with patch.object(orjson, "loads", wraps=orjson.loads) as loads:
        assert json_pieces.load(orjson.dumps(body)) == body
    assert max(len(call.args[0]) for call in loads.call_args_list) < 2 * json_pieces.PIECE_BYTES
