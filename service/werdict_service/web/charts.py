"""The geometry of the charts. Places are percentages, so that a chart stretches but its text does not."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from werdict.model.alignments import Counts
from werdict.model.checkpoints import checkpoint_order
from werdict.model.counts import errors_and_lengths
from werdict.model.metric_specs import require_output
from werdict_service.schemas.jobs import JobView

# As many as have a colour and a marker of their own.
MOST_SERIES = 6

_MOST_LABELS = 10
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
        """Return how far along the axis a value lies. One beyond the axis is drawn at its end."""
        return min(1, max(0, (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])))


def _flattened(values: Iterable[object]) -> Iterable[float]:
    for value in values:
        if isinstance(value, Iterable):
            yield from _flattened(value)
        elif isinstance(value, int | float):
            yield value


def histogram(counts: Counts) -> dict[str, int]:
    """Count the utterances in each band of error rate. A band includes its upper end."""
    errors, lengths = errors_and_lengths(counts)
    within = [np.count_nonzero(100 * errors <= end * lengths) for end in _BAND_ENDS]
    names = ["No error", *(f"{low}–{high}%" for low, high in pairwise(_BAND_ENDS)), "Over 100%"]
    return dict(zip(names, np.diff([0, *within, len(errors)]).tolist(), strict=True))


class Dot(NamedTuple):
    row: Mapping[str, Any]
    x: str
    amount: float
    value: float
    # Whether another system is at least as good on both counts, and better on one.
    is_beaten: bool


class TradeOff(NamedTuple):
    """Systems' speed or cost against the metric that ranks them."""

    dots: list[Dot]
    values: Scale
    # The amounts along the bottom, by their place.
    ticks: dict[str, float]


def trade_off(rows: Sequence[Mapping[str, Any]], field: str, key: str, metric: str) -> TradeOff | None:
    """Chart `rtfx` or `cost_per_hour`, on a logarithmic axis if the amounts differ over thirtyfold."""
    known = [(row, row[field], row[key]) for row in rows if row[field] is not None and row[key] is not None]
    if len(known) < 2:
        return None
    amounts = [amount for _, amount, _ in known]
    if max(amounts) > 30 * min(amounts) > 0:
        places = list(map(math.log10, amounts))
        low, high = math.floor(min(places)), math.ceil(max(places))
        step = math.ceil((high - low) / 6)
        axis = Scale([*range(low, high + step, step)])
        ticks = {axis.at(power): 10.0**power for power in axis.ticks}
    else:
        places, axis = amounts, Scale.around(0, amounts)
        ticks = {axis.at(tick): tick for tick in axis.ticks}
    sign = require_output(metric).sign
    losses = [(-amount if field == "rtfx" else amount, sign * value) for _, amount, value in known]
    dots = [
        Dot(row, axis.at(place), amount, value, any(_beats(other, own) for other in losses))
        for (row, amount, value), place, own in zip(known, places, losses, strict=True)
    ]
    return TradeOff(dots, Scale.around(dot.value for dot in dots), ticks)


def _beats(first: tuple[float, float], second: tuple[float, float]) -> bool:
    return first != second and first[0] <= second[0] and first[1] <= second[1]


class Point(NamedTuple):
    job: JobView
    x: str
    rate: float


class Trend(NamedTuple):
    """Error rates over time or checkpoints, of jobs that are comparable with each other."""

    # By team and system, the one that was scored last first.
    series: dict[tuple[str, str | None], list[Point]]
    rates: Scale
    # The times or checkpoints along the bottom, by their place.
    labels: dict[str, str]
    shown: list[JobView]
    by_checkpoint: bool
    # How many more systems there are than are drawn.
    undrawn: int


def trend(jobs: Sequence[JobView], by_checkpoint: bool = False) -> Trend | None:
    """Chart the largest set of comparable jobs. A line through others would show a change that is none."""
    groups: dict[tuple[str, str], list[tuple[JobView, float]]] = defaultdict(list)
    for job in sorted(jobs, key=lambda job: job["created_at"], reverse=True):
        if (result := job["result"]) and (rate := result["metrics"]["error_rate"]) is not None:
            groups[result["signature"], result["fingerprint"]].append((job, rate))
    rated = max(groups.values(), key=len, default=[])
    every = list(dict.fromkeys((job["team"], job["system"]) for job, _ in rated))
    systems = every[:MOST_SERIES]
    rated = [(job, rate) for job, rate in rated if (job["team"], job["system"]) in systems]
    if by_checkpoint:
        # Of two runs of one checkpoint, the later stands.
        latest = {
            (job["team"], job["system"], job["checkpoint"]): (job, rate) for job, rate in reversed(rated)
        }
        rated = [point for (_, _, checkpoint), point in latest.items() if checkpoint]
        rated.sort(key=lambda point: checkpoint_order(point[0]["checkpoint"]), reverse=True)
    if len(rated) < 2:
        return None
    shown = [job for job, _ in reversed(rated)]
    shares, labels = _checkpoint_axis(shown) if by_checkpoint else _time_axis(shown)
    series: dict[tuple[str, str | None], list[Point]] = {system: [] for system in systems}
    for (job, rate), share in zip(reversed(rated), shares, strict=True):
        series[job["team"], job["system"]].append(Point(job, _across(share), rate))
    series = {system: points for system, points in series.items() if points}
    return Trend(
        series,
        Scale.around(rate for _, rate in rated),
        labels,
        shown,
        by_checkpoint,
        len(every) - len(systems),
    )


def _across(share: float) -> str:
    return f"{2 + 96 * share:.2f}%"


def _checkpoint_axis(jobs: Sequence[JobView]) -> tuple[list[float], dict[str, str]]:
    names = list(dict.fromkeys(job["checkpoint"] or "" for job in jobs))
    shares = {name: place / max(1, len(names) - 1) for place, name in enumerate(names)}
    labelled = names[:: -math.ceil(len(names) / _MOST_LABELS)][::-1]
    return [shares[job["checkpoint"] or ""] for job in jobs], {
        _across(shares[name]): name for name in labelled
    }


def _time_axis(jobs: Sequence[JobView]) -> tuple[list[float], dict[str, str]]:
    first, length = jobs[0]["created_at"], jobs[-1]["created_at"] - jobs[0]["created_at"]
    seconds = length.total_seconds()
    pattern = "%d %b %Y" if seconds > 3 * 86_400 else "%d %b %H:%M" if seconds > 180 else "%H:%M:%S"
    labels = {_across(share): f"{first + share * length:{pattern}}" for share in (0, 0.5, 1)}
    return [(job["created_at"] - first) / length if length else 0.5 for job in jobs], labels
