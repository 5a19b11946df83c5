"""Cutting alignments where every system agrees with the reference."""

import numpy as np

from werdict.options import Unit
from werdict.statistics.sampling import Integers

# Neighbouring errors share a speaker and a topic, so a stretch spans most of a minute at least, and a
# longer text gets longer stretches, not more of them.
_SHORTEST = {"word": 100, "character": 500}
_FEWEST, _MOST = 5, 30


def stretch_count(length: int, unit: Unit) -> int:
    """How many stretches a lone utterance of this reference length is worth."""
    count = min(length // _SHORTEST[unit], _MOST)
    return count if count >= _FEWEST else 1


def stretch_starts(cuts: Integers, length: int, unit: Unit) -> Integers:
    """Of the sorted positions where a text may be cut, those that give stretches of about equal length."""
    count = stretch_count(length, unit)
    chosen = np.searchsorted(cuts, np.arange(1, count) * length // count)
    return np.unique(np.append(0, cuts[chosen[chosen < len(cuts)]]))
