"""Find stretches of a window's two sides that can be read as the same speech.

Each side is its words' bytes without spaces. A reading is a pattern that may be followed in place of some of
those bytes. Two stretches match if they have paths that give the same bytes.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from werdict.kernels.compiler import inlined, subroutine
from werdict.kernels.interning import Bytes
from werdict.kernels.reading_model import (
    BAR,
    CLOSE,
    EXPANDED,
    GROUPED,
    HARMLESS,
    HEADER,
    NEGATION,
    OPEN,
    PREFIX,
    REWRITE,
    SPELLED,
    UNGROUPABLE,
)
from werdict.kernels.spans import Spans
from werdict.kernels.windows import Words
from werdict.model.alignments import STYLE_KINDS, Ids, Offsets

_NUMBER, _SPELLING, _SPACING = map(STYLE_KINDS.index, ("number", "spelling", "spacing"))
# A reading's columns: the next that starts at the same byte, its record, and the byte after what it covers.
NEXT, RECORD, END = range(3)
# A search state is, for each side, a byte of the text, a place in a pattern or else one of these, and marks.
_ARRIVED, _LITERAL = -1, -2
_POSITION, _PLACE, _LIMIT, _MARKS, STATE = range(5)
# Further marks: the path has passed from one word to the next; it has passed over an apostrophe.
_SPLIT, _ELIDED = 1 << 8, 1 << 9
# The kinds of the readings on a path are marks too, from this bit on.
_KIND_BIT = 10
# The search from one pair of words is given up after this many steps, so that no input explodes.
_MOST_STEPS = 4000
STACK = 256


class Side(NamedTuple):
    """One side of the window in hand."""

    text: Bytes
    # For each word, its first byte. For each byte, the word that starts there, or -1.
    word_starts: Offsets
    word_at: Offsets
    # For each byte, the first reading that starts there, or -1.
    first_reading: Offsets
    readings: Spans
    # For each word, a bit for each byte that a path from it can start with.
    initials: NDArray[np.uint64]


@subroutine
def two_bytes(records: Bytes, place: int) -> int:
    return int(records[place]) | int(records[place + 1]) << 8


@subroutine
def _bit(byte: int) -> uint64:
    return uint64(1) << uint64((byte ^ byte >> 6 << 4) & 63)


@inlined
def _initials(records: Bytes, record: int) -> uint64:
    """Return a bit for each byte that a pattern can start with."""
    found, reached, before, passed = uint64(0), 1, 0, 0
    for place in range(record + HEADER, record + HEADER + two_bytes(records, record + 5)):
        byte = records[uint64(place)]
        if byte > CLOSE and not reached:
            continue
        if byte == OPEN:
            before, passed = before << 1 | reached, passed << 1
        elif byte == BAR:
            passed, reached = passed | reached, before & 1
        elif byte == CLOSE:
            before, passed, reached = before >> 1, passed >> 1, reached | passed & 1
        elif byte > UNGROUPABLE:
            found, reached = found | _bit(byte), 0
    return ~uint64(0) if reached else found


@subroutine
def load_side(ids: Ids, words: Words, records: Bytes, record: int, places: Offsets, side: Side) -> int:
    """Lay out a side with the readings of its snippets, from `record` on. Return the record after them."""
    size = 0
    for index in range(len(ids)):
        side.word_starts[index], start = size, words.starts[ids[index]]
        side.initials[index] = _bit(words.spellings[start])
        for position in range(start, words.starts[ids[index] + 1] - 1):
            side.text[uint64(size)] = words.spellings[uint64(position)]
            size += 1
    for position in range(size):
        side.word_at[position] = side.first_reading[position] = -1
    for index in range(len(ids)):
        side.word_at[side.word_starts[index]] = index
    side.word_starts[len(ids)] = size
    side.text[size], side.word_at[size], side.first_reading[size] = 0, len(ids), -1
    count = 0
    for snippet in range(len(places)):
        base = side.word_starts[places[snippet]]
        while records[record]:
            start = base + two_bytes(records, record + 1)
            side.readings[count, NEXT], side.readings[count, RECORD] = side.first_reading[start], record
            side.readings[count, END] = base + two_bytes(records, record + 3)
            side.first_reading[start], count = count, count + 1
            if side.word_at[start] >= 0 and records[record] < REWRITE:
                side.initials[side.word_at[start]] |= _initials(records, record)
            record += HEADER + two_bytes(records, record + 5)
        record += 1
    return record


@inlined
def _skip(records: Bytes, place: int, stop_at_bar: bool) -> int:
    """Return the place of the mark that ends this alternative, or else this whole choice."""
    depth = 0
    while True:
        byte = records[uint64(place)]
        if byte <= CLOSE:
            if not depth and (byte == CLOSE or (byte == BAR and stop_at_bar)):
                return place
            depth += (byte == OPEN) - (byte == CLOSE)
        place += 1


@inlined
def _fork(stack: Spans, top: int) -> int:
    """Put a copy of the state on top of it, if there is room, and return the new top."""
    if top + 1 == STACK:
        return top
    for field in range(2 * STATE):
        stack[top + 1, field] = stack[top, field]
    return top + 1


@inlined
def _settle(stack: Spans, top: int, at: int, side: Side, records: Bytes) -> int:
    """Move one side of the top state by one step that reads nothing, forking at a choice. Return the top."""
    place, position = stack[top, at + _PLACE], stack[top, at + _POSITION]
    if place == _ARRIVED:
        reading = side.first_reading[position]
        while reading >= 0:
            record = side.readings[reading, RECORD]
            if records[record] < REWRITE and top + 1 < STACK:
                top = _fork(stack, top)
                stack[top - 1, at + _POSITION] = side.readings[reading, END]
                stack[top - 1, at + _PLACE] = record + HEADER
                stack[top - 1, at + _LIMIT] = record + HEADER + two_bytes(records, record + 5)
                stack[top - 1, at + _MARKS] |= 1 << _KIND_BIT + int(records[record]) - 1
            reading = side.readings[reading, NEXT]
        stack[top, at + _PLACE] = _LITERAL
        return top
    byte = records[place]
    if byte == OPEN:
        end = _skip(records, place + 1, True)
        while records[end] == BAR and top + 1 < STACK:
            top = _fork(stack, top)
            stack[top - 1, at + _PLACE] = end + 1
            end = _skip(records, end + 1, True)
    elif byte == BAR:
        place = _skip(records, place + 1, False)
    elif byte != CLOSE:
        stack[top, at + _MARKS] |= 1 << byte
    stack[top, at + _PLACE] = place + 1
    return top


@inlined
def _next_byte(stack: Spans, top: int, at: int, side: Side, records: Bytes) -> int:
    """Return the byte that a side reads next: -1 if it must settle first, and 0 if it cannot go on."""
    place = stack[top, at + _PLACE]
    if place == _LITERAL:
        byte = side.text[stack[top, at + _POSITION]]
        # Digits match only through their readings, and no word can pass for a pattern's marks.
        return 0 if 0x30 <= byte <= 0x39 or byte < 0x20 else int(byte)
    return int(records[place]) if place >= 0 and records[place] > UNGROUPABLE else -1


@inlined
def _advance(stack: Spans, top: int, at: int, side: Side) -> None:
    if stack[top, at + _PLACE] == _LITERAL:
        position = stack[top, at + _POSITION] + 1
        stack[top, at + _POSITION] = position
        if side.word_at[position] >= 0 or side.first_reading[position] >= 0:
            stack[top, at + _PLACE] = _ARRIVED
    else:
        stack[top, at + _PLACE] += 1


@inlined
def _clash(ref: int, hyp: int, free_spacing: bool) -> bool:
    both, either = ref & hyp, ref | hyp
    grouping = 1 << GROUPED | 1 << UNGROUPABLE
    if both & (1 << SPELLED | 1 << EXPANDED) or (
        either & 1 << UNGROUPABLE and ref & grouping and hyp & grouping
    ):
        return True
    # `a nice` is no way to write `an ice`.
    return bool(both & _SPLIT) and not (free_spacing or either & 1 << _KIND_BIT + _NUMBER)


@subroutine
def _changes_negation(parts: Ids, whole: Ids, words: Words) -> bool:
    """Whether joining these words makes or removes a negation."""
    ours = theirs = 0
    for index in range(len(whole)):
        theirs |= words.traits[whole[index]]
    for index in range(len(parts)):
        ours |= words.traits[parts[index]]
    if len(parts) < 2 or theirs & HARMLESS:
        return False
    # Before one letter, `a` is a letter too.
    is_prefix = words.traits[parts[0]] & PREFIX and words.starts[parts[1] + 1] - words.starts[parts[1]] > 2
    return bool((ours ^ theirs) & NEGATION) or bool(is_prefix)


@inlined
def may_match(row: int, column: int, ref: Side, hyp: Side) -> bool:
    """Whether a search from these words could succeed. Most differ in their letters before any reading."""
    ours, theirs = uint64(ref.word_starts[row]), uint64(hyp.word_starts[column])
    while ref.first_reading[ours] < 0 and hyp.first_reading[theirs] < 0:
        if ref.text[ours] != hyp.text[theirs]:
            return bool(ref.text[ours] == 0x27 or hyp.text[theirs] == 0x27)
        ours, theirs = ours + uint64(1), theirs + uint64(1)
        if ref.word_at[ours] >= 0 and hyp.word_at[theirs] >= 0:
            return bool(ref.word_at[ours] > row + 1 or hyp.word_at[theirs] > column + 1)
    return True


@inlined
def find_matches(
    row: int,
    column: int,
    ref_ids: Ids,
    hyp_ids: Ids,
    ref: Side,
    hyp: Side,
    words: Words,
    records: Bytes,
    free_spacing: bool,
    stack: Spans,
    found: Spans,
) -> int:
    """Write the end row, end column and kind of the shortest matches from these words, and count them."""
    starts = (ref.word_starts[row], hyp.word_starts[column])
    for at in range(0, 2 * STATE, STATE):
        stack[0, at + _POSITION], stack[0, at + _PLACE], stack[0, at + _MARKS] = (
            starts[at // STATE],
            _ARRIVED,
            0,
        )
    top = count = 0
    for _ in range(_MOST_STEPS):
        if top < 0 or count == len(found):
            break
        for at in range(0, 2 * STATE, STATE):
            if stack[top, at + _PLACE] >= 0 and stack[top, at + _PLACE] == stack[top, at + _LIMIT]:
                stack[top, at + _PLACE] = _ARRIVED
        ref_marks, hyp_marks = stack[top, _MARKS], stack[top, STATE + _MARKS]
        if _clash(ref_marks, hyp_marks, free_spacing):
            top -= 1
            continue
        ref_byte, hyp_byte = (
            _next_byte(stack, top, 0, ref, records),
            _next_byte(stack, top, STATE, hyp, records),
        )
        # A pattern's marks come first, since it may end with them.
        if ref_byte < 0 <= stack[top, _PLACE]:
            top = _settle(stack, top, 0, ref, records)
            continue
        if hyp_byte < 0 <= stack[top, STATE + _PLACE]:
            top = _settle(stack, top, STATE, hyp, records)
            continue
        end_row = ref.word_at[stack[top, _POSITION]] if stack[top, _PLACE] < 0 else -1
        end_column = hyp.word_at[stack[top, STATE + _POSITION]] if stack[top, STATE + _PLACE] < 0 else -1
        if end_row > row and end_column > column:
            kind, marks = 0, ref_marks | hyp_marks
            while kind < _SPACING and not marks >> _KIND_BIT + kind & 1:
                kind += 1
            ours, theirs = ref_ids[row:end_row], hyp_ids[column:end_column]
            refused = len(ours) == len(theirs) == 1 and ours[0] == theirs[0]
            if kind >= _SPELLING and not marks & _ELIDED:
                refused |= _changes_negation(ours, theirs, words) or _changes_negation(theirs, ours, words)
            for other in range(count):
                refused |= found[other, 0] == end_row and found[other, 1] == end_column
            if not refused:
                found[count, 0], found[count, 1], found[count, 2] = end_row, end_column, kind
                count += 1
            top -= 1
        elif ref_byte < 0:
            stack[top, _MARKS] |= _SPLIT * (end_row > row)
            top = _settle(stack, top, 0, ref, records)
        elif hyp_byte < 0:
            stack[top, STATE + _MARKS] |= _SPLIT * (end_column > column)
            top = _settle(stack, top, STATE, hyp, records)
        elif ref_byte == hyp_byte != 0:
            _advance(stack, top, 0, ref)
            _advance(stack, top, STATE, hyp)
        elif (ref_byte == 0x27 and end_column > column) or (hyp_byte == 0x27 and end_row > row):
            # An apostrophe beside a space was taken for punctuation: `l' eau`, `it 's`.
            at = 0 if ref_byte == 0x27 else STATE
            stack[top, at + _MARKS] |= _ELIDED
            _advance(stack, top, at, hyp if at else ref)
        else:
            top -= 1
    return count
