"""Ragged arrays: rows of unequal length, stored end to end with the offset of each."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from werdict.model.alignments import Alignments, Differences, Ids, Offsets, Tokens

Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
_Value = TypeVar("_Value", bound=Hashable)
# The id of the utterance in a row, for a message.
RowNamer = Callable[[int], str]


def among(rows: Indexes, name_row: RowNamer) -> RowNamer:
    """Return a namer for some rows that were taken from a batch."""
    return lambda row: name_row(int(rows[row]))


def rows_of(positions: Indexes, offsets: Offsets) -> Indexes:
    """Return the row that each position lies in. The positions must be sorted."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(np.searchsorted(positions, offsets)))


def concatenated_ranges(starts: NDArray[Any], lengths: NDArray[Any]) -> Indexes:
    """Return every position of some spans, one span after another."""
    ends = np.cumsum(lengths)
    positions: Indexes = np.repeat(starts - (ends - lengths), lengths) + np.arange(lengths.sum())
    return positions


def runs(positions: Indexes, rows: Indexes) -> tuple[Indexes, Indexes]:
    """Return the start and length of each run of consecutive positions within a row."""
    begins = np.ones(len(positions), bool)
    begins[1:] = (np.diff(positions) != 1) | (np.diff(rows) != 0)
    firsts = np.flatnonzero(begins)
    return positions[firsts], np.diff(firsts, append=len(positions))


def distinct(places: Indexes | Ids) -> list[int]:
    """Return the distinct values, in rising order."""
    found: list[int] = np.flatnonzero(np.bincount(places)).tolist()
    return found


def encode(values: Sequence[_Value], known: Sequence[_Value]) -> Indexes:
    """Return the place of each value among the known ones."""
    places = {value: place for place, value in enumerate(known)}
    return np.fromiter(map(places.__getitem__, values), np.intp, len(values))


def offsets_of(lengths: NDArray[Any]) -> Offsets:
    """Return where each row starts, followed by where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def offsets_after(kept: NDArray[np.bool_], offsets: Offsets) -> Offsets:
    """Return the rows' offsets once only the marked items are kept."""
    return offsets_of(kept)[offsets]


def row_sums(values: NDArray[Any], offsets: Offsets) -> Integers:
    """Add up each row's integers or booleans."""
    return np.diff(offsets_of(values)[offsets])


def item_rows(offsets: Offsets) -> Indexes:
    """Return the row of each item."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def split_by(groups: Indexes, count: int) -> list[Indexes]:
    """Return the places of each group's items, in rising order."""
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups, minlength=count))[:-1])


def _take(values: NDArray[Any], offsets: Offsets, rows: Indexes) -> tuple[NDArray[Any], Offsets]:
    lengths = offsets[rows + 1] - offsets[rows]
    return values[concatenated_ranges(offsets[rows], lengths)], offsets_of(lengths)


def _join(batches: Sequence[tuple[NDArray[Any], Offsets]]) -> tuple[NDArray[Any], Offsets]:
    lengths = np.concatenate([np.diff(offsets) for _, offsets in batches])
    return np.concatenate([values for values, _ in batches]), offsets_of(lengths)


def take_tokens(tokens: Tokens, rows: Indexes) -> Tokens:
    return Tokens(*_take(*tokens, rows))


def join_tokens(batches: Sequence[Tokens]) -> Tokens:
    return Tokens(*_join(batches))


def take_differences(differences: Differences, rows: Indexes) -> Differences:
    table, written, offsets = differences
    return Differences(_take(table, offsets, rows)[0], *_take(written, offsets, rows))


def _join_differences(batches: Sequence[Alignments]) -> Differences | None:
    if all(batch.differences is None for batch in batches):
        return None
    none = np.zeros((0, 3), np.int32), np.zeros(0, object)
    found = [batch.differences or Differences(*none, np.zeros(len(batch) + 1, np.int64)) for batch in batches]
    table = np.concatenate([one.table for one in found])
    return Differences(table, *_join([(one.written, one.offsets) for one in found]))


def take_alignments(alignments: Alignments, rows: Indexes) -> Alignments:
    order = alignments.reference_order
    return Alignments(
        alignments.vocabulary,
        take_tokens(alignments.reference, rows),
        take_tokens(alignments.hypothesis, rows),
        *_take(alignments.ops, alignments.op_offsets, rows),
        alignments.counts[rows],
        reference_order=None if order is None else _take(order, alignments.reference.offsets, rows)[0],
        differences=alignments.differences and take_differences(alignments.differences, rows),
    )


def _reference_order(alignments: Alignments) -> Ids:
    if alignments.reference_order is not None:
        return alignments.reference_order
    lengths = np.diff(alignments.reference.offsets)
    return concatenated_ranges(0 * lengths, lengths).astype(np.int32)


def join_alignments(batches: Sequence[Alignments]) -> Alignments:
    """Concatenate batches that share a vocabulary."""
    is_reordered = any(batch.reference_order is not None for batch in batches)
    return Alignments(
        batches[0].vocabulary,
        join_tokens([batch.reference for batch in batches]),
        join_tokens([batch.hypothesis for batch in batches]),
        *_join([(batch.ops, batch.op_offsets) for batch in batches]),
        np.concatenate([batch.counts for batch in batches]),
        reference_order=np.concatenate([*map(_reference_order, batches)]) if is_reordered else None,
        differences=_join_differences(batches),
    )
