"""JSON and JSON Lines files: tables of records, and SegLST."""

import json
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import IO, Any

import orjson

from werdict.errors import InputError, first_few
from werdict.formats.decoding import TERMINAL_CODE, without_display_codes
from werdict.formats.json_pieces import Pieces, check_file
from werdict.formats.pairing.ids import repeated_ids
from werdict.formats.pairing.timelines import Timeline, Turn
from werdict.formats.readers.timed_tables import timed_texts
from werdict.formats.safe_json import SPARE_VALUES, is_deeper, parse_json
from werdict.formats.source import Source
from werdict.formats.tables import cells
from werdict.formats.tables.cells import Table
from werdict.formats.tables.column_names import header_strength
from werdict.model.corpus import Transcripts

_STRING_OR_NON_NUMBER = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity')
_JSON_START = re.compile(r'\s*(?:\{\s*"[^"\n]*"\s*:|\[\s*(?:\{\s*"|"))')
# An escaped backslash is matched too, so that the one after it is not taken for an escape.
_ESCAPED_TERMINAL_CODE = re.compile(rf"(\\\\)|\\u001[bB]{TERMINAL_CODE}")
_ESCAPED_AMPERSAND = re.compile(r"([^\\])\\u0026")
_BETWEEN_INDENTED_OBJECTS = re.compile(r"^\}(?=\s*\{)", re.MULTILINE)
_LIST_OF_OBJECTS = re.compile(rb"\s*\[(?=\s*\{)")
_SHAPES = "Give a list of records, an object from id to text, SegLST, or a speech service's own response."


def _parse(source: Source, text: bytes) -> Any:
    """Parse JSON, reading as null the NaN that Python writes for an empty cell and NeMo's Infinity."""
    if b"NaN" in text or b"Infinity" in text:
        text = _STRING_OR_NON_NUMBER.sub(lambda found: found[1] or b"null", text)
    return parse_json(text, source.limits, file=source.name)


def is_json(source: Source) -> bool:
    return bool(_JSON_START.match(source.start()))


def is_surely_json(source: Source) -> bool:
    """Whether a text both starts and ends as JSON does. Speech may start with a bracket and a quote."""
    return is_json(source) and (source.start()[0] == "{" or source.text[-200:].rstrip().endswith("]"))


def is_json_lines(source: Source) -> bool:
    if not source.tail and source.head.find("\n", 0, -1) < 0:
        return False
    lines = source.filled_lines()
    first, second = next(lines, (0, ""))[1], next(lines, None)
    return second is not None and first.startswith("{") and first.endswith("}")


def parsed(source: Source) -> Any:
    """Return the value of a JSON file, parsing it on the first call."""
    if source.head:
        text = _without_escaped_codes(source.text)
        if text.startswith("{\n") and "\n}\n{" in text:
            # Objects that were printed one after another, as by Vosk or jq.
            text = "[" + _BETWEEN_INDENTED_OBJECTS.sub("},", text) + "]"
        source.data, source.text = text.encode(), ""
        # The parser needs the memory that a second copy would hold.
        del text
        # Looking for NaN takes nearly as long as parsing, so it waits until the parser objects.
        try:
            source.json = parse_json(source.data, source.limits, file=source.name)
        except InputError as fault:
            if fault.code != "malformed_json":
                raise
            source.json = _parse(source, source.data)
    return source.json


def _without_escaped_codes(text: str) -> str:
    """Remove the colour codes and hard spaces that JSON's escapes hid while the file was decoded."""
    if "\\" not in text:
        return text
    text = _ESCAPED_TERMINAL_CODE.sub(r"\1", text) if "\\u001" in text else text
    return without_display_codes(_ESCAPED_AMPERSAND.sub(r"\1&", text)) if "\\u0026" in text else text


def read_values(source: Source) -> Iterator[Any]:
    """Yield the values of JSON Lines or of a JSON list. Any other JSON is one value."""
    if source.head and is_json_lines(source):
        for _, records in _chunks_of_records(source):
            yield from records
    else:
        value = parsed(source)
        yield from value if isinstance(value, list) else [value]


def first_records(source: Source, keys: tuple[str, ...], most: int) -> list[dict[str, Any]]:
    """Return the first objects for a sniffer, or none if the text's start lacks all these keys."""
    if source.head and not any(f'"{key}"' in source.head[:20_000] for key in keys):
        return []
    found = [*islice(read_values(source), most)]
    return found if set(map(type, found)) == {dict} else []


def read_json_lines(source: Source) -> Table | Timeline | Transcripts:
    if not source.head:
        # A sniffer has parsed the file's one line.
        return _from_list(source, [*read_values(source)], "")
    growing, numbers = cells.GrowingTable(source.name, source.is_spooled), array("q")
    for rows, records in _chunks_of_records(source):
        growing.add(records)
        numbers.extend(rows)
        source.check_count(growing.size)
    return _table_or_seglst(growing.table(numbers))


def _chunks_of_records(source: Source) -> Iterator[tuple[Sequence[int], list[dict[str, Any]]]]:
    """Yield the records of JSON Lines a run at a time, with the numbers of their lines."""
    first = 1
    for chunk in map(_without_escaped_codes, source.chunks()):
        lines = chunk.removesuffix("\n").split("\n")
        rows: Sequence[int] = range(first, first + len(lines))
        first += len(lines)
        records = _plain_records(chunk, lines, source)
        if records is None:
            filled = [(number, line) for number, line in zip(rows, lines, strict=True) if line.strip()]
            rows, records = [number for number, _ in filled], [_record(source, *line) for line in filled]
        yield rows, records


def _plain_records(chunk: str, lines: list[str], source: Source) -> list[dict[str, Any]] | None:
    """Parse the lines quickly, or return None if any of them needs a closer look."""
    if len(chunk) > SPARE_VALUES:
        return None
    try:
        records = list(map(orjson.loads, lines))
    except orjson.JSONDecodeError:
        return None
    if set(map(type, records)) != {dict} or "\\u0000" in chunk:
        return None
    return None if is_deeper(records, source.limits.max_json_depth + 1) else records


def _record(source: Source, number: int, line: str) -> dict[str, Any]:
    try:
        record = _parse(source, line.encode())
    except InputError as fault:
        fault.line = number
        raise
    if not isinstance(record, dict):
        remedy = 'Give one object a line, such as {"id": "1", "text": "…"}.'
        raise source.fault("malformed_file", "This line is not a JSON object.", remedy, number)
    return record


def read_long_list(
    source: Source, stream: IO[bytes], is_special: Callable[[], object]
) -> Table | Timeline | None:
    """Read a very large list of records in pieces, or return None unless it is a faultless one in UTF-8.

    `is_special` looks at the first records, and tells a list that has a reader of its own.
    """
    if not (opening := _LIST_OF_OBJECTS.match(source.data)):
        return None
    check_file(stream, source.limits, source.name)
    pieces = Pieces(stream, source.limits, opening[0], _tidied)
    growing = cells.GrowingTable(source.name, spools=True)
    for records in pieces:
        source.json = records
        if set(map(type, records)) != {dict} or (not growing.size and is_special()):
            return None
        source.check_count(growing.size + len(records))
        growing.add(records)
    return None if pieces.others is None else _table_or_seglst(growing.table())


def _tidied(piece: bytes) -> bytes:
    if b"&" not in piece and b"\\u001" not in piece and b"\\u0026" not in piece:
        return piece
    text = _without_escaped_codes(without_display_codes(piece.decode(errors="surrogateescape")))
    return text.encode(errors="surrogateescape")


def read_json(source: Source) -> Table | Timeline | Transcripts:
    value = parsed(source)
    if isinstance(value, dict):
        return _from_object(source, value)
    if not isinstance(value, list):
        raise source.fault("malformed_file", "The JSON is neither a list nor an object.", _SHAPES)
    return _from_list(source, value, "")


def _from_list(source: Source, items: list[Any], path: str) -> Table | Timeline | Transcripts:
    source.check_count(len(items))
    kinds = set(map(type, items))
    if kinds <= {str}:
        return Table({"text": items}, len(items), source.name, path=path)
    if kinds != {dict}:
        row = next(row for row, item in enumerate(items) if type(item) is not dict)
        raise source.fault("malformed_file", f"Item {row + 1} of the list is not an object.", _SHAPES)
    return _table_or_seglst(Table(cells.columns_of(items, source.name), len(items), source.name, path=path))


def _from_object(source: Source, value: dict[str, Any]) -> Table | Timeline | Transcripts:
    if not value and not source.is_alone:
        # Google's whole answer to silence.
        return Transcripts([], [])
    kinds = set(map(type, value.values()))
    names = list(islice(value, cells.MAX_COLUMNS))
    names_columns = (
        kinds == {list} and len(names) > 1 if source.role == "labels" else header_strength(names, source)
    )
    if names_columns:
        is_columns = kinds == {list} and len(set(map(len, value.values()))) == 1
        columns = value if is_columns else cells.columns_of([value], source.name)
        return Table(columns, len(next(iter(columns.values()))), source.name)
    lists = [
        name for name, items in value.items() if isinstance(items, list) and items and type(items[0]) is dict
    ]
    if len(lists) == 1:
        return _from_list(source, value[lists[0]], lists[0])
    if (
        not value
        or not (kinds == {dict} or (str in kinds and kinds <= {str, type(None)}))
        or "error" in value
    ):
        detail = f"No transcript was found. The keys are {first_few(value, len(value)) or 'none'}."
        raise source.fault("malformed_file", detail, _SHAPES)
    source.check_count(len(value))
    # orjson keeps the last of two equal keys, and here keys are ids.
    ids = json.loads(source.data, object_pairs_hook=lambda pairs: [key for key, _ in pairs])
    if len(ids) > len(value):
        raise repeated_ids(ids, file=source.name)
    columns = (
        cells.columns_of([*value.values()], source.name) if kinds == {dict} else {"text": [*value.values()]}
    )
    return Table(columns | {"id": ids}, len(ids), source.name)


def _table_or_seglst(table: Table) -> Table | Timeline:
    if not {"session_id", "words"} <= table.columns.keys() or "id" in table.columns:
        return table
    if "text" in table.columns and not table.holds_only("words", str):
        return table
    segments = timed_texts(table, "words", "start_time", "end_time")
    recordings = cells.ids(table, "session_id")
    return Timeline([Turn(name, None, segment) for name, segment in zip(recordings, segments, strict=True)])
