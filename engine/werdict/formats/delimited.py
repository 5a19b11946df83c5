"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice, repeat

from werdict.formats import grids
from werdict.formats.cells import Table
from werdict.formats.column_names import names_an_id
from werdict.formats.detection import is_coded
from werdict.formats.source import Source

_DELIMITERS = ",\t;|"

# A cell may hold a day's speech; the request's size is limited elsewhere.
csv.field_size_limit(2**31 - 1)


def split_line(line: str, delimiter: str) -> list[str]:
    """One line's cells, where a quote that does not wrap a whole cell is part of its text."""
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
    """The header's strength, and the delimiter and line index under which it is strongest."""
    head = [line[:20_000] for line in islice(source.lines(), grids.HEADER_ROWS)]
    layouts = []
    for delimiter in dict.fromkeys(usual + _DELIMITERS):
        rows = [split_line(line, delimiter) for line in head]
        strength, index = grids.find_header(rows, source)
        filled = [len(row) for row, line in zip(rows, head, strict=True) if line.strip()] or [0]
        # Without a header, the delimiter is the one that every line has, and that first sets off an id.
        first = next((row[0] for row in rows if any(row)), "")
        fit = len(rows[index]) if strength else (min(filled) > 1) * (20_001 - len(first))
        layouts.append((strength, fit, delimiter, index))
    strength, _, delimiter, index = max(layouts, key=lambda layout: layout[:2])
    return strength, delimiter, index


def read_delimited(source: Source, usual: str) -> Table:
    strength, delimiter, index = find_layout(source, usual)
    if strength:
        *_, header = above = list(islice(source.lines(), index + 1))
        names = grids.header_names(split_line(header, delimiter), source, index + 1)
        start, first = sum(map(len, above)) + len(above), index + 2
    else:
        head = list(islice(source.filled_lines(), grids.HEADER_ROWS))
        names = grids.implied_names([split_line(line, delimiter) for _, line in head], source, head[0][0])
        header, start, first = "", 0, 1
    body = _Body(source, start, first, names, delimiter, header)
    return body.regular() or grids.table_from_rows(names, body.rows(), source, may_be_short=delimiter == "\t")


class _Body:
    """The lines below the header."""

    def __init__(
        self, source: Source, start: int, first: int, names: list[str], delimiter: str, header: str
    ) -> None:
        self._source, self._start, self._first = source, start, first
        self._names, self._delimiter = names, delimiter
        text = source.text
        self._quoted = text.find('"', start) >= 0
        # Most tab-separated files are written without quoting, and their quotes are text.
        if self._quoted and delimiter == "\t" and '"' not in header and '""' not in text:
            filled = filter(str.strip, self._lines())
            self._quoted = set(map(str.count, filled, repeat("\t"))) != {len(names) - 1}

    def _chunks(self) -> Iterator[str]:
        return self._source.chunks(self._start)

    def _lines(self) -> Iterator[str]:
        return self._source.lines(self._start)

    def regular(self) -> Table | None:
        """The table at full speed, if every line is one full row."""
        width, delimiter = len(self._names), self._delimiter
        columns: list[list[str]] = [[] for _ in self._names]
        for chunk in self._chunks():
            lines = chunk.removesuffix("\n").split("\n")
            if self._quoted and '"' in chunk:
                try:
                    rows = list(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True))
                except csv.Error:
                    return None
                if len(rows) != len(lines) or set(map(len, rows)) != {width}:
                    return None
                cells = list(chain.from_iterable(rows))
            elif set(map(str.count, lines, repeat(delimiter))) == {width - 1}:
                cells = delimiter.join(lines).split(delimiter)
            else:
                return None
            for index, column in enumerate(columns):
                column += cells[index::width]
            self._source.check_count(len(columns[0]))
        for row in [row for row, cell in enumerate(columns[0]) if len(cell) < 2 or cell == self._names[0]]:
            cells = [column[row] for column in columns]
            if cells == self._names or not "".join(cells).strip():
                return None
        lines_read = range(self._first, self._first + len(columns[0]))
        return grids.named_table(self._names, columns, lines_read, self._source)

    def rows(self) -> Iterator[grids.Row]:
        """Row by row, so that a stray quote spoils nothing and a fault has a line."""
        lines = list(self._lines())
        index = alone_until = 0
        while index < len(lines):
            line = lines[index]
            row, spanned = [] if not line else line.split(self._delimiter), 1
            if self._quoted and '"' in line:
                row = split_line(line, self._delimiter)
                if index >= alone_until and (line.count('"') % 2 or len(row) != len(self._names)):
                    whole, spanned = self._record(lines, index)
                    if whole is None:
                        alone_until, spanned = index + spanned - 1, 1
                    row = whole or row
            yield self._first + index, row
            index += spanned

    def _record(self, lines: list[str], index: int) -> tuple[list[str] | None, int]:
        """The row that starts here if a quoted cell rightly spans lines, and how many lines were read."""
        following = (lines[number] + "\n" for number in range(index, len(lines)))
        reader = csv.reader(following, delimiter=self._delimiter, strict=True, skipinitialspace=True)
        try:
            row = next(reader)
        except csv.Error:
            return None, reader.line_num
        spanned = reader.line_num
        if len(grids.without_blank_end(row)) > len(self._names) or len(row) < len(self._names):
            return None, spanned
        # Two stray quotes also make a valid cell, which swallows the rows between them.
        alone = [split_line(line, self._delimiter) for line in lines[index : index + spanned] if line]
        if len(alone) > 1 and all(len(cells) == len(row) for cells in alone):
            place = names_an_id(self._names)
            if place is not None and all(
                is_coded(cells[place]) and " " not in cells[place] for cells in alone
            ):
                return None, spanned
            has_ids = place is not None and is_coded(row[place])
            if not has_ids and (len(alone) > 2 or self._delimiter == "\t"):
                raise self._source.fault(
                    "malformed_file",
                    f"A quoted cell spans {spanned} lines from here, yet each of them looks like a row.",
                    'Put a cell that holds a quote in quotes, and double the quote: "she said ""no""".',
                    self._first + index,
                )
        return row, spanned
