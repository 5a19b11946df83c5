"""A column of texts in a temporary file, so that a very large upload need not be held as strings."""

import io
import mmap
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby, islice
from operator import eq
from tempfile import TemporaryFile
from threading import Lock
from typing import overload

_BATCH_ROWS = 2048
_REORDERED_ROWS = 64 * _BATCH_ROWS


class ScratchFile(io.BufferedRandom):
    """A temporary file that is closed, and so deleted, once nothing refers to it."""

    def __init__(self) -> None:
        super().__init__(TemporaryFile(buffering=0))  # noqa: SIM115

    def __del__(self) -> None:
        # Only the raw file, so as never to flush into a full disk.
        if self.raw:
            self.raw.close()


class SpooledColumn(Sequence[str]):
    """Texts without NUL. Call `extend` only before the first read. A slice is a list."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._file = ScratchFile()
        self._offsets = array("q", [0])
        self._lock = Lock()
        # In characters.
        self.lengths = array("q")
        remaining = iter(texts)
        while batch := list(islice(remaining, _BATCH_ROWS)):
            self.extend(batch)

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
        self.lengths.frombytes(np.fromiter(map(len, texts), np.int64, len(texts)).tobytes())

    def reordered(self, rows: Sequence[int | None]) -> "SpooledColumn":
        """Return the given rows, with an empty text for each None."""
        runs = (rows[start : start + _REORDERED_ROWS] for start in range(0, len(rows), _REORDERED_ROWS))
        return SpooledColumn(chain.from_iterable(map(self._scattered, runs)))

    def _scattered(self, rows: Sequence[int | None]) -> Iterator[str]:
        """Fetch rows in one pass through the file, which a read for each would take far longer to do."""
        offsets = self._offsets
        found: dict[int | None, str] = {None: ""}
        for _, group in groupby(
            sorted(row for row in rows if row is not None), lambda row: row // _BATCH_ROWS
        ):
            near = list(group)
            data, start = self._read(near[0], near[-1] + 1), offsets[near[0]]
            for row in near:
                found[row] = data[offsets[row] - start : offsets[row + 1] - start - 1].decode(
                    errors="surrogatepass"
                )
        return map(found.__getitem__, rows)

    def _read(self, start: int, stop: int) -> bytes:
        with self._lock:
            self._file.seek(self._offsets[start])
            return self._file.read(self._offsets[stop] - self._offsets[start] - 1)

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
        return self._read(rows.start, rows.stop).decode(errors="surrogatepass").split("\0")

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self[row : row + _BATCH_ROWS] for row in range(0, len(self), _BATCH_ROWS))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, list | SpooledColumn) and len(self) == len(other) and all(map(eq, self, other))
        )


def reordered(texts: Sequence[str], rows: Sequence[int | None]) -> Sequence[str]:
    """Return the given rows of a column, with an empty text for each None."""
    if isinstance(texts, SpooledColumn):
        return texts.reordered(rows)
    return ["" if row is None else texts[row] for row in rows]
