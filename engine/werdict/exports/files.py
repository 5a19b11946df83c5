"""A file that is made as it is sent."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

CSV = "text/csv; charset=utf-8"

_CHUNK_SIZE = 65_536


class Export(NamedTuple):
    media_type: str
    file_name: str
    chunks: Iterator[bytes]


def text_file(media_type: str, file_name: str, pieces: Iterable[str]) -> Export:
    return Export(media_type, file_name, _chunks(iter(pieces)))


def _chunks(pieces: Iterator[str]) -> Iterator[bytes]:
    for first in pieces:
        batch = [first]
        size = len(first)
        while size < _CHUNK_SIZE and (piece := next(pieces, None)) is not None:
            batch.append(piece)
            size += len(piece)
        yield "".join(batch).encode(errors="replace")
