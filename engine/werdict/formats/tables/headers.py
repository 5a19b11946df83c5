"""The rows of a CSV file or a sheet: finding the header, and checking each row against it."""

import re
from array import array
from collections.abc import Iterable, Sequence
from itertools import islice

from werdict.errors import first_few
from werdict.formats.id_detection import is_coded
from werdict.formats.source import Source, quoted
from werdict.formats.tables.cells import Table, check_width
from werdict.formats.tables.column_names import header_strength, names_an_id

# How far down a header is looked for, below titles and notes.
HEADER_ROWS = 30
_NAME = re.compile(r"[^\W\d][\w.-]*(?<!\.)(?: [\w()]+){0,2}")
_CODE = re.compile(r" *[^\s\d]*+\d\S* *")
# The line below a header in Markdown.
_RULE = re.compile(r" *:?-{3,}:? *")
Row = tuple[int, list[str]]


def find_header(rows: Sequence[list[str]], source: Source) -> tuple[int, int]:
    """Return the strength and index of the first row that best names columns; strength 0 if none does."""
    best, index = 0, 0
    for number, row in enumerate(rows):
        strength = header_strength(row, source)
        # Below the first row, a lone `text` or `truth` may have been said, so only a wider row counts.
        above = max((sum(map(bool, earlier)) for earlier in rows[:number]), default=0)
        if strength > best and (strength > 1 or sum(map(bool, row)) > above):
            best, index = strength, number
        if best > 1:
            break
    return best, index


def header_names(header: list[str], source: Source, line: int) -> list[str]:
    """Return a name for each column, or "" for one without."""
    names = [name.strip() for name in without_blank_end(header)]
    check_width(len(names), source.name)
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        detail = f"Two columns have the same name: {first_few(repeated, len(repeated))}."
        raise source.fault("malformed_file", detail, "Rename one of them.", line)
    return names


def implied_names(first_rows: Sequence[list[str]], source: Source, line: int) -> list[str]:
    """Name the columns of a table without a header: `id, text` where that is plain, or else by number."""
    width = max(len(without_blank_end(row)) for row in first_rows)
    check_width(width, source.name)
    settings, first = source.settings, first_rows[0]
    stated = settings.hypothesis_column if source.role == "hypothesis" else settings.reference_column
    if stated and stated.replace(",", "").isdecimal():
        if _looks_like_header(first, first_rows[1:]):
            detail = f"The first row, {first_few(first, len(first), 12)}, looks like a header."
            remedy = (
                "If it is one, give the columns' names in place of numbers. If not, add a header above it."
            )
            raise source.fault("ambiguous_format", detail, remedy, line)
        return [str(number + 1) for number in range(width)]
    heads = [row[0].strip() for row in first_rows]
    if source.role != "pairs" and width == 2 and all(is_coded(head) and " " not in head for head in heads):
        return ["id", "text"]
    columns = (
        "`reference_column` and `hypothesis_column`" if source.role == "pairs" else f"`{source.role}_column`"
    )
    raise source.fault(
        "unknown_column",
        f"No header names a column of text. The first row is {first_few(first, len(first), 12)}.",
        f"Add a header such as id,reference,hypothesis, or give names or numbers in {columns}.",
        line,
    )


def _looks_like_header(first: list[str], below: Sequence[list[str]]) -> bool:
    """Return whether a row of short names stands above a column of codes, or above sentences alone."""
    names = [name.strip() for name in first if name.strip()]
    if len(below) < 2 or len(set(names)) < len(names) or not all(map(_NAME.fullmatch, names)):
        return False
    columns = list(zip(first, zip(*below, strict=False), strict=False))
    has_codes = any(not _CODE.fullmatch(name) and all(map(_CODE.fullmatch, cells)) for name, cells in columns)
    return has_codes or all(
        len(cell.split()) > len(name.split()) for name, cells in columns for cell in cells
    )


def is_rule(row: list[str]) -> bool:
    filled = [*filter(str.strip, row)]
    return len(filled) > 1 and all(map(_RULE.fullmatch, filled))


def folded(cell: str) -> str:
    return cell.strip().lower()


def without_blank_end(row: list[str]) -> list[str]:
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return row[:end]


def named_table(
    names: list[str], columns: Sequence[Sequence[str]], lines: Sequence[int], source: Source
) -> Table:
    """Build the table, leaving out unnamed columns that are a data frame's index or an empty margin."""
    kept = {}
    for number, (name, column) in enumerate(zip(names, columns, strict=True), 1):
        if name or not all(cell.isdigit() or not cell for cell in islice(column, 1000)):
            kept[name or f"column {number}"] = column
    return Table(kept, len(lines), source.name, lines, textual=True)


def table_from_rows(names: list[str], rows: Iterable[Row], source: Source, *, may_be_short: bool) -> Table:
    """Build the table, skipping empty rows and repeats of the header. Refuse a row that does not fit."""
    width, id_index = len(names), names_an_id(names)
    columns = [source.new_column() for _ in names]
    cells: list[str] = []
    lines = array("q")
    header, short, empty = [*map(folded, names)], 0, 0

    def move_cells() -> None:
        for index, column in enumerate(columns):
            column.extend(cells[index::width])
        cells.clear()

    for line, row in rows:
        if not any(map(str.strip, row)) and (width > 1 or len(row) != 1):
            empty += 1
            continue
        if len(row) != width:
            is_named = id_index is not None and id_index < len(row) and is_coded(row[id_index])
            trimmed = without_blank_end(row)
            if (
                len(trimmed) > width
                or (len(row) < width and not (may_be_short or is_named))
                or (len(row) < width - 1 and len(trimmed) < 2)
            ):
                detail = (
                    f"This row has {len(row)} cells, but the header has {width}. It starts {quoted(row[0])}."
                )
                remedy = (
                    "Put a cell that holds the delimiter or a line break in double quotes, and remove notes."
                )
                raise source.fault("malformed_file", detail, remedy, line)
            if len(row) < width and not is_named:
                short = short or line
            row = (trimmed + [""] * width)[:width]
        if width > 1 and folded(row[0]) in header and sorted(again := [*map(folded, row)]) == sorted(header):
            if again == header:
                continue
            detail = "The header comes again here, with its columns in another order."
            raise source.fault("malformed_file", detail, "Give the two tables as separate files.", line)
        if not lines and is_rule(row):
            continue
        if empty:
            source.empty_rows.append((len(lines), empty))
            empty = 0
        cells += row
        lines.append(line)
        if not len(lines) % 4096:
            source.check_count(len(lines))
            check_width(width, source.name, len(lines))
            move_cells()
    move_cells()
    if short:
        source.warnings.append(
            f"Line {short} of {quoted(source.name)} has fewer cells than the header, so the rest were read "
            "as empty. If it is a note or part of the row above, correct it."
        )
    return named_table(names, columns, lines, source)
