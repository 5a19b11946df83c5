"""Pick rows of token and alignment batches, and put batches together."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from werdict.alignments import Alignments, Offsets, Tokens
from werdict.analysis.arrays import Indexes, spread

# The id of the utterance in a row, for a message.
RowNamer = Callable[[int], str]


def among(rows: Indexes, name_row: RowNamer) -> RowNamer:
    """The names of some rows that were taken from a batch."""
    return lambda row: name_row(int(rows[row]))


def offsets_of(lengths: NDArray[Any]) -> Offsets:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def offsets_after(kept: NDArray[np.bool_], offsets: Offsets) -> Offsets:
    """The offsets once only these items are kept."""
    return offsets_of(kept)[offsets]


def item_rows(offsets: Offsets) -> Indexes:
    """The row of each item."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def _take(values: NDArray[Any], offsets: Offsets, rows: Indexes) -> tuple[NDArray[Any], Offsets]:
    lengths = offsets[rows + 1] - offsets[rows]
    return values[spread(offsets[rows], lengths)], offsets_of(lengths)


def _join(batches: Sequence[tuple[NDArray[Any], Offsets]]) -> tuple[NDArray[Any], Offsets]:
    lengths = np.concatenate([np.diff(offsets) for _, offsets in batches])
    return np.concatenate([values for values, _ in batches]), offsets_of(lengths)


def take_tokens(tokens: Tokens, rows: Indexes) -> Tokens:
    return Tokens(*_take(*tokens, rows))


def join_tokens(batches: Sequence[Tokens]) -> Tokens:
    return Tokens(*_join(batches))


def take_alignments(alignments: Alignments, rows: Indexes) -> Alignments:
    return Alignments(
        alignments.vocabulary,
        take_tokens(alignments.reference, rows),
        take_tokens(alignments.hypothesis, rows),
        *_take(alignments.ops, alignments.op_offsets, rows),
        alignments.counts[rows],
    )


def join_alignments(batches: Sequence[Alignments]) -> Alignments:
    """For batches that share a vocabulary."""
    return Alignments(
        batches[0].vocabulary,
        join_tokens([batch.reference for batch in batches]),
        join_tokens([batch.hypothesis for batch in batches]),
        *_join([(batch.ops, batch.op_offsets) for batch in batches]),
        np.concatenate([batch.counts for batch in batches]),
    )
