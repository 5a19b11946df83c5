"""A second method for alignment in time, which shares no code with the first.

It finds the heaviest chain of overlapping pairs, with a Fenwick tree over each reference sequence.
"""

import numpy as np
from numpy import uint64

from werdict.kernels.compiler import kernel
from werdict.kernels.timed import Timed
from werdict.model.ragged import Integers


@kernel
def _in_reach(reference: Timed, hypothesis: Timed) -> tuple[Integers, Integers, Integers]:
    """Sort the reference's words by their starts, and return the range that each other word can overlap."""
    by_start = np.argsort(reference.starts, kind="mergesort")
    reach = reference.ends[by_start]
    for place in range(1, len(reach)):
        reach[place] = max(reach[place], reach[place - 1])
    lows = np.searchsorted(reach, hypothesis.starts, side="right")
    return by_start, lows, np.searchsorted(reference.starts[by_start], hypothesis.ends)


def pairs_in_reach(reference: Timed, hypothesis: Timed) -> int:
    _, lows, highs = _in_reach(reference, hypothesis)
    return int((highs - lows).clip(0).sum())


@kernel
def heaviest_chains(
    reference: Timed, hypothesis: Timed, hit: int, substitution: int, only_partners: bool
) -> Integers:
    """Return the best gain of each pair of sequences, or only of those that have the same place."""
    gains = np.zeros((len(reference.offsets) - 1, len(hypothesis.offsets) - 1), np.int64)
    (by_start, lows, highs), size = _in_reach(reference, hypothesis), len(reference.ids)
    sequences = np.searchsorted(reference.offsets, np.arange(size), side="right") - 1
    words, chains = np.empty(size, np.int64), np.empty(size, np.int64)
    for stream in range(gains.shape[1]):
        trees = np.zeros(size, np.int64)
        for other in range(hypothesis.offsets[stream], hypothesis.offsets[stream + 1]):
            found = 0
            for word in by_start[lows[other] : highs[other]]:
                if reference.ends[word] > hypothesis.starts[other] and (
                    not only_partners or sequences[word] == stream
                ):
                    base, before = reference.offsets[sequences[word]], 0
                    node = word - base
                    while node:
                        before = max(before, trees[uint64(base + node - 1)])
                        node &= node - 1
                    words[found] = word
                    chains[found] = before + (
                        hit if reference.ids[word] == hypothesis.ids[other] else substitution
                    )
                    found += 1
            for pair in range(found):
                sequence, chain = sequences[words[pair]], chains[pair]
                base, end = reference.offsets[sequence], reference.offsets[sequence + 1]
                gains[sequence, stream] = max(gains[sequence, stream], chain)
                node = words[pair] - base + 1
                while base + node <= end and trees[uint64(base + node - 1)] < chain:
                    trees[uint64(base + node - 1)] = chain
                    node += node & -node
    return gains
