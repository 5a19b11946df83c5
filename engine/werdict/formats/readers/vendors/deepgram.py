"""Deepgram."""

from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.recognition import Json, Recognition, from_channels, timed_words
from werdict.formats.source import Source
from werdict.formats.tables.cells import text


def matches(response: Json, _: Source) -> bool:
    return isinstance(results := response.get("results"), dict) and "channels" in results


def parse(response: Json) -> Recognition:
    return from_channels(dict(enumerate(map(_channel, response["results"]["channels"]))))


def _channel(channel: Json) -> Recognition:
    best = (channel["alternatives"] or [{"transcript": ""}])[0]
    items = best.get("words") or []
    words = timed_words(
        [item.get("punctuated_word", item["word"]) for item in items],
        [item.get("speaker") for item in items],
        [item["start"] for item in items],
        [item["end"] for item in items],
    )
    return Recognition(text(best["transcript"]), turns(words))
