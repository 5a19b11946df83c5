"""The shape of each speech service's JSON.

Each reader gives the text that the service itself presents as the transcript, and its timed pieces.
"""

import re
from operator import itemgetter
from typing import Any

from werdict.formats.pairing.timelines import in_time_order, joined
from werdict.formats.readers.documents import seconds, turns
from werdict.formats.tables.cells import text
from werdict.model.corpus import Segment

Json = dict[str, Any]
Reading = tuple[str, list[Segment]]
_TICKS = 10_000_000
# Two people may both say "hello", but not this many words alike.
_UNMISTAKABLE_WORDS = 8


def letters(transcript: str) -> str:
    return "".join(filter(str.isalnum, transcript.casefold()))


def _piece(words: Any, speaker: Any, start: Any, end: Any, per_second: int = 1) -> Segment:
    def time(value: Any) -> float | None:
        if isinstance(value, dict):
            return seconds(value.get("seconds", 0)) + seconds(value.get("nanos", 0)) / 1e9
        return (
            None
            if value is None
            else seconds(value.removesuffix("s") if isinstance(value, str) else value) / per_second
        )

    return Segment(text(words), None if speaker is None else str(speaker), time(start), time(end))


def _stripped(pieces: list[Segment]) -> list[Segment]:
    return [piece._replace(text=piece.text.strip()) for piece in pieces if piece.text.strip()]


def _channels(readings: list[Reading]) -> Reading:
    if len(readings) == 1:
        return readings[0]
    return _interleaved(
        [
            (number, piece)
            for number, (transcript, segments) in enumerate(readings)
            for piece in segments or [Segment(transcript)]
        ]
    )


def _interleaved(pieces: list[tuple[int, Segment]]) -> Reading:
    """Channels that were transcribed apart become speakers. Their turns go by time, or else as listed."""
    channels: dict[int, list[Segment]] = {}
    for number, piece in pieces:
        channels.setdefault(number, []).append(piece)
    # Mono sound in a stereo file is transcribed twice, and was said once.
    distinct: dict[object, int] = {}
    for number, spoken in channels.items():
        transcript = joined(spoken)
        is_short = len(transcript.split()) < _UNMISTAKABLE_WORDS
        distinct.setdefault((letters(transcript), is_short and (spoken[0].start, spoken[-1].end)), number)
    kept = set(distinct.values())
    named = [
        piece._replace(speaker=f"channel {number} {piece.speaker or ''}".rstrip())
        for number, piece in pieces
        if number in kept
    ]
    ordered = in_time_order(_stripped(named))
    return joined(ordered), ordered


def whisper(response: Json) -> Reading:
    """OpenAI's API, Whisper, WhisperX and the transformers pipeline."""
    if segments := response.get("segments"):
        pieces = [
            _piece(item["text"], item.get("speaker"), item.get("start"), item.get("end")) for item in segments
        ]
    elif chunks := response.get("chunks"):
        pieces = [_piece(chunk["text"], chunk.get("speaker"), *chunk["timestamp"]) for chunk in chunks]
    else:
        pieces = turns(
            _piece(
                word.get("word", word.get("text")), word.get("speaker"), word.get("start"), word.get("end")
            )
            for word in response.get("words") or []
        )
    pieces = _stripped(pieces)
    return text(response.get("text", joined(pieces))), pieces


def whisper_cpp(response: Json) -> Reading:
    pieces = [
        _piece(item["text"], item.get("speaker"), item["offsets"]["from"], item["offsets"]["to"], 1000)
        for item in response["transcription"]
    ]
    return "".join(piece.text for piece in pieces), _stripped(pieces)


def aws(response: Json) -> Reading:
    results = response["results"]
    speakers = {
        item["start_time"]: item["speaker_label"]
        for segment in (results.get("speaker_labels") or {}).get("segments", [])
        for item in segment.get("items", [])
    }
    words: list[Segment] = []
    for item in results.get("items", []):
        content, start = item["alternatives"][0]["content"], item.get("start_time")
        if item["type"] != "punctuation":
            speaker = item.get("speaker_label") or speakers.get(start) or item.get("channel_label")
            words.append(_piece(content, speaker, start, item.get("end_time")))
        elif words:
            words[-1] = words[-1]._replace(text=words[-1].text + content)
    return " ".join(item["transcript"] for item in results["transcripts"]), turns(words)


def deepgram(response: Json) -> Reading:
    def channel(best: Json) -> Reading:
        return text(best["transcript"]), turns(
            _piece(word.get("punctuated_word", word["word"]), word.get("speaker"), word["start"], word["end"])
            for word in best.get("words", [])
        )

    return _channels([channel(item["alternatives"][0]) for item in response["results"]["channels"]])


def assemblyai(response: Json) -> Reading:
    def timed(items: list[Json]) -> list[Segment]:
        return [_piece(item["text"], item.get("speaker"), item["start"], item["end"], 1000) for item in items]

    return response["text"], timed(response.get("utterances") or []) or turns(
        timed(response.get("words") or [])
    )


def _in_camel_case(item: Json) -> Json:
    """Google's client libraries save its keys with underscores."""
    return {re.sub(r"_(.)", lambda found: found[1].upper(), key): value for key, value in item.items()}


def google(response: Json) -> Reading:
    heard: list[tuple[int, Json, Segment]] = []
    for result in map(_in_camel_case, response.get("results") or []):
        if result.get("alternatives") and result.get("isFinal", True):
            best = result["alternatives"][0]
            # Silence has no transcript. With other keys in its place, this is another service's response.
            transcript = "" if best.keys() <= {"confidence", "words"} else best["transcript"]
            end = result.get("resultEndTime", result.get("resultEndOffset"))
            # Channels count from 1, and client libraries write 0 for none.
            heard.append(((result.get("channelTag") or 1) - 1, best, _piece(transcript, None, None, end)))
    channels: dict[int, list[Json]] = {}
    for number, best, _ in sorted(heard, key=itemgetter(0)):
        channels.setdefault(number, []).append(best)
    readings = [_google_channel(results) for results in channels.values()]
    has_times = all(pieces and pieces[0].start is not None for said, pieces in readings if said.strip())
    if len(readings) == 1 or has_times:
        return _channels(readings)
    if all(piece.end is not None for _, _, piece in heard):
        heard.sort(key=lambda one: one[2].end or 0.0)
    return _interleaved([(number, piece) for number, _, piece in heard])


def _google_channel(results: list[Json]) -> Reading:
    def timed(result: Json) -> list[Segment]:
        return [
            _piece(
                word["word"],
                word.get("speakerLabel") or word.get("speakerTag") or None,
                word.get("startOffset", word.get("startTime", 0 if "endOffset" in word else None)),
                word.get("endOffset", word.get("endTime")),
            )
            for word in map(_in_camel_case, result.get("words", []))
        ]

    words, last = [word for result in results[:-1] for word in timed(result)], timed(results[-1])
    # With speakers, version 1 ends with a result that repeats every word from the start.
    if (
        words
        and last
        and last[0].speaker
        and (last[0].text, last[0].start) == (words[0].text, words[0].start)
    ):
        repeats = not words[0].speaker or last[0].start is not None
        words = [] if repeats else words
        if repeats and letters(results[-1].get("transcript", "")) == letters(joined(last)):
            results = results[-1:]
    return " ".join(result.get("transcript", "") for result in results), turns(words + last)


def google_batch(response: Json) -> Reading:
    (file,) = response["results"].values()
    return google(file.get("inlineResult", file)["transcript"])


def _azure_phrases(combined: list[str], pieces: list[tuple[int, Segment]]) -> Reading:
    if len(combined) > 1 and pieces:
        return _interleaved(pieces)
    return " ".join(combined), in_time_order(_stripped([piece for _, piece in pieces]))


def _azure_piece(phrase: Json, words: Any, unit: str, per_second: int) -> tuple[int, Segment]:
    start = phrase.get(f"offset{unit}", 0)
    end = start + phrase.get(f"duration{unit}", 0)
    return phrase.get("channel", 0), _piece(words, phrase.get("speaker"), start, end, per_second)


def azure_fast(response: Json) -> Reading:
    return _azure_phrases(
        [item["text"] for item in response["combinedPhrases"]],
        [
            _azure_piece(phrase, phrase["text"], "Milliseconds", 1000)
            for phrase in response.get("phrases", [])
        ],
    )


def azure_batch(response: Json) -> Reading:
    return _azure_phrases(
        [item["display"] for item in response["combinedRecognizedPhrases"]],
        [
            _azure_piece(phrase, best["display"], "InTicks", _TICKS)
            for phrase in response.get("recognizedPhrases", [])
            for best in (phrase.get("nBest") or [])[:1]
        ],
    )


def azure_short(response: Json) -> Reading:
    best = response["NBest"][0]["Display"] if response.get("NBest") else ""
    return text(response.get("DisplayText", best)), []


def rev(response: Json) -> Reading:
    monologues = [
        [
            _piece(item.get("value", ""), monologue.get("speaker"), item.get("ts"), item.get("end_ts"))
            for item in monologue["elements"]
        ]
        for monologue in response["monologues"]
    ]
    pieces = [turn for elements in monologues for turn in turns(elements, separator="")]
    return " ".join("".join(item.text for item in elements) for elements in monologues), pieces


def elevenlabs(response: Json) -> Reading:
    words = [
        _piece(word["text"], word.get("speaker_id"), word.get("start"), word.get("end"))
        if word.get("type") != "spacing"
        else _piece(word["text"], word.get("speaker_id"), None, None)
        for word in response["words"]
    ]
    return text(response["text"]), turns(words, separator="")


def elevenlabs_channels(response: Json) -> Reading:
    return _channels([elevenlabs(channel) for channel in response["transcripts"]])
