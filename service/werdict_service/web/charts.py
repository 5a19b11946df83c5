"""The geometry of the charts. Places are percentages, so that a chart stretches but its text does not."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from werdict.model.alignments import Counts
from werdict.model.counts import errors_and_lengths
from werdict_service.schemas.jobs import JobView

# As many as have a colour and a marker of their own.
MOST_SERIES = 6

_BAND_ENDS = (0, 5, 10, 20, 50, 100)


class Scale(NamedTuple):
    """An axis with round ticks."""

    ticks: list[float]

    @classmethod
    def around(cls, *values: float | Iterable[float | Iterable[float] | None] | None) -> "Scale":
        known = list(_flattened(values)) or [0]
        low, high = min(known), max(known)
        if low == high:
            low, high = low - 0.01 if low else 0, high + 0.01
        magnitude = 10 ** math.floor(math.log10((high - low) / 5))
        step = next(size * magnitude for size in (1, 2, 5, 10) if size * magnitude >= (high - low) / 5.001)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        return cls([tick * step for tick in range(first, last + 1)])

    def at(self, value: float) -> str:
        return f"{100 * self._share(value):.2f}%"

    def down(self, value: float) -> str:
        return f"{100 - 100 * self._share(value):.2f}%"

    def span(self, bounds: Sequence[float]) -> str:
        return self.at(self.ticks[0] + bounds[1] - bounds[0])

    def _share(self, value: float) -> float:
        """What lies beyond the axis is drawn at its end."""
        return min(1, max(0, (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])))


def _flattened(values: Iterable[object]) -> Iterable[float]:
    for value in values:
        if isinstance(value, Iterable):
            yield from _flattened(value)
        elif isinstance(value, int | float):
            yield value


def histogram(counts: Counts) -> dict[str, int]:
    """How many utterances fall in each band of error rate. A band includes its upper end."""
    errors, lengths = errors_and_lengths(counts)
    within = [np.count_nonzero(100 * errors <= end * lengths) for end in _BAND_ENDS]
    names = ["No error", *(f"{low}–{high}%" for low, high in pairwise(_BAND_ENDS)), "Over 100%"]
    return dict(zip(names, np.diff([0, *within, len(errors)]).tolist(), strict=True))


class Point(NamedTuple):
    job: JobView
    x: str
    rate: float


class Trend(NamedTuple):
    """Error rates over time, of jobs that are comparable with each other."""

    # By team and system, the one that was scored last first.
    series: dict[tuple[str, str | None], list[Point]]
    rates: Scale
    dates: dict[str, str]
    shown: list[JobView]


def trend(jobs: Sequence[JobView]) -> Trend | None:
    """Of the largest set of comparable jobs: a line through others would show a change that is none."""
    groups: dict[tuple[str, str], list[tuple[JobView, float]]] = defaultdict(list)
    for job in sorted(jobs, key=lambda job: job["created_at"], reverse=True):
        if (result := job["result"]) and (rate := result["metrics"]["error_rate"]) is not None:
            groups[result["signature"], result["fingerprint"]].append((job, rate))
    rated = max(groups.values(), key=len, default=[])
    systems = list(dict.fromkeys((job["team"], job["system"]) for job, _ in rated))[:MOST_SERIES]
    rated = [(job, rate) for job, rate in rated if (job["team"], job["system"]) in systems]
    if len(rated) < 2:
        return None
    first, last = rated[-1][0]["created_at"], rated[0][0]["created_at"]
    series: dict[tuple[str, str | None], list[Point]] = {system: [] for system in systems}
    for job, rate in reversed(rated):
        share = (job["created_at"] - first) / (last - first) if last > first else 0.5
        series[job["team"], job["system"]].append(Point(job, f"{2 + 96 * share:.2f}%", rate))
    scale = Scale.around(rate for _, rate in rated)
    return Trend(series, scale, _dates(first, last), [job for job, _ in rated])


def _dates(first: datetime, last: datetime) -> dict[str, str]:
    seconds = (last - first).total_seconds()
    pattern = "%d %b %Y" if seconds > 3 * 86_400 else "%d %b %H:%M" if seconds > 180 else "%H:%M:%S"
    times = {"start": first, "middle": first + (last - first) / 2, "end": last}
    return {anchor: f"{time:{pattern}}" for anchor, time in times.items()}
