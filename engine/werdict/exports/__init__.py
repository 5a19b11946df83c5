"""A result as a file, made as it is sent."""

import json
from collections.abc import Callable, Iterator
from typing import Literal

import orjson

from werdict.errors import InputError
from werdict.exports.aligned_text import aligned_text
from werdict.exports.files import CSV, Export, text_file
from werdict.exports.tables import utterance_table, word_table
from werdict.results.result import Result

__all__ = ["Export", "ExportFormat", "export"]

ExportFormat = Literal["csv", "jsonl", "json", "txt", "words"]

_SUMMARY_LIMIT = 100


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
    "csv": (CSV, ".csv", utterance_table),
    "jsonl": ("application/x-ndjson", ".jsonl", _json_lines),
    "json": ("application/json", ".json", _summary),
    "txt": ("text/plain; charset=utf-8", ".txt", aligned_text),
    "words": (CSV, "-words.csv", word_table),
}


def export(result: Result, format: ExportFormat, name: str = "werdict") -> Export:
    """Return a result as a file whose name starts with `name`. Nothing is read until its chunks are."""
    if format not in _FORMATS:
        remedy = f"The formats are: {', '.join(_FORMATS)}."
        raise InputError("unknown_format", f"There is no export format {format!r}.", remedy, field="format")
    media_type, ending, write = _FORMATS[format]
    return text_file(media_type, name + ending, write(result))
