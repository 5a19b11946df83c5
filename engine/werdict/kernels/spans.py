"""Find, spell and replace stretches of tokens."""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from werdict.kernels.compiler import kernel, subroutine
from werdict.kernels.interning import Bytes
from werdict.model.alignments import Ids, Offsets

# One row a stretch: its start and end among a batch's tokens.
Spans = NDArray[np.int64]
# Token ids, or operations.
_Items = NDArray[Any]
# Marks an involved token that reaches its neighbours only if one of them is involved too.
STANDALONE = 2


@subroutine
def write_words(ids: Ids, spellings: Bytes, starts: Offsets, text: Bytes, size: int) -> int:
    """Append words with spaces between them and a NUL after them, and return the new size."""
    for index in range(len(ids)):
        for position in range(starts[ids[index]], starts[ids[index] + 1] - 1):
            text[size] = spellings[position]
            size += 1
        text[size] = 0x20
        size += 1
    size += len(ids) == 0
    text[size - 1] = 0
    return size


@kernel
def spell_spans(ids: Ids, spans: Spans, spellings: Bytes, starts: Offsets) -> Bytes:
    """Return the words of each span as text that ends in NUL."""
    size = len(spans)
    for span in range(len(spans)):
        for index in range(spans[span, 0], spans[span, 1]):
            size += starts[ids[index] + 1] - starts[ids[index]]
    text, size = np.empty(size, np.uint8), 0
    for span in range(len(spans)):
        size = write_words(ids[spans[span, 0] : spans[span, 1]], spellings, starts, text, size)
    return text[:size]


@kernel
def find_runs(ids: Ids, offsets: Offsets, involved: Bytes, reach: int) -> Spans:
    """Return the longest runs, within a row, of involved tokens and up to `reach` tokens on each side."""
    spans = np.empty((len(ids), 2), np.int64)
    count = row = 0
    for index in range(len(ids)):
        if involved[uint64(ids[index])]:
            while offsets[row + 1] <= index:
                row += 1
            before, after = ids[max(index - 1, 0)], ids[min(index + 1, len(ids) - 1)]
            is_alone = involved[ids[index]] == STANDALONE and not (involved[before] or involved[after])
            margin = 0 if is_alone else reach
            start = max(index - margin, offsets[row])
            if not count or spans[count - 1, 1] < start or spans[count - 1, 1] <= offsets[row]:
                spans[count, 0] = start
                count += 1
            spans[count - 1, 1] = min(index + 1 + margin, offsets[row + 1])
    return spans[:count]


@subroutine
def _copy(source: _Items, target: _Items, size: int) -> int:
    rest = target[size:]
    for index in range(len(source)):
        rest[index] = source[index]
    return size + len(source)


@kernel
def splice(
    ids: _Items, offsets: Offsets, spans: Spans, runs: _Items, run_offsets: Offsets
) -> tuple[_Items, Offsets]:
    """Replace each span by its run. Spans are in order, not empty, and each within a row."""
    spliced, new_offsets = np.empty(len(ids) + len(runs), ids.dtype), np.empty_like(offsets)
    size = done = row = 0
    for span in range(len(spans)):
        while offsets[row] <= spans[span, 0]:
            new_offsets[row] = offsets[row] + size - done
            row += 1
        size = _copy(ids[done : spans[span, 0]], spliced, size)
        size, done = _copy(runs[run_offsets[span] : run_offsets[span + 1]], spliced, size), spans[span, 1]
    for rest in range(row, len(offsets)):
        new_offsets[rest] = offsets[rest] + size - done
    size = _copy(ids[done:], spliced, size)
    return spliced[:size], new_offsets


@kernel
def take_rows(ids: Ids, offsets: Offsets, rows: Offsets) -> tuple[Ids, Offsets]:
    """Return some rows of a batch. For a few short ones this is several times as quick as NumPy."""
    new_offsets = np.zeros(len(rows) + 1, np.int64)
    for index in range(len(rows)):
        new_offsets[index + 1] = new_offsets[index] + offsets[rows[index] + 1] - offsets[rows[index]]
    taken = np.empty(new_offsets[-1], np.int32)
    for index in range(len(rows)):
        _copy(ids[offsets[rows[index]] : offsets[rows[index] + 1]], taken, new_offsets[index])
    return taken, new_offsets
