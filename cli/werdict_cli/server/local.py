"""The files through which `werdict serve` tells this user's other commands where it is."""

import os
import tempfile
from pathlib import Path

from werdict_store.data_folder import data_folder

KEY_FILE = "admin.key"
ADDRESS_FILE = "server.url"


def read_local(name: str, folder: Path | None = None) -> str | None:
    """The first admin key, or the address of the server that is running."""
    file = (folder or data_folder()) / name
    return file.read_text().strip() if file.is_file() else None


def write_local(name: str, folder: Path, value: str) -> None:
    """Only its owner can read the file, and no one sees it half written."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
        print(value, file=file, flush=True)
        os.fsync(file.fileno())
    Path(file.name).replace(folder / name)
