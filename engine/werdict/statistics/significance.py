"""The four tests that NIST's sc_stats reports, all two-sided."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from werdict.model.ragged import Floats, Integers, offsets_of
from werdict.model.schemas.comparison import MatchedPairsTest, McNemarTest, SignTest, WilcoxonTest
from werdict.uncertainty.error_positions import PlacedErrors
from werdict.uncertainty.jackknife import Sample

# NIST's segments are parted by this many tokens in a row that both systems got right.
_BOUNDARY = 2
# Above this many units, the normal approximation to Wilcoxon's statistic is good.
_EXACT_UNITS = 25


def matched_pairs(systems: Sequence[PlacedErrors], lengths: Integers) -> MatchedPairsTest:
    gains = _gains_by_segment(systems, lengths)
    mean = float(gains.mean()) if len(gains) else None
    deviation = float(gains.std(ddof=1)) if len(gains) > 1 else None
    # Without spread there is no z, unless there is no difference either.
    z = mean / deviation * len(gains) ** 0.5 if mean and deviation else None if mean else 0.0
    return {
        "segments": len(gains),
        "mean": mean,
        "standard_deviation": deviation,
        "z": z,
        "p_value": None if z is None else float(2 * stats.norm.sf(abs(z))),
    }


def _gains_by_segment(systems: Sequence[PlacedErrors], lengths: Integers) -> Floats:
    """Return the baseline's errors minus the candidate's, in each segment that has any."""
    # With a boundary's worth of room after each utterance, no segment reaches into the next.
    firsts = offsets_of(lengths + _BOUNDARY)
    # One integer for each error, so that a plain sort orders them: place, then width, then system.
    keys = [
        (firsts[edits.rows] + edits.positions) << 2 | ~edits.inserted << 1 | system
        for system, edits in enumerate(systems)
    ]
    errors = np.sort(np.concatenate(keys))
    starts = errors >> 2
    ends = starts + (errors >> 1 & 1)
    segments = np.cumsum(starts - np.append(-_BOUNDARY, ends[:-1]) >= _BOUNDARY) - 1
    return np.bincount(segments, 1 - 2 * (errors & 1)).astype(np.float64, copy=False)


def mcnemar(baseline_errors: Integers, candidate_errors: Integers) -> McNemarTest:
    cells = np.bincount(2 * np.sign(baseline_errors) + np.sign(candidate_errors), minlength=4)
    both_right, only_baseline, only_candidate, both_wrong = cells.tolist()
    return {
        "both_right": both_right,
        "only_baseline_right": only_baseline,
        "only_candidate_right": only_candidate,
        "both_wrong": both_wrong,
        "p_value": _binomial(only_baseline, only_candidate),
    }


def rate_changes(baseline: Sample, candidate: Sample) -> Floats:
    """Return each unit's change of rate. There is one division, so that equal changes tie exactly."""
    wholes = baseline.lengths * candidate.lengths
    parts = candidate.errors * baseline.lengths - baseline.errors * candidate.lengths
    return parts[wholes > 0] / wholes[wholes > 0]


def sign(changes: Floats) -> SignTest:
    better, worse = int((changes < 0).sum()), int((changes > 0).sum())
    ties = len(changes) - better - worse
    return {"better": better, "worse": worse, "ties": ties, "p_value": _binomial(better, worse)}


def wilcoxon(changes: Floats) -> WilcoxonTest:
    if not len(changes):
        return {"statistic": None, "z": None, "p_value": 1.0}
    # Newer releases of SciPy call this method `asymptotic`, and take both names.
    approximate = stats.wilcoxon(changes, zero_method="zsplit", method="approx")
    p_value = _exact_signed_ranks(changes) if len(changes) <= _EXACT_UNITS else approximate.pvalue
    return {
        "statistic": float(approximate.statistic),
        "z": float(approximate.zstatistic),
        "p_value": float(p_value),
    }


def _exact_signed_ranks(changes: Floats) -> float:
    """Return the p-value over every choice of signs. SciPy's exact method allows no ties or zeros."""
    # Doubled, so that the shared rank of a tie is whole.
    ranks = (2 * stats.rankdata(abs(changes))).astype(int)
    chances = np.ones(1)
    for rank in ranks[changes != 0]:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    smaller = min(ranks[changes < 0].sum(), ranks[changes > 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))


def _binomial(first: int, second: int) -> float:
    return float(stats.binomtest(first, first + second).pvalue) if first + second else 1.0
