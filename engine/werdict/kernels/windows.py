"""Find the stretches around an alignment's errors that restyling might mend."""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from werdict.kernels.compiler import inlined, kernel, subroutine
from werdict.kernels.interning import Bytes
from werdict.kernels.reading_model import AMOUNT, ASKS, CLITIC, FIGURE, FRAGMENT, HOST, VARIANT
from werdict.kernels.spans import Spans
from werdict.kernels.table import Ops
from werdict.model.alignments import DELETION, HIT, INSERTION, Counts, Ids, Offsets

Traits = NDArray[np.uint16]

# A window's columns: its tokens on each side, and whether amounts are read in it.
REF_START, REF_END, HYP_START, HYP_END, HAS_AMOUNTS = range(5)
_PAIR = 1 << 16
# The hits that a window holds on each side of its errors, not counting numbers.
_MARGIN = 2
# An alignment of up to this many steps is one window.
_WHOLE = 8
# A window's table is quadratic. Past these many steps it ends at two hits; anywhere; even among numbers.
_LONG, _TOO_LONG, MOST_STEPS = 40, 128, 512


class Words(NamedTuple):
    """A vocabulary: the words in UTF-8, each ending in NUL, where each starts, and their traits."""

    spellings: Bytes
    starts: Offsets
    traits: Traits


@inlined
def _may_join(short: Ids, long: Ids, words: Words) -> bool:
    """Whether a word of `long` starts as two words of `short` do."""
    spellings, starts = words.spellings, words.starts
    for index in range(len(short) - 1):
        first = starts[uint64(short[index])]
        for other in range(len(long)):
            position = starts[uint64(long[other])]
            if spellings[uint64(first)] == spellings[uint64(position)] and short[index] != long[other]:
                same = 1
                while spellings[first + same] and spellings[first + same] == spellings[position + same]:
                    same += 1
                following = spellings[position + same]
                if not spellings[first + same] and (
                    following == 0x27 or following == spellings[starts[short[index + 1]]]
                ):
                    return True
    return False


@subroutine
def is_pair(first: int, second: int) -> bool:
    """Whether two words with these traits are read together."""
    return bool(first & HOST and second & CLITIC) or bool(first & ASKS)


@inlined
def _traits_among(ids: Ids, words: Words) -> int:
    """Return the traits of any of these words, with _PAIR if two of them are read together."""
    found = previous = 0
    for index in range(len(ids)):
        traits = int(words.traits[uint64(ids[index])])
        found |= traits | _PAIR * is_pair(previous, traits)
        previous = traits
    return found


@inlined
def _has_amounts(ops: Ops, ref: Ids, hyp: Ids, words: Words) -> bool:
    """Whether a number is at or beside an error, and either in figures or in words that could be fewer."""
    row = column = before = near = 0
    wrong_before = inserts = False
    for step in range(len(ops)):
        here = words.traits[ref[row]] & FIGURE if ops[step] != INSERTION else 0
        if ops[step] != DELETION and not words.traits[hyp[column]] & FRAGMENT:
            here |= words.traits[hyp[column]] & AMOUNT
        wrong = ops[step] != HIT
        near |= (here | before) * (wrong or wrong_before) | here & FIGURE
        inserts |= ops[step] == INSERTION
        row, column = row + (ops[step] != INSERTION), column + (ops[step] != DELETION)
        before, wrong_before = here, wrong
    return bool(near & FIGURE) or (bool(near) and inserts)


@inlined
def _row_windows(ops: Ops, ref: Ids, hyp: Ids, words: Words, windows: Spans) -> int:
    """Write a row's windows, counting tokens from its start, and return their number."""
    count = step = row = column = done = 0
    while True:
        first = step
        while step < len(ops) and ops[uint64(step)] == HIT:
            step += 1
        if step == len(ops):
            return count
        row, column = row + step - first, column + step - first
        back = hits = 0
        while step - back > done and (hits < _MARGIN or len(ops) <= _WHOLE):
            back += 1
            hits = 0 if words.traits[ref[row - back]] & AMOUNT and back < _LONG else hits + 1
        start, top, left = step - back, row - back, column - back
        # After this step, the window has its margin.
        end, hits, amounts = -1, 0, 0
        while step < len(ops) and hits <= 2 * _MARGIN:
            traits = words.traits[hyp[column]] if ops[step] == INSERTION else words.traits[ref[row]]
            amounts += traits & AMOUNT != 0
            if ops[step] != HIT:
                end, hits = -1, 0
            elif not traits & AMOUNT or end >= 0:
                hits += 1
            row, column = row + (ops[step] != INSERTION), column + (ops[step] != DELETION)
            step += 1
            length = step - start
            if hits == _MARGIN and end < 0 and len(ops) > _WHOLE:
                end = step
            # Near its limit a window ends at any hit, so as not to end inside a number.
            limit = min(max(_TOO_LONG, 4 * amounts), MOST_STEPS) - _LONG * (hits > 0)
            if (length > _LONG and end >= 0) or length >= limit:
                break
        if end >= 0 and len(ops) > _WHOLE:
            row, column, step = row - (step - end), column - (step - end), end
        done = step
        ref_part, hyp_part = ref[top:row], hyp[left:column]
        traits = _traits_among(ref_part, words) | _traits_among(hyp_part, words)
        has_amounts = traits & AMOUNT != 0 and _has_amounts(ops[start:step], ref_part, hyp_part, words)
        # Other readings matter at the errors. One of a pair of words, or of a join, may be a hit beside them.
        lead = tail = 0
        if len(ops) > _WHOLE:
            lead = back
            while ops[step - 1 - tail] == HIT:
                tail += 1
        singles = _traits_among(ref[top + lead : row - tail], words)
        singles |= _traits_among(hyp[left + lead : column - tail], words)
        lead, tail = max(lead - 1, 0), max(tail - 1, 0)
        ref_part, hyp_part = ref[top + lead : row - tail], hyp[left + lead : column - tail]
        if column > left and (
            has_amounts
            or singles & VARIANT
            or (traits & _PAIR and (_traits_among(ref_part, words) | _traits_among(hyp_part, words)) & _PAIR)
            or _may_join(ref_part, hyp_part, words)
            or _may_join(hyp_part, ref_part, words)
        ):
            windows[count, REF_START], windows[count, REF_END] = top, row
            windows[count, HYP_START], windows[count, HYP_END] = left, column
            windows[count, HAS_AMOUNTS] = has_amounts
            count += 1


@kernel
def find_windows(
    ops: Ops,
    op_offsets: Offsets,
    counts: Counts,
    ref: Ids,
    ref_offsets: Offsets,
    hyp: Ids,
    hyp_offsets: Offsets,
    spellings: Bytes,
    starts: Offsets,
    traits: Traits,
) -> Spans:
    """Return the windows that hold a word with other readings, or words that might be joined."""
    words = Words(spellings, starts, traits)
    windows, count = np.empty((len(ops) // 2 + len(counts), HAS_AMOUNTS + 1), np.int64), 0
    for row in range(len(counts)):
        if counts[row, HIT] < op_offsets[row + 1] - op_offsets[row]:
            top, left = ref_offsets[row], hyp_offsets[row]
            row_ops = ops[op_offsets[row] : op_offsets[row + 1]]
            for _ in range(_row_windows(row_ops, ref[top:], hyp[left:], words, windows[count:])):
                for column in range(HAS_AMOUNTS):
                    windows[count, column] += top if column < HYP_START else left
                count += 1
    return windows[:count]
