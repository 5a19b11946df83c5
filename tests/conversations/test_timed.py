"""tcpWER and tcORC-WER, held to meeteval."""

import json
from decimal import Decimal
from random import Random

import numpy as np
import pytest
from meeteval.io import SegLST
from meeteval.wer import tcorcwer, tcpwer

import werdict
from tests.conversations.scenes import counts_of, random_turns, score_shared, score_talk, seglst
from tests.formats.reading import from_disk, read
from tests.nist.sctk import score_files
from werdict.errors import InputError, VerificationError
from werdict.metrics.timed import metrics
from werdict.model.limits import Limits
from werdict.model.options import Options
from werdict.scoring.validation import validate
from werdict.statistics.comparison import compare
from werdict_store.blocks.transcripts import decode_transcripts, encode_transcripts

TIMED = ["tcpwer", "tcorcwer"]
HELLO = [("Ann", 0, 2, "hello there"), ("Bo", 3, 5, "good morning")]
LATE = [(speaker, start + 100, end + 100, words) for speaker, start, end, words in HELLO]


@pytest.mark.parametrize("collar", [0, 0.5, 2, 5])
def test_random_meetings_have_meetevals_counts(collar):
    random = Random(collar)
    sides = [
        seglst(*(random_turns(random, random.randint(1, 4), random.randint(1, 9)) for _ in range(80)))
        for _ in range(2)
    ]
    result = score_files(
        {"r.json": sides[0]}, {"h.json": sides[1]}, normalizer="none", extra_metrics=TIMED, collar=collar
    )
    theirs = [SegLST(json.loads(side, parse_float=Decimal)) for side in sides]
    for metric in (tcpwer, tcorcwer):
        expected = {
            name: [one.errors, one.length] for name, one in metric(*theirs, collar=Decimal(collar)).items()
        }
        ours = np.column_stack(result.ratio(metric.__name__)).tolist()
        assert dict(zip(result.labels.ids, ours, strict=True)) == expected


@pytest.mark.parametrize("name", ["calls.perfect", "calls.hyp", "meeting.hyp"])
def test_the_consultations(data, name):
    expected = json.loads((data / "conversations/expected.json").read_text())[name]
    asked = ["cpwer", *TIMED]
    result = score_shared(data, name.split(".")[0] + ".ref", name, normalizer="standard", extra_metrics=asked)
    assert [counts_of(result, metric) for metric in asked] == [
        [*expected[metric].values()] for metric in asked
    ]


def test_meetevals_examples(data):
    cases = json.loads((data / "meeting/expected.json").read_text())["cases"]
    cases = [case for case in cases if case["command"].split()[1] in TIMED]
    assert len(cases) == 6
    for case in cases:
        _, metric, _, reference, _, hypothesis, _, collar = case["command"].split()
        files = (from_disk(data / "meeting" / name) for name in (reference, hypothesis))
        result = score_files(*files, normalizer="none", extra_metrics=[metric], collar=float(collar))
        assert counts_of(result, metric) == [case["total"]["errors"], case["total"]["length"]]


def test_a_late_transcript_fails_in_time_and_the_default_says_so():
    timed = score_talk(HELLO, LATE, extra_metrics=TIMED).metrics
    assert (timed.error_rate, timed.tcpwer, timed.tcorcwer) == (0, 2, 2)
    [warning] = [warning for warning in score_talk(HELLO, LATE).warnings if "tcpwer" in warning]
    assert "100 seconds after" in warning
    assert not any("tcpwer" in warning for warning in score_talk(HELLO, HELLO).warnings)
    assert score_talk(HELLO, LATE, extra_metrics=TIMED, collar=101).metrics.tcpwer == 0


def test_a_ctms_own_times_count():
    reference = {"r.stm": "m 1 Ann 0 40 a b c d\n"}
    for starts, errors in (([5, 15, 25, 35], 0), ([1, 2, 3, 4], 6)):
        words = "".join(f"m 1 {start} 0.5 {word}\n" for start, word in zip(starts, "abcd", strict=True))
        assert counts_of(score_files(reference, {"h.ctm": words}, extra_metrics=TIMED), "tcpwer") == [
            errors,
            4,
        ]


def test_markup_counts_as_in_the_error_rate():
    reference = "m 1 A 0 2 { a / b } (uh) wor-\nm 1 B 2 3 d\n"
    hypothesis = "m 1 X 0 2 b word\nm 1 Y 2 3 d\n"
    options = {"optional_words": True, "fragments": True, "normalizer": "standard"}
    result = score_files({"r.stm": reference}, {"h.stm": hypothesis}, extra_metrics=TIMED, **options)
    assert [counts_of(result, metric) for metric in TIMED] == [[0, 4], [0, 4]]


@pytest.mark.parametrize("metric", TIMED)
@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        (HELLO, "hello there"),
        ([("Ann", None, None, "hello")], HELLO),
        (HELLO, [("Ann", 5, 2, "hello")]),
    ],
)
def test_input_without_times_is_refused(metric, reference, hypothesis):
    with pytest.raises(InputError) as refused:
        score_talk(reference, hypothesis, extra_metrics=[metric])
    assert refused.value.code == "no_times"


def test_texts_alone_are_refused():
    with pytest.raises(InputError, match="needs times"):
        werdict.score("a", "a", extra_metrics=["tcorcwer"])


@pytest.mark.parametrize(("metric", "speakers", "words"), [("tcorcwer", 12, 30), ("tcpwer", 2, 3000)])
def test_too_much_work_is_refused_with_its_cause(metric, speakers, words):
    turns = seglst([(f"s{number}", 0, 4, "a " * words) for number in range(speakers)])
    corpus, _ = read({"r.json": turns}, {"h.json": turns})
    with pytest.raises(InputError, match=f"{speakers} hypothesis speakers") as refused:
        validate(corpus, Options(extra_metrics=[metric]), Limits(part_seconds=1))
    assert refused.value.code == "too_much_work"


def test_wrong_counts_fail_verification(monkeypatch):
    gains, streams = metrics.pair_gains, metrics.best_streams
    monkeypatch.setattr(metrics, "pair_gains", lambda *given: gains(*given) + 1)
    monkeypatch.setattr(
        metrics, "best_streams", lambda *given: (streams(*given)[0][::-1], streams(*given)[1])
    )
    for metric in TIMED:
        with pytest.raises(VerificationError):
            score_talk(HELLO, HELLO, extra_metrics=[metric]).to_dict()


@pytest.mark.parametrize(("reference", "collar", "cause"), [(HELLO, 1, "collar"), (LATE, 5, "times")])
def test_jobs_compare_in_time_only_under_the_same_times_and_collar(reference, collar, cause):
    baseline = score_talk(HELLO, HELLO, extra_metrics=TIMED)
    candidate = score_talk(reference, HELLO, extra_metrics=TIMED, collar=collar)
    assert compare(baseline, candidate)["difference"] == 0
    with pytest.raises(InputError, match=cause):
        compare(baseline, candidate, metric="tcpwer")


# Four quick words and a late one. Spread evenly over their turn, all would be at the wrong times.
WORDS = [("a", 0, 1), ("b", 1, 2), ("c", 2, 3), ("d", 3, 4), ("e", 4, 100)]
TEXT = "a b c d e"


def listed(text, start, end, scale=1, as_duration=False):
    return [
        {text: word, start: first * scale, end: (last - first * as_duration) * scale}
        for word, first, last in WORDS
    ]


@pytest.mark.parametrize(
    "response",
    [
        "token|speaker|ts|endTs\n" + "".join(f"{word}|1|{start}|{end}\n" for word, start, end in WORDS),
        {
            "text": TEXT,
            "segments": [{"text": TEXT, "start": 0, "end": 100, "words": listed("word", "start", "end")}],
        },
        {
            "results": {
                "channels": [
                    {"alternatives": [{"transcript": TEXT, "words": listed("word", "start", "end")}]}
                ]
            }
        },
        {
            "text": TEXT,
            "audio_url": "",
            "utterances": [
                {"text": TEXT, "start": 0, "end": 100_000, "words": listed("text", "start", "end", 1000)}
            ],
        },
        {"text": TEXT, "result": listed("word", "start", "end")},
        {
            "combinedPhrases": [{"text": TEXT}],
            "phrases": [
                {
                    "text": TEXT,
                    "offsetMilliseconds": 0,
                    "durationMilliseconds": 100_000,
                    "words": listed("text", "offsetMilliseconds", "durationMilliseconds", 1000, True),
                }
            ],
        },
    ],
    ids=["nlp", "whisper", "deepgram", "assemblyai", "vosk", "azure"],
)
def test_a_files_word_times_count_and_are_stored(response):
    heard = {"r0.nlp": response} if isinstance(response, str) else {"r0.json": json.dumps(response)}
    said = {"ref.json": seglst([("Ann", start, end, word) for word, start, end in WORDS])}
    result = score_files(said, heard, extra_metrics=TIMED, collar=0, normalizer="standard")
    assert (result.metrics.tcpwer, result.metrics.tcorcwer) == (0, 0)
    hypothesis = result.parts[0].corpus.hypothesis
    assert decode_transcripts(encode_transcripts(hypothesis, range(1))) == hypothesis
