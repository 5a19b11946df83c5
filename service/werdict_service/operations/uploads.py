"""What jobs and datasets have in common on their way in."""

import gzip
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import IO, cast

from werdict.errors import InputError
from werdict.formats import Upload
from werdict.formats.archives import may_be_archive
from werdict.model.limits import DEFAULT_LIMITS

Files = Mapping[str, Sequence[Upload]]

_GZIP, _ZIP = b"\x1f\x8b", b"PK"
_BLOCK = 1024 * 1024
# Such as a workbook, in gzip, in a zip.
_DEEPEST = 3


def most_unpacked(files: Files, limit: int = DEFAULT_LIMITS.max_request_bytes) -> int:
    """Return how many bytes the archives among the files hold, counting no further than the limit."""
    total = 0
    # The reader says what is wrong with a broken archive.
    for upload in (upload for uploads in files.values() for upload in uploads):
        with suppress(
            OSError, EOFError, ValueError, RuntimeError, struct.error, zlib.error, zipfile.BadZipFile
        ):
            for size in _sizes(upload.stream(), _DEEPEST):
                total += size
                if total > limit:
                    return limit
    return total


def _sizes(stream: IO[bytes], depth: int) -> Iterator[int]:
    start = stream.read(2) if depth else b""
    if start == _GZIP:
        stream.seek(0)
        # Its trailer may understate the size.
        with gzip.GzipFile(fileobj=stream) as inner:
            yield from map(len, iter(partial(inner.read, _BLOCK), b""))
            inner.seek(0)
            yield from _sizes(cast(IO[bytes], inner), depth - 1)
    elif start == _ZIP:
        with zipfile.ZipFile(stream) as archive:
            # The reader unpacks no more than an entry states.
            yield sum(entry.file_size for entry in archive.infolist())
            # Within another archive, each entry that is opened would unpack that one again.
            for entry in archive.infolist() if depth == _DEEPEST else ():
                if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) and may_be_archive(
                    stream, entry
                ):
                    with archive.open(entry) as member:
                        yield from _sizes(member, depth - 1)


def upload_pieces(files: Files) -> Iterator[bytes | IO[bytes]]:
    """Yield what identifies the files of a request, so that a repeat of it is known."""
    for role, uploads in sorted(files.items()):
        for upload in uploads:
            yield from (role.encode(), upload.name.encode(errors="replace"), upload.content)


def given_twice(first: str, second: str) -> InputError:
    detail = f"Both `{first}` and `{second}` are given."
    return InputError("conflicting_input", detail, "Leave out one of the two.", field=second)
