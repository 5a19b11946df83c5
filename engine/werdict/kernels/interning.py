"""Cut UTF-8 text into pieces, and give equal pieces the same id."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64
from numpy.typing import NDArray

from werdict.alignments import Ids, Offsets
from werdict.kernels.compiler import eight_bytes, kernel, subroutine
from werdict.text.boundaries import CLOSER, MARK, OPENER, SOLO, SPACE, TAG_REACH, Classes

Bytes = NDArray[np.uint8]
Keys = NDArray[np.uint64]

# Text ends in this many spare bytes, so that a load never leaves it.
PADDING = 24
TABLE_FULL = -1
# A piece of up to this many bytes is its own key.
_KEY_BYTES = 16
_ONES = uint64(0x0101010101010101)
_HIGH_BITS = uint64(0x8080808080808080)
_LOW_BYTES = np.array([(1 << 8 * min(max(count, 0), 8)) - 1 for count in range(-8, 17)], uint64)


@subroutine
def _bytes_below(block: uint64, bound: int) -> uint64:
    return (block - _ONES * uint64(bound)) & ~block


@subroutine
def _plain_run(block: uint64) -> int:
    """How many of eight bytes come before the first that might end a piece."""
    opener = _bytes_below(block ^ (_ONES * uint64(ord("["))), 1)
    opener |= _bytes_below(block ^ (_ONES * uint64(ord("<"))), 1)
    wide = block & (block << uint64(1)) & (block << uint64(2))
    return np.int64(trailing_zeros((_bytes_below(block, 0x21) | opener | wide) & _HIGH_BITS)) >> 3  # type: ignore[return-value]


@subroutine
def _character(text: Bytes, position: int, classes: Classes) -> tuple[Any, int]:
    """The class and length of the character that starts here. Only ASCII and three-byte ones have a class."""
    first = text[uint64(position)]
    if first < 0x80:
        return classes[first], 1
    if first >> 4 != 0xE:
        # Two-byte combining marks, and the bytes of rarer characters, hold on to what precedes them.
        return np.uint8(MARK), 1
    second, third = text[uint64(position + 1)], text[uint64(position + 2)]
    return classes[uint64((first & 0xF) << 12 | (second & 0x3F) << 6 | third & 0x3F)], 3


@subroutine
def _piece_end(text: Bytes, start: int, position: int, classes: Classes) -> int:
    open_until = 0
    while text[uint64(position)]:
        kind, width = _character(text, position, classes)
        if kind == OPENER:
            open_until = position + TAG_REACH
        elif kind == CLOSER:
            open_until = 0
        elif position >= open_until:
            if kind == SPACE or (kind == SOLO and position > start):
                break
            if kind == SOLO and _character(text, position + width, classes)[0] != MARK:
                return position + width
        position += width
    return position


@subroutine
def _mix(low: uint64, high: uint64, seed: uint64) -> uint64:
    mixed = low * seed + high * (seed * seed)
    return (mixed ^ (mixed >> uint64(32))) * seed


@subroutine
def _block(text: Bytes, position: int, remaining: int) -> uint64:
    return eight_bytes(text, position) & _LOW_BYTES[uint64(min(remaining, 8) + 8)]  # type: ignore[no-any-return]


@subroutine
def _same_bytes(text: Bytes, start: int, length: int, spellings: Bytes, other: int) -> bool:
    difference = uint64(0)
    for done in range(0, length, 8):
        difference |= _block(text, start + done, length - done) ^ _block(
            spellings, other + done, length - done
        )
    return bool(difference == 0)


@kernel
def intern_pieces(
    text: Bytes,
    classes: Classes,
    seed: uint64,
    slots: Ids,
    keys: Keys,
    starts: Offsets,
    spellings: Bytes,
    known: int,
    ids: Ids,
    offsets: Offsets,
) -> tuple[int, int]:
    """Fill `ids` and `offsets` for rows that each end in NUL; return the numbers of rows and of known pieces.

    `slots` holds ids plus one. New pieces go to `spellings`, each with a NUL after it.
    """
    size, last_slot = len(text) - PADDING, uint64(len(slots) - 1)
    position = count = rows = 0
    offsets[0] = 0
    while position < size:
        start = position
        length = _plain_run(eight_bytes(text, start))
        length += _plain_run(eight_bytes(text, start + 8)) & -(length >> 3)
        position += length
        if length and text[uint64(position)] == 0x20:
            position += 1
        elif not length and not text[uint64(position)]:
            rows += 1
            offsets[min(rows, len(offsets) - 1)] = count
            position += 1
            continue
        else:
            position = _piece_end(text, start, position, classes)
            length = position - start
            if not length:
                position += _character(text, position, classes)[1]
                continue

        low, high = _block(text, start, length), _block(text, start + 8, length - 8)
        if length > _KEY_BYTES:
            for done in range(8, length, 8):
                high = _mix(high, _block(text, start + done, length - done), seed)
            # No piece starts with NUL, so this is no short piece's key.
            low, high = uint64(length) << uint64(8), high ^ low
        slot = (_mix(low, high, seed) >> uint64(32)) & last_slot
        while True:
            piece = slots[slot] - 1
            if piece < 0:
                if known == len(keys):
                    return TABLE_FULL, known
                piece = known
                known += 1
                slots[slot], keys[piece, 0], keys[piece, 1] = known, low, high
                for done in range(length):
                    spellings[starts[piece] + done] = text[start + done]
                spellings[starts[piece] + length] = 0
                starts[known] = starts[piece] + length + 1
                break
            if (keys[uint64(piece), 0] == low) & (keys[uint64(piece), 1] == high) and (
                length <= _KEY_BYTES or _same_bytes(text, start, length, spellings, starts[piece])
            ):
                break
            slot = (slot + uint64(1)) & last_slot
        ids[uint64(count)] = piece
        count += 1
    return rows, known


@kernel
def fill_slots(keys: Keys, seed: uint64, slots: Ids) -> None:
    last_slot = uint64(len(slots) - 1)
    for piece in range(len(keys)):
        slot = (_mix(keys[piece, 0], keys[piece, 1], seed) >> uint64(32)) & last_slot
        while slots[slot]:
            slot = (slot + uint64(1)) & last_slot
        slots[slot] = piece + 1
