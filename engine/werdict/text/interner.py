"""A growing set of distinct strings, filled from text without a Python object for each token."""

import secrets

import numpy as np

from werdict.kernels.character_classes import Classes
from werdict.kernels.interning import PADDING, TABLE_FULL, Bytes, fill_slots, intern_pieces
from werdict.model.alignments import Offsets, Tokens

# Secret, so that no input can be built to collide. Ids do not depend on it.
_SEED = np.uint64(secrets.randbits(64) | 1)
_SLOTS_PER_SYMBOL = 4


class Interner:
    """Gives each distinct string an id, counting from 0 in order of first appearance."""

    def __init__(self, classes: Classes) -> None:
        self._classes = classes
        self._count = 0
        # The length of the longest string, in bytes.
        self.longest = 0
        self._keys = np.empty((0, 2), np.uint64)
        self._starts = np.zeros(1, np.int64)
        self._spellings = np.empty(0, np.uint8)

    def __len__(self) -> int:
        return self._count

    def intern(self, rows: list[str]) -> Tokens:
        """Cut each row into pieces and give their ids."""
        return self._intern("\0".join([*rows, PADDING]), len(rows))

    def intern_joined(self, text: str, rows: int) -> Tokens:
        """Do as `intern` does, for one text whose rows each end in NUL."""
        return self._intern(text + PADDING, rows)

    def _intern(self, text: str, rows: int) -> Tokens:
        data = np.frombuffer(text.encode(), np.uint8)
        if not len(self._keys):
            self._grow(1 << min(len(text) // 2, 1 << 13).bit_length())
        known, used = self._count, self._starts[self._count]
        if len(self._spellings) < used + 2 * len(data):
            spellings = np.empty(2 * used + 3 * len(data), np.uint8)
            spellings[:used] = self._spellings[:used]
            self._spellings = spellings
        ids, offsets = np.empty(len(text), np.int32), np.empty(rows + 1, np.int64)
        while True:
            table = (self._slots, self._keys, self._starts, self._spellings, self._count)
            found, self._count = intern_pieces(data, self._classes, _SEED, *table, ids, offsets)
            if found != TABLE_FULL:
                break
            self._grow(4 * len(self._keys))
        if found != rows:
            raise ValueError("A text holds a NUL character.")
        if self._count > known and self._starts[self._count] - used > self.longest:
            starts = self._starts[known : self._count + 1]
            self.longest = max(self.longest, int((starts[1:] - starts[:-1]).max()) - 1)
        return Tokens(ids[: offsets[-1]], offsets)

    def joined(self, first: int = 0) -> str:
        """Return the strings from this id on, each ending in NUL."""
        return str(self._spellings[self._starts[first] : self._starts[self._count]].data, "utf-8")

    def utf8(self) -> tuple[Bytes, Offsets]:
        """Return all the strings as bytes, each ending in NUL, and where each starts."""
        return self._spellings, self._starts

    def strings(self, first: int = 0) -> list[str]:
        return self.joined(first).split("\0")[:-1]

    def _grow(self, capacity: int) -> None:
        keys, starts = np.empty((capacity, 2), np.uint64), np.empty(capacity + 1, np.int64)
        keys[: len(self._keys)], starts[: len(self._starts)] = self._keys, self._starts
        self._keys, self._starts = keys, starts
        self._slots = np.zeros(capacity * _SLOTS_PER_SYMBOL, np.int32)
        fill_slots(keys[: self._count], _SEED, self._slots)
