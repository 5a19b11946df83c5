"""Replace each id by the run of ids that it stands for."""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from werdict.alignments import Ids, Offsets
from werdict.kernels.compiler import kernel, subroutine

# Runs are copied this many ids at a time whatever their length, to spare an unpredictable branch.
RUN_PADDING = 8
# Whether a space may stand before a word, and after it.
SPACE_BEFORE, SPACE_AFTER = 1, 2
SPACE_ID = 0


@subroutine
def _total_length(ids: Ids, run_offsets: Offsets) -> int:
    total = 0
    for source in ids:
        total += run_offsets[uint64(source + 1)] - run_offsets[uint64(source)]
    return total


@kernel
def expand(ids: Ids, offsets: Offsets, runs: Ids, run_offsets: Offsets) -> tuple[Ids, Offsets]:
    """For runs that are mostly one id long."""
    expanded = np.empty(_total_length(ids, run_offsets) + 1, np.int32)
    new_offsets = np.zeros_like(offsets)
    count = 0
    for row in range(len(offsets) - 1):
        for index in range(offsets[row], offsets[row + 1]):
            source = uint64(ids[uint64(index)])
            start = run_offsets[source]
            length = run_offsets[source + uint64(1)] - start
            expanded[uint64(count)] = runs[uint64(start)]
            for done in range(1, length):
                expanded[uint64(count + done)] = runs[uint64(start + done)]
            count += length
        new_offsets[row + 1] = count
    return expanded[:count], new_offsets


@kernel
def spell_out(
    ids: Ids, offsets: Offsets, runs: Ids, run_offsets: Offsets, spacing: NDArray[np.uint8]
) -> tuple[Ids, Offsets]:
    """For words as characters, with a space between two words that both allow one."""
    expanded = np.empty(_total_length(ids, run_offsets) + len(ids) + RUN_PADDING, np.int32)
    new_offsets = np.zeros_like(offsets)
    count = 0
    for row in range(len(offsets) - 1):
        previous = 0
        for index in range(offsets[row], offsets[row + 1]):
            source = uint64(ids[uint64(index)])
            expanded[uint64(count)] = SPACE_ID
            count += (previous >> 1) & spacing[source]
            previous = spacing[source]
            start, end = run_offsets[source], run_offsets[source + uint64(1)]
            while start < end:
                for done in range(RUN_PADDING):
                    expanded[uint64(count) + uint64(done)] = runs[uint64(start) + uint64(done)]
                count += min(end - start, RUN_PADDING)
                start += RUN_PADDING
        new_offsets[row + 1] = count
    return expanded[:count], new_offsets
