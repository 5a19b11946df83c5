"""Choose the words in each window that the text rules are asked to read.

Reading is done in Python, and takes most of restyling's time. So an amount is read with no more words
around it than can change its meaning.
"""

import numpy as np

from werdict.kernels.compiler import kernel, subroutine
from werdict.kernels.interning import Bytes
from werdict.kernels.reading_model import (
    AMOUNT,
    FACING_WORDS,
    FIGURE,
    GLUE,
    HYPOTHESIS,
    LEADS,
    NUMBER,
    REFERENCE,
    TRAILS,
    VARIANT,
)
from werdict.kernels.spans import Spans, write_words
from werdict.kernels.windows import HAS_AMOUNTS, MOST_STEPS, Traits, is_pair
from werdict.model.alignments import Ids, Offsets

# Longer runs of numbers are read in overlapping parts, and longer words not at all.
_SNIPPET_WORDS, LONGEST_WORD = 96, 256
# A snippet's columns.
_START, _END, _IS_AMOUNT = range(3)


@subroutine
def _add(start: int, end: int, is_amount: bool, snippets: Spans, count: int) -> int:
    snippets[count, _START], snippets[count, _END], snippets[count, _IS_AMOUNT] = start, end, is_amount
    return count + 1


@subroutine
def _side_snippets(ids: Ids, traits: Traits, wanted: int, snippets: Spans) -> int:
    """Write a side's snippets and return their number. An amount is one only if it has a `wanted` trait."""
    count = start = found = 0
    for index in range(len(ids) + 1):
        here = traits[ids[index]] if index < len(ids) else 0
        if here & VARIANT:
            count = _add(index, index + 1, False, snippets, count)
        if 0 < index < len(ids) and is_pair(traits[ids[index - 1]], here):
            count = _add(index - 1, index + 1, False, snippets, count)
        ends = not here & (AMOUNT | GLUE)
        if ends or index - start == _SNIPPET_WORDS:
            if found & wanted:
                first, last = start, index
                while first < last and not traits[ids[first]] & (AMOUNT | LEADS):
                    first += 1
                while first < last and not traits[ids[last - 1]] & (AMOUNT | TRAILS):
                    last -= 1
                if first < last:
                    count = _add(first, last, True, snippets, count)
            start, found = (index + 1, 0) if ends else (index - _SNIPPET_WORDS // 3, found)
        found |= here & AMOUNT
    return count


@subroutine
def _amounts_among(ids: Ids, traits: Traits) -> int:
    """Return FIGURE for any figures, and NUMBER for number words other than the scale in `5 million`."""
    found = previous = 0
    for index in range(len(ids)):
        here = traits[ids[index]]
        found, previous = found | here & (FIGURE if previous & FIGURE else AMOUNT), here
    return found


@kernel
def find_snippets(
    windows: Spans, ref: Ids, hyp: Ids, spellings: Bytes, starts: Offsets, traits: Traits
) -> tuple[Bytes, Offsets, Offsets]:
    """Return the snippets to read, the first word of each in its window, and each window side's offset.

    A snippet is a byte for its side, `#` for an amount or else a space, its words, and a NUL.
    """
    size = tokens = 0
    for window in range(len(windows)):
        for side in range(2):
            for token in (hyp if side else ref)[windows[window, 2 * side] : windows[window, 2 * side + 1]]:
                size, tokens = size + starts[token + 1] - starts[token] + 2, tokens + 1
    text, places = np.empty(6 * size, np.uint8), np.empty(3 * tokens, np.int64)
    offsets = np.zeros(2 * len(windows) + 1, np.int64)
    snippets = np.empty((3 * MOST_STEPS + 3, _IS_AMOUNT + 1), np.int64)
    size = count = 0
    for window in range(len(windows)):
        for side in range(2):
            ids = (hyp if side else ref)[windows[window, 2 * side] : windows[window, 2 * side + 1]]
            others = (ref if side else hyp)[windows[window, 2 - 2 * side] : windows[window, 3 - 2 * side]]
            facing = _amounts_among(others, traits)
            # A reference's number words can match nothing but figures.
            wanted = (AMOUNT if side or facing & FIGURE else FIGURE) * windows[window, HAS_AMOUNTS]
            for snippet in range(_side_snippets(ids, traits, wanted, snippets)):
                start, end, is_amount = (
                    snippets[snippet, _START],
                    snippets[snippet, _END],
                    snippets[snippet, _IS_AMOUNT],
                )
                text[size] = (
                    REFERENCE if not side else FACING_WORDS if is_amount and facing & NUMBER else HYPOTHESIS
                )
                text[size + 1], places[count] = 0x23 if is_amount else 0x20, start
                size, count = write_words(ids[start:end], spellings, starts, text, size + 2), count + 1
            offsets[2 * window + side + 1] = count
    return text[:size], places[:count], offsets
