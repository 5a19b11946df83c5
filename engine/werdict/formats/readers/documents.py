"""Files that are one recording: what their readers share."""

import math
from collections.abc import Iterable, Sequence
from itertools import compress, count, pairwise
from typing import Any, NamedTuple

from werdict.formats.source import Source
from werdict.model.corpus import Segment, Transcripts, take_rows

# A speaker's turn ends at a pause of this many seconds.
_PAUSE = 1.0


class Words(NamedTuple):
    """Timed words as columns, which is several times quicker than an object for each."""

    texts: Sequence[str]
    speakers: Sequence[str | None]
    starts: Sequence[float | None]
    ends: Sequence[float | None]

    def take(self, rows: Sequence[int]) -> "Words":
        columns: list[Any] = [take_rows(column, rows) for column in self]
        return Words(*columns)


def document(source: Source, text: str, segments: list[Segment] | None = None) -> Transcripts:
    """Return one utterance, named after the file."""
    return Transcripts(
        [text], [source.stem], recordings=[source.stem], segments=[segments] if segments else None
    )


def joined_document(source: Source, segments: list[Segment]) -> Transcripts:
    return document(source, " ".join([segment.text for segment in segments]), segments)


def single_spaced(text: str) -> str:
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def with_word_times(turn: Segment, words: list[Segment]) -> Segment:
    """Let a turn keep its words' own times, if they have any."""
    if len(words) < 2 or all(word.start is None for word in words):
        return turn
    return turn._replace(words=[(word.text, word.start, word.end) for word in words if word.text.strip()])


def turns(words: Words | Iterable[Segment], separator: str = " ") -> list[Segment]:
    """Join each run of words that one speaker says without a pause."""
    if not isinstance(words, Words):
        words = Words(*[*zip(*words, strict=True)][:4] or [()] * 4)
    joined = []
    for first, stop in pairwise([0, *_turn_changes(words), len(words.texts)]):
        texts, starts, ends = words.texts[first:stop], words.starts[first:stop], words.ends[first:stop]
        if text := separator.join(texts).strip():
            start, end = _first_time(starts), _first_time(reversed(ends))
            timed = compress(zip(texts, starts, ends, strict=True), map(str.strip, texts))
            has_times = len(texts) > 1 and start is not None
            joined.append(Segment(text, words.speakers[first], start, end, [*timed] if has_times else None))
    return joined


def _turn_changes(words: Words) -> list[int]:
    """Return the place of each word that follows a pause or another speaker."""
    _, speakers, starts, ends = words
    if None in ends:
        latest = None
        ends = [latest := (latest if end is None else end) for end in ends]
    return [
        place
        for place, before, speaker, end, start in zip(count(1), speakers, speakers[1:], ends, starts[1:])
        if speaker != before or (end is not None and start is not None and start - end >= _PAUSE)
    ]


def _first_time(times: Iterable[float | None]) -> float | None:
    return next((time for time in times if time is not None), None)


def clock_seconds(written: str) -> float:
    """Parse seconds, or a time such as 1:02:03.5. A fourth field counts frames, and is left out."""
    fields = reversed(written.replace(";", ":").split(":")[:3])
    return round(sum(seconds(field) * 60.0**place for place, field in enumerate(fields)), 6)


def seconds(value: str | float) -> float:
    """Parse a time with a decimal point or a decimal comma. Raises ValueError for anything else."""
    time = float(value.replace(",", ".") if isinstance(value, str) else value)
    if not math.isfinite(time):
        raise ValueError(value)
    return time
