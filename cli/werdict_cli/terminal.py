"""All output passes through here, where control characters become text and only a terminal gets colour."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TextIO

import click

from werdict.model.formatting import CONTROL, display_width, printable

_NARROWEST = 40


class Span(NamedTuple):
    text: str
    colour: str | None = None
    bold: bool = False
    dim: bool = False


Piece = str | Span


def screen_width() -> int:
    return max(_NARROWEST, shutil.get_terminal_size().columns)


def out(*pieces: Piece, wrap: bool = False) -> None:
    """Write a line of the result to standard output."""
    _write(sys.stdout, pieces, wrap)


def err(*pieces: Piece, wrap: bool = True) -> None:
    """Write a line about the result, or about the work, to standard error."""
    sys.stdout.flush()
    _write(sys.stderr, pieces, wrap)


def heading(text: str) -> None:
    out()
    out(Span(text, bold=True))


def print_json(document: object) -> None:
    text = json.dumps(document, ensure_ascii=False, indent=2)
    # `json` leaves some of them raw.
    text = CONTROL.sub(lambda found: "\n" if found[0] == "\n" else f"\\u{ord(found[0]):04x}", text)
    sys.stdout.buffer.write(text.encode(errors="backslashreplace") + b"\n")


def print_fields(fields: Iterable[tuple[str, Piece | None]]) -> None:
    """Print names and values, leaving out the names that have none."""
    for name, value in fields:
        if value:
            out(Span(f"{name:14}", dim=True), value, wrap=True)


def print_table(titles: Sequence[str], rows: Iterable[Sequence[Piece]]) -> None:
    """Print a table. A title that starts with `>` is set to the right, and a blank column is left out."""
    cells = [
        [Span(title.removeprefix(">"), dim=True) for title in titles],
        *([*map(_span, row)] for row in rows),
    ]
    shown = [place for place in range(len(titles)) if any(row[place].text for row in cells[1:])]
    widths = {place: max(width_of(row[place].text) for row in cells) for place in shown}
    for row in cells if shown else ():
        pieces: list[Piece] = []
        for place, width in widths.items():
            padding = " " * (width - width_of(row[place].text))
            pieces += [padding, row[place], "  "] if titles[place][:1] == ">" else [row[place], padding, "  "]
        out(*pieces)


def width_of(text: str) -> int:
    return display_width(printable(text))


def _span(piece: Piece) -> Span:
    return Span(piece) if isinstance(piece, str) else piece


def _has_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def _write(stream: TextIO, pieces: Sequence[Piece], wrap: bool) -> None:
    """Write a line. With `wrap`, a terminal gets the last piece in lines that start below its own start."""
    spans = [Span(printable(text), colour, bold, dim) for text, colour, bold, dim in map(_span, pieces)]
    while spans and not spans[-1].text.strip():
        spans.pop()
    if wrap and spans and stream.isatty():
        indent = sum(display_width(span.text) for span in spans[:-1])
        lines = textwrap.wrap(
            spans[-1].text, screen_width() - indent, break_long_words=False, break_on_hyphens=False
        )
        spans[-1] = spans[-1]._replace(text=f"\n{' ' * indent}".join(lines))
    line = "".join(map(_styled, spans) if _has_colour(stream) else (span.text for span in spans))
    stream.write(line.encode(stream.encoding, "backslashreplace").decode(stream.encoding) + "\n")


def _styled(span: Span) -> str:
    if not (span.colour or span.bold or span.dim):
        return span.text
    return click.style(span.text, span.colour, bold=span.bold or None, dim=span.dim or None)
