"""Speechmatics' json-v2."""

from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.recognition import Json, Recognition, from_channels, is_list_of, segment
from werdict.formats.source import Source
from werdict.formats.tables.cells import text
from werdict.model.corpus import Segment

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
    channels: dict[str | None, list[Json]] = {}
    channel = None
    for item in response["results"]:
        if item.get("alternatives"):
            channel = item.get("channel", channel)
            channels.setdefault(channel, []).append(item)
    each = {name: _channel(items, space) for name, items in channels.items()}
    return each[None] if [*each] == [None] else from_channels(each)


def _channel(items: list[Json], space: str) -> Recognition:
    words: list[Segment] = []
    is_open = False
    for item in items:
        # An entity's first alternative is its written form.
        best = item["alternatives"][0]
        attaches = item.get("attaches_to", "previous" if item["type"] == "punctuation" else "none")
        speaker = None if best.get("speaker") == _UNKNOWN_SPEAKER else best.get("speaker")
        word = segment(best["content"], speaker, item["start_time"], item["end_time"])
        if words and is_open:
            words[-1] = word._replace(text=words[-1].text + word.text, start=words[-1].start)
        elif words and attaches in ("previous", "both"):
            words[-1] = words[-1]._replace(text=words[-1].text + word.text)
        else:
            words.append(word)
        is_open = attaches in ("next", "both")
    return Recognition(space.join(word.text for word in words), turns(words, space))
