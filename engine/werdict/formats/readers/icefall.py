"""icefall's recogs files, which have a line `id:<tab>ref=...` and a line `id:<tab>hyp=...` for each cut."""

import ast
import re

from werdict.formats.source import Source, quoted
from werdict.formats.tables.cells import Table
from werdict.model.corpus import is_valid_text

_LINE = re.compile(r"(\S.*?):[ \t]+(ref|hyp|timestamp_ref|timestamp_hyp)=(.*)")
_STRING = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_LIST = re.compile(rf"\[{_STRING}(?:\s*,\s*{_STRING})*+\]")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
# No valid text, so its row is refused.
_BROKEN = "\0"


def is_recogs(source: Source) -> bool:
    if "ref=" not in source.start():
        return False
    found = [_LINE.fullmatch(line) for line in source.sample()[:2]]
    return [line and line[2] for line in found] == ["ref", "hyp"]


def read_recogs(source: Source) -> Table:
    ids: list[str] = []
    references: list[str] = []
    hypotheses: list[str | None] = []
    lines = []
    for number, line in source.filled_lines():
        name, _, rest = line.partition(":\t")
        side, _, value = rest.partition("=")
        if not side and (found := _LINE.fullmatch(line)):
            name, side, value = found.groups()
        if side == "ref":
            ids.append(name)
            references.append(_text(value))
            hypotheses.append(None)
            lines.append(number)
        elif side == "hyp" and ids[-1:] == [name] and hypotheses[-1] is None:
            hypotheses[-1] = _text(value)
        elif not side.startswith("timestamp_"):
            detail = f"The line {quoted(line)} is neither a cut's ref= nor the hyp= that follows it."
            raise source.fault("malformed_file", detail, "Give the file as icefall wrote it.", number)
    source.check_count(len(ids))
    table = Table(
        {"id": ids, "reference": references, "hypothesis": hypotheses}, len(ids), source.name, lines
    )
    for column in ("reference", "hypothesis"):
        for row, text in enumerate(table.columns[column]):
            if text and not is_valid_text(text):
                raise table.fault(row, column, "is a broken list", "Give the file as icefall wrote it.")
    return table


def _text(value: str) -> str:
    """Join the words of a list as Python prints it. Some recipes write the text itself."""
    if value == "[]":
        return ""
    if value.startswith("['") and value.endswith("']") and "\\" not in value:
        words = value[2:-2].replace("', '", " ")
        if "'" not in words:
            return words
    if not _LIST.fullmatch(value):
        return _BROKEN if value.startswith(("['", '["')) else value
    if "\\" not in value:
        return " ".join(map("".join, _QUOTED.findall(value)))
    try:
        return " ".join(ast.literal_eval(value))
    except (SyntaxError, ValueError):
        return _BROKEN
