"""In each window, choose the matches and rewrites that leave the fewest errors."""

import numpy as np
from numpy.typing import NDArray

from werdict.kernels.compiler import kernel, subroutine
from werdict.kernels.interning import Bytes
from werdict.kernels.matching import END, NEXT, RECORD, STACK, STATE, Side, find_matches, load_side, two_bytes
from werdict.kernels.reading_model import HEADER, REWRITE
from werdict.kernels.spans import Spans, write_words
from werdict.kernels.windows import HYP_END, HYP_START, REF_END, REF_START, Words
from werdict.model.alignments import Ids, Offsets

# A restyled word costs far less than an error, so that only what lowers the errors is restyled.
_ERROR, _NEVER = 1 << 16, 1 << 30
# A cell's fields: its cost, the cell that it was reached from, and how: by a plain step, a match or a record.
_COST, _ROW, _COLUMN, _HOW = range(4)
_PLAIN = -1
_MATCHES = 8
# In a taller window, matches are sought only this near to the best cell of a column or to the diagonal.
_EXACT_ROWS, _BEAM = 48, 8
# A difference's columns: the hypothesis's tokens, its kind, and for a rewrite the reference tokens it faces.
START, STOP, KIND, FACING_START, FACING_STOP = range(5)


@subroutine
def _lower(table: Ids, cell: int, cost: int, row: int, column: int, how: int) -> None:
    if cost < table[cell, _COST]:
        table[cell, _COST], table[cell, _ROW], table[cell, _COLUMN], table[cell, _HOW] = (
            cost,
            row,
            column,
            how,
        )


@subroutine
def _is_word(records: Bytes, start: int, end: int, side: Side, index: int) -> bool:
    first = side.word_starts[index]
    if side.word_starts[index + 1] - first != end - start:
        return False
    same = 0
    while start + same < end and records[start + same] == side.text[first + same]:
        same += 1
    return start + same == end


@subroutine
def _try_rewrite(
    record: int, column: int, end_column: int, rows: int, ref: Side, records: Bytes, table: Ids, lane: Ids
) -> None:
    """Align a rewrite's words from every cell of a column. `lane` holds each cost and its first row."""
    for row in range(rows + 1):
        lane[row, 0], lane[row, 1] = table[column * (rows + 1) + row, _COST] + 1 + end_column - column, row
    start = record + HEADER
    limit = start + two_bytes(records, record + 5)
    while start < limit:
        end = start
        while end < limit and records[end] != 0x20:
            end += 1
        corner, origin = lane[0, 0], lane[0, 1]
        lane[0, 0] += _ERROR
        for row in range(1, rows + 1):
            cost = corner + _ERROR * (not _is_word(records, start, end, ref, row - 1))
            first = origin
            corner, origin = lane[row, 0], lane[row, 1]
            if corner + _ERROR < cost:
                cost, first = corner + _ERROR, origin
            if lane[row - 1, 0] + _ERROR < cost:
                cost, first = lane[row - 1, 0] + _ERROR, lane[row - 1, 1]
            lane[row, 0], lane[row, 1] = cost, first
        start = end + 1
    for row in range(rows + 1):
        _lower(table, end_column * (rows + 1) + row, lane[row, 0] + 1, lane[row, 1], column, record)


@subroutine
def _parts_next(ref_ids: Ids, hyp_ids: Ids, row: int, column: int) -> bool:
    """Whether the sides differ after this pair. A match starts with equal words only then, as in `1 1/2`."""
    if row + 1 == len(ref_ids) or column + 1 == len(hyp_ids):
        return row + 1 < len(ref_ids) or column + 1 < len(hyp_ids)
    return bool(ref_ids[row + 1] != hyp_ids[column + 1])


@subroutine
def _fill(
    ref_ids: Ids,
    hyp_ids: Ids,
    ref: Side,
    hyp: Side,
    words: Words,
    records: Bytes,
    free_spacing: bool,
    space: tuple[Ids, Ids, Spans, Spans],
) -> None:
    table, lane, stack, found = space
    rows, columns = len(ref_ids), len(hyp_ids)
    for cell in range((rows + 1) * (columns + 1)):
        table[cell, _COST] = _NEVER if cell else 0
    for column in range(columns + 1):
        least = _NEVER
        for row in range(rows + 1):
            least = min(least, table[column * (rows + 1) + row, _COST])
        diagonal = column * rows // columns
        for row in range(rows + 1):
            cell = column * (rows + 1) + row
            cost = table[cell, _COST]
            if row < rows:
                _lower(table, cell + 1, cost + _ERROR, row, column, _PLAIN)
            if column < columns:
                _lower(table, cell + rows + 1, cost + _ERROR, row, column, _PLAIN)
            if row == rows or column == columns:
                continue
            differ = ref_ids[row] != hyp_ids[column]
            _lower(table, cell + rows + 2, cost + _ERROR * differ, row, column, _PLAIN)
            is_near = rows <= _EXACT_ROWS or cost <= least + _BEAM * _ERROR or abs(row - diagonal) <= _BEAM
            may_match = is_near and bool(ref.initials[row] & hyp.initials[column])
            if may_match and (differ or _parts_next(ref_ids, hyp_ids, row, column)):
                for match in range(
                    find_matches(
                        row, column, ref_ids, hyp_ids, ref, hyp, words, records, free_spacing, stack, found
                    )
                ):
                    end = found[match, 1] * (rows + 1) + found[match, 0]
                    _lower(
                        table, end, cost + found[match, 1] - column, row, column, _PLAIN - 1 - found[match, 2]
                    )
        reading = hyp.first_reading[hyp.word_starts[column]]
        while reading >= 0:
            record, end_column = hyp.readings[reading, RECORD], hyp.word_at[hyp.readings[reading, END]]
            if records[record] >= REWRITE and end_column > column:
                _try_rewrite(record, column, end_column, rows, ref, records, table, lane)
            reading = hyp.readings[reading, NEXT]


@kernel
def _side(words: int, size: int, readings: int) -> Side:
    return Side(
        np.empty(size + 1, np.uint8),
        np.empty(words + 1, np.int64),
        np.empty(size + 1, np.int64),
        np.empty(size + 1, np.int64),
        np.empty((readings, END + 1), np.int64),
        np.empty(words + 1, np.uint64),
    )


@kernel
def restyle_windows(
    windows: Spans,
    ref_ids: Ids,
    hyp_ids: Ids,
    spellings: Bytes,
    starts: Offsets,
    traits: NDArray[np.uint16],
    records: Bytes,
    places: Offsets,
    offsets: Offsets,
    free_spacing: bool,
) -> tuple[Spans, Bytes]:
    """Return the differences, last first in each window, and the new words of each, ending in NUL."""
    words = Words(spellings, starts, traits)
    longest = cells = most_bytes = all_bytes = tokens = 0
    for window in windows:
        rows, columns = window[REF_END] - window[REF_START], window[HYP_END] - window[HYP_START]
        longest, cells, size = max(longest, rows, columns), max(cells, (rows + 1) * (columns + 1)), 0
        for token in ref_ids[window[REF_START] : window[REF_END]]:
            size += starts[token + 1] - starts[token]
        for token in hyp_ids[window[HYP_START] : window[HYP_END]]:
            size += starts[token + 1] - starts[token]
        most_bytes, all_bytes, tokens = max(most_bytes, size), all_bytes + size, tokens + columns
    ref = _side(longest, most_bytes, len(records) // HEADER)
    hyp = _side(longest, most_bytes, len(records) // HEADER)
    table, lane = np.empty((cells, _HOW + 1), np.int32), np.empty((longest + 1, 2), np.int32)
    space = (table, lane, np.empty((STACK, 2 * STATE), np.int64), np.empty((_MATCHES, 3), np.int64))
    differences = np.empty((tokens, FACING_STOP + 1), np.int64)
    text = np.empty(all_bytes + len(records), np.uint8)
    count = size = record = 0
    for index in range(len(windows)):
        top, left = windows[index, REF_START], windows[index, HYP_START]
        ours, theirs = ref_ids[top : windows[index, REF_END]], hyp_ids[left : windows[index, HYP_END]]
        first, middle, last = offsets[2 * index], offsets[2 * index + 1], offsets[2 * index + 2]
        record = load_side(ours, words, records, record, places[first:middle], ref)
        record = load_side(theirs, words, records, record, places[middle:last], hyp)
        _fill(ours, theirs, ref, hyp, words, records, free_spacing, space)
        row, column = len(ours), len(theirs)
        while row or column:
            cell = table[column * (len(ours) + 1) + row]
            how = cell[_HOW]
            if how != _PLAIN:
                difference, count = differences[count], count + 1
                difference[START], difference[STOP] = left + cell[_COLUMN], left + column
                if how < _PLAIN:
                    difference[KIND], difference[FACING_START], difference[FACING_STOP] = (
                        _PLAIN - 1 - how,
                        -1,
                        -1,
                    )
                    size = write_words(ours[cell[_ROW] : row], spellings, starts, text, size)
                else:
                    difference[KIND] = records[how] - REWRITE - 1
                    difference[FACING_START], difference[FACING_STOP] = top + cell[_ROW], top + row
                    for place in range(how + HEADER, how + HEADER + two_bytes(records, how + 5)):
                        text[size], size = records[place], size + 1
                    text[size], size = 0, size + 1
            row, column = cell[_ROW], cell[_COLUMN]
    return differences[:count], text[:size]
