"""Files and folders as uploads, and telling a file's name from a transcript."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from werdict_client.errors import InvalidInputError

File = os.PathLike[str] | IO[bytes]

# The client may not import the engine, so a test checks these two lists against the engine's.
MEDIA_ENDINGS = "wav|flac|mp3|mp4|m4a|ogg|opus|sph|webm|aac|wma|mkv|mov"
_TRANSCRIPT_ENDINGS = "trn|stm|ctm|nlp|csv|tsv|xlsx|parquet|json|jsonl|ndjson|srt|vtt|textgrid"

_RECORDING = re.compile(rf"(?i)\.({MEDIA_ENDINGS})$")
_TRANSCRIPT = rf"\.({_TRANSCRIPT_ENDINGS}|txt|text|zip|gz|ref|hyp)\s*$"
_PATH = re.compile(rf"(?i)\S{_TRANSCRIPT}|^(~|\.\.?|[a-z]:)?[/\\]\S|^\S*(\w\.[a-z][a-z\d]{{0,4}}|/)$")
_LONGEST_PATH = 1024


def looks_like_a_path(text: str) -> bool:
    """Whether scoring this as a transcript is more likely a slip than a wish."""
    if len(text) > _LONGEST_PATH or "\n" in text.strip():
        return False
    return bool(_PATH.search(text)) or os.path.isdir(os.path.dirname(text))


@contextmanager
def opened(file: File, role: str) -> Iterator[tuple[str, IO[bytes]]]:
    """Yield a file's name and a stream that can be read again. A folder is zipped, and a pipe is saved."""
    if isinstance(file, str):
        raise InvalidInputError(f"{role} must be a file: pass pathlib.Path({file[:200]!r}).")
    path = Path(file) if isinstance(file, os.PathLike) else None
    if path and path.is_file():
        with path.open("rb") as stream:
            yield _encodable(path.name), stream
        return
    with tempfile.TemporaryFile() as spool:
        if not isinstance(file, os.PathLike):
            if isinstance(file.read(0), str):
                raise InvalidInputError(f"{role} is open as text. Open it with the mode 'rb'.")
            given = getattr(file, "name", None)
            name = _encodable(Path(given).name) if isinstance(given, str) else role
            shutil.copyfileobj(file, spool)
        elif os.path.isdir(file):
            name = _encodable(Path(file).resolve().name)
            _pack(Path(file), spool)
        else:
            name = role
            with open(file, "rb") as pipe:
                shutil.copyfileobj(pipe, spool)
        spool.seek(0)
        yield name, spool


def _encodable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _pack(folder: Path, spool: IO[bytes]) -> None:
    import zipfile

    if not (files := sorted(_transcripts_in(folder))):
        raise InvalidInputError(f"The folder {folder} holds no transcripts.")
    with zipfile.ZipFile(spool, "w") as archive:
        for name, path in files:
            with open(path, "rb") as source:
                # With no date, so that the same files make the same request.
                entry = zipfile.ZipInfo(_encodable(name))
                with archive.open(entry, "w") as target:
                    shutil.copyfileobj(source, target)


def _transcripts_in(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield each file's name in the folder, and its path. `rglob` would skip linked folders unseen."""
    for entry in list(os.scandir(folder)):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _transcripts_in(entry.path, f"{prefix}{entry.name}/")
        elif not _RECORDING.search(entry.name):
            yield prefix + entry.name, entry.path
