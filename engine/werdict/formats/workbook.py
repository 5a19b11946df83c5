"""Excel workbooks."""

import io
import re
import zipfile
from typing import Any

from werdict.errors import first_few
from werdict.formats import grids
from werdict.formats.cells import MAX_COLUMNS, Table, check_width
from werdict.formats.columns import header_strength, names_an_id
from werdict.formats.source import Source, quoted
from werdict.formats.strict_json import UNSTORABLE

# The library lays a sheet out as a full rectangle, at about this cost a cell.
_CELL_BYTES = 32
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_ERROR_CELL = re.compile(rb"""<(?:\w+:)?c\s(?=[^<>]*\bt=["']e["'])[^<>]*?\br=["']([A-Za-z]+\d+)""")


def read_workbook(source: Source, data: bytes) -> Table:
    sheets = _sheets(source, data)
    headers = {
        name: grids.find_header([_cells(row) for row in rows[: grids.HEADER_ROWS]], source)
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
        names = grids.header_names(_cells(rows[index]), source, index + 1)
        index += 1
    else:
        head = [cells for cells in map(_cells, rows[: grids.HEADER_ROWS]) if any(cells)]
        names = grids.implied_names(head or [[""]], source, 1)
    texts = [place for place, name in enumerate(names) if header_strength([name], source)]
    id_place = names_an_id(names)
    numbered = list(enumerate(rows[index:], index + 1))
    for line, row in numbered:
        _check_row(source, line, [row[place] for place in texts], None if id_place is None else row[id_place])
    return grids.table_from_rows(
        names, ((line, _cells(row)) for line, row in numbered), source, may_be_short=True
    )


def _sheets(source: Source, data: bytes) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_sheets(source, data)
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
    return {name: rows for name, rows in sheets.items() if rows}


def _check_sheets(source: Source, data: bytes) -> None:
    """Refuse what the library would read as empty, or could not hold."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise zipfile.BadZipFile("it is another kind of document")
        cells = 0
        for name in archive.namelist():
            if not name.startswith("xl/") or not name.endswith(".xml"):
                continue
            sheet = archive.read(name)
            if error := _ERROR_CELL.search(sheet):
                detail = f"The cell {error[1].decode()} holds an error such as #NAME?, so its text is lost."
                raise source.fault("invalid_value", detail, "Format the cell as text, and type it again.")
            width = height = 0
            for letters, row in (cell.groups() for cell in _FILLED_CELL.finditer(sheet)):
                column = 26 * (letters[0] % 32) + letters[1] % 32 if len(letters) > 1 else letters[0] % 32
                width = max(width, column if len(letters) < 3 else MAX_COLUMNS + 1)
                height = max(height, int(row[:12]))
            check_width(width, source.name)
            cells += width * height
            if cells * _CELL_BYTES > source.limits.max_request_bytes:
                detail = f"A sheet spans {height:,} rows and {width} columns, which is too much to lay out."
                raise source.fault("sheet_too_large", detail, "Clear stray cells, or save the sheet as CSV.")


def _check_row(source: Source, line: int, texts: list[Any], name: Any) -> None:
    rounded = isinstance(name, float) and abs(name) >= 1e15
    for value in [name] if rounded else texts:
        if rounded or not isinstance(value, str | int | float):
            detail = f"Excel has changed what was typed in this row into {quoted(str(value))}."
            raise source.fault(
                "invalid_value", detail, "Format the column as text, and enter it again.", line
            )
    if any(isinstance(value, str) and UNSTORABLE.search(value) for value in texts):
        raise source.fault("invalid_text", "This row holds a NUL character.", "Remove it.", line)


def _cells(row: list[Any]) -> list[str]:
    return [
        str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).replace("\0", "")
        for value in row
    ]
