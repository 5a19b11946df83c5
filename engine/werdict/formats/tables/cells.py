"""Checking and converting a table's values, a column at a time."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from types import NoneType
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from werdict.errors import InputError
from werdict.formats.source import quoted
from werdict.model.corpus import Scalar
from werdict.model.options import Phrase, Weight
from werdict.model.spooled import SpooledColumn

_Value = TypeVar("_Value")
_SCALARS = {str, int, float, bool, NoneType}
# Beyond this a float has lost some of an integer's digits.
_EXACT = 1e15
# Columns cost a cell in every row, so records that each bring new keys would cost the square of their number.
MAX_COLUMNS = 256
_MAX_CELLS = 64_000_000


@dataclass
class Table:
    """Columns of equal length. A value is None where a record lacks it."""

    columns: Mapping[str, Sequence[Any]]
    size: int
    file: str | None = None
    # Each row's line in the file; without them, rows are named by their index in `path`.
    lines: Sequence[int] | None = None
    path: str = ""
    # True where every value is known to be a string.
    textual: bool = False
    # The columns that are known to hold only strings, where others do not.
    text_columns: Collection[str] = ()

    def place(self, row: int, column: str) -> dict[str, Any]:
        if self.lines is not None:
            return {"file": self.file, "line": self.lines[row]}
        return {"file": self.file, "field": f"{self.path}[{row}].{column}"}

    def fault(
        self, row: int, column: str, problem: str, remedy: str, code: str = "invalid_value"
    ) -> InputError:
        where = f" of record {row + 1}" if self.file and self.lines is None else ""
        return InputError(code, f"The {quoted(column)}{where} {problem}.", remedy, **self.place(row, column))

    def holds_only(self, column: str, *kinds: type) -> bool:
        is_text = self.textual or column in self.text_columns
        return (is_text and str in kinds) or set(map(type, self.columns[column])).issubset(kinds)

    def converted(self, column: str, convert: Callable[[Any], _Value], wanted: str) -> list[_Value]:
        """Apply `convert` to a column, and refuse the first value for which it raises ValueError."""
        values: list[_Value] = []
        try:
            values.extend(map(convert, self.columns[column]))
        except ValueError:
            value = self.columns[column][len(values)]
            problem = "is missing" if value is None or value == "" else f"is {quoted(value)}, not {wanted}"
            raise self.fault(len(values), column, problem, f"Give {wanted} there.") from None
        return values


def ids(table: Table, column: str) -> list[str]:
    if table.holds_only(column, str):
        stripped = list(map(str.strip, table.columns[column]))
        if all(stripped):
            return stripped
    return table.converted(column, _id, "a text or a whole number")


def labels(table: Table, column: str) -> list[str | None] | None:
    """Return a column of speakers or recordings. Equal names share one string."""
    values = table.columns[column]
    if table.holds_only(column, str, NoneType):
        names = {value: _label(value) for value in set(values)}
        return list(map(names.__getitem__, values)) if any(names.values()) else None
    return table.converted(column, _label, "a text or a whole number")


def texts(table: Table, column: str, convert: Callable[[Any], str]) -> Sequence[str]:
    return (
        table.columns[column] if table.holds_only(column, str) else table.converted(column, convert, "a text")
    )


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(value)
    return value


def text_or_nothing(value: Any) -> str:
    return "" if value is None else text(value)


def text_list(value: Any) -> list[str] | None:
    if value is not None and not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        raise ValueError(value)
    return value or None


def keywords(table: Table, column: str) -> list[list[str] | dict[str, float] | None]:
    adapter: TypeAdapter[Any] = TypeAdapter(list[Phrase] | dict[Phrase, Weight] | None)

    def convert(value: Any) -> Any:
        try:
            if not isinstance(value, str):
                return adapter.validate_python(value, strict=True)
            if table.file is None:
                raise ValueError(value)
            # A cell holds JSON, a list as Python prints it, or phrases parted by commas, semicolons or bars.
            if value.startswith(('["', "{")):
                return adapter.validate_json(value, strict=True)
            phrases = value.strip("[]").replace(";", ",").replace("|", ",").split(",")
            return (
                adapter.validate_python([*filter(None, (phrase.strip(" '") for phrase in phrases))]) or None
            )
        except ValidationError:
            raise ValueError(value) from None

    return table.converted(column, convert, "a list of phrases, or phrases with positive weights")


def unnest(table: Table, column: str) -> dict[str, list[Any]]:
    """Split a column of objects into one column for each key."""

    def convert(value: Any) -> dict[str, Any]:
        if value is not None and not isinstance(value, dict):
            raise ValueError(value)
        return value or {}

    records = (
        table.columns[column]
        if table.holds_only(column, dict)
        else table.converted(column, convert, "an object")
    )
    return columns_of(records, table.file)


def columns_of(records: Sequence[dict[str, Any]], file: str | None) -> dict[str, list[Any]]:
    names = dict.fromkeys(records[0]) if records else {}
    check_width(len(names), file, len(records))
    # Mostly, all records have the keys of the first.
    if sum(map(len, records)) == len(names) * len(records):
        with suppress(KeyError):
            return {name: list(map(itemgetter(name), records)) for name in names}
    names |= dict.fromkeys(sorted(set().union(*records)))
    check_width(len(names), file, len(records))
    return {name: [record.get(name) for record in records] for name in names}


class GrowingTable:
    """The columns of records that come a run at a time. If it `spools`, those of texts are kept on disk."""

    def __init__(self, file: str | None, spools: bool) -> None:
        self._file, self._spools = file, spools
        self._columns: dict[str, list[Any] | SpooledColumn] = {}
        self._text_columns: set[str] = set()
        self.size = 0

    def add(self, records: Sequence[dict[str, Any]]) -> None:
        added = columns_of(records, self._file)
        check_width(len(self._columns.keys() | added.keys()), self._file, self.size + len(records))
        if not self.size:
            self._text_columns = set(added)
            self._columns = {name: SpooledColumn() if self._spools else [] for name in added}
        for name in (self._columns | added) if records else ():
            values = added.get(name) or [None] * len(records)
            if name not in self._columns:
                self._columns[name] = [None] * self.size
            elif name in self._text_columns and set(map(type, values)) != {str}:
                self._text_columns.remove(name)
                self._columns[name] = list(self._columns[name])
            self._columns[name].extend(values)
        self.size += len(records)

    def table(self, lines: Sequence[int] | None = None, path: str = "") -> Table:
        return Table(self._columns, self.size, self._file, lines, path, text_columns=self._text_columns)


def check_width(columns: int, file: str | None, rows: int = 1) -> None:
    if columns > (most := min(MAX_COLUMNS, _MAX_CELLS // max(rows, 1))):
        raise InputError(
            "too_many_columns",
            f"The utterances have more columns or keys than the limit for their number, which is {most}.",
            "Use the same few keys for every utterance.",
            file=file,
            field=None if file else "utterances",
        )


def is_scalar(values: Sequence[Any]) -> bool:
    return set(map(type, values)) <= _SCALARS


def shared(values: Sequence[str]) -> list[Scalar]:
    """Return a column of text in which equal cells share one string, and empty cells are None."""
    pool: dict[str, Scalar] = {"": None}
    return list(map(pool.setdefault, values, values))


def _id(value: Any) -> str:
    if not (name := _label(value)):
        raise ValueError(value)
    return name


def _label(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return (value and value.strip()) or None
    if type(value) is int or (type(value) is float and math.fabs(value) < _EXACT and value.is_integer()):
        return str(int(value))
    raise ValueError(value)
