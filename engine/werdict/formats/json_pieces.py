"""Parsing the long list of objects in a JSON file a piece at a time.

Parsed whole, a text takes over three times its size, and orjson holds the GIL throughout, which stalls every
other request.
"""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import SEEK_END
from itertools import islice
from typing import IO, Any

from werdict.errors import InputError
from werdict.formats.safe_json import check_values, parse_json
from werdict.model.limits import Limits

PIECE_BYTES = 1 << 18

_LIST_START = re.compile(rb'"utterances"\s*:\s*\[')
_FIRST_KEY = re.compile(rb'\s*\{\s*("[^"]*")')
# What looks like the gap between two items may lie inside one.
_GUESSES = 8
# How far the list's start is looked for, and a gap: past a large vocabulary, or a day's speech.
_REACH_BYTES = 1 << 23


class Pieces:
    """A body's `utterances`, or the items of a file that is one list, in runs that are parsed when asked for.

    After the last, `others` holds the body's other fields. It stays None if the text has a fault or names
    another such list later, and the runs are then worthless.
    """

    def __init__(
        self, stream: IO[bytes], limits: Limits, opening: bytes, tidy: Callable[[bytes], bytes] = bytes
    ) -> None:
        self._stream, self._limits, self._opening, self._tidy = stream, limits, opening, tidy
        self._of_piece = replace(limits, max_json_depth=limits.max_json_depth - (b"{" in opening))
        self.others: dict[str, Any] | None = None
        # Items mostly start with the same key, and the objects inside them with another.
        key = _FIRST_KEY.match(self._read(len(opening), 1000))
        self._gap = re.compile(rb"\}\s*,(?=\s*\{\s*%s)" % re.escape(key[1] if key else b""))

    def __iter__(self) -> Iterator[list[Any]]:
        start = len(self._opening)
        while piece := self._piece(start):
            items, start = piece
            yield items
        if found := _with_marker(self._opening, self._tidy(b"," + self._read(start)), self._limits):
            self.others = found
            yield found.pop("utterances")

    def _read(self, start: int, size: int = -1) -> bytes:
        self._stream.seek(start)
        return self._stream.read(size)

    def _piece(self, start: int) -> tuple[list[Any], int] | None:
        """Parse the next items and return where they end. Text that parses as a list ends at an item."""
        for reach in (PIECE_BYTES // 16, 2 * PIECE_BYTES, _REACH_BYTES):
            text = self._read(start, PIECE_BYTES + reach)
            for gap in islice(self._gap.finditer(text, PIECE_BYTES), _GUESSES):
                with suppress(InputError):
                    piece = self._tidy(b"[%s]" % memoryview(text)[: gap.start() + 1])
                    return parse_json(piece, self._of_piece), start + gap.end()
        return None


def check_file(stream: IO[bytes], limits: Limits, file: str | None) -> None:
    """Refuse a file with too many values, which no piece would show."""

    def blocks() -> Iterator[bytes]:
        stream.seek(0)
        return iter(partial(stream.read, PIECE_BYTES), b"")

    check_values(blocks, stream.seek(0, SEEK_END), limits, file, None)


def find_pieces(stream: IO[bytes], limits: Limits) -> Pieces | None:
    """Return a body's list of utterances, unless it has none near its start."""
    check_file(stream, limits, None)
    for reach in (PIECE_BYTES, _REACH_BYTES):
        stream.seek(0)
        for found in islice(_LIST_START.finditer(start := stream.read(reach)), _GUESSES):
            if _with_marker(opening := start[: found.end()], b"]}", limits):
                return Pieces(stream, limits, opening)
    return None


def _with_marker(opening: bytes, ending: bytes, limits: Limits) -> dict[str, Any] | None:
    """Parse a body without the items between these two. A marker shows whether the list is the body's own."""
    marker = secrets.token_hex()
    with suppress(InputError):
        match body := parse_json(b'%s"%s"%s' % (opening, marker.encode(), ending), limits):
            case {"utterances": [first, *rest]} if first == marker:
                return dict(body, utterances=rest)
            case [_, *rest]:
                return {"utterances": rest}
    return None
