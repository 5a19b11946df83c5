"""Numbers and times for a terminal: the engine's formats, with the command's words for a missing value."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from werdict.model import formatting


def percent(rate: float | None) -> str:
    return "undefined" if rate is None else formatting.percent(rate)


def figure(value: float | None, metric: str) -> str:
    return "undefined" if value is None else formatting.figure(value, metric)


def points(difference: float | None) -> str:
    return "" if difference is None else formatting.points(difference)


def span(interval: Sequence[float] | None) -> str:
    return " to ".join(map(percent, interval or ()))


def probability(p_value: float | None) -> str:
    return "" if p_value is None else formatting.p_value(p_value)


def rate_name(metrics: Mapping[str, object]) -> str:
    return "WER" if "wer" in metrics else "CER"


def local_time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
