"""Numbers and times for a terminal: the engine's formats, with the command's words for a missing value."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from werdict.model import formatting

if TYPE_CHECKING:
    from werdict.model.schemas.result import Sampling


def percent(rate: float | None) -> str:
    return "undefined" if rate is None else formatting.percent(rate)


def figure(value: float | None, metric: str) -> str:
    return "undefined" if value is None else formatting.figure(value, metric)


def difference(value: float | None, metric: str) -> str:
    return "" if value is None else formatting.difference(value, metric)


def span(
    interval: Sequence[float] | None, sampling: "Sampling | None" = None, metric: str = "error_rate"
) -> str:
    if formatting.too_few(interval, sampling, metric):
        return formatting.too_few_units(sampling)
    return " to ".join(figure(bound, metric) for bound in interval or ())


def amount(value: float | None) -> str:
    return "" if value is None else formatting.amount(value)


def probability(p_value: float | None) -> str:
    return "" if p_value is None else formatting.p_value(p_value)


def local_time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
