"""Files as they arrive, and the files that gzip and zip archives hold."""

import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from werdict.errors import InputError, LimitError
from werdict.formats.pairing.ids import MEDIA_ENDINGS
from werdict.model.limits import Limits

_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_BLOCK = 1 << 20
# What file managers add to an archive unasked, and the sound that lies beside a corpus's transcripts.
_CLUTTER = re.compile(rf"(?:^|/)(?:__MACOSX/|\.[^./]|~\$|Thumbs\.db$|desktop\.ini$)|\.(?i:{MEDIA_ENDINGS})$")


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)


def is_zip(data: bytes) -> bool:
    return data.startswith(_ZIP)


def too_large(limits: Limits, file: str | None) -> LimitError:
    return LimitError(
        "request_too_large",
        f"Unpacked, the input passes the limit of {limits.max_request_bytes:,} bytes.",
        "Split it into several jobs, or raise WERDICT_MAX_REQUEST_BYTES.",
        file=file,
    )


@contextmanager
def _unpacking(file: str | None) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile) as fault:
        detail = f"The archive cannot be unpacked: {str(fault)[:120]}."
        raise InputError("bad_archive", detail, "Pack it again, without a password.", file=file) from None


class Unpacker:
    """Unpacks the files of one request, which share one allowance of bytes."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._room = limits.max_request_bytes

    def files(self, uploads: Sequence[Upload]) -> list[Upload]:
        return [file for upload in uploads for file in self.unpack(upload)]

    def _gunzip(self, data: bytes, file: str | None) -> bytes:
        unpacked = io.BytesIO()
        with _unpacking(file), gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            # The trailer states a least size. If that is too much, only confirm it, and keep nothing.
            if int.from_bytes(data[-4:], "little") > self._room:
                size = 0
                while block := stream.read(_BLOCK):
                    size += len(block)
                    self._check(size, file)
            while block := stream.read(_BLOCK):
                unpacked.write(block)
                self._check(unpacked.tell(), file)
        return unpacked.getvalue()

    def _check(self, size: int, file: str | None) -> None:
        if size > self._room:
            raise too_large(self._limits, file)

    def _spend(self, size: int, file: str) -> None:
        self._check(size, file)
        self._room -= size

    def unpack(self, upload: Upload, nested: bool = False) -> Iterator[Upload]:
        # Names become ids, so they must be storable, and equal whichever system wrote them.
        name = re.sub(r"[\0-\x1f\ud800-\udfff]", "\ufffd", upload.name).replace("\\", "/")
        name, data = unicodedata.normalize("NFC", name), upload.data
        if data.startswith(_GZIP):
            name, data = re.sub(r"(?i)\.gz$", "", name), self._gunzip(data, name)
        if not is_zip(data):
            self._spend(len(data), name)
            yield Upload(name, data)
            return
        with _unpacking(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if any(
                entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries
            ):
                # zipfile cannot bound what the other methods unpack.
                raise ValueError("it is compressed by another method than Deflate")
            size = sum(entry.file_size for entry in entries)
            self._check(size, name)
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                self._spend(size, name)
                for entry in entries:
                    _read_entry(archive, entry)
                yield Upload(name, data)
                return
            if nested:
                detail = "The archive holds another archive."
                raise InputError("bad_archive", detail, "Put the files into one zip.", file=name)
            entries = [entry for entry in entries if not _CLUTTER.search(entry.filename)]
            if not entries:
                raise InputError("empty_input", "The archive holds no transcripts.", "Add them.", file=name)
            for entry in sorted(entries, key=lambda entry: entry.filename):
                yield from self.unpack(Upload(entry.filename, _read_entry(archive, entry)), nested=True)


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # Asking for a size bounds the work where the archive understates it; the checksum then fails.
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)
