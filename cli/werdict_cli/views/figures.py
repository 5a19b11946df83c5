"""Numbers and times for a terminal: the engine's formats, with the command's words for a missing value."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from werdict.model import formatting
from werdict.model.metric_specs import require_output

if TYPE_CHECKING:
    from werdict.model.schemas.result import Sampling


def percent(rate: float | None) -> str:
    return "undefined" if rate is None else formatting.percent(rate)


def figure(value: float | None, metric: str) -> str:
    return "undefined" if value is None else formatting.figure(value, metric)


def points(difference: float | None) -> str:
    return "" if difference is None else formatting.points(difference)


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


def metric_name(metric: str, metrics: Mapping[str, object]) -> str:
    return rate_name(metrics) if metric == "error_rate" else require_output(metric).title


def probability(p_value: float | None) -> str:
    return "" if p_value is None else formatting.p_value(p_value)


def rate_name(metrics: Mapping[str, object]) -> str:
    return "WER" if "wer" in metrics else "CER"


def local_time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
