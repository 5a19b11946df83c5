"""A very large upload is read through temporary files, and must give just what it gives in memory."""

import gzip
import io
import random
import tracemalloc

import pytest

from tests.formats.reading import zipped
from werdict.errors import InputError
from werdict.formats import Upload, read_corpus
from werdict.model.limits import DEFAULT_LIMITS
from werdict.model.options import Options
from werdict.model.provenance import fingerprint
from werdict.model.spooled import SpooledColumn
from werdict.scoring.partition import cut
from werdict.scoring.validation import validate
from werdict_store.blocks.transcripts import encode_corpus


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr("werdict.formats.archives.MOST_BYTES_AS_STRINGS", 0)


def test_a_spooled_column_reads_as_a_list_does(monkeypatch):
    monkeypatch.setattr("werdict.model.spooled._REORDERED_ROWS", 3000)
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
    rows = chance.choices([*range(5000), None], k=7000)
    assert column.reordered(rows) == ["" if row is None else texts[row] for row in rows]
    assert list(column.lengths) == list(map(len, texts))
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
    return corpus, provenance, encode_corpus(corpus, range(1, len(corpus))), corpus.take([len(corpus) - 1, 0])


SAID = "utt_1 a café\nutt_2\nutt_3 b c\n".encode()

JSON_LINES = b'{"id": "utt_1", "hyp": "a", "time": 1}\n{"id": "utt_2", "hyp": "b", "time": 2}\n'
JSON_LIST = b" [" + JSON_LINES.replace(b"\n", b", ")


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
        ([SAID], [b" \n" * 30 + SAID], False),
        ([SAID], [SAID * 2 + b"utt_4 \0"], True),
        ([SAID], [b"utt_1 a&nbsp;b\r\r\n\xef\xbb\xbfutt_2 \x1b[1mc\rutt_3 d\x1a"], False),
        ([SAID], [zipped({"a.txt": SAID[:14], "b.txt.gz": gzip.compress(SAID[14:])})], False),
        ([SAID], [gzip.compress(SAID)[:-3]], True),
        ([SAID], [b'id,hyp\nutt_1,"a\nb"\n,\nutt_2,"c"d"\nid,hyp\nutt_3,e\n\n'], False),
        ([SAID], [b'Notes\nid\thyp\nutt_1\ta\nutt_2\tb\nutt_3\t"c" d\n'], False),
        ([SAID], [b'id\thyp\nutt_1\ta\nutt_2\tb\nutt_3\t"c, d"\n'], False),
        ([SAID], [b"id,hyp\nutt_1,a\nutt_2,b\nutt_3,c,d\n"], True),
        ([SAID], [JSON_LINES + b'\n{"id": "utt_3", "hyp": null, "room": "b"}'], False),
        ([SAID], [JSON_LINES + b"[]"], True),
        ([SAID], [JSON_LIST + b'{"id": "utt_3", "hyp": "c&nbsp;\\u001b[1md", "room": [1]}]'], False),
        ([SAID], [JSON_LIST + b'{"id": "utt_3", "hyp": NaN}]'], False),
        ([SAID], [JSON_LIST + b'{"id": "utt_3", "hyp": []}]'], True),
        ([SAID], [JSON_LIST + b'{"id": "utt_3", "hyp": "\xe9&"}]'], True),
        ([SAID], [JSON_LIST + b"7]"], True),
        ([SAID], [JSON_LIST], True),
        ([b'[{"result": [{"word": "a"}], "text": "a"}, {"result": [], "text": "b"}]'], [b"a b"], False),
        ([SAID], [b'[{"id": "utt_1", "text": "a"},\n{"id": "utt_2",\n"text": "b"}]\n'], False),
        ([b"a b c d e f (utt_1)\nb (utt_2)\n{ c / d } (utt_3)\n"], [SAID], False),
        ([SAID], [b"utt_1 a\nutt_2 caf\xe9\n"], True),
    ],
)
def test_files_on_disk_give_what_bytes_give(reference, hypothesis, refused, monkeypatch):
    monkeypatch.setattr("werdict.formats.decoding._BLOCK", 3)
    monkeypatch.setattr("werdict.formats.decoding._LEAST_RUN", 12)
    monkeypatch.setattr("werdict.formats.archives._BLOCK", 3)
    monkeypatch.setattr("werdict.formats.json_pieces.PIECE_BYTES", 20)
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


@pytest.mark.parametrize(
    ("name", "header", "line"),
    [
        ("t.csv", "id,ref,hyp\n", 'utt_{0:06},"{1}",{1}\n'),
        ("t.csv", "id,ref,hyp\n,,\n", 'utt_{0:06},"{1}\n{1}",{1}\n'),
        ("t.jsonl.gz", "", '{{"id": "utt_{0:06}", "ref": "{1}", "hyp": "{1}"}}\n'),
        ("t.json", "[", '{{"id": "utt_{0:06}", "ref": "{1}", "hyp": "{1}"}},'),
    ],
    ids=["regular", "untidy", "packed", "list"],
)
def test_a_table_is_never_held_whole(name, header, line):
    text = (header + "".join(line.format(row, "some words… " * 40) for row in range(25_000))).encode()
    text = text[:-1] + b"]" if header == "[" else text
    upload = Upload(name, io.BytesIO(gzip.compress(text, 1) if name.endswith(".gz") else text))
    tracemalloc.start()
    try:
        assert len(read_corpus(pairs=[upload])[0]) == 25_000
        assert tracemalloc.get_traced_memory()[1] < len(text)
    finally:
        tracemalloc.stop()
