from dataclasses import fields

import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from werdict.model.alignments import Alignments, Differences, Tokens
from werdict.model.corpus import Corpus, Entity, Segment, Transcripts
from werdict_store.blocks.container import FORMAT_VERSION, pack, unpack
from werdict_store.blocks.scores import decode_alignments, encode_alignments
from werdict_store.blocks.transcripts import decode_corpus, decode_labels, decode_part, encode_corpus
from werdict_store.errors import NewerDataError

ROWS = 4
text = st.text(max_size=5)
number = st.floats(allow_nan=False, allow_infinity=False)
time = st.none() | number
words = st.none() | st.lists(st.tuples(text, time, time), max_size=2)
segments = st.lists(st.builds(Segment, text, st.none() | text, time, time, words), max_size=2)
scalar = st.none() | text | number | st.booleans() | st.integers(-(10**30), 10**30)


def column(values):
    return st.lists(values, min_size=ROWS, max_size=ROWS)


def optional(values):
    return st.none() | column(st.none() | values)


COLUMNS = {
    "texts": column(text),
    "ids": st.none() | st.just(list("abcd")) | column(text),
    "speakers": optional(text),
    "recordings": optional(text),
    "starts": optional(number),
    "ends": optional(number),
    "segments": optional(segments),
    "unscored": optional(segments),
    "alternatives": optional(st.lists(text, max_size=2)),
    "keywords": optional(st.lists(text, max_size=2) | st.dictionaries(text, number, max_size=2)),
    "metadata": st.dictionaries(text, column(scalar), max_size=2),
    "markup": st.booleans(),
    "audio": optional(text),
    "entities": optional(st.lists(st.builds(Entity, text, st.integers(0, 9), st.integers(0, 9)), max_size=2)),
}
transcripts = st.builds(Transcripts, **COLUMNS)


def test_every_column_of_transcripts_is_tried():
    assert COLUMNS.keys() == {field.name for field in fields(Transcripts)}


@given(
    st.builds(Corpus, transcripts, transcripts, st.none() | column(st.booleans())), st.integers(1, ROWS - 1)
)
def test_a_corpus_comes_back_whole_and_part_by_part(corpus, middle):
    spans = [range(middle), range(middle, ROWS)]
    parts = [encode_corpus(corpus, rows) for rows in spans]
    # By repr, because 1 == 1.0 == True, and a Segment equals a plain tuple.
    assert repr(decode_corpus(parts)) == repr(corpus)
    for rows, blocks in zip(spans, parts, strict=True):
        assert repr(decode_part(blocks)) == repr(corpus.take(rows))
        assert repr(decode_labels(blocks["labels"])) == repr(corpus.take(rows).labels())


@pytest.mark.parametrize("token", [-1, 0, 255, 256, 65_535, 65_536, 2**31 - 1])
@pytest.mark.parametrize("chosen", [None, np.array([0, 2], np.int32)])
def test_every_field_of_alignments_comes_back(token, chosen):
    counts = np.array([[0, 0, 0, 0], [0, 1, 299, 0]], np.int32)
    alignments = Alignments(
        ["", "été"],
        Tokens(np.full(300, token, np.int32), np.array([0, 0, 300])),
        Tokens(np.array([1], np.int32), np.array([0, 0, 1])),
        np.array([1] + [2] * 299, np.uint8),
        np.array([0, 0, 300]),
        counts,
        chosen,
        differences=Differences(
            np.array([[0, 1, 2]], np.int32), np.array(["a b"], object), np.array([0, 0, 1])
        ),
    )
    decoded = decode_alignments(encode_alignments(alignments), counts)
    # The repr of an array names its type too.
    assert repr(decoded) == repr(alignments)
    assert len(fields(Alignments)) == 9, "Store the new field, and try it here."


def test_a_block_from_a_later_release_is_refused():
    with pytest.raises(NewerDataError, match="Upgrade werdict"):
        unpack(bytes([FORMAT_VERSION + 1]) + pack({})[1:])


def test_a_damaged_block_gives_no_numbers():
    block = bytearray(pack({"counts": np.random.default_rng(0).integers(0, 256, 999, np.uint8)}))
    block[500] ^= 1
    with pytest.raises(zstandard.ZstdError):
        unpack(bytes(block))
