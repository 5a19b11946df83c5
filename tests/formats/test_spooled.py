"""A very large upload is read through temporary files, and must give just what it gives in memory."""

import gzip
import io
import random
import tracemalloc

import pytest

from werdict.errors import InputError
from werdict.formats import Upload, read_corpus
from werdict.model.limits import DEFAULT_LIMITS
from werdict.model.options import Options
from werdict.model.provenance import fingerprint
from werdict.model.spooled import SpooledColumn
from werdict.scoring.partition import cut
from werdict.scoring.validation import validate
from werdict_store.blocks.transcripts import encode_corpus


def test_a_spooled_column_reads_as_a_list_does():
    chance = random.Random(0)
    texts = ["".join(chance.choices("a é\n語😀\ud800", k=chance.randrange(4))) for _ in range(5000)]
    column = SpooledColumn()
    for batch in (texts[:1], [], texts[1:3000], texts[3000:]):
        column.extend(batch)
    assert list(column) == texts and column == texts and texts == column
    assert column != texts[:-1] and column != [*texts[:-1], "other"]
    for _ in range(300):
        row, stop = chance.randrange(-5000, 5000), chance.randrange(-6000, 6000)
        span = slice(row, stop, chance.choice([None, None, 700, -900]))
        assert (column[row], column[span]) == (texts[row], texts[span])
    with pytest.raises(IndexError):
        column[5000]
    with pytest.raises(ValueError, match="NUL"):
        SpooledColumn().extend(["a\0b"])


def outcome(files, wrap):
    uploads = {
        role: [Upload(f"{n}.txt", wrap(data)) for n, data in enumerate(each)] for role, each in files.items()
    }
    try:
        corpus, provenance = read_corpus(**uploads)
    except InputError as fault:
        return fault.code, fault.detail, fault.line
    return corpus, provenance, encode_corpus(corpus, range(1, len(corpus))), corpus.take([1, 0])


SAID = "utt_1 a café\nutt_2\nutt_3 b c\n".encode()


@pytest.mark.parametrize(
    ("reference", "hypothesis", "refused"),
    [
        ([SAID], [SAID], False),
        ([SAID], [b'id,hyp,ref,accent\nutt_3,"b, c",b c,x\nutt_2,,,y\n'], False),
        ([SAID.decode().encode("utf-16")], [SAID.decode().encode("utf-8-sig")], False),
        ([SAID], [SAID + b"\xc3"], True),
        ([SAID], [b"utt_3 b\r\nutt_1 a\r\n"], False),
        ([b"utt_3 b\nutt_1 a\nutt_2 c"], [gzip.compress(SAID)], False),
        ([SAID, b"utt_4 d e\nutt_5 f\n"], [SAID], False),
        ([b"the cat\n\nthe dog\n"], [b"the cat\nhm\nthe dog\n\n\n"], False),
        ([b"id,text\nutt_1,a\nutt_2,b\nutt_3,c\n"], [SAID], False),
        ([SAID], [SAID + b"utt_1 again\n"], True),
        ([SAID], [SAID + b"utt_9 extra\n"], True),
        ([SAID], [b""], True),
        ([SAID], [b"utt_1 a\nutt_2 caf\xe9\n"], True),
    ],
)
def test_files_on_disk_give_what_bytes_give(reference, hypothesis, refused, monkeypatch):
    monkeypatch.setattr("werdict.formats.decoding._BLOCK", 3)
    files = {"reference": reference, "hypothesis": hypothesis}
    expected = outcome(files, bytes)
    assert isinstance(expected[0], str) == refused
    assert outcome(files, io.BytesIO) == expected


def test_ids_and_texts_stay_on_disk():
    side = outcome({"reference": [SAID], "hypothesis": [SAID]}, io.BytesIO)[0].hypothesis
    assert type(side.texts) is type(side.ids) is SpooledColumn


def test_checking_and_cutting_never_hold_a_whole_column():
    text = "".join(f"utt_{row:06} {'some words ' * 40}\n" for row in range(30_000)).encode()
    corpus, _ = read_corpus(**{role: [Upload("t", io.BytesIO(text))] for role in ("reference", "hypothesis")})
    options = Options(normalizer="none")
    tracemalloc.start()
    try:
        validate(corpus, options, DEFAULT_LIMITS)
        fingerprint(corpus.reference)
        cut(corpus, options)
        assert tracemalloc.get_traced_memory()[1] < len(text) * 0.75
    finally:
        tracemalloc.stop()
