"""Parquet, Lhotse, icefall, Praat and tables of labels."""

import io
import json

import pyarrow
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from tests.formats.reading import read, read_rows, refusal, rows, side, workbook
from werdict.model.limits import Limits

WORDS = st.lists(st.text("aé'\"\\,[]!=1", min_size=1, max_size=4), max_size=4)


def as_parquet(**columns):
    saved = io.BytesIO()
    parquet.write_table(pyarrow.table(columns), saved, row_group_size=1000)
    return {"table": saved.getvalue()}


def test_parquet_as_hugging_face_writes_it():
    audio = [{"bytes": b"\0" * 200_000, "path": name} for name in ("a.wav", "b.wav")]
    table = as_parquet(
        audio=audio,
        references=[["x", "y"], ["z"]],
        prediction=["x", None],
        snr=[1.5, float("nan")],
        tokens=[[1], [2]],
    )
    corpus, _ = read(pairs=table, limits=Limits(max_request_bytes=100_000))
    assert rows(corpus) == [("a.wav", "x", "x"), ("b.wav", "z", "")]
    assert (corpus.reference.alternatives, corpus.missing) == ([["y"], None], [False, True])
    assert corpus.reference.metadata == {"snr": [1.5, None]}


def test_parquet_that_is_damaged_or_unpacks_too_far():
    table = as_parquet(ref=["a" * 1000] * 1000, hyp=["a"] * 1000)
    assert refusal(pairs=table, limits=Limits(max_request_bytes=100_000)).code == "request_too_large"
    assert refusal(pairs={"t.parquet": table["table"][:-9]}).code == "malformed_file"
    assert refusal(pairs=as_parquet(ref=["a\0"], hyp=["a"])).code == "invalid_text"


@settings(max_examples=60)
@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=3), st.booleans())
@example([(["a"], ["['"])], False)
def test_what_icefall_prints_comes_back(pairs, timed):
    content = "".join(
        f"c-{n}:\tref={ref}\nc-{n}:\thyp={hyp}\n" + f"c-{n}:\ttimestamp_hyp=[0.040]\n" * timed
        for n, (ref, hyp) in enumerate(pairs)
    )
    assert read_rows(pairs=content) == [
        (f"c-{n}", " ".join(ref), " ".join(hyp)) for n, (ref, hyp) in enumerate(pairs)
    ]


def cut(name, start, *supervisions):
    listed = [
        {"recording_id": "rec", "start": at, "duration": 1, "text": text, "speaker": who, "gender": "f"}
        for at, who, text in supervisions
    ]
    return {"id": name, "start": start, "duration": 5, "supervisions": listed, "type": "MonoCut"}


def test_lhotse_cuts_keep_speakers_and_times():
    simple = side({"cuts.jsonl": json.dumps(cut("c1", 10, (1, "ann", "a")))})
    assert (simple.ids, simple.speakers, simple.starts, simple.ends) == (["c1"], ["ann"], [11], [12])
    assert simple.metadata == {"gender": ["f"]}
    tracks = [{"cut": cut("x", 50, (0, "bob", "d")), "offset": 2}, {"cut": cut("y", 70, (0, "ann", "c"))}]
    cuts = [cut("c1", 10, (2, "bob", "b"), (0, "ann", "a")), {"id": "c2", "tracks": tracks}, cut("c3", 0)]
    for content in (json.dumps(cuts), "\n".join(map(json.dumps, cuts))):
        found = side({"cuts.json": content})
        assert found.texts == ["a b", "c d", ""]
        assert [(turn.speaker, turn.start) for turn in found.segments[1]] == [("ann", 0), ("bob", 2)]
        assert read_rows({"cuts.json": content}, "c2 c\nc1 a\nc3 e\n")[1] == ("c2", "c d", "c")


def textgrid(tiers, short=False):
    lines = [
        ("xmin = ", 0),
        ("xmax = ", 9),
        ("tiers? ", "<exists>"),
        ("size = ", len(tiers) + 1),
        ("item []:", ""),
    ]
    for number, (name, intervals) in enumerate(tiers.items(), 1):
        lines += [(f"item [{number}]:\nclass = ", '"IntervalTier"'), ("name = ", f'"{name}"'), ("xmin = ", 0)]
        lines += [("xmax = ", 9), ("intervals: size = ", len(intervals))]
        for place, (start, text) in enumerate(intervals, 1):
            lines += [(f"intervals [{place}]:\nxmin = ", start), ("xmax = ", start + 1.0)]
            lines.append(("text = ", '"' + text.replace('"', '""') + '" ! 1 "comment"'))
    points = ['"TextTier"', '"bell"', 0, 9, 1, "5e-1", '"ding"']
    body = [f"{'' if short else label}{value}" for label, value in lines] + list(map(str, points))
    return "\n".join(['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *body]).encode("utf-16")


@settings(max_examples=40)
@given(st.lists(WORDS.map(" ".join), min_size=1, max_size=4), st.booleans())
def test_a_textgrids_intervals_come_back(texts, short):
    assert side(textgrid({"Ann": [*enumerate(texts)]}, short)).texts == [" ".join(filter(None, texts))]


@pytest.mark.parametrize(
    ("tiers", "speakers"),
    [
        ({"Ann": [(0, "a"), (4, "c")], "Bob": [(2, "b")]}, ["Ann", "Bob", "Ann"]),
        ({"phones": [(0, "AH0")], "words": [(0, "a"), (1, "sil"), (2, "b"), (3, "c")]}, [None, None]),
        (
            {"A - words": [(0, "a")], "A - phones": [(0, "AH0")], "B - words": [(1, "b"), (2, "c")]},
            ["A", "B", "B"],
        ),
        ({"words": [(0, "a"), (1, "b")], "utterance": [(0, "a b c")], "mood": [(0, "glad")]}, [None]),
    ],
)
def test_a_textgrids_speech_counts_once(tiers, speakers):
    found = side(textgrid(tiers))
    assert (found.texts, [turn.speaker for turn in found.segments[0]]) == (["a b c"], speakers)


def test_a_textgrid_in_doubt_or_cut_short():
    parallel = textgrid({"Dutch": [(0, "ja")], "English": [(0, "yes")]})
    assert "`tier`" in refusal(parallel, "ja").remedy
    assert side(parallel, tier="Dutch").texts == ["ja"]
    assert refusal(parallel[:-60], "ja").code == "malformed_file"


PAIRS = "id,recording,speaker,ref,hyp\nu1,r1,ann,a,a\nu2,r1,bob,b,b\nu3,r2,ann,c,c\n"


@pytest.mark.parametrize(
    "labels",
    [
        {"l.csv": "Calls\n\nnote;id;kind\nq;u3;y\nq;u2;x\nq;u1;x\n"},
        {"l.txt": "call\tkind\nr2.wav\ty\nr1.wav\tx\n"},
        {"l.json": '{"r1": {"kind": "x"}, "r2": {"kind": "y"}}'},
        {"l.jsonl": '{"recording_id": "r1", "kind": "x"}\n{"recording_id": "r2", "kind": "y"}'},
        {"l.xlsx": workbook(calls=[["file_id", "kind"], ["r1", "x"], ["r2", "y"]])},
    ],
)
def test_labels_attach_by_id_or_recording(labels):
    corpus, provenance = read(pairs=PAIRS, labels=labels)
    assert (corpus.reference.metadata["kind"], provenance.warnings) == (["x", "x", "y"], [])


def test_labels_that_are_partial_or_unusable():
    corpus, provenance = read(pairs=PAIRS, labels="speaker,accent\nann,irish\n")
    assert corpus.reference.metadata["accent"] == ["irish", None, "irish"]
    assert "'u2'" in provenance.warnings[0]
    faults = {
        "id,kind\nz,x": "unknown_ids",
        "id,kind\nu1,x\nu1,y": "duplicate_id",
        "u1,x\nu2,y": "unknown_column",
    }
    assert {labels: refusal(pairs=PAIRS, labels=labels).code for labels in faults} == faults


def test_recogs_that_were_edited_are_never_scored_with_their_quotes():
    assert read_rows(pairs="c:\tref=['a' ,  'b']\nc:\thyp=a b\n") == [("c", "a b", "a b")]
    assert refusal(pairs="c:\tref=['a'; 'b']\nc:\thyp=[]\n").line == 1
    assert refusal(pairs="").code == "empty_input"


def test_parquet_keeps_its_entities_and_passes_over_those_of_another_shape():
    texts = {"ref": ["Ana came", "no", "to Rome"], "hyp": ["a", "b", "c"]}
    spans = [[{"class": "PERSON", "start": 0, "end": 3}], None, [{"class": "GPE", "start": 3, "end": 7}]]
    found = read(pairs=as_parquet(**texts, entities=spans))[0].reference.entities
    assert found == [[("PERSON", 0, 3)], None, [("GPE", 3, 7)]]
    assert read(pairs=as_parquet(**texts, entities=[[{"span": [0]}]] * 3))[0].reference.entities is None
