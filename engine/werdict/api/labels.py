"""The columns that `score` takes beside the texts, checked as those of a request are."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from werdict.api.columns import as_list, refuse_bad_text
from werdict.errors import InputError
from werdict.formats.pairing.ids import first_repeat, repeated_ids
from werdict.formats.tables import cells
from werdict.formats.tables.columns import with_named_sources
from werdict.formats.tables.entities import spans_column
from werdict.model.corpus import Scalar, Transcripts, is_valid_text

_PLAIN = {str, int, bool, type(None)}
# pandas's missing values, which cannot be told by comparing them.
_MISSING = ("NAType", "NaTType")


class _Arguments(cells.Table):
    columns: dict[str, list[Any]]

    def place(self, row: int, column: str) -> dict[str, Any]:
        return {"field": f"{column}[{row}]"}


def labelled(texts: list[str], given: Mapping[str, Any]) -> Transcripts:
    """Return the references with the arguments that were given: `ids`, `speakers` and so on."""
    table, columns = _Arguments({}, len(texts)), dict[str, Any]()
    for name, values in given.items():
        if name == "metadata":
            columns[name] = _metadata(values, table)
        elif name == "entities":
            table.columns[name] = list(map(_plain, _column(values, name, len(texts))))
            refuse_bad_text(references=texts)
            columns[name] = spans_column(table, name, texts)
        else:
            table.columns[name] = _scalars(values, name, len(texts))
            columns[name] = (cells.ids if name == "ids" else cells.labels)(table, name)
    if (row := first_repeat(columns.get("ids", []))) is not None:
        raise repeated_ids(columns["ids"], **table.place(row, "ids"))
    return with_named_sources(Transcripts(texts, **columns))


def _column(values: object, name: str, size: int) -> list[Any]:
    column = [values] if size == 1 and not isinstance(values, Iterable) else as_list(values, name)
    if len(column) != size:
        detail = f"There are {size:,} utterances and {len(column):,} values."
        raise InputError("unequal_counts", detail, "Give one for each utterance.", field=name)
    return column


def _scalars(values: object, name: str, size: int) -> list[Any]:
    column = _column(values, name, size)
    if not set(map(type, column)) <= _PLAIN:
        column = list(map(_plain, column))
    if not is_valid_text("".join([value for value in column if type(value) is str])):
        refuse_bad_text(**{name: [value if type(value) is str else "" for value in column]})
    return column


def _plain(value: Any) -> Any:
    """Return a value as JSON would hold it: None for a missing one, and text for a date or a path."""
    if getattr(value, "shape", None) == ():
        value = value.item()
    if type(value) in _PLAIN or (isinstance(value, Iterable) and not isinstance(value, str)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return None if type(value).__name__ in _MISSING else str(value)


def _metadata(given: Any, table: _Arguments) -> dict[str, list[Scalar]]:
    # Arrow and Hugging Face name their columns in one way, and pandas and Polars in another.
    names = (
        given
        if isinstance(given, Mapping)
        else getattr(given, "column_names", getattr(given, "columns", None))
    )
    if names is None:
        table.columns["metadata"] = records = _column(given, "metadata", table.size)
        if not all(isinstance(key, str) for record in records if isinstance(record, dict) for key in record):
            raise InputError("invalid_type", "A key is not text.", "Use strings as keys.", field="metadata")
        names = given = cells.unnest(table, "metadata")
    cells.check_width(len(names), None, table.size)
    columns = {}
    for name in names:
        field = f"metadata[{name!r}]"
        columns[str(name)] = values = _scalars(given[name], field, table.size)
        if not cells.is_scalar(values):
            row = next(row for row, value in enumerate(values) if not cells.is_scalar([value]))
            detail = f"Row {row} is {values[row]!r:.60}."
            raise InputError(
                "invalid_value", detail, "Give a text, a number, a boolean or None.", field=field
            )
    return columns
