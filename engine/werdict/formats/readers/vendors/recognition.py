"""What the readers of all vendors' JSON share."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from werdict.formats.readers.documents import Words, seconds
from werdict.formats.tables.cells import text
from werdict.model.corpus import Segment

Json = dict[str, Any]


class Recognition(NamedTuple):
    # What the vendor presents as the transcript; None if it has only one for each channel.
    text: str | None
    segments: list[Segment]
    # Each segment's channel, as the vendor numbers it.
    channels: Sequence[str] = ()


def from_channels(channels: Mapping[Any, Recognition], text: str | None = None) -> Recognition:
    """Put together the channels that a vendor transcribed apart."""
    pieces = [
        (str(name), piece)
        for name, one in channels.items()
        for piece in one.segments or [Segment(one.text or "")]
    ]
    if len(channels) == 1:
        (only,) = channels.values()
        text = only.text if text is None else text
    return Recognition(text, [piece for _, piece in pieces], [name for name, _ in pieces])


def is_list_of(items: Any, key: str) -> bool:
    """Return whether a value is a list of objects that have this key."""
    return isinstance(items, list) and bool(items) and isinstance(items[0], dict) and key in items[0]


def segment(words: Any, speaker: Any, start: Any, end: Any, per_second: int = 1) -> Segment:
    if not (type(start) is type(end) is float and per_second == 1):
        start, end = _time(start, per_second), _time(end, per_second)
    return Segment(
        words if type(words) is str else text(words), None if speaker is None else str(speaker), start, end
    )


def timed_words(texts: list[Any], speakers: list[Any], starts: list[Any], ends: list[Any]) -> Words:
    """Check and convert whole columns, as `segment` does one word."""
    names = speakers
    if speakers.count(None) < len(speakers):
        names = [None if speaker is None else str(speaker) for speaker in speakers]
    starts, ends = (
        times if set(map(type, times)) == {float} else [_time(time, 1) for time in times]
        for times in (starts, ends)
    )
    return Words(texts if set(map(type, texts)) == {str} else [*map(text, texts)], names, starts, ends)


def _time(value: Any, per_second: int) -> float | None:
    if value is None:
        return None
    if isinstance(value, dict):
        return seconds(value.get("seconds", 0)) + seconds(value.get("nanos", 0)) / 1e9
    return seconds(value.removesuffix("s") if isinstance(value, str) else value) / per_second


def stripped(pieces: list[Segment]) -> list[Segment]:
    return [
        piece if words == piece.text else piece._replace(text=words)
        for piece in pieces
        if (words := piece.text.strip())
    ]
