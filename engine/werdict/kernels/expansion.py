"""Replace each id by the run of ids that it stands for."""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from werdict.kernels.compiler import kernel, subroutine
from werdict.kernels.vectors import VECTOR_BYTES, load, store
from werdict.model.alignments import Ids, Offsets

# Runs are copied this many ids at a time whatever their length, to spare an unpredictable branch.
RUN_PADDING = VECTOR_BYTES // 4
# Whether a space may stand before a word, and after it.
SPACE_BEFORE, SPACE_AFTER = 1, 2
SPACE_ID = 0


@subroutine
def _total_length(ids: Ids, run_offsets: Offsets) -> int:
    total = 0
    for index in range(len(ids)):
        total += run_offsets[uint64(ids[index]) + uint64(1)] - run_offsets[uint64(ids[index])]
    return total


@subroutine
def _are_single(run_offsets: Offsets) -> bool:
    differences = 0
    for index in range(len(run_offsets)):
        differences |= run_offsets[index] ^ index
    return not differences


@subroutine
def _expand_row(ids: Ids, runs: Ids, run_offsets: Offsets, expanded: Ids, count: int) -> int:
    for index in range(len(ids)):
        start, end = run_offsets[uint64(ids[index])], run_offsets[uint64(ids[index]) + uint64(1)]
        expanded[uint64(count)] = runs[uint64(start)]
        if end - start > 1:
            _copy_run(runs, start, end, expanded, count)
        count += end - start
    return count


@subroutine
def _copy_run(runs: Ids, start: int, end: int, expanded: Ids, count: int) -> None:
    store(expanded, count, load(runs, start))
    while start + RUN_PADDING < end:
        start, count = start + RUN_PADDING, count + RUN_PADDING
        store(expanded, count, load(runs, start))


@kernel
def expand(ids: Ids, offsets: Offsets, runs: Ids, run_offsets: Offsets) -> tuple[Ids, Offsets]:
    """Replace each id by its run. This is quickest where most runs are one id long."""
    # This looks at the whole table, which is worth while only if the batch is the larger.
    if len(run_offsets) < len(ids) and _are_single(run_offsets):
        expanded = np.empty(len(ids), np.int32)
        for index in range(len(ids)):
            expanded[index] = runs[np.uint32(ids[index])]
        return expanded, offsets
    expanded = np.empty(_total_length(ids, run_offsets) + RUN_PADDING, np.int32)
    new_offsets = np.empty(len(offsets), np.int64)
    count = new_offsets[0] = 0
    for row in range(len(offsets) - 1):
        count = _expand_row(ids[offsets[row] : offsets[row + 1]], runs, run_offsets, expanded, count)
        new_offsets[row + 1] = count
    return expanded[:count], new_offsets


@kernel
def spell_out(
    ids: Ids, offsets: Offsets, runs: Ids, run_offsets: Offsets, spacing: NDArray[np.uint8]
) -> tuple[Ids, Offsets]:
    """Replace each word by its characters, with a space between two words that both allow one."""
    expanded = np.empty(_total_length(ids, run_offsets) + len(ids) + RUN_PADDING, np.int32)
    new_offsets = np.empty(len(offsets), np.int64)
    count = new_offsets[0] = 0
    for row in range(len(offsets) - 1):
        previous = 0
        for index in range(offsets[row], offsets[row + 1]):
            source = uint64(ids[uint64(index)])
            expanded[uint64(count)] = SPACE_ID
            count += (previous >> 1) & spacing[source]
            previous = spacing[source]
            start, end = run_offsets[source], run_offsets[source + uint64(1)]
            _copy_run(runs, start, end, expanded, count)
            count += end - start
        new_offsets[row + 1] = count
    return expanded[:count], new_offsets
