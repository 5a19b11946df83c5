"""Files that are one recording: what their readers share, and a table of timed segments."""

import math
from collections.abc import Iterable

from werdict.formats.pairing.timelines import in_time_order
from werdict.formats.source import Source
from werdict.formats.tables import cells
from werdict.formats.tables.cells import Table
from werdict.model.corpus import Segment, Transcripts

# A speaker's turn ends at a pause of this many seconds.
_PAUSE = 1.0
_TIMED_TEXT = {"start", "end", "text"}
_DECODER_DETAILS = {
    "id",
    "seek",
    "tokens",
    "words",
    "temperature",
    "avg_logprob",
    "compression_ratio",
    "no_speech_prob",
}


def document(source: Source, text: str, segments: list[Segment] | None = None) -> Transcripts:
    """Return one utterance, named after the file."""
    return Transcripts(
        [text], [source.stem], recordings=[source.stem], segments=[segments] if segments else None
    )


def joined_document(source: Source, segments: list[Segment]) -> Transcripts:
    return document(source, " ".join(segment.text for segment in segments), segments)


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
        Segment(
            separator.join([word.text for word in run]).strip(),
            run[0].speaker,
            next((word.start for word in run if word.start is not None), None),
            next((word.end for word in reversed(run) if word.end is not None), None),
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


def _times(table: Table, column: str) -> list[float | None]:
    def time(value: object) -> float | None:
        if value is not None and not isinstance(value, str | int | float):
            raise ValueError(value)
        return None if value is None else seconds(value)

    return (
        table.converted(column, time, "a time in seconds") if column in table.columns else [None] * table.size
    )


def timed_texts(table: Table, text: str, start: str, end: str) -> list[Segment]:
    speakers = ("speaker" in table.columns and cells.labels(table, "speaker")) or [None] * table.size
    return list(
        map(Segment, cells.texts(table, text, cells.text), speakers, _times(table, start), _times(table, end))
    )


def is_timed_table(table: Table) -> bool:
    """Whether a table holds the segments of one recording, as Whisper's TSV and JSON do."""
    names = table.columns.keys() - {"speaker"}
    return (names - _DECODER_DETAILS if "seek" in names else names) == _TIMED_TEXT


def read_timed_table(source: Source, table: Table) -> Transcripts:
    segments = [
        segment._replace(text=segment.text.strip()) for segment in timed_texts(table, "text", "start", "end")
    ]
    # Whisper writes whole milliseconds.
    if table.textual and all(map(str.isdecimal, table.columns["start"] + table.columns["end"])):
        segments = [
            Segment(text, name, (start or 0) / 1000, (end or 0) / 1000) for text, name, start, end in segments
        ]
    return joined_document(source, [segment for segment in in_time_order(segments) if segment.text])
