"""Keeps SQLite's disk from filling, so that reading and deleting stay possible."""

import logging
import os
import shutil
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from sqlalchemy.orm import Session

from werdict_store.errors import DiskFullError

log = logging.getLogger(__name__)

_MEBIBYTE = 1024 * 1024
_MOST_RESERVE = 256 * _MEBIBYTE
_MOST_BALLAST = 16 * _MEBIBYTE


def require_room_in(folder: Path, size: int) -> None:
    """Raise DiskFullError unless `size` more bytes leave the reserve free: an eighth, or 256 MiB if less."""
    usage = shutil.disk_usage(folder)
    if usage.free < size + min(_MOST_RESERVE, usage.total // 8):
        raise DiskFullError(f"The disk of {folder} has only {usage.free:,} bytes free.")


class Disk:
    """SQLite's disk. A ballast file holds some space, for the day when another program takes the reserve."""

    def __init__(self, database_file: Path) -> None:
        self._folder = database_file.parent
        self._ballast = Path(f"{database_file}-ballast")

    def free(self) -> int:
        return shutil.disk_usage(self._folder).free

    @cached_property
    def _ballast_size(self) -> int:
        return min(_MOST_BALLAST, shutil.disk_usage(self._folder).total // 16)

    def require_room_for_input(self, size: int) -> None:
        # It is written twice, to the log and to the file, and so are its results.
        require_room_in(self._folder, 4 * size)

    def require_room_for_results(self, size: int) -> None:
        """Raise DiskFullError unless results fit. They may use all but what a deletion needs."""
        if (free := self.free()) < 2 * size + self._ballast_size:
            raise DiskFullError(f"The disk of {self._folder} has only {free:,} bytes free.")

    def drop_ballast_if_full(self) -> None:
        with suppress(FileNotFoundError):
            if self.free() < self._ballast_size:
                self._ballast.unlink()
                log.warning("ballast_dropped")

    def restore_ballast(self) -> None:
        with suppress(DiskFullError, OSError):
            if not self._ballast.exists() or self._ballast.stat().st_size < self._ballast_size:
                require_room_in(self._folder, self._ballast_size)
                self._ballast.touch(mode=0o600)
                # Zeros would take no room on a file system that compresses.
                self._ballast.write_bytes(os.urandom(_MEBIBYTE) * -(-self._ballast_size // _MEBIBYTE))


def require_room(session: Session, size: int, *, results: bool = False) -> None:
    """Raise DiskFullError unless a write may store `size` bytes. PostgreSQL's disk cannot be seen."""
    if disk := session.info.get("disk"):
        (disk.require_room_for_results if results else disk.require_room_for_input)(size)
