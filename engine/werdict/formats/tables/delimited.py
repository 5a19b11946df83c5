"""CSV and TSV."""

import importlib.util
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, islice, repeat
from operator import add
from typing import TYPE_CHECKING, Any

from werdict.formats.id_detection import is_coded
from werdict.formats.source import Source
from werdict.formats.tables import headers
from werdict.formats.tables.cells import Table
from werdict.formats.tables.column_names import DELIMITERS, may_name_texts, names_an_id

if TYPE_CHECKING:
    from _csv import Reader

# How many characters may stand above a header.
_HEADER_REACH = 100_000
_ID = re.compile(r"(?=.*[\d_])(?!\W*[\d.,]+$)[!-~]+")
# An id or a confidence that follows the text.
_LAST_CELL = re.compile(r"(?=.*\d)[\w./-]+", re.ASCII)
# Even between tabs, Excel quotes each cell that holds a comma, and no other.
_QUOTED_AS_BY_EXCEL = re.compile(r'(?:[^",]++|(?<![^\t\n])"[^",\t\n]*+,[^"\t\n]*+"(?![^\t\n]))*+')


def _own_csv_parser() -> Any:
    """Load a second instance of the standard CSV parser, with no limit on a cell's size.

    A cell may hold a day's speech. The limit is state of the module, so raising it in the instance that
    `csv` uses, even for a moment, would raise it for every thread of the program that imports us.
    """
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    parser = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(2**31 - 1)
    return parser


_CSV = _own_csv_parser()


def split_line(line: str, delimiter: str) -> list[str]:
    """Split a line into cells. A quote that does not wrap a whole cell is part of its text."""
    if '"' not in line:
        return line.split(delimiter)
    mark = re.escape(delimiter)
    cell = re.compile(rf' *"((?:[^"]|"")*+)" *(?:{mark}|\Z)|([^{mark}]*)(?:{mark}|\Z)')
    cells = []
    for found in cell.finditer(line):
        cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
        if not found[0].endswith(delimiter):
            break
    return cells


def find_layout(source: Source, usual: str) -> tuple[int, str, int]:
    """Return the header's strength, and the delimiter and line index under which it is strongest."""
    head = [line[:20_000] for line in islice(source.lines(), headers.HEADER_ROWS)]
    layouts = []
    used = [mark for mark in DELIMITERS if mark != usual and mark in "".join(head)]
    for delimiter in (usual, *used):
        rows = [split_line(line, delimiter) for line in head]
        strength, index = headers.find_header(rows, source)
        filled = [len(row) for row, line in zip(rows, head, strict=True) if line.strip()] or [0]
        # Without a header, the delimiter is the one that every line has, and that first sets off an id.
        first = next((row[0] for row in rows if any(row)), "")
        fit = len(rows[index]) if strength else (min(filled) > 1) * (20_001 - len(first))
        layouts.append((strength, fit, delimiter, index))
    strength, _, delimiter, index = max(layouts, key=lambda layout: layout[:2])
    return strength, delimiter, index


def is_tsv(source: Source) -> bool:
    return "\t" in source.head and _delimiter_of_table(source) == "\t"


def is_csv(source: Source) -> bool:
    return _delimiter_of_table(source) is not None


def _delimiter_of_table(source: Source) -> str | None:
    """Return the delimiter if the content shows the text to be a table."""
    is_named = source.name.lower().endswith((".csv", ".tsv"))
    if source.role not in ("pairs", "labels") and not is_named and not _could_be_table(source):
        return None
    strength, delimiter, _ = find_layout(source, ",")
    # One known name may be a word that was said, unless the file is named as a table.
    least = 1 if is_named else 2
    is_table = (
        strength >= least
        or source.role in ("pairs", "labels")
        or _has_bare_columns(source.sample(), delimiter)
    )
    return delimiter if is_table else None


def _could_be_table(source: Source) -> bool:
    """Return False for most speech that only has commas, more quickly than `find_layout` would."""
    start, lines = source.start(), source.sample()
    # A header alone is no table, but one sentence may well hold two of a header's words.
    if not source.is_alone and len(lines) == 1 and ", " in source.head:
        return False
    marks = [mark for mark in DELIMITERS if mark in start]
    for mark in marks:
        if _has_bare_columns(lines, mark):
            return True
    return bool(marks) and may_name_texts(source.head[:_HEADER_REACH], source)


def _has_bare_columns(lines: list[str], delimiter: str) -> bool:
    """Whether the lines are a table without a header, whose cells `id text` would run together."""
    if len(lines) > 1 and "\t" in "".join(lines):
        # A row that ends in empty cells has lost their tabs.
        rows = [line.split("\t") for line in lines]
        widths = [*map(len, rows)]
        full = widths.count(max(widths)) if max(widths) > 2 else 0
        if full == len(rows) or (2 * full > len(rows) and all(_ID.fullmatch(row[0][:300]) for row in rows)):
            return True
        if all(_LAST_CELL.fullmatch(row[-1]) for row in rows) and any(
            " " in row[0] for row in rows if row[1:]
        ):
            return True
    if not lines or delimiter == "\t" or delimiter not in lines[0].partition(" ")[0]:
        return False
    cells = (line[:300].partition(delimiter) for line in lines)
    return all(rest[:1].strip() and _ID.fullmatch(head) for head, _, rest in cells)


def read_csv(source: Source) -> Table:
    return _read(source, ",")


def read_tsv(source: Source) -> Table:
    return _read(source, "\t")


def _read(source: Source, usual: str) -> Table:
    strength, delimiter, index = find_layout(source, usual)
    if strength:
        *_, header = above = list(islice(source.lines(), index + 1))
        names = headers.header_names(split_line(header, delimiter), source, index + 1)
        start, first = sum(map(len, above)) + len(above), index + 2
    else:
        head = list(islice(source.filled_lines(), headers.HEADER_ROWS))
        names = headers.implied_names([split_line(line, delimiter) for _, line in head], source, head[0][0])
        header, start, first = "", 0, 1
    body = _Body(source, start, first, names, delimiter, header)
    return body.regular() or headers.table_from_rows(
        names, body.rows(), source, may_be_short=delimiter == "\t"
    )


def _between(lines: Sequence[str], start: int, stop: int) -> Iterator[str]:
    """Yield some lines of a column, a few at a time, since it may be on disk."""
    return chain.from_iterable(lines[first : min(first + 256, stop)] for first in range(start, stop, 256))


class _Body:
    """The lines below the header."""

    def __init__(
        self, source: Source, start: int, first: int, names: list[str], delimiter: str, header: str
    ) -> None:
        self._source, self._start, self._first = source, start, first
        self._names, self._delimiter, self._header = names, delimiter, header

    @cached_property
    def _quoted(self) -> bool:
        chunks = partial(self._source.chunks, self._start)
        if not any('"' in chunk for chunk in chunks()):
            return False
        # Most tab-separated files are written without quoting, and their quotes are text.
        if self._delimiter != "\t" or '"' in self._header or self._source.holds('""'):
            return True
        tabs = map(str.count, filter(str.strip, self._source.lines(self._start)), repeat("\t"))
        return all(map(_QUOTED_AS_BY_EXCEL.fullmatch, chunks())) or set(tabs) != {len(self._names) - 1}

    def regular(self) -> Table | None:
        """Read the table quickly, or return None unless every line is one full row."""
        width, delimiter = len(self._names), self._delimiter
        columns = [self._source.new_column() for _ in self._names]
        header = [*map(headers.folded, self._names)]
        for chunk in self._source.chunks(self._start):
            lines = chunk.removesuffix("\n").split("\n")
            if '"' in chunk and self._quoted:
                try:
                    rows = list(self._reader(lines))
                except _CSV.Error:
                    return None
                if len(rows) != len(lines) or set(map(len, rows)) != {width}:
                    return None
                cells = list(chain.from_iterable(rows))
            elif set(map(str.count, lines, repeat(delimiter))) == {width - 1}:
                cells = delimiter.join(lines).split(delimiter)
            else:
                return None
            for row, cell in enumerate(map(str.lower, map(str.strip, cells[::width]))):
                if not cell or cell in header:
                    whole = [*map(headers.folded, cells[row * width : (row + 1) * width])]
                    if sorted(whole) == sorted(header) or not any(whole):
                        return None
            if headers.is_rule(cells[:width]):
                return None
            for index, column in enumerate(columns):
                column.extend(cells[index::width])
            self._source.check_count(len(columns[0]))
        lines_read = range(self._first, self._first + len(columns[0]))
        return headers.named_table(self._names, columns, lines_read, self._source)

    def rows(self) -> Iterator[headers.Row]:
        """Yield the rows one by one, so that a stray quote spoils nothing and a fault has a line."""
        lines = self._source.new_column()
        for chunk in self._source.chunks(self._start):
            lines.extend(chunk.removesuffix("\n").split("\n"))
        index = 0
        while index < len(lines):
            start, stop = index, len(lines)
            if self._quoted:
                reader = self._reader(map(add, _between(lines, start, stop), repeat("\n")))
                with suppress(_CSV.Error):
                    for row in reader:
                        end = start + reader.line_num
                        if end > index + 1 and not self._is_one_row(row, lines[index:end], index):
                            break
                        yield self._first + index, row
                        index = end
                # The lines that a stray quote ran over are rows of their own.
                stop = min(stop, max(index + 1, start + reader.line_num - 1))
            for line in _between(lines, index, stop):
                cells = split_line(line, self._delimiter) if self._quoted else line.split(self._delimiter)
                yield self._first + index, cells if line else []
                index += 1

    def _reader(self, lines: Iterable[str]) -> "Reader":
        reader: Reader = _CSV.reader(lines, delimiter=self._delimiter, strict=True, skipinitialspace=True)
        return reader

    def _is_one_row(self, row: list[str], lines: list[str], index: int) -> bool:
        """Whether a quoted cell rightly spans lines. Two stray quotes also make a valid cell."""
        if not len(headers.without_blank_end(row)) <= len(self._names) <= len(row):
            return False
        if any(line and line.count(self._delimiter) < len(row) - 1 for line in lines):
            return True
        alone = [split_line(line, self._delimiter) for line in lines if line]
        if any(len(cells) != len(row) for cells in alone):
            return True
        place = names_an_id(self._names)
        if place is not None and is_coded(row[place]):
            return not all(is_coded(cells[place]) and " " not in cells[place] for cells in alone)
        if len(alone) > 2 or self._delimiter == "\t":
            raise self._source.fault(
                "malformed_file",
                f"A quoted cell spans {len(lines)} lines from here, yet each of them looks like a row.",
                'Put a cell that holds a quote in quotes, and double the quote: "she said ""no""".',
                self._first + index,
            )
        return True
