"""Files that are one recording: what their readers share."""

import math
from collections.abc import Iterable

from werdict.formats.source import Source
from werdict.model.corpus import Segment, Transcripts

# A speaker's turn ends at a pause of this many seconds.
_PAUSE = 1.0


def document(source: Source, text: str, segments: list[Segment] | None = None) -> Transcripts:
    """Return one utterance, named after the file."""
    return Transcripts(
        [text], [source.stem], recordings=[source.stem], segments=[segments] if segments else None
    )


def joined_document(source: Source, segments: list[Segment]) -> Transcripts:
    return document(source, " ".join(segment.text for segment in segments), segments)


def with_word_times(turn: Segment, words: list[Segment]) -> Segment:
    """Let a turn keep its words' own times, if they have any."""
    if len(words) < 2 or all(word.start is None for word in words):
        return turn
    return turn._replace(words=[(word.text, word.start, word.end) for word in words if word.text.strip()])


def turns(words: Iterable[Segment], separator: str = " ") -> list[Segment]:
    """Join each run of words that one speaker says without a pause."""
    runs: list[list[Segment]] = []
    speaker, end = None, None
    for word in words:
        paused = end is not None and word.start is not None and word.start - end >= _PAUSE
        if not runs or word.speaker != speaker or paused:
            runs.append([])
        runs[-1].append(word)
        speaker, end = word.speaker, end if word.end is None else word.end
    joined = (
        with_word_times(
            Segment(
                separator.join([word.text for word in run]).strip(),
                run[0].speaker,
                next((word.start for word in run if word.start is not None), None),
                next((word.end for word in reversed(run) if word.end is not None), None),
            ),
            run,
        )
        for run in runs
    )
    return [turn for turn in joined if turn.text]


def seconds(value: str | float) -> float:
    """Parse a time with a decimal point or a decimal comma. Raises ValueError for anything else."""
    time = float(value.replace(",", ".") if isinstance(value, str) else value)
    if not math.isfinite(time):
        raise ValueError(value)
    return time
