"""The files through which `werdict serve` tells this user's other commands where it is."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from werdict_client.logins import ADDRESS_FILE, read_local, take_lock


def write_local(name: str, folder: Path, value: str) -> None:
    """Write a file that only its owner can read, and that no one sees half written."""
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
        take_lock(file, shared=False)
        yield
        ours = read_local(ADDRESS_FILE, folder) == address
    if ours:
        (folder / ADDRESS_FILE).unlink()
