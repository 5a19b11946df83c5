"""In each window, choose the matches and rewrites that leave the fewest errors."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from werdict.kernels.compiler import inlined, kernel, subroutine
from werdict.kernels.interning import Bytes
from werdict.kernels.matching import (
    END,
    NEXT,
    RECORD,
    STACK,
    STATE,
    Side,
    find_matches,
    load_side,
    may_match,
    two_bytes,
)
from werdict.kernels.reading_model import HEADER, REWRITE
from werdict.kernels.spans import Spans, write_words
from werdict.kernels.windows import HYP_END, HYP_START, REF_END, REF_START, Traits, Words
from werdict.model.alignments import Ids, Offsets

# A restyled word costs far less than an error, so that only what lowers the errors is restyled.
_ERROR, _NEVER = 1 << 16, 1 << 30
# A move's fields: the cell that it starts from, and how it goes: by a rewrite's record, plainly, or by a
# match, whose kind counts down from below _PLAIN.
_ROW, _COLUMN, _HOW = range(3)
_PLAIN = -1
_MATCHES = 8
# After so many false joins a window gets no matches at all, so that no input fills its table without end.
_MOST_BARS = 8
# In a taller window, matches are sought only this near to the best cell of a column or to the diagonal.
_EXACT_ROWS, _BEAM = 48, 8
# A difference's columns: the hypothesis's tokens, its kind, and for a rewrite the reference tokens it faces.
START, STOP, KIND, FACING_START, FACING_STOP = range(5)


class _Table(NamedTuple):
    """A window's cells, column after column."""

    costs: Ids
    # The best match or rewrite that ends in each cell.
    moves: Ids
    # For one column of a plain alignment: each row's cost, and the row that its path started in.
    lane: Ids
    # The moves of the best path, last first, after one that holds its last cell.
    path: Ids


@subroutine
def _set_move(moves: Ids, index: int, row: int, column: int, how: int) -> None:
    moves[index, _ROW], moves[index, _COLUMN], moves[index, _HOW] = row, column, how


@subroutine
def _align_words(text: Bytes, start: int, limit: int, rows: int, ref: Side, lane: Ids) -> None:
    """Move the lane past some words with spaces between them."""
    while start < limit:
        end = start
        while end < limit and text[uint64(end)] != 0x20:
            end += 1
        corner, origin = lane[0, 0], lane[0, 1]
        lane[0, 0] += _ERROR
        for row in range(1, rows + 1):
            first, same = ref.word_starts[row - 1], 0
            if ref.word_starts[row] - first == end - start:
                while start + same < end and text[start + same] == ref.text[first + same]:
                    same += 1
            cost, first = corner + _ERROR * (start + same < end), origin
            corner, origin = lane[row, 0], lane[row, 1]
            if corner + _ERROR < cost:
                cost, first = corner + _ERROR, origin
            if lane[row - 1, 0] + _ERROR < cost:
                cost, first = lane[row - 1, 0] + _ERROR, lane[row - 1, 1]
            lane[row, 0], lane[row, 1] = cost, first
        start = end + 1


@inlined
def _try_rewrite(
    record: int, column: int, end_column: int, rows: int, ref: Side, records: Bytes, table: _Table
) -> None:
    """Align a rewrite's words from every cell of a column."""
    costs, lane, start = table.costs, table.lane, record + HEADER
    for row in range(rows + 1):
        lane[row, 0], lane[row, 1] = costs[column * (rows + 1) + row] + 2 + end_column - column, row
    _align_words(records, start, start + two_bytes(records, record + 5), rows, ref, lane)
    for row in range(rows + 1):
        cell = end_column * (rows + 1) + row
        if lane[row, 0] < costs[cell]:
            costs[cell] = lane[row, 0]
            _set_move(table.moves, cell, lane[row, 1], column, record)


@inlined
def _step_plainly(ref_ids: Ids, hyp_ids: Ids, column: int, costs: Ids) -> int:
    """Lower a column's costs by hits, substitutions and gaps, and return the least."""
    height = len(ref_ids) + 1
    here, before = costs[column * height :], costs[(column - 1) * height :]
    word, cost = hyp_ids[column - 1], min(here[0], before[0] + _ERROR)
    here[0] = least = cost
    for row in range(height - 1):
        paired = before[row] + _ERROR * (ref_ids[row] != word)
        cost = min(min(here[row + 1], paired), min(cost, before[row + 1]) + _ERROR)
        here[row + 1], least = cost, min(least, cost)
    return int(least)


@subroutine
def _parts_next(ref_ids: Ids, hyp_ids: Ids, row: int, column: int) -> bool:
    """Whether the sides differ after this pair. A match starts with equal words only then, as in `1 1/2`."""
    if row + 1 == len(ref_ids) or column + 1 == len(hyp_ids):
        return row + 1 < len(ref_ids) or column + 1 < len(hyp_ids)
    return bool(ref_ids[row + 1] != hyp_ids[column + 1])


@inlined
def _fill(
    ref_ids: Ids,
    hyp_ids: Ids,
    ref: Side,
    hyp: Side,
    words: Words,
    records: Bytes,
    free_spacing: bool,
    table: _Table,
    stack: Spans,
    found: Spans,
) -> None:
    rows, columns, costs = len(ref_ids), len(hyp_ids), table.costs
    for cell in range((rows + 1) * (columns + 1)):
        costs[cell] = _NEVER
    for row in range(rows + 1):
        costs[row] = row * _ERROR
    least = 0
    for column in range(columns):
        initials = hyp.initials[column]
        for row in range(rows):
            if not ref.initials[row] & initials:
                continue
            cost = costs[column * (rows + 1) + row]
            is_near = (
                rows <= _EXACT_ROWS
                or cost <= least + _BEAM * _ERROR
                or abs(row - column * rows // columns) <= _BEAM
            )
            differ = ref_ids[row] != hyp_ids[column] or _parts_next(ref_ids, hyp_ids, row, column)
            if is_near and differ and may_match(row, column, ref, hyp):
                for match in range(
                    find_matches(
                        row, column, ref_ids, hyp_ids, ref, hyp, words, records, free_spacing, stack, found
                    )
                ):
                    end = found[match, 1] * (rows + 1) + found[match, 0]
                    if cost + found[match, 1] - column < costs[end]:
                        costs[end] = cost + found[match, 1] - column
                        _set_move(table.moves, end, row, column, _PLAIN - 1 - found[match, 2])
        reading = hyp.first_reading[hyp.word_starts[column]]
        while reading >= 0:
            record, end_column = hyp.readings[reading, RECORD], hyp.word_at[hyp.readings[reading, END]]
            if records[record] >= REWRITE and end_column > column:
                _try_rewrite(record, column, end_column, rows, ref, records, table)
            reading = hyp.readings[reading, NEXT]
        least = _step_plainly(ref_ids, hyp_ids, column + 1, costs)


@inlined
def _trace(ref_ids: Ids, hyp_ids: Ids, table: _Table) -> int:
    """Write the best path and return its number of moves, or 0 if it restyles nothing."""
    row, column, costs, moves = len(ref_ids), len(hyp_ids), table.costs, table.moves
    height, count = row + 1, 0
    if not costs[column * height + row] % _ERROR:
        return 0
    _set_move(table.path, 0, row, column, _PLAIN)
    while row or column:
        cell, how = column * height + row, _PLAIN
        cost = costs[cell]
        if (
            row
            and column
            and cost == costs[cell - height - 1] + _ERROR * (ref_ids[row - 1] != hyp_ids[column - 1])
        ):
            row, column = row - 1, column - 1
        elif row and cost == costs[cell - 1] + _ERROR:
            row -= 1
        elif column and cost == costs[cell - height] + _ERROR:
            column -= 1
        else:
            row, column, how = moves[cell, _ROW], moves[cell, _COLUMN], moves[cell, _HOW]
        count += 1
        _set_move(table.path, count, row, column, how)
    return count


@inlined
def _false_join(moves: int, ref: Side, hyp: Side, records: Bytes, table: _Table) -> int:
    """Return the column of a join or split whose hit the minimal alignment would do without, or else -1.

    Three letters that are joined cost two errors fewer wherever they stand, and only a hit may earn that.
    """
    path, lane, rows, join = table.path, table.lane, int(np.int64(table.path[0, _ROW])), -1
    if table.costs[path[0, _COLUMN] * (rows + 1) + rows] < _ERROR:
        return -1
    for row in range(rows + 1):
        lane[row, 0] = row * _ERROR
    for move in range(moves, 0, -1):
        row, column, how = path[move, _ROW], path[move, _COLUMN], path[move, _HOW]
        end_row, end_column = path[move - 1, _ROW], path[move - 1, _COLUMN]
        if how > _PLAIN:
            _align_words(records, how + HEADER, how + HEADER + two_bytes(records, how + 5), rows, ref, lane)
        elif how == _PLAIN:
            _align_words(hyp.text, hyp.word_starts[column], hyp.word_starts[end_column], rows, ref, lane)
        else:
            join = column if end_row - row != end_column - column else join
            for word in range(row, end_row):
                _align_words(ref.text, ref.word_starts[word], ref.word_starts[word + 1], rows, ref, lane)
        if join >= 0 and lane[end_row, 0] + _ERROR <= table.costs[end_column * (rows + 1) + end_row]:
            return int(join)
    return -1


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
    traits: Traits,
    records: Bytes,
    places: Offsets,
    offsets: Offsets,
    free_spacing: bool,
) -> tuple[Spans, Bytes]:
    """Return the differences, in order, and the new words of each, ending in NUL."""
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
    table = _Table(
        np.empty(cells, np.int32),
        np.empty((cells, _HOW + 1), np.int32),
        np.empty((longest + 1, 2), np.int32),
        np.empty((2 * longest + 1, _HOW + 1), np.int32),
    )
    path, stack, found = table.path, np.empty((STACK, 2 * STATE), np.int64), np.empty((_MATCHES, 3), np.int64)
    differences = np.empty((tokens, FACING_STOP + 1), np.int64)
    text = np.empty(all_bytes + len(records), np.uint8)
    count = size = record = 0
    for index in range(len(windows)):
        top, left = windows[index, REF_START], windows[index, HYP_START]
        ours, theirs = ref_ids[top : windows[index, REF_END]], hyp_ids[left : windows[index, HYP_END]]
        first, middle, last = offsets[2 * index], offsets[2 * index + 1], offsets[2 * index + 2]
        record = load_side(ours, words, records, record, places[first:middle], ref)
        record = load_side(theirs, words, records, record, places[middle:last], hyp)
        for attempt in range(_MOST_BARS + 1):
            if attempt == _MOST_BARS:
                hyp.initials[:] = 0
            _fill(ours, theirs, ref, hyp, words, records, free_spacing, table, stack, found)
            moves = _trace(ours, theirs, table)
            barred = _false_join(moves, ref, hyp, records, table) if moves else -1
            if barred < 0:
                break
            hyp.initials[barred] = 0
        for move in range(moves, 0, -1):
            row, end_row, how = path[move, _ROW], path[move - 1, _ROW], path[move, _HOW]
            if how == _PLAIN:
                continue
            difference, count = differences[count], count + 1
            difference[START], difference[STOP] = left + path[move, _COLUMN], left + path[move - 1, _COLUMN]
            if how < _PLAIN:
                difference[KIND] = _PLAIN - 1 - how
                difference[FACING_START] = difference[FACING_STOP] = -1
                size = write_words(ours[row:end_row], spellings, starts, text, size)
            else:
                difference[KIND] = records[how] - REWRITE - 1
                difference[FACING_START], difference[FACING_STOP] = top + row, top + end_row
                for place in range(how + HEADER, how + HEADER + two_bytes(records, how + 5)):
                    text[size], size = records[place], size + 1
                text[size], size = 0, size + 1
    return differences[:count], text[:size]
