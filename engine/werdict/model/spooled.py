"""A column of texts in a temporary file, so that a very large upload need not be held as strings."""

import mmap
import weakref
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import eq
from tempfile import TemporaryFile
from threading import Lock
from typing import overload

_BATCH_ROWS = 2048


class SpooledColumn(Sequence[str]):
    """Texts without NUL. Call `extend` only before the first read. A slice is a list."""

    def __init__(self) -> None:
        # Unbuffered, a write could be partial. Closing the raw file never flushes into a full disk.
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.raw.close)
        self._offsets = array("q", [0])
        self._lock = Lock()

    def extend(self, texts: Sequence[str]) -> None:
        # Only now, since the client's commands import the model and should start at once.
        import numpy as np

        data = "\0".join([*texts, ""]).encode(errors="surrogatepass")
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 0) + 1 + self._offsets[-1]
        if len(ends) != len(texts):
            raise ValueError("A text holds NUL.")
        self._file.write(data)
        self._file.flush()
        self._offsets.frombytes(ends.astype(np.int64).tobytes())

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @cached_property
    def _mapped(self) -> mmap.mmap:
        """The file, for single rows. Slices do without it, since mapped pages stay in the process."""
        return mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        offsets, rows = self._offsets, range(len(self._offsets) - 1)[index]
        if isinstance(rows, int):
            return self._mapped[offsets[rows] : offsets[rows + 1] - 1].decode(errors="surrogatepass")
        if rows.step != 1 or not rows:
            return [self[row] for row in rows]
        with self._lock:
            self._file.seek(offsets[rows.start])
            data = self._file.read(offsets[rows.stop] - offsets[rows.start] - 1)
        return data.decode(errors="surrogatepass").split("\0")

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self[row : row + _BATCH_ROWS] for row in range(0, len(self), _BATCH_ROWS))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, list | SpooledColumn) and len(self) == len(other) and all(map(eq, self, other))
        )
