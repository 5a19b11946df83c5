"""Excel workbooks."""

import io
import re
import zipfile
from functools import reduce
from string import ascii_uppercase, digits
from typing import Any
from xml.etree import ElementTree

from werdict.errors import first_few
from werdict.formats.archives import is_zip
from werdict.formats.decoding import without_display_codes
from werdict.formats.safe_json import UNSTORABLE
from werdict.formats.source import Source, quoted
from werdict.formats.tables.cells import Table, check_width
from werdict.formats.tables.column_names import header_strength, key_of, names_an_id
from werdict.formats.tables.headers import (
    HEADER_ROWS,
    find_header,
    header_names,
    implied_names,
    table_from_rows,
)
from werdict.formats.tables.number_formats import formatted_cells

# The library lays a sheet out as a full rectangle, at about this cost a cell.
_CELL_BYTES = 32
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
# An error such as #NAME?, or a formula that was never worked out. The library reads both as empty.
_LOST_CELL = re.compile(
    rb"""<c r="([A-Z]{1,2})(\d{1,7})"(?:[^<>]* t="e"|"""
    rb"""(?![^<>]* t="str")[^<>]*><f>[^<>]*</f>(?:<v ?/>|<v></v>|</c>))"""
)


def is_workbook(source: Source) -> bool:
    return is_zip(source.data)


def read_workbook(source: Source) -> Table:
    sheets, lost = _sheets(source, source.data)
    headers = {
        name: find_header([_cells(row) for row in rows[:HEADER_ROWS]], source)
        for name, rows in sheets.items()
    }
    strongest = max((strength for strength, _ in headers.values()), default=0)
    fitting = [name for name, (strength, _) in headers.items() if strength >= min(strongest, 2)]
    if not fitting:
        raise source.fault("empty_input", "The workbook is empty.", "Add the transcripts.")
    if len(fitting) > 1:
        detail = f"Each of the sheets {first_few(fitting, len(fitting))} could hold the transcripts."
        raise source.fault("ambiguous_format", detail, "Name one in `sheet`.")
    rows, (strength, index) = sheets[fitting[0]], headers[fitting[0]]
    if strength:
        names = header_names(_cells(rows[index]), source, index + 1)
        index += 1
    else:
        head = [cells for cells in map(_cells, rows[:HEADER_ROWS]) if any(cells)]
        names = implied_names(head or [[""]], source, 1)
    texts = [] if source.role == "labels" else _text_places(names, source)
    id_place = names_an_id(names)
    numbered = list(enumerate(rows[index:], index + 1))
    for line, row in numbered:
        if any((line, place + 1) in lost and row[place] == "" for place in texts):
            detail = "A cell of text in this row holds an error such as #NAME?, or a formula without a value."
            raise source.fault("invalid_value", detail, "Format the cell as text, and enter it again.", line)
        _check_row(source, line, [row[place] for place in texts], None if id_place is None else row[id_place])
    _refuse_formatted_numbers(source, fitting[0], numbered, texts)
    return table_from_rows(names, ((line, _cells(row)) for line, row in numbered), source, may_be_short=True)


def _text_places(names: list[str], source: Source) -> list[int]:
    """Return the places of the columns that hold transcripts."""
    settings = source.settings
    stated = f"{settings.reference_column},{settings.hypothesis_column}".replace(" ", "").split(",")
    return [
        place
        for place, name in enumerate(names)
        if header_strength([name], source) or str(place + 1) in stated or key_of(name) == "utterance"
    ]


def _refuse_formatted_numbers(
    source: Source, sheet: str, rows: list[tuple[int, list[Any]]], places: list[int]
) -> None:
    """Refuse 50%, $12.50 and 007, which are stored as 0.5, 12.5 and 7. Locales show them differently."""
    numbers = [
        (line, place, row[place])
        for line, row in rows
        for place in places
        if type(row[place]) in (int, float)
    ]
    if not numbers:
        return
    try:
        names = formatted_cells(source.data, sheet)
    except (KeyError, StopIteration, ElementTree.ParseError):
        detail = "The workbook's number formats cannot be read."
        raise source.fault("malformed_file", detail, "Save it again as .xlsx, or as CSV UTF-8.") from None
    formatted = {(name.lstrip(ascii_uppercase), _column(name.rstrip(digits).encode())) for name in names}
    for line, place, value in numbers:
        if (str(line), place + 1) in formatted or "" in names:
            detail = (
                f"A cell of text in this row is stored as the number {_shown(value)}, and shown in a number "
                "format, such as a percentage or a currency."
            )
            remedy = (
                'Save the sheet as "CSV UTF-8", which keeps what is shown, or enter the cell again as text.'
            )
            raise source.fault("invalid_value", detail, remedy, line)


def _sheets(source: Source, data: bytes) -> tuple[dict[str, list[list[Any]]], set[tuple[int, int]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if not is_zip(data):
            raise zipfile.BadZipFile("it is not a zip archive")
        lost = _survey(source, data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = workbook.sheet_names
        if wanted := source.settings.sheet:
            if wanted not in names:
                detail = f"There is no sheet {quoted(wanted)}. The sheets are {first_few(names, len(names))}."
                raise source.fault("unknown_sheet", detail, "Name one of them in `sheet`.")
            names = [wanted]
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in names
        }
    except (CalamineError, zipfile.BadZipFile) as fault:
        detail = f"The file cannot be read as an Excel workbook: {str(fault)[:120]}."
        raise source.fault("malformed_file", detail, "Save it as .xlsx or as CSV, or set `format`.") from None
    return {name: rows for name, rows in sheets.items() if rows}, lost


def _survey(source: Source, data: bytes) -> set[tuple[int, int]]:
    """Refuse what the library could not hold, and find the rows and columns of cells whose value is lost."""
    lost: set[tuple[int, int]] = set()
    cells = 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            detail = "The file is a document of Word, OpenDocument or their like, and not an Excel workbook."
            raise source.fault("unsupported_format", detail, "Save it as plain text, or a table as .xlsx.")
        for sheet in (archive.read(name) for name in archive.namelist() if name.endswith(".xml")):
            lost.update((int(row), _column(letters)) for letters, row in _LOST_CELL.findall(sheet))
            width = height = 0
            for cell in _FILLED_CELL.finditer(sheet):
                width, height = max(width, _column(cell[1][:4])), max(height, int(cell[2][:12]))
            check_width(width, source.name)
            cells += width * height
            if cells * _CELL_BYTES > source.limits.max_request_bytes:
                detail = f"A sheet spans {height:,} rows and {width} columns, which is too much to lay out."
                raise source.fault("sheet_too_large", detail, "Clear stray cells, or save the sheet as CSV.")
    return lost


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter % 32, letters, 0)


def _check_row(source: Source, line: int, texts: list[Any], name: Any) -> None:
    for value in [name, *texts] if isinstance(name, float) else texts:
        is_rounded = isinstance(value, float) and abs(value) >= 1e15
        if is_rounded or not isinstance(value, str | int | float):
            detail = f"Excel has changed what was typed in this row into {quoted(str(value))}."
            raise source.fault(
                "invalid_value", detail, "Format the column as text, and enter it again.", line
            )
    if any(isinstance(value, str) and UNSTORABLE.search(value) for value in texts):
        raise source.fault("invalid_text", "This row holds a NUL character.", "Remove it.", line)


def _cells(row: list[Any]) -> list[str]:
    return [
        without_display_codes(value.replace("\0", "")) if type(value) is str else _shown(value)
        for value in row
    ]


def _shown(value: Any) -> str:
    if isinstance(value, float):
        # Excel shows 15 digits at most.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return str(value).upper() if isinstance(value, bool) else str(value)
