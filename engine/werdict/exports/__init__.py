"""A result as a file, made as it is sent."""

import json
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import orjson

from werdict.errors import InputError
from werdict.exports.aligned_text import aligned_text
from werdict.exports.tables import utterance_table, word_table
from werdict.results.result import Result

ExportFormat = Literal["csv", "jsonl", "json", "txt", "words"]

_CHUNK_SIZE = 65_536
_SUMMARY_LIMIT = 100


class Export(NamedTuple):
    media_type: str
    file_name: str
    chunks: Iterator[bytes]


def _json_lines(result: Result) -> Iterator[str]:
    for utterance in result.utterances:
        record = utterance.to_dict()
        try:
            yield orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE).decode()
        except orjson.JSONEncodeError:
            # Metadata may hold an integer beyond 64 bits.
            yield json.dumps(record, ensure_ascii=False) + "\n"


def _summary(result: Result) -> Iterator[str]:
    summary = {
        **result.to_dict(),
        "error_analysis": result.error_analysis(_SUMMARY_LIMIT),
        "slices": [result.slices(key, limit=_SUMMARY_LIMIT) for key in result.slice_keys],
    }
    yield json.dumps(summary, ensure_ascii=False, indent=2) + "\n"


_FORMATS: dict[ExportFormat, tuple[str, str, Callable[[Result], Iterator[str]]]] = {
    "csv": ("text/csv; charset=utf-8", ".csv", utterance_table),
    "jsonl": ("application/x-ndjson", ".jsonl", _json_lines),
    "json": ("application/json", ".json", _summary),
    "txt": ("text/plain; charset=utf-8", ".txt", aligned_text),
    "words": ("text/csv; charset=utf-8", "-words.csv", word_table),
}


def export(result: Result, format: ExportFormat, name: str = "werdict") -> Export:
    """`name` is the stem of the file's name. Nothing is read until the chunks are."""
    if format not in _FORMATS:
        remedy = f"The formats are: {', '.join(_FORMATS)}."
        raise InputError("unknown_format", f"There is no export format {format!r}.", remedy, field="format")
    media_type, ending, write = _FORMATS[format]
    return Export(media_type, name + ending, _chunks(write(result)))


def _chunks(pieces: Iterator[str]) -> Iterator[bytes]:
    for first in pieces:
        batch = [first]
        size = len(first)
        while size < _CHUNK_SIZE and (piece := next(pieces, None)) is not None:
            batch.append(piece)
            size += len(piece)
        yield "".join(batch).encode()
