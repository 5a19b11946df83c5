"""Channels, silence, sounds and bare segments in the vendors' JSON."""

import json

import pytest

from tests.formats.reading import read, read_rows, refusal, side

FIRST = "please move the blue boat away from the harbour wall before noon"
SECOND = FIRST.replace("blue", "new")


def words(text, start):
    return [(word, start + place / 4, start + place / 4 + 0.25) for place, word in enumerate(text.split())]


def stereo(*channels):
    """Yield each vendor's response for channels of (text, start), with its name for the second channel."""
    numbered = list(enumerate(channels))
    whole = " ".join(text for text, _ in channels)
    yield (
        1,
        {
            "combinedPhrases": [{"channel": n, "text": text} for n, (text, _) in numbered],
            "phrases": [
                {"channel": n, "text": text, "offsetMilliseconds": start * 1000, "durationMilliseconds": 3000}
                for n, (text, start) in numbered
            ],
        },
    )
    yield (
        2,
        {
            "results": [
                {
                    "alternatives": [{"transcript": text}],
                    "channelTag": n + 1,
                    "resultEndTime": f"{start + 3}s",
                }
                for n, (text, start) in numbered
            ]
        },
    )
    timed = [[{"word": w, "text": w, "start": a, "end": b} for w, a, b in words(*one)] for one in channels]
    best = [{"alternatives": [{"transcript": text, "words": timed[n]}]} for n, (text, _) in numbered]
    yield 1, {"results": {"channels": best}}
    yield (
        1,
        {"transcripts": [{"text": text, "words": timed[n], "channel_index": n} for n, (text, _) in numbered]},
    )
    items = [
        [
            {"type": "word", "alternatives": [{"content": w}], "start_time": a, "end_time": b}
            for w, a, b in words(*one)
        ]
        for one in channels
    ]
    labels = {"channels": [{"channel_label": f"ch_{n}", "items": items[n]} for n, _ in numbered]}
    yield "ch_1", {"results": {"transcripts": [{"transcript": whole}], "channel_labels": labels}}
    yield (
        "channel_2",
        {"results": [item | {"channel": f"channel_{n + 1}"} for n, _ in numbered for item in items[n]]},
    )
    yield (
        "2",
        {
            "audio_url": "",
            "text": whole,
            "utterances": [
                {
                    "text": text,
                    "channel": str(n + 1),
                    "speaker": str(n + 1),
                    "start": start * 1000,
                    "end": start * 1000 + 3000,
                }
                for n, (text, start) in numbered
            ],
        },
    )


def text_of(response, **settings):
    (text,) = side({"h.json": json.dumps(response)}, **settings).texts
    return text


def test_two_channels_of_one_sound_are_one_transcript():
    for second, response in stereo((FIRST, 0), (SECOND, 0.1)):
        assert text_of(response) == FIRST, response
        assert text_of(response, channel=second) == SECOND, response
        assert "`channel`" in read("a", {"h.json": json.dumps(response)})[1].warnings[0]
        assert refusal("a", {"h.json": json.dumps(response)}, channel=7).code == "unknown_channel"


@pytest.mark.parametrize(
    ("reply", "start"), [(SECOND, 4), (FIRST, 4), ("i can do that at ten if the tide is in", 1)]
)
def test_a_read_back_and_talk_at_the_same_time_are_two_speakers(reply, start):
    for _, response in stereo((FIRST, 0), (reply, start)):
        found = side({"h.json": json.dumps(response)})
        assert found.texts == [f"{FIRST} {reply}"], response
        assert len({turn.speaker for turn in found.segments[0]}) == 2


@pytest.mark.parametrize(
    "silence",
    [
        "",
        "[]",
        "{}",
        '{"segments": [], "word_segments": []}',
        '{"result": {"language": "en"}, "transcription": []}',
        '{"results": {"channels": [{"alternatives": []}]}}',
        '{"audio_url": "", "status": "completed", "text": null}',
        '{"format": "2.9", "job": {}, "results": []}',
        '{"schemaVersion": "2.0", "monologues": [], "text": []}',
        '{"combinedRecognizedPhrases": [], "recognizedPhrases": []}',
        '{"results": {"transcripts": [{"transcript": ""}], "items": []}}',
    ],
)
def test_one_silent_recording_in_a_folder(silence):
    corpus, _ = read({"a.txt": "x", "b.txt": "y"}, {"a.json": '{"text": "x"}', "b.json": silence})
    assert (corpus.hypothesis.texts, corpus.missing) == (["x", ""], None)


@pytest.mark.parametrize(
    "make",
    [
        lambda text, at: {"id": at, "start": at, "end": at + 1, "text": text, "words": None},
        lambda text, at: {"id": f"seg_{at}", "type": "segment", "start": at, "end": at + 1, "text": text},
        lambda text, at: {"start": at, "duration": 1, "text": text},
        lambda text, at: {"timestamp": [at, at + 1], "text": text},
        lambda text, at: {"offsets": {"from": at * 1000, "to": at * 1000 + 1000}, "text": text},
        lambda text, at: {"word": text, "start": at, "end": at + 1, "score": 1},
        lambda text, at: {"text": text, "result": [{"word": text, "start": at, "end": at + 1, "conf": 1}]},
        lambda text, at: {
            "alternatives": [{"text": text, "result": [{"word": text, "start": at, "end": at + 1}]}]
        },
    ],
)
def test_bare_segments_are_one_document(make):
    items = [make("a", 0), make("b", 1)]
    printed = ("\n".join(json.dumps(item, indent=indent) for item in items) for indent in (None, 2))
    for content in (json.dumps(items), *printed):
        found = side({"h.json": content})
        assert found.texts == ["a b"]
        assert (found.segments[0][0].start, found.segments[0][-1].end) == (0, 2)


@pytest.mark.parametrize("rows", [[("u1", 0), ("u2", 5)], [(1, 0), (2, 0)]])
def test_named_utterances_with_times_stay_utterances(rows):
    records = [{"id": name, "start": start, "end": 9, "text": "a"} for name, start in rows]
    assert side({"r.json": json.dumps(records)}).texts == ["a", "a"]


def test_vosks_partial_results_are_not_more_speech():
    assert text_of([{"partial": "he"}, {"text": "hello"}, {"partial": ""}, {"text": ""}]) == "hello"


@pytest.mark.parametrize(("space", "text"), [(" ", "¿a b? c"), ("", "¿ab?c")])
def test_speechmatics_attaches_marks_and_keeps_its_delimiter(space, text):
    listed = [("¿", "next"), ("a", None), ("b", None), ("?", "previous"), ("c", None)]
    results = [
        {
            "type": "punctuation" if to else "word",
            "start_time": 0,
            "end_time": 1,
            "alternatives": [{"content": word}],
        }
        | ({"attaches_to": to} if to else {})
        for word, to in listed
    ]
    assert (
        text_of({"metadata": {"language_pack_info": {"word_delimiter": space}}, "results": results}) == text
    )


def test_a_manifests_only_record_is_not_taken_for_a_response():
    record = {"audio_filepath": "a.wav", "text": "a b", "pred_text": "a c", "words": [{"word": "a"}]}
    assert read_rows("a b", {"h.json": json.dumps(record)})[0][2] == "a c"


@pytest.mark.parametrize("name", ["h.json", "h.jsonl"])
def test_colour_codes_in_json(name):
    content = json.dumps({"id": "u1", "text": "\x1b[1;31ma\x1b[0m\x1b[K \\u001b[0m"})
    assert side({name: content}).texts == ["a \\u001b[0m"]
