"""Tables whose rows are the timed segments or words of one recording, and not utterances to pair."""

from dataclasses import replace
from typing import Any

from werdict.formats.pairing.timelines import in_time_order
from werdict.formats.readers.documents import clock_seconds, joined_document, seconds, turns
from werdict.formats.source import Source
from werdict.formats.tables import cells
from werdict.formats.tables.cells import Table
from werdict.formats.tables.column_names import HYPOTHESES, IDS, RECORDINGS, REFERENCES, key_of
from werdict.model.corpus import Segment, Transcripts

_TEXTS = ("text", "word", "transcript")
_SPANS = (("start", "end"), ("start_time", "end_time"), ("startTime", "endTime"), ("start", "duration"))
# What recognizers write beside a segment in JSON. Any other key may name or describe an utterance.
_DETAILS = {
    *("id", "seek", "tokens", "words", "chars", "type", "language", "channel", "duration", "punctuated_word"),
    *("temperature", "avg_logprob", "compression_ratio", "no_speech_prob", "logprob", "probability"),
    *("confidence", "conf", "score", "speaker_confidence", "timestamps"),
}
# With one of these, any key is a detail that is not a usual column's name.
_DECODER_KEYS = {"seek", "avg_logprob", "no_speech_prob", "words"}
_UTTERANCE_NAMES = {*IDS, *RECORDINGS, *REFERENCES, *HYPOTHESES}


def segments_of(table: Table, source: Source) -> Transcripts | None:
    """Return the table as one document, or None if its rows are utterances."""
    table = _with_spans(table)
    if table.textual and "text" in (lowered := [*map(str.lower, table.columns)]):
        table = replace(table, columns=dict(zip(lowered, table.columns.values(), strict=True)))
    names = table.columns.keys()
    text = next((name for name in _TEXTS if name in names), None)
    span = next((span for span in _SPANS if names >= set(span)), None)
    if not text or not span or source.settings.id_column:
        return None
    others = names - {text, *span, "speaker"}
    if table.textual and (others or (text, *span) != ("text", *_SPANS[0])):
        return None
    if others & _DECODER_KEYS:
        others = {name for name in others if key_of(name) in _UTTERANCE_NAMES}
    if not others <= _DETAILS or ("id" in others and not _are_counted(table, span[0])):
        return None
    segments = [piece._replace(text=piece.text.strip()) for piece in timed_texts(table, text, *span)]
    if span[1] == "duration":
        segments = [piece._replace(end=(piece.start or 0) + (piece.end or 0)) for piece in segments]
    # Whisper writes whole milliseconds.
    if table.textual and all(map(str.isdecimal, [*table.columns["start"], *table.columns["end"]])):
        segments = [
            one._replace(start=(one.start or 0) / 1000, end=(one.end or 0) / 1000) for one in segments
        ]
    segments = [segment for segment in in_time_order(segments) if segment.text]
    return joined_document(source, turns(segments) if text == "word" else segments)


def _with_spans(table: Table) -> Table:
    """Split the transformers pipeline's `timestamp`, or whisper.cpp's `offsets`, into a start and an end."""
    columns = dict(table.columns)
    spans: list[Any]
    if "timestamp" in columns and table.holds_only("timestamp", list):
        spans = [[*span, None, None] for span in columns.pop("timestamp")]
    elif "offsets" in columns and table.holds_only("offsets", dict):
        ends = [(span.get("from"), span.get("to")) for span in columns.pop("offsets")]
        spans = [[time / 1000 if type(time) is int else time for time in span] for span in ends]
    else:
        return table
    columns |= {"start": [span[0] for span in spans], "end": [span[1] for span in spans]}
    return Table(columns, table.size, table.file, table.lines, table.path)


def _are_counted(table: Table, start: str) -> bool:
    """Whether the ids only count the segments of one recording. Separate clips all start at the same time."""
    if table.columns.keys() & {"seek", "type", "avg_logprob"}:
        return True
    starts = table.columns[start]
    numbers = [str(name).removesuffix(".0") for name in table.columns["id"]]
    are_numbers = table.holds_only("id", int) or numbers in (
        [*map(str, range(n, n + table.size))] for n in (0, 1)
    )
    return are_numbers and (table.size == 1 or starts.count(starts[0]) < table.size)


def timed_texts(table: Table, text: str, start: str, end: str) -> list[Segment]:
    speakers = ("speaker" in table.columns and cells.labels(table, "speaker")) or [None] * table.size
    return list(
        map(Segment, cells.texts(table, text, cells.text), speakers, _times(table, start), _times(table, end))
    )


def _times(table: Table, column: str) -> list[float | None]:
    def time(value: object) -> float | None:
        if value is not None and not isinstance(value, str | int | float):
            raise ValueError(value)
        if isinstance(value, str) and ":" in value:
            return clock_seconds(value)
        return None if value is None else seconds(value)

    return (
        table.converted(column, time, "a time in seconds") if column in table.columns else [None] * table.size
    )
