"""The files through which `werdict serve` tells this user's other commands where it is."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from werdict_store.data_folder import data_folder

KEY_FILE = "admin.key"
ADDRESS_FILE = "server.url"


def read_local(name: str, folder: Path | None = None) -> str | None:
    """The first admin key, or the address of the server that is running."""
    file = (folder or data_folder()) / name
    if not file.is_file():
        return None
    with file.open() as opened:
        # A killed server leaves its address behind, and the key must not go to the port's next owner.
        if name == ADDRESS_FILE and _take_lock(opened, shared=True):
            return None
        return opened.read().strip()


def write_local(name: str, folder: Path, value: str) -> None:
    """Only its owner can read the file, and no one sees it half written."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
        print(value, file=file, flush=True)
        os.fsync(file.fileno())
    Path(file.name).replace(folder / name)


@contextmanager
def advertising(folder: Path, address: str) -> Iterator[None]:
    """Publish the address under a lock that ends with this process, however it ends."""
    write_local(ADDRESS_FILE, folder, address)
    with (folder / ADDRESS_FILE).open() as file:
        _take_lock(file, shared=False)
        yield
        ours = read_local(ADDRESS_FILE, folder) == address
    if ours:
        (folder / ADDRESS_FILE).unlink()


def _take_lock(file: IO[str], *, shared: bool) -> bool:
    """A reader fails if a server holds the lock; a server waits for readers. Windows has no such lock."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB if shared else fcntl.LOCK_EX)
    except BlockingIOError:
        return False
    return True
