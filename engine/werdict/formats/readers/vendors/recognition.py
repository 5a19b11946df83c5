"""What the readers of all vendors' JSON share."""

from typing import Any

from werdict.formats.readers.documents import seconds
from werdict.formats.tables.cells import text
from werdict.model.corpus import Segment

Json = dict[str, Any]
# The text that a vendor presents as the transcript, and its timed segments.
Recognition = tuple[str, list[Segment]]


def is_list_of(items: Any, key: str) -> bool:
    """Return whether a value is a list of objects that have this key."""
    return isinstance(items, list) and bool(items) and isinstance(items[0], dict) and key in items[0]


def letters(transcript: str) -> str:
    return "".join(filter(str.isalnum, transcript.casefold()))


def segment(words: Any, speaker: Any, start: Any, end: Any, per_second: int = 1) -> Segment:
    def time(value: Any) -> float | None:
        if isinstance(value, dict):
            return seconds(value.get("seconds", 0)) + seconds(value.get("nanos", 0)) / 1e9
        return (
            None
            if value is None
            else seconds(value.removesuffix("s") if isinstance(value, str) else value) / per_second
        )

    return Segment(text(words), None if speaker is None else str(speaker), time(start), time(end))


def stripped(pieces: list[Segment]) -> list[Segment]:
    return [piece._replace(text=piece.text.strip()) for piece in pieces if piece.text.strip()]
