"""Azure Speech: fast, batch and short-audio transcription."""

from typing import Any

from werdict.formats.readers.documents import with_word_times
from werdict.formats.readers.vendors.recognition import Json, Recognition, from_channels, segment
from werdict.formats.source import Source
from werdict.formats.tables.cells import text
from werdict.model.corpus import Segment

_TICKS = 10_000_000


def matches(response: Json, _: Source) -> bool:
    return bool({"combinedPhrases", "combinedRecognizedPhrases", "RecognitionStatus"} & response.keys())


def parse(response: Json) -> Recognition:
    if "combinedPhrases" in response:
        phrases = [_phrase(one, one["text"], "Milliseconds", 1000) for one in response.get("phrases") or []]
        return _channels(response["combinedPhrases"], "text", phrases)
    if "combinedRecognizedPhrases" in response:
        phrases = [
            _phrase(
                one | {"words": best.get("displayWords") or best.get("words")},
                best["display"],
                "InTicks",
                _TICKS,
            )
            for one in response.get("recognizedPhrases") or []
            for best in (one.get("nBest") or [])[:1]
        ]
        return _channels(response["combinedRecognizedPhrases"], "display", phrases)
    best = response["NBest"][0]["Display"] if response.get("NBest") else ""
    transcript = text(response.get("DisplayText", best))
    is_timed = {"Offset", "Duration"} <= response.keys()
    return Recognition(transcript, [_phrase(_lower(response), transcript, "", _TICKS)[1]] if is_timed else [])


def _lower(response: Json) -> Json:
    return {key.lower(): value for key, value in response.items()}


def _timed(item: Json, words: Any, unit: str, per_second: int) -> Segment:
    start = item.get(f"offset{unit}", 0)
    return segment(words, item.get("speaker"), start, start + item.get(f"duration{unit}", 0), per_second)


def _phrase(phrase: Json, words: Any, unit: str, per_second: int) -> tuple[int, Segment]:
    listed = [one for one in phrase.get("words") or [] if f"offset{unit}" in one]
    timed = [
        _timed(one, one.get("displayText") or one.get("text") or one.get("word", ""), unit, per_second)
        for one in listed
    ]
    return phrase.get("channel", 0), with_word_times(_timed(phrase, words, unit, per_second), timed)


def _channels(combined: list[Json], key: str, phrases: list[tuple[int, Segment]]) -> Recognition:
    channels = {
        one.get("channel", number): Recognition(text(one[key]), []) for number, one in enumerate(combined)
    }
    whole = text(combined[0][key]) if len(combined) == 1 else None
    for channel, piece in phrases:
        channels.setdefault(channel, Recognition(None, [])).segments.append(piece)
    if whole is not None and phrases:
        channels = {name: channel for name, channel in channels.items() if channel.segments}
    return from_channels(channels, whole)
