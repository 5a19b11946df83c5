"""Azure Speech: fast, batch and short-audio transcription."""

from typing import Any

from werdict.formats.pairing.timelines import in_time_order
from werdict.formats.readers.vendors.channels import interleave
from werdict.formats.readers.vendors.recognition import Json, Recognition, segment, stripped
from werdict.formats.source import Source
from werdict.formats.tables.cells import text
from werdict.model.corpus import Segment

_TICKS = 10_000_000


def matches(response: Json, _: Source) -> bool:
    return bool({"combinedPhrases", "combinedRecognizedPhrases", "RecognitionStatus"} & response.keys())


def parse(response: Json) -> Recognition:
    if "combinedPhrases" in response:
        return _fast(response)
    return _batch(response) if "combinedRecognizedPhrases" in response else _short(response)


def _combine(combined: list[str], pieces: list[tuple[int, Segment]]) -> Recognition:
    if len(combined) > 1 and pieces:
        return interleave(pieces)
    return " ".join(combined), in_time_order(stripped([piece for _, piece in pieces]))


def _phrase(phrase: Json, words: Any, unit: str, per_second: int) -> tuple[int, Segment]:
    start = phrase.get(f"offset{unit}", 0)
    end = start + phrase.get(f"duration{unit}", 0)
    return phrase.get("channel", 0), segment(words, phrase.get("speaker"), start, end, per_second)


def _fast(response: Json) -> Recognition:
    return _combine(
        [item["text"] for item in response["combinedPhrases"]],
        [_phrase(phrase, phrase["text"], "Milliseconds", 1000) for phrase in response.get("phrases", [])],
    )


def _batch(response: Json) -> Recognition:
    return _combine(
        [item["display"] for item in response["combinedRecognizedPhrases"]],
        [
            _phrase(phrase, best["display"], "InTicks", _TICKS)
            for phrase in response.get("recognizedPhrases", [])
            for best in (phrase.get("nBest") or [])[:1]
        ],
    )


def _short(response: Json) -> Recognition:
    best = response["NBest"][0]["Display"] if response.get("NBest") else ""
    return text(response.get("DisplayText", best)), []
