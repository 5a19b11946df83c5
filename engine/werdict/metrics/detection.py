"""Precision, recall and F1, for metrics that count what each side has and what both have."""

from collections.abc import Mapping
from typing import Any, cast

from werdict.model.counts import ratio
from werdict.model.schemas.analysis import DetectionScore
from werdict.model.tally import Tally

_COUNTS = ("reference_count", "hypothesis_count", "hits")


def detection_quotients(counts: Mapping[str, Any], prefix: str = "") -> dict[str, tuple[Any, Any]]:
    """Return each figure's numerator and denominator, from a job's counts or from arrays of them."""
    ref, hyp, hits = (counts[name] for name in _COUNTS)
    return {
        f"{prefix}recall": (hits, ref),
        f"{prefix}precision": (hits, hyp),
        f"{prefix}f1": (2 * hits, ref + hyp),
    }


def detection_score(counts: Tally) -> DetectionScore:
    rates = {name: ratio(*terms) for name, terms in detection_quotients(counts).items()}
    return cast(DetectionScore, {name: counts[name] for name in _COUNTS} | rates)


def worst_first(analysis: Tally) -> list[str]:
    """Order the entries' names by their misses and false alarms."""

    def key(name: str) -> tuple[int, str]:
        ref, hyp, hits = (analysis[name][count] for count in _COUNTS)
        return 2 * hits - ref - hyp, name

    return sorted(analysis, key=key)
