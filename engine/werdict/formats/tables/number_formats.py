"""Which cells of a sheet Excel shows otherwise than it stores them. The library gives only what is stored."""

import io
import zipfile
from xml.etree import ElementTree

# General and text. Every other format adds a sign, a separator or a zero, or rounds.
_BUILT_IN_PLAIN = {"0", "49"}
_WHOLE_NUMBER = "1"


def formatted_cells(workbook: bytes, sheet: str) -> set[str]:
    """Return the names, such as B2, of the cells that hold a number in a format of its own."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        if "xl/styles.xml" not in archive.namelist():
            return set()
        styles, book, links = (
            ElementTree.fromstring(archive.read(f"xl/{name}"))
            for name in ("styles.xml", "workbook.xml", "_rels/workbook.xml.rels")
        )
        plain = _BUILT_IN_PLAIN | {
            own.get("numFmtId", "")
            for own in styles.iterfind("{*}numFmts/{*}numFmt")
            if own.get("formatCode", "").lower() in ("general", "@")
        }
        formats = {
            str(index): style.get("numFmtId", "0")
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        }
        entry = next(one for one in book.iterfind("{*}sheets/{*}sheet") if one.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        path = next(one.get("Target", "") for one in links if one.get("Id") == link)
        cells = set()
        with archive.open(path[1:] if path.startswith("/") else f"xl/{path}") as stream:
            for _, row in ElementTree.iterparse(stream):
                if not row.tag.endswith("}row"):
                    continue
                for cell in row:
                    shown, value = formats.get(cell.get("s", "0"), "0"), cell.findtext("{*}v", "")
                    if shown not in plain and not (shown == _WHOLE_NUMBER and value.isdecimal()):
                        cells.add(cell.get("r", ""))
                row.clear()
    return cells
