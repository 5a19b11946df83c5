"""Cut UTF-8 text into pieces, and give equal pieces the same id."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64
from numpy.typing import NDArray

from werdict.kernels.character_classes import CLOSER, MARK, OPENER, SOLO, SPACE, TAG_REACH, Classes
from werdict.kernels.compiler import kernel, subroutine
from werdict.kernels.vectors import VECTOR_BYTES, bits, eight_bytes, load
from werdict.model.alignments import Ids, Offsets

Bytes = NDArray[np.uint8]
Keys = NDArray[np.uint64]

# Text ends in this many spare letters, so that a load never leaves it.
PADDING = "x" * VECTOR_BYTES
TABLE_FULL = -1
# Pieces are found and then looked up in stretches of this many bytes, which stay in the nearest cache.
_STRETCH = 32 * VECTOR_BYTES
_GREATER_THAN, _LEFT_BRACKET, _RIGHT_BRACKET = b">[]"
# A piece of up to this many bytes is its own key.
_KEY_BYTES = 16
# For each length, the bits of its bytes in the two halves of a key.
_KEY_MASKS = np.array(
    [divmod((1 << 8 * length) - 1, 1 << 64)[::-1] for length in range(_KEY_BYTES + 1)], uint64
)


@subroutine
def _stops(text: Bytes, block: int) -> tuple[uint64, uint64]:
    """Return two masks with a bit for each byte: the plain spaces, and others that may have a class."""
    data = load(text, block)
    brackets = bits(data | 2 == _GREATER_THAN) | bits(data == _LEFT_BRACKET) | bits(data == _RIGHT_BRACKET)
    return bits(data == 0x20), bits(data < 0x20) | bits(data > 0xDF) | brackets


@subroutine
def _character(text: Bytes, position: int, classes: Classes) -> tuple[Any, int]:
    """Return the class and length of the character here. Only ASCII and three-byte ones have a class."""
    first = text[uint64(position)]
    if first < 0x80:
        return classes[first], 1
    if first >> 4 != 0xE:
        # Two-byte combining marks, and so all rarer characters, hold on to what precedes them.
        return np.uint8(MARK), 1
    second, third = text[uint64(position + 1)], text[uint64(position + 2)]
    return classes[uint64((first & 0xF) << 12 | (second & 0x3F) << 6 | third & 0x3F)], 3


@subroutine
def _add_piece(bounds: Offsets, found: int, start: int, end: int) -> int:
    bounds[uint64(2 * found)], bounds[uint64(2 * found + 1)] = start, end
    return found + (end > start)


@subroutine
def _mix(low: uint64, high: uint64, seed: uint64) -> uint64:
    """Return a hash whose upper bits depend on every bit given."""
    return (low + high * (seed >> uint64(1) | uint64(1))) * seed


@subroutine
def _key(text: Bytes, start: int, length: int) -> tuple[uint64, uint64]:
    masks = _KEY_MASKS[uint64(min(length, _KEY_BYTES))]
    return eight_bytes(text, start) & masks[0], eight_bytes(text, start + 8) & masks[1]


@subroutine
def _same_bytes(text: Bytes, start: int, length: int, spellings: Bytes, other: int) -> bool:
    for done in range(0, length, _KEY_BYTES):
        if _key(text, start + done, length - done) != _key(spellings, other + done, length - done):
            return False
    return True


@subroutine
def _look_up(
    text: Bytes,
    bounds: Offsets,
    seed: uint64,
    slots: Ids,
    keys: Keys,
    starts: Offsets,
    spellings: Bytes,
    known: int,
    ids: Ids,
) -> int:
    last_slot, shift = uint64(len(slots) - 1), uint64(64 - trailing_zeros(len(slots)))
    for index in range(len(bounds) // 2):
        start = bounds[uint64(2 * index)]
        length = bounds[uint64(2 * index + 1)] - start
        low, high = _key(text, start, length)
        if length > _KEY_BYTES:
            for done in range(_KEY_BYTES, length, _KEY_BYTES):
                mixed = _mix(low, high, seed)
                low, high = _key(text, start + done, length - done)
                low ^= mixed ^ (mixed >> uint64(29))
            # No piece starts with NUL, so this is no short piece's key.
            low, high = uint64(length) << uint64(8), _mix(low, high, seed)
        slot = _mix(low, high, seed) >> shift
        while slots[slot]:
            piece = uint64(slots[slot] - 1)
            if (keys[piece, 0] ^ low) | (keys[piece, 1] ^ high) == 0 and (
                length <= _KEY_BYTES or _same_bytes(text, start, length, spellings, starts[piece])
            ):
                break
            slot = (slot + uint64(1)) & last_slot
        else:
            slots[slot], keys[known, 0], keys[known, 1] = known + 1, low, high
            for done in range(length):
                spellings[starts[known] + done] = text[start + done]
            spellings[starts[known] + length] = 0
            starts[known + 1] = starts[known] + length + 1
            known += 1
        ids[index] = slots[slot] - 1
    return known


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
    size = len(text) - VECTOR_BYTES
    bounds = np.empty(2 * min(size, _STRETCH) + 4, np.int64)
    start = open_until = count = rows = offsets[0] = 0
    for stretch in range(0, size, _STRETCH):
        found = 0
        for block in range(stretch, min(stretch + _STRETCH, size), VECTOR_BYTES):
            spaces, others = _stops(text, block)
            stops = spaces | others
            while stops:
                # Most stops are plain spaces, so all before the next other stop take a tighter loop.
                if open_until <= block and classes[0x20] == SPACE:
                    ahead = others & stops
                    plain = stops & (ahead - uint64(1)) & ~ahead
                    stops ^= plain
                    while plain:
                        position = block + int(np.int64(trailing_zeros(plain)))
                        found, start = _add_piece(bounds, found, start, position), position + 1
                        plain &= plain - uint64(1)
                    if not stops:
                        break
                position = block + int(np.int64(trailing_zeros(stops)))
                stops &= stops - uint64(1)
                kind, width = _character(text, position, classes)
                if kind == SPACE and position >= open_until:
                    found, start = _add_piece(bounds, found, start, position), position + width
                elif not text[uint64(position)]:
                    found, start = _add_piece(bounds, found, start, position), position + 1
                    rows, open_until = rows + 1, 0
                    offsets[min(rows, len(offsets) - 1)] = count + found
                elif kind == SOLO and position >= open_until:
                    found = _add_piece(bounds, found, start, position)
                    start = position + width * (_character(text, position + width, classes)[0] != MARK)
                    found = _add_piece(bounds, found, position, start)
                elif kind in (OPENER, CLOSER):
                    open_until = position + TAG_REACH if kind == OPENER else 0
        if known + found > len(keys):
            return TABLE_FULL, known
        known = _look_up(text, bounds[: 2 * found], seed, slots, keys, starts, spellings, known, ids[count:])
        count += found
    return rows, known


@kernel
def fill_slots(keys: Keys, seed: uint64, slots: Ids) -> None:
    last_slot, shift = uint64(len(slots) - 1), uint64(64 - trailing_zeros(len(slots)))
    for piece in range(len(keys)):
        slot = _mix(keys[piece, 0], keys[piece, 1], seed) >> shift
        while slots[slot]:
            slot = (slot + uint64(1)) & last_slot
        slots[slot] = piece + 1
