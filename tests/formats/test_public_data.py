"""Real files, against the values that other tools gave for them."""

import json
import re

import pytest
from rapidfuzz.distance import Levenshtein

from tests.formats.reading import from_disk, read, read_rows, refusal, side, zipped
from werdict.model.options import Options

SCLITE = Options(normalizer="sclite")


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def totals(corpus, split=str.split):
    sides = [list(map(split, texts)) for texts in (corpus.reference.texts, corpus.hypothesis.texts)]
    errors = sum(map(Levenshtein.distance, *sides))
    return {"errors": errors, "ref_len": sum(map(len, sides[0])), "hyp_len": sum(map(len, sides[1]))}


def test_subtitles_and_responses_yield_their_words(data):
    folder = data / "subtitles"
    files = {name: facts["text"] for name, facts in expected(folder)["files"].items() if "text" in facts}
    files["vtt/youtube_dl.vtt"] = "yeah what this will happen is I'm telling"
    assert len(files) == 23
    for name, text in files.items():
        content = (folder / name).read_bytes()
        assert side({name: content}).texts == [text], name
        assert side({"no-ending": content}).texts == [text], name


def test_turns_hold_the_whole_text_with_speakers_and_times(data):
    folder = data / "subtitles" / "json"
    for name in ["aws_speakers", "assemblyai", "deepgram", "rev", "whisper_timestamped", "fleurs.elevenlabs"]:
        document = side(from_disk(folder / f"{name}.json"))
        turns = document.segments[0]
        assert " ".join(turn.text for turn in turns).split() == document.texts[0].split(), name
        assert 0 < turns[0].start < turns[-1].end < 300, name
    turns = side(from_disk(folder / "aws_speakers.json")).segments[0]
    assert {turn.speaker for turn in turns} == {"spk_0", "spk_1", "spk_2"}


def test_documents_pair_across_formats(data):
    folder = data / "subtitles"
    for names, values in expected(folder)["pairs"]["results"].items():
        corpus, _ = read(*(from_disk(folder / name) for name in names.split(" vs ")))
        assert totals(corpus) == values["raw"], names


def test_multilingual_tables(data):
    folder = data / "multilingual"
    for name, facts in expected(folder)["files"].items():
        corpus, provenance = read(pairs=from_disk(folder / name))
        assert totals(corpus) == facts["levenshtein"]["raw"], name
        assert corpus.reference.alternatives is None
        assert ("reference_2" in str(provenance.warnings)) == name.startswith("ar.")
    both, _ = read(pairs=from_disk(folder / "ar.tdnn.jsonl"), reference_column="reference,reference_2")
    assert all(both.reference.alternatives)


def test_kaldi_and_trn_give_the_same_corpus(data):
    short = data / "short"
    kaldi, _ = read(
        from_disk(short / "ref.txt"), from_disk(short / "rnnt.txt"), speakers=from_disk(short / "utt2spk")
    )
    trn, _ = read(from_disk(short / "ref.trn"), from_disk(short / "rnnt.trn"))
    assert totals(kaldi)["errors"] == 1501 + 225 + 195
    assert (kaldi.reference, kaldi.hypothesis.texts) == (trn.reference, trn.hypothesis.texts)
    assert len(set(trn.reference.speakers)) == 40


def test_calls_pair_by_file_name(data):
    calls = data / "long"
    references = from_disk(*sorted((calls / "ref").iterdir()))
    hypotheses = from_disk(*(calls / "google").iterdir())
    found = read_rows(
        references, {"google.zip": zipped({f"google/{name}": text for name, text in hypotheses.items()})}
    )
    assert found == [
        (name[:-4], text.decode().strip(), hypotheses[name].decode().strip())
        for name, text in references.items()
    ]


def test_nlp_calls(data):
    for call, systems in expected(data / "long")["nlp"]["results"].items():
        folder = data / "long" / "nlp" / call
        for system, facts in systems.items():
            files = from_disk(folder / "ref.nlp"), from_disk(*folder.glob(f"{system}.*"))
            published = (data / "long" / "ref" / f"{call}.txt").read_text()
            assert side(files[0]).texts[0].split() == published.split()
            # The expected values are for the token column alone.
            corpus, _ = read(
                *(
                    {name: text.replace(b"|punctuation|", b"|unused|") for name, text in one.items()}
                    for one in files
                )
            )
            assert totals(corpus) == facts["levenshtein"]["raw"]
            if "cpwer" in facts:
                speakers = [
                    len({turn.speaker for turn in each.segments[0]})
                    for each in (corpus.reference, corpus.hypothesis)
                ]
                assert speakers == [facts["cpwer"]["ref_speakers"], facts["cpwer"]["hyp_speakers"]]


def test_nist_files_give_sclites_utterances(data):
    folder = data / "nist"
    for case in expected(folder)["cases"]:
        reference, hypothesis = re.search(r"-r (\S+) \w+ -h (\S+)", case["command"]).groups()
        files = from_disk(folder / reference), from_disk(folder / hypothesis)
        options = Options(normalizer="sclite", keep_case=" -s " in case["command"])
        if "exit_code" in case:
            assert refusal(*files, options=options).code == "extra_hypotheses"
            continue
        corpus, _ = read(*files, options=options)
        given = [
            name
            for row, name in enumerate(corpus.reference.ids)
            if not corpus.missing or not corpus.missing[row] or "stm" in reference
        ]
        assert len(given) == case["sentences"], case["command"]
        if "utterances_CSDI" in case:
            assert {name.lower() for name in given} == set(case["utterances_CSDI"])


def test_each_segment_gets_as_many_words_as_sclite_gave_it(data):
    folder = data / "nist"
    case = next(case for case in expected(folder)["cases"] if "-r lvc_refe.stm" in case["command"])
    corpus, _ = read(from_disk(folder / "lvc_refe.stm"), from_disk(folder / "lvc_hyp.ctm"), options=SCLITE)
    for name, words in zip(corpus.reference.ids, corpus.hypothesis.segments, strict=True):
        correct, substituted, _, inserted = map(int, case["utterances_CSDI"][name].split())
        assert len(words) == correct + substituted + inserted, name


@pytest.mark.parametrize(
    ("references", "hypotheses"),
    [
        ("ref.stm", "hyp.stm"),
        ("ref.seglst.json", "hyp.seglst.json"),
        ("refA.stm refB.stm", "hypA.stm hypB.stm"),
        ("ref.stm", "hyp.seglst.json"),
    ],
)
def test_meetings_become_one_utterance_a_recording(data, references, hypotheses):
    corpus, _ = read(
        *(
            from_disk(*(data / "meeting" / name for name in names.split()))
            for names in (references, hypotheses)
        )
    )
    assert corpus.reference.ids == corpus.reference.recordings == ["recordingA", "recordingB"]
    assert [len(text.split()) for text in corpus.reference.texts] == [62, 30]
    assert [turn.speaker for turn in corpus.hypothesis.segments[1]] == ["Bob", "Alice"]


def test_one_ctm_a_speaker(data):
    folder = data / "meeting"
    corpus, _ = read(from_disk(folder / "ref.stm"), from_disk(folder / "hyp1.ctm", folder / "hyp2.ctm"))
    assert {word.speaker for words in corpus.hypothesis.segments for word in words} == {"hyp1", "hyp2"}
    assert totals(corpus)["hyp_len"] == 92 - 15 + 8


def test_letters_as_ids(data):
    corpus, _ = read(from_disk(data / "meeting" / "text_ref"), from_disk(data / "meeting" / "text_hyp"))
    assert totals(corpus) == {"errors": 9, "ref_len": 92, "hyp_len": 85}
