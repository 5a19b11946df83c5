import random
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.reading import read, read_rows, refusal, rows, side, stored
from tests.prerequisites import program
from werdict.formats import pair_stored
from werdict.model.corpus import Corpus
from werdict.model.options import Options

STM = """;; a comment
call A ann 0 2 <o,f> good morning
call A ann 2 4 IGNORE_TIME_SEGMENT_IN_SCORING
call A ann 4 6 <unk> bye
call B bob 0 6 hello
"""
CTM = """call A 4.5 0.5 bye 0.9
call A 0.0 0.5 good
call A 1.0 0.5 morning
call A 2.5 0.5 music
call B 1.0 0.5 hallo
"""


def test_stm_against_an_unsorted_ctm():
    corpus, _ = read({"r.stm": STM}, {"h.ctm": CTM})
    assert rows(corpus) == [
        ("ann-000", "good morning", "good morning"),
        ("ann-001", "<unk> bye", "bye"),
        ("bob-000", "hello", "hallo"),
    ]
    assert (corpus.reference.starts, corpus.reference.ends) == ([0, 4, 0], [2, 6, 6])
    assert corpus.reference.metadata["label"] == ["o,f", None, None]
    assert not corpus.reference.markup
    assert read_rows(STM, CTM) == rows(corpus)


def test_a_channel_without_words_is_missing_and_one_without_segments_is_refused():
    corpus, _ = read({"r.stm": STM}, {"h.ctm": "call 1 0 1 good\n"})
    assert corpus.missing == [False, False, True]
    extra = {"h.ctm": CTM + "other A 0 1 word\n"}
    assert "other A" in refusal({"r.stm": STM}, extra).detail
    assert read({"r.stm": STM}, extra, ignore_extra_hypotheses=True)[1].ignored_hypotheses == 1


def test_ctm_alternations_go_where_their_latest_word_does():
    lines = ["* * <ALT_BEGIN>", "1 1 a", "12 1 b", "* * <ALT>", "2 1 c", "* * <ALT>", "* * <ALT_END>"]
    block = "".join(f"f A {line}\n" for line in lines)
    corpus, _ = read({"r.stm": "f A s 0 10 x\nf A s 10 20 y\n"}, {"h.ctm": block})
    assert corpus.hypothesis.texts == ["", "{ a b / c / @ }"]
    assert corpus.hypothesis.markup


@pytest.mark.parametrize(
    "fixed", [STM, STM.replace("IGNORE_TIME_SEGMENT_IN_SCORING", "music"), "call A x 0 9 a\ncall B y 0 9 b\n"]
)
@pytest.mark.parametrize(
    "hypothesis", [{"h.ctm": CTM}, {"h.stm": "call A x 0 2 good\ncall A x 2.5 3 music\ncall A x 4 5 bye\n"}]
)
def test_rescoring_against_a_corrected_stm_equals_a_fresh_job(fixed, hypothesis):
    first, _ = read({"r.stm": STM.replace("bob 0 6", "bob 0 2")}, hypothesis)
    assert "music" not in str(first.hypothesis.texts)
    kept = Corpus(stored(first.reference), stored(first.hypothesis), first.missing)
    again, provenance = pair_stored(kept, stored(side({"r.stm": fixed})))
    fresh, fresh_provenance = read({"r.stm": fixed}, hypothesis)
    assert rows(again) == rows(fresh)
    assert provenance.fingerprint == fresh_provenance.fingerprint


def test_ignored_stretches_need_a_hypothesis_with_times():
    alone = {"r.stm": STM.replace("bob 0 6", "bob 0 2")}
    for hypothesis in ("good morning music bye\n", {"h.stm": "call A x 0 6 good morning music bye\n"}):
        assert refusal(alone, hypothesis).code == "ignored_segments_need_times"


def test_speech_on_another_channel_is_scored_during_an_ignored_stretch():
    assert read_rows({"r.stm": STM}, {"h.stm": "call B x 2.5 3 hello\n"})[0][2] == "hello"


def test_recordings_that_the_files_name_must_agree():
    assert refusal({"r.stm": "one A s 0 1 a\n"}, {"h.stm": "two A s 0 1 a\n"}).code == "extra_hypotheses"


def test_ctm_by_utterance_pairs_with_kaldi():
    ctm = {"h.ctm": "u2 1 0 1 c\nu1 1 1 1 b\nu1 1 0 1 a\n"}
    assert read_rows("u1 a b\nu2 c\n", ctm) == [("u1", "a b", "a b"), ("u2", "c", "c")]


def test_trn():
    trn = side({"r.trn": ";; note\n(uh) yes {a/b} (x_y-z-1)\n (ann_2)"})
    assert (trn.ids, trn.texts, trn.speakers) == (
        ["x_y-z-1", "ann_2"],
        ["(uh) yes {a/b}", ""],
        ["x_y", "ann"],
    )
    assert trn.markup
    plain = side({"r.trn": "{laugh} and/or (4t0c01)\nb (4t0c02)\n"})
    assert not plain.markup
    assert plain.speakers is None
    assert not side("u1 { a / b }\nu2 c\n").markup


def test_ids_fold_case_only_as_in_sclite():
    files = {"r.trn": "a (S-1)\n"}, {"h.trn": "a (s-1)\n"}
    assert read_rows(*files, options=Options(normalizer="sclite")) == [("S-1", "a", "a")]
    assert refusal(*files, options=Options(normalizer="sclite", keep_case=True)).code == "extra_hypotheses"
    assert refusal(*files).code == "extra_hypotheses"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.trn", "a (u1)\nno id\n"),
        ("r.trn", "a (u1)\nb (uh) lost words\n"),
        ("r.trn", "a (u1)\nb (u1)\n"),
        ("r.trn", "{ a / b } (u1)\n{ a / b (u2)\n"),
        ("r.stm", "f A s 0 1 a\nf A 1 2 b c\n"),
        ("r.stm", "f A s 0 1 a\nf A s 3 2 b\n"),
        ("r.stm", "f A s 0 1 a\nf A s nan 2 b\n"),
        ("r.ctm", "f A 0 1 a\nf A 1 1 new york\n"),
        ("r.ctm", "f A 0 1 a\nf A 1 1\n"),
        ("r.ctm", "f A 0 1 a\nf A * * <ALT_BEGIN>\nf A 1 1 b\n"),
        ("r.nlp", "token|speaker|ts|endTs\nword|1|soon|\n"),
    ],
)
def test_bad_lines_are_named(name, text):
    fault = refusal({name: text}, "a\n")
    assert (fault.file, fault.line) == (name, 2)


@given(st.lists(st.tuples(st.sampled_from(["a", "it's", "B-52", '"so']), st.sampled_from("012")), min_size=1))
def test_nlp_keeps_each_speakers_tokens(words):
    lines = [f"{token}|{speaker}|{time}.5||,|LC|[]" for time, (token, speaker) in enumerate(words)]
    call = side({"call.nlp": "\n".join(["token|speaker|ts|endTs|punctuation|case|tags", *lines])})
    marked = [(f"{token},", speaker) for token, speaker in words]
    assert [(token, turn.speaker) for turn in call.segments[0] for token in turn.text.split()] == marked
    assert call.texts == [" ".join(token for token, _ in marked)]


def test_words_go_to_the_segments_that_sclite_gives_them(tmp_path):
    chance = random.Random(8)
    stm, ctm = [], []
    for recording in range(40):
        # Coarse times make many midpoints fall exactly on a segment's end.
        for start in sorted(chance.sample(range(100), 12)):
            text = "IGNORE_TIME_SEGMENT_IN_SCORING" if chance.random() < 0.2 else "x"
            speaker, end = chance.randrange(3), start + chance.randrange(1, 12)
            stm.append(f"r{recording:02} A s{speaker} {start / 10} {end / 10} {text}")
        for start in sorted(chance.sample(range(120), 50)):
            ctm.append(f"r{recording:02} A {start / 10} {chance.randrange(5) / 5} w{len(ctm)}")
    (tmp_path / "r.stm").write_text("\n".join(stm) + "\n")
    (tmp_path / "h.ctm").write_text("\n".join(ctm) + "\n")
    command = [
        program("sctk"),
        "sclite",
        "-r",
        "r.stm",
        "stm",
        "-h",
        "h.ctm",
        "ctm",
        "-f",
        "0",
        "-o",
        "sgml",
        "stdout",
    ]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    paths = re.findall(r'<PATH id="\((.*?)\)".*?>(.*?)</PATH>', report, re.DOTALL)
    chance.shuffle(ctm)
    ours = read_rows({"r.stm": "\n".join(stm)}, {"h.ctm": "\n".join(ctm)})
    assert {name: text.split() for name, _, text in ours} == {
        name: re.findall(r'"(w\d+)"', path) for name, path in paths
    }
