"""Sampling units for a job that is one long utterance, such as an unsegmented call."""

from collections.abc import Sequence

import numpy as np

from werdict.model.options import Unit
from werdict.model.ragged import Integers
from werdict.model.schemas.result import Sampling
from werdict.uncertainty.error_positions import PlacedErrors
from werdict.uncertainty.jackknife import Sample

# Neighbouring errors share a speaker and a topic, so a stretch spans most of a minute at least, and a
# longer text gets longer stretches, not more of them.
_SHORTEST = {"word": 100, "character": 500}
_FEWEST, _MOST = 5, 30


def stretch_count(lengths: Integers, unit: Unit) -> int:
    """Return how many stretches a job with these reference lengths is cut into, or 0 for none."""
    count = min(int(lengths[0]) // _SHORTEST[unit], _MOST)
    return count if len(lengths) == 1 and count >= _FEWEST else 0


def sample_stretches(
    systems: Sequence[PlacedErrors], length: int, count: int
) -> tuple[list[Sample], Sampling]:
    """Count each system's errors in the same stretches of about equal length."""
    cuts = _cuts(systems, length, count)
    lengths = np.diff(cuts, prepend=0, append=length).astype(np.float64)
    errors = (
        np.bincount(np.searchsorted(cuts, some.positions, "right"), minlength=count) for some in systems
    )
    samples = [Sample(some.astype(np.float64), lengths, np.zeros(count, np.int64)) for some in errors]
    return samples, {"unit": "stretch", "units": count}


def _cuts(systems: Sequence[PlacedErrors], length: int, count: int) -> Integers:
    """Place each cut between two tokens that every system got right, so that it splits no errors.

    Where there is no such place nearby, it falls at the even mark. Otherwise a system that lost half the
    call would leave too few stretches to be found worse.
    """
    agreed = np.ones(length + 1, np.bool_)
    for edits in systems:
        agreed[edits.positions] = False
        agreed[edits.positions + ~edits.inserted] = False
    nearby = (np.arange(1, count) * length // count)[:, None] + np.arange(length // count // 2)
    cuts: Integers = nearby[np.arange(count - 1), agreed[nearby].argmax(axis=1)]
    return cuts
