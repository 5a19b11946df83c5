"""Which cells of its table the search for an interleaving fills."""

from math import isqrt

import numpy as np

from werdict.kernels.interleaving import LANES, Corridor, Tracks
from werdict.model.alignments import Ids
from werdict.model.ragged import Integers

_CELLS_A_LEVEL = 1 << 18
# Each level's first and last column.
Columns = tuple[Integers, Integers]


def band(words: int, columns: int, errors: int) -> Columns:
    """Return all the columns that an alignment with so many errors can reach."""
    detour = (errors - abs(columns - words)) // 2
    first = np.arange(words + 1) + min(columns - words, 0) - detour
    return first.clip(0, columns), (first + abs(columns - words) + 2 * detour).clip(0, columns)


def around(path: Ids | Integers, columns: int, radius: int) -> Columns:
    """Return the columns within a radius of a path, which gives the column at which each word ends."""
    entries = np.concatenate([[0], path, [columns]])
    return (entries[:-1] - radius).clip(0), (entries[1:] + radius).clip(max=columns)


def _widths(columns: Columns) -> Integers:
    widths: Integers = ((columns[1] - columns[0]) // LANES + 1) * LANES
    return widths


def cells_needed(tracks: Tracks, columns: Columns) -> float:
    """Return how many cells suffice to keep every state."""
    return float((tracks.most_states * _widths(columns)).sum())


def corridor_within(cells: int, tracks: Tracks, columns: Columns) -> Corridor:
    """Keep all of a level's states where they are few, and elsewhere as many as the cells allow."""
    widths = _widths(columns)
    wanted = np.minimum(tracks.most_states, np.maximum(_CELLS_A_LEVEL // widths, 1)).astype(np.int64)
    low, high = 1, int(wanted.max())
    if wanted @ widths <= cells:
        low = high
    while high > low * 1.1:
        middle = isqrt(low * high) + 1
        low, high = (middle, high) if np.minimum(wanted, middle) @ widths <= cells else (low, middle - 1)
    return Corridor(*columns, np.minimum(wanted, low))
