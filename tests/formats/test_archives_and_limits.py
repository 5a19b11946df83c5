import contextlib
import gzip
import json
import struct
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.reading import read, read_rows, refusal, workbook, zipped
from werdict.errors import InputError, LimitError
from werdict.formats import Upload, read_records
from werdict.formats.archives import Unpacker
from werdict.model.limits import Limits

SMALL = Limits(max_request_bytes=100_000, max_utterances=3)
ZEROS = bytes(30_000_000)


def test_gzip_and_zip_hold_ordinary_files():
    clutter = {"__MACOSX/ref/._a.txt": b"\0\5", "ref/.DS_Store": b"\0"}
    references = zipped({"ref/a.txt": "x", "ref/b.txt.gz": gzip.compress(b"y"), **clutter})
    table = gzip.compress(b"id;text\nb;y\n") + gzip.compress(b"a;z\n")
    assert read_rows({"ref.zip": references}, {"h.csv.gz": table}) == [("a", "x", "z"), ("b", "y", "y")]


def test_folders_tell_equal_names_apart():
    sides = [
        {"s.zip": zipped({f"{root}/ann/1.txt": "x", f"{root}/bob/1.txt": "y"})} for root in ("ref", "out/run")
    ]
    assert read_rows(*sides) == [("ann/1", "x", "x"), ("bob/1", "y", "y")]


def understated_zip():
    return zipped({"a.txt": ZEROS}).replace(struct.pack("<I", len(ZEROS)), struct.pack("<I", 10))


@pytest.mark.parametrize(
    ("pack", "code"),
    [
        (lambda: gzip.compress(ZEROS, 1), "request_too_large"),
        (lambda: gzip.compress(ZEROS, 1) + gzip.compress(b""), "request_too_large"),
        (lambda: zipped({"a.txt": ZEROS}), "request_too_large"),
        (
            lambda: zipped({f"{number}.gz": gzip.compress(b"a" * 60_000) for number in range(3)}),
            "request_too_large",
        ),
        (lambda: zipped({"[Content_Types].xml": "", "xl/workbook.xml": ZEROS}), "request_too_large"),
        (understated_zip, "bad_archive"),
        (lambda: zipped({"inner.zip": zipped({"a.txt": "a"})}), "bad_archive"),
        (lambda: gzip.compress(b"hello")[:-5], "bad_archive"),
    ],
)
def test_oversized_or_damaged_archives_are_refused_before_they_fill_memory(pack, code):
    archive = {"packed": pack()}
    tracemalloc.start()
    try:
        assert refusal(archive, "a", limits=SMALL).code == code
        assert tracemalloc.get_traced_memory()[1] < len(ZEROS) / 4
    finally:
        tracemalloc.stop()


def test_gunzip_allows_exactly_the_limit():
    (file,) = Unpacker(SMALL).files([Upload("a.gz", gzip.compress(b"a" * 100_000))])
    assert file.data == b"a" * 100_000
    with pytest.raises(LimitError):
        Unpacker(SMALL).files([Upload("a.gz", gzip.compress(b"a" * 100_001))])


@pytest.mark.parametrize(
    "files",
    [
        {"r.txt": "a\nb\nc\nd\n"},
        {"r.txt": "u1 a\nu2 a\nu3 a\nu4 a\n"},
        {"r.csv": "text\na\nb\nc\nd\n"},
        {"r.jsonl": '{"text": "a"}\n' * 4},
        {"r.trn": "a (u1)\na (u2)\na (u3)\na (u4)\n"},
        {f"{name}.txt": "a" for name in "abcd"},
    ],
)
def test_too_many_utterances(files):
    assert refusal(files, files, limits=SMALL).code == "too_many_utterances"


def test_too_many_records_or_keys():
    with pytest.raises(LimitError):
        read_records([{"reference": "a", "hypothesis": "a"}] * 4, limits=SMALL)
    with pytest.raises(InputError, match="256"):
        read_records([{"reference": "a", "hypothesis": "a", "metadata": {str(key): 1}} for key in range(300)])


SAMPLES = {
    "a.txt": "u1 a b\nu2 c\n",
    "a.trn": "a { b / c } (s-1)\nd (t-2)\n",
    "a.stm": "f A s 0 1 <o> a\nf A s 1 2 IGNORE_TIME_SEGMENT_IN_SCORING\n",
    "a.ctm": "f A 0 1 a 0.5\nf A * * <ALT_BEGIN>\nf A 1 1 b\nf A * * <ALT>\nf A * * <ALT_END>\n",
    "a.nlp": "token|speaker|ts|endTs\na|1|0|1\n",
    "a.csv": 'id,text,keywords\nu1,"a,b",a\nu2,c,\n',
    "a.tsv": "u1\ta\nu2\tb\n",
    "a.jsonl": '{"id":1,"text":"a","metadata":{"k":1}}\n{"id":2,"text":"b"}\n',
    "a.json": json.dumps([{"session_id": "f", "words": "a", "speaker": 1, "start_time": 0}]),
    "b.json": json.dumps({"text": "a", "segments": [{"start": 0, "end": 1, "text": "a"}]}),
    "a.vtt": "WEBVTT\n\n1\n00:01.000 --> 00:02.000\n<v A>a &amp; b\n",
    "a.zip": zipped({"f.txt": "a"}),
    "a.xlsx": workbook(data=[["id", "text"], ["u1", "a"]]),
}


@st.composite
def damaged(draw):
    name = draw(st.sampled_from(sorted(SAMPLES)))
    data = SAMPLES[name] if isinstance(SAMPLES[name], bytes) else SAMPLES[name].encode()
    for _ in range(draw(st.integers(0, 2))):
        start = draw(st.integers(0, len(data)))
        patch = draw(
            st.sampled_from([b"", b"\n", b'"', b",", b" ", b"\t", b"9", b"\xff", b"[]", b"null", b"\\u0000"])
        )
        data = data[:start] + patch + data[start + draw(st.sampled_from([0, 1, 3, 10_000])) :]
    return {draw(st.sampled_from([name, "no-ending"])): data}


@given(damaged(), damaged())
@settings(max_examples=600)
def test_damaged_files_give_a_corpus_or_an_input_error(reference, hypothesis):
    with contextlib.suppress(InputError):
        corpus, _ = read(reference, hypothesis)
        assert len(corpus.hypothesis) == len(corpus.reference) > 0
        assert b"\0" not in "".join(corpus.reference.texts + corpus.hypothesis.texts).encode()


def test_sound_beside_the_transcripts_in_a_zip_is_skipped():
    files = {"a.txt": "one", "a.wav": "RIFF\0", "b.txt": "two", "b.FLAC": "fLaC\0"}
    assert read({"corpus.zip": zipped(files)}, {"a.txt": "", "b.txt": ""})[0].reference.texts == [
        "one",
        "two",
    ]
