"""Files as they arrive, and the files that gzip and zip archives hold."""

import errno
import gzip
import io
import re
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from typing import IO

from werdict.errors import InputError, LimitError
from werdict.formats.pairing.ids import MEDIA_ENDINGS
from werdict.model.limits import Limits
from werdict.model.spooled import ScratchFile

_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ENCRYPTED = 1
# Only its last two fields: the lengths of the name and the extra data that follow it.
_LOCAL_HEADER = struct.Struct("<26xHH")
_BLOCK = 1 << 20
# Of one side, unpacked.
MOST_BYTES_AS_STRINGS = 48 << 20
# What file managers and editors add unasked, and the notes and sound that lie beside a corpus's transcripts.
_CLUTTER = re.compile(
    r"/(?:__MACOSX/|\.[^./]|~\$|Thumbs\.db$|desktop\.ini$|README(?:\.txt|\.md)?$|LICEN[CS]E(?:\.md)?$)|~$"
)
_MEDIA = tuple(f".{ending}" for ending in MEDIA_ENDINGS.split("|"))
_UNSTORABLE = re.compile(r"[\0-\x1f\ud800-\udfff]")


@dataclass(frozen=True)
class Upload:
    name: str
    # A file is read a block at a time where its format allows.
    content: bytes | IO[bytes] = field(repr=False)
    # Whether its side is so large that the ids and texts should stay on disk too.
    is_spooled: bool = False

    @property
    def is_file(self) -> bool:
        return not isinstance(self.content, bytes)

    @property
    def data(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.stream().read()

    def stream(self) -> IO[bytes]:
        """Return the content as a file at its start, which the caller must not close."""
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        self.content.seek(0)
        return self.content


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
    except (
        OSError,
        EOFError,
        ValueError,
        RuntimeError,
        struct.error,
        zlib.error,
        zipfile.BadZipFile,
    ) as fault:
        if getattr(fault, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        detail = f"The archive cannot be unpacked: {str(fault)[:120]}."
        raise InputError("bad_archive", detail, "Pack it again, without a password.", file=file) from None


class Unpacker:
    """Unpacks the files of one request, which share one allowance of bytes."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._room = limits.max_request_bytes

    def files(self, uploads: Sequence[Upload]) -> list[Upload]:
        room = self._room
        files = [file for upload in uploads for file in self.unpack(upload)]
        if room - self._room <= MOST_BYTES_AS_STRINGS:
            return files
        return [replace(file, is_spooled=True) if file.is_file else file for file in files]

    def _gunzip(self, packed: IO[bytes], file: str) -> Iterator[bytes]:
        # The trailer states a least size. If that is too much, only confirm it, and keep nothing.
        packed.seek(max(packed.seek(0, io.SEEK_END) - 4, 0))
        is_too_large = int.from_bytes(packed.read(), "little") > self._room
        for keeping in (False, True) if is_too_large else (True,):
            packed.seek(0)
            with _unpacking(file), gzip.GzipFile(fileobj=packed, mode="rb") as stream:
                while block := stream.read(_BLOCK):
                    self._check(stream.tell(), file)
                    if keeping:
                        yield block

    def _check(self, size: int, file: str | None) -> None:
        if size > self._room:
            raise too_large(self._limits, file)

    def _spend(self, size: int, file: str) -> None:
        self._check(size, file)
        self._room -= size

    def unpack(self, upload: Upload, nested: bool = False) -> Iterator[Upload]:
        upload = Upload(name := _as_id(upload.name), upload.content)
        if upload.stream().read(2) == _GZIP:
            content = _gathered(self._gunzip(upload.stream(), name), upload.is_file)
            upload = Upload(name := re.sub(r"(?i)\.gz$", "", name), content)
        if not is_zip(upload.stream().read(4)):
            self._spend(upload.stream().seek(0, io.SEEK_END), name)
            yield upload
            return
        with _unpacking(name), zipfile.ZipFile(stream := upload.stream()) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if any(
                entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries
            ):
                # zipfile cannot bound what the other methods unpack.
                raise ValueError("it is compressed by another method than Deflate")
            if sum(entry.compress_size for entry in entries) > stream.seek(0, io.SEEK_END):
                raise ValueError("its files overlap")
            size = sum(entry.file_size for entry in entries)
            self._check(size, name)
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                self._spend(size, name)
                for entry in entries:
                    _read_entry(stream, entry)
                yield upload
                return
            if nested:
                detail = "The archive holds another archive."
                raise InputError("bad_archive", detail, "Put the files into one zip.", file=name)
            entries = [entry for entry in entries if not _is_clutter(entry.filename)]
            if not entries:
                raise InputError("empty_input", "The archive holds no transcripts.", "Add them.", file=name)
            for entry in sorted(entries, key=attrgetter("filename")):
                if upload.is_file and entry.file_size > _BLOCK:
                    with archive.open(entry) as member:
                        content = _gathered(iter(partial(member.read, _BLOCK), b""), on_disk=True)
                else:
                    content = _read_entry(stream, entry)
                if isinstance(content, bytes) and not content.startswith((_GZIP, *_ZIP)):
                    self._spend(len(content), entry_name := _as_id(entry.filename))
                    yield Upload(entry_name, content)
                else:
                    yield from self.unpack(Upload(entry.filename, content), nested=True)


def _gathered(blocks: Iterable[bytes], on_disk: bool) -> bytes | IO[bytes]:
    file = ScratchFile() if on_disk else io.BytesIO()
    file.writelines(blocks)
    return file.getvalue() if isinstance(file, io.BytesIO) else file


def _is_clutter(name: str) -> bool:
    return name.lower().endswith(_MEDIA) or bool(_CLUTTER.search(f"/{name}"))


def _as_id(name: str) -> str:
    """Make a file's name storable, and equal whichever system wrote it."""
    if not (name.isascii() and name.isprintable()):
        name = unicodedata.normalize("NFC", _UNSTORABLE.sub("\ufffd", name))
    return name.replace("\\", "/")


def _packed(archive: IO[bytes], entry: zipfile.ZipInfo, most: int) -> bytes:
    archive.seek(entry.header_offset)
    archive.seek(sum(_LOCAL_HEADER.unpack(archive.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
    return archive.read(min(entry.compress_size, most))


def may_be_archive(archive: IO[bytes], entry: zipfile.ZipInfo) -> bool:
    """Return False if the first bytes of a stored or deflated file show that it is no archive itself."""
    start = _packed(archive, entry, 1024)
    if entry.compress_type == zipfile.ZIP_DEFLATED:
        start = zlib.decompressobj(-zlib.MAX_WBITS).decompress(start, 2)
    return _GZIP.startswith(start[:2]) or b"PK".startswith(start[:2])


def _read_entry(archive: IO[bytes], entry: zipfile.ZipInfo) -> bytes:
    """Unpack one stored or deflated file. For a small one, `ZipFile.open` takes five times as long."""
    if entry.flag_bits & _ENCRYPTED:
        raise ValueError("it has a password")
    data = _packed(archive, entry, entry.compress_size)
    if entry.compress_type == zipfile.ZIP_DEFLATED:
        # Asking for a size bounds the work where the archive understates it.
        data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, entry.file_size + 1)
    if len(data) != entry.file_size or zlib.crc32(data) != entry.CRC:
        raise ValueError(f"the file {entry.filename!r} is damaged")
    return data
