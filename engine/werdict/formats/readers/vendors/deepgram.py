"""Deepgram."""

from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.recognition import Json, Recognition, from_channels, segment
from werdict.formats.source import Source
from werdict.formats.tables.cells import text


def matches(response: Json, _: Source) -> bool:
    return isinstance(results := response.get("results"), dict) and "channels" in results


def parse(response: Json) -> Recognition:
    return from_channels(dict(enumerate(map(_channel, response["results"]["channels"]))))


def _channel(channel: Json) -> Recognition:
    best = (channel["alternatives"] or [{"transcript": ""}])[0]
    words = (
        segment(word.get("punctuated_word", word["word"]), word.get("speaker"), word["start"], word["end"])
        for word in best.get("words") or []
    )
    return Recognition(text(best["transcript"]), turns(words))
