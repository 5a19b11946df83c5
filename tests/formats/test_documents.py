"""Subtitles and the speech services' responses."""

import html
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.reading import read, refusal, side
from werdict.model.corpus import Segment

LINES = st.lists(
    st.sampled_from(["yes", "42", "a&b", "<unk>", "x < y", "né", "- so"]), min_size=1, max_size=3
).map(" ".join)


def srt(*cues):
    return "".join(
        f"{number + 1}\n00:00:{number:02},000 --> 00:00:{number + 1:02},000\n{cue}\n\n"
        for number, cue in enumerate(cues)
    )


@given(st.lists(st.lists(LINES, min_size=1, max_size=2), min_size=1, max_size=8), st.booleans())
def test_cues_come_back(cues, is_vtt):
    blocks = ["WEBVTT", "NOTE not\nspoken"] if is_vtt else []
    for number, lines in enumerate(cues):
        mark, shown = (".", [html.escape(line) for line in lines]) if is_vtt else (",", lines)
        times = f"00:{number:02}:00{mark}250 --> 00:{number:02}:02{mark}000"
        blocks.append(
            "\n".join([f"cue {number}" if is_vtt else str(number), times, f"<i>{shown[0]}</i>", *shown[1:]])
        )
    assert side("\n\n".join(blocks)).segments[0] == [
        Segment(" ".join(lines), None, number * 60 + 0.25, number * 60 + 2)
        for number, lines in enumerate(cues)
    ]


def test_voices_are_speakers():
    found = side("WEBVTT\n\n00:01.000 --> 00:02.000\n<v.loud Ann Lee>Hi\nthere</v> <v Bob>Yo\n")
    assert [(turn.speaker, turn.text) for turn in found.segments[0]] == [
        ("Ann Lee", "Hi there"),
        ("Bob", "Yo"),
    ]


@pytest.mark.parametrize(
    ("cues", "text"),
    [
        (["a b", "a b\nc d", "c d\ne f"], "a b c d e f"),
        (["a", "a b", "a b c", "a b c d"], "a b c d"),
        (["No.", "No.", "No."], "No. No. No."),
        (["No.", "No. Never."], "No. No. Never."),
        (["Go on.", "Why?", "Why?\nBecause.", "Fine."], "Go on. Why? Why? Because. Fine."),
    ],
)
def test_rolling_captions_count_once_and_real_repeats_twice(cues, text):
    assert side({"c.srt": srt(*cues)}).texts == [text]


@pytest.mark.parametrize("change", [("\n\n", "\n"), ("\n", "\n\n"), (",", "."), ("\n", " \r\n")])
def test_untidy_srt(change):
    assert side({"c.srt": srt("a", "7", "{\\an8}b").replace(*change)}).texts == ["a 7 b"]


@pytest.mark.parametrize(
    "broken", ["00:00:01,000 -> 00:00:02,000", "00:00:xx,000 --> 00:00:02,000", "00:00:01,000 --> ", "b"]
)
def test_a_cue_with_bad_times_is_refused(broken):
    fault = refusal({"c.srt": srt("a", "b").replace("00:00:01,000 --> 00:00:02,000", broken)}, "a b")
    assert fault.file == "c.srt"
    assert fault.line in (5, 6)


def google(word, speaker, start):
    return {
        "word": word,
        "speakerTag" if start % 2 else "speaker_tag": speaker,
        "startTime": f"{start}s",
        "endTime": f"{start + 1}s",
    }


def responses(words):
    """Each service's response for (word, speaker) pairs, one a second."""
    text = " ".join(word for word, _ in words)
    timed = [(word, speaker, start, start + 1) for start, (word, speaker) in enumerate(words)]
    yield {"segments": [{"text": f" {w}", "speaker": s, "start": a, "end": b} for w, s, a, b in timed]}
    yield {"text": text, "chunks": [{"text": w, "speaker": s, "timestamp": [a, b]} for w, s, a, b in timed]}
    yield {
        "transcription": [
            {"text": f" {w}", "speaker": s, "offsets": {"from": a * 1000, "to": b * 1000}}
            for w, s, a, b in timed
        ]
    }
    items = [
        {
            "type": "pronunciation",
            "alternatives": [{"content": w}],
            "speaker_label": s,
            "start_time": str(a),
            "end_time": str(b),
        }
        for w, s, a, b in timed
    ]
    yield {"results": {"transcripts": [{"transcript": text}], "items": items}}
    best = {
        "transcript": text,
        "words": [{"word": w, "speaker": s, "start": a, "end": b} for w, s, a, b in timed],
    }
    yield {"results": {"channels": [{"alternatives": [best]}]}}
    yield {
        "id": "x",
        "audio_url": "",
        "text": text,
        "words": [{"text": w, "speaker": s, "start": a * 1000, "end": b * 1000} for w, s, a, b in timed],
    }
    heard = {"alternatives": [{"transcript": text, "words": [google(w, 0, a) for w, _, a, _ in timed]}]}
    tagged = [google(w, s, a) for w, s, a, _ in timed]
    yield {"response": {"results": [heard, {"alternatives": [{"words": tagged}]}]}}
    yield {
        "results": {
            "gs://a": {"transcript": {"results": [{"alternatives": [{"transcript": text, "words": tagged}]}]}}
        }
    }
    phrases = [
        {"text": w, "speaker": s, "offsetMilliseconds": a * 1000, "durationMilliseconds": 1000}
        for w, s, a, _ in timed
    ]
    yield {"combinedPhrases": [{"text": text}], "phrases": phrases}
    phrases = [
        {"nBest": [{"display": w}], "speaker": s, "offsetInTicks": a * 10**7, "durationInTicks": 10**7}
        for w, s, a, _ in timed
    ]
    yield {"combinedRecognizedPhrases": [{"display": text}], "recognizedPhrases": phrases}
    yield {
        "monologues": [
            {"speaker": s, "elements": [{"value": w, "ts": a, "end_ts": b}, {"value": " "}]}
            for w, s, a, b in timed
        ]
    }
    yield {
        "text": text,
        "words": [
            item
            for w, s, a, b in timed
            for item in (
                {"text": w, "type": "word", "speaker_id": s, "start": a, "end": b},
                {"text": " ", "type": "spacing", "speaker_id": s},
            )
        ],
    }
    yield [
        {"session_id": "s", "words": w, "speaker": s, "start_time": a, "end_time": b}
        for w, s, a, b in reversed(timed)
    ]


@given(
    st.lists(
        st.tuples(st.sampled_from(["Yes,", "no", "5%"]), st.sampled_from([1, 2])), min_size=1, max_size=6
    )
)
def test_responses_keep_words_speakers_and_times(words):
    for response in responses(words):
        found = read("any text", {"h.json": json.dumps(response)})[0].hypothesis
        turns = found.segments[0]
        assert found.texts == [" ".join(word for word, _ in words)], response
        assert [(word, int(turn.speaker)) for turn in turns for word in turn.text.split()] == words, response
        assert (turns[0].start, turns[-1].end) == (0, len(words)), response


def test_channels_are_interleaved_in_time():
    def channel(*words):
        timed = [{"word": word, "start": start, "end": start + 1} for word, start in words]
        return {"alternatives": [{"transcript": " ".join(word for word, _ in words), "words": timed}]}

    found = side(
        {"h.json": json.dumps({"results": {"channels": [channel(("a", 0), ("c", 4)), channel(("b", 2))]}})}
    )
    assert found.texts == ["a b c"]
    assert [turn.speaker for turn in found.segments[0]] == ["channel 0", "channel 1", "channel 0"]


@pytest.mark.parametrize(
    "response",
    [
        {"id": "x", "status": "error", "text": None},
        {"error": "quota exceeded"},
        {"error": {"message": "quota exceeded"}},
        {"results": {"transcripts": [{}]}},
        {"message": "Unauthorized"},
        {"detail": "Not found"},
        {"name": "7612202767953098924"},
        {"err_code": "Bad Request", "err_msg": "corrupt data", "request_id": "x"},
        {"results": [{"type": "word", "alternatives": [{"content": "a"}]}]},
        {"monologues": 7},
        {"text": "a", "segments": [{"start": "soon", "text": "a"}]},
        {},
    ],
)
def test_a_failed_or_damaged_response_is_not_an_empty_transcript(response):
    assert refusal("a", {"h.json": json.dumps(response)}).file == "h.json"


def heard(response):
    (text,) = side({"h.json": json.dumps(response)}).texts
    return text


def google_results(*results):
    return {"results": [{"alternatives": [{"transcript": text}], **more} for text, more in results]}


def test_googles_channels_without_timed_words_keep_the_conversations_order():
    listed = [("hi", {"channelTag": 1}), ("which one", {"channelTag": 2}), (" black", {"channelTag": 1})]
    assert heard(google_results(*listed)) == "hi which one black"
    ended = [(text, {**tag, "resultEndTime": f"{end}.5s"}) for end, (text, tag) in enumerate(listed, 9)]
    assert heard(google_results(ended[0], ended[2], ended[1])) == "hi which one black"


def test_googles_interim_results_and_summary_of_speakers_are_not_more_speech():
    assert heard(google_results(("he", {"isFinal": False}), ("hello", {"isFinal": True}))) == "hello"
    said = {"alternatives": [{"transcript": "hi", "words": [google("hi", 0, 0)]}], "channel_tag": 1}
    summary = {"alternatives": [{"transcript": "", "words": [google("hi", 2, 0)]}], "channel_tag": 0}
    assert heard({"results": [said, summary]}) == "hi"


@pytest.mark.parametrize(
    "response",
    [
        {"totalBilledTime": "15s", "requestId": "1"},
        {"metadata": {"totalBilledDuration": "3s"}},
        {"name": "1", "done": True, "response": {"totalBilledTime": "15s"}},
        {"RecognitionStatus": "InitialSilenceTimeout", "Offset": 0},
    ],
)
def test_silence_is_an_empty_transcript(response):
    assert heard(response) == ""


@pytest.mark.parametrize(("second_start", "expected"), [(0, "Hello."), (3, "Hello. Hello.")])
def test_mono_sound_in_two_channels_counts_once(second_start, expected):
    starts = list(enumerate([0, second_start]))
    ends = [
        ("Hello.", {"channelTag": number + 1, "resultEndTime": f"{start + 1}s"}) for number, start in starts
    ]
    azure = {
        "combinedRecognizedPhrases": [{"channel": number, "display": "Hello."} for number, _ in starts],
        "recognizedPhrases": [
            {"channel": number, "offsetInTicks": start * 1e7, "nBest": [{"display": "Hello."}]}
            for number, start in starts
        ],
    }
    assert heard(google_results(*ends)) == heard(azure) == expected


def test_a_transcript_beside_googles_bill_is_not_silence():
    assert heard({"transcript": "a b", "totalBilledTime": "15s"}) == "a b"


def test_whispers_segments_alone_are_one_document():
    segments = [
        {"id": n, "seek": 0, "start": n, "end": n + 1, "text": f" {w}", "tokens": [7]}
        for n, w in enumerate("ab")
    ]
    assert heard(segments) == "a b"
