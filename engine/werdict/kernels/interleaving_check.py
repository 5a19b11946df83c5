"""A second method for the best interleaving, which shares no code with the search.

It takes the turns one by one, and fills a table with an axis for each turn that is open.
"""

import numpy as np
from numpy import uint64

from werdict.kernels.compiler import kernel
from werdict.model.alignments import Ids, Offsets
from werdict.model.ragged import Floats, Integers

# The columns on each side of an alignment that are checked.
MARGIN = 7
_COLUMNS = 2 * MARGIN + 1


@kernel
def _fill(
    table: Ids,
    known: int,
    closed_words: int,
    first_words: Offsets,
    lengths: Offsets,
    words: Ids,
    hypothesis: Ids,
    firsts: Integers,
    hit: int,
    substitution: int,
) -> None:
    """Fill the cells from `known` on. The first axis changes fastest."""
    used = np.zeros(len(lengths), np.int64)
    used[-1] = 1
    for cell in range(known, len(table)):
        level = closed_words + used.sum()
        first, shift, stride = firsts[level], firsts[level] - firsts[level - 1], 1
        for axis in range(len(lengths)):
            if used[axis]:
                word, parent, here = (
                    words[first_words[axis] + used[axis] - 1],
                    uint64(cell - stride),
                    uint64(cell),
                )
                gain = 0
                for column in range(min(_COLUMNS, len(hypothesis) + 1 - first)):
                    gain = max(gain, table[parent, uint64(min(column + shift, _COLUMNS - 1))])
                    if column + shift:
                        pair = hit if hypothesis[uint64(first + column - 1)] == word else substitution
                        gain = max(gain, table[parent, uint64(min(column + shift - 1, _COLUMNS - 1))] + pair)
                    table[here, uint64(column)] = max(table[here, uint64(column)], gain)
            stride *= lengths[axis] + 1
        for axis in range(len(lengths)):
            used[axis] = used[axis] + 1 if used[axis] < lengths[axis] else 0
            if used[axis]:
                break


@kernel
def best_gain_nearby(
    words: Ids,
    offsets: Offsets,
    starts: Floats,
    ends: Floats,
    hypothesis: Ids,
    centres: Integers,
    hit: int,
    substitution: int,
) -> int:
    """Return the best gain of any interleaving whose `n`th word ends within MARGIN of column `centres[n]`."""
    firsts = np.maximum(centres - MARGIN, 0)
    table = np.zeros((1, _COLUMNS), np.int32)
    lengths, axes, closed_words = np.diff(offsets), [0][:0], 0
    for turn in range(len(starts)):
        # A turn that has ended leaves only the face of the table on which all its words are used.
        inner = 1
        for other in axes.copy():
            extent = lengths[other] + 1
            if ends[other] <= starts[turn]:
                face = table.reshape(-1, extent, inner * _COLUMNS)[:, extent - 1].copy()
                table = face.reshape(-1, _COLUMNS)
                closed_words += lengths[other]
                axes.remove(other)
            else:
                inner *= extent
        axes.append(turn)
        grown = np.zeros((inner * (lengths[turn] + 1), _COLUMNS), np.int32)
        grown[:inner] = table
        table = grown
        open_turns = np.array(axes)
        _fill(
            table,
            inner,
            closed_words,
            offsets[open_turns],
            lengths[open_turns],
            words,
            hypothesis,
            firsts,
            hit,
            substitution,
        )
    return int(table[-1].max())
