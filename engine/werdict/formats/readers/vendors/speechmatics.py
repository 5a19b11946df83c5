"""Speechmatics' json-v2."""

from itertools import repeat
from operator import contains

from werdict.formats.readers.documents import Words, turns
from werdict.formats.readers.vendors.recognition import (
    Json,
    Recognition,
    from_channels,
    is_list_of,
    timed_words,
)
from werdict.formats.source import Source
from werdict.formats.tables.cells import text

_UNKNOWN_SPEAKER = "UU"


def matches(response: Json, _: Source) -> bool:
    results = response.get("results")
    if is_list_of(results, "type"):
        return is_list_of(response["results"][0].get("alternatives"), "content") or "job" in response
    return results == [] and "format" in response and "job" in response


def parse(response: Json) -> Recognition:
    # Empty for the languages that are written without spaces.
    space = text(
        ((response.get("metadata") or {}).get("language_pack_info") or {}).get("word_delimiter", " ")
    )
    items = [item for item in response["results"] if item.get("alternatives")]
    if items and not any(map(contains, items, repeat("channel"))):
        return _channel(items, space)
    channels: dict[str | None, list[Json]] = {}
    channel = None
    for item in items:
        channel = item.get("channel", channel)
        channels.setdefault(channel, []).append(item)
    each = {name: _channel(items, space) for name, items in channels.items()}
    return each[None] if [*each] == [None] else from_channels(each)


def _channel(items: list[Json], space: str) -> Recognition:
    # An entity's first alternative is its written form.
    best = [item["alternatives"][0] for item in items]
    words = timed_words(
        [one["content"] for one in best],
        [None if (speaker := one.get("speaker")) == _UNKNOWN_SPEAKER else speaker for one in best],
        [item["start_time"] for item in items],
        [item["end_time"] for item in items],
    )
    sides = [
        item.get("attaches_to", "previous" if item["type"] == "punctuation" else "none") for item in items
    ]
    if sides.count("none") < len(sides):
        words = _attached(words, sides)
    return Recognition(space.join(words.texts), turns(words, space))


def _attached(words: Words, sides: list[str]) -> Words:
    """Join each mark to the word on the side that it attaches to."""
    texts, starts = list(words.texts), list(words.starts)
    kept: list[int] = []
    is_open = False
    for row, side in enumerate(sides):
        if is_open:
            texts[row], starts[row], kept[-1] = texts[kept[-1]] + texts[row], starts[kept[-1]], row
        elif kept and side in ("previous", "both"):
            texts[kept[-1]] += texts[row]
        else:
            kept.append(row)
        is_open = side in ("next", "both")
    return words._replace(texts=texts, starts=starts).take(kept)
