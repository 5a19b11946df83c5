"""Figures and names as the pages write them."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, get_args

from pydantic.fields import FieldInfo

from werdict.model import formatting
from werdict.model.metric_specs import metric_title

UNDEFINED = "n/a"


def percent(rate: float | None) -> str:
    return UNDEFINED if rate is None else formatting.percent(rate).replace("-", "−")


def figure(value: float | None, metric: str) -> str:
    return UNDEFINED if value is None else formatting.figure(value, metric).replace("-", "−")


def points(difference: float | None) -> str:
    return UNDEFINED if difference is None else formatting.points(difference).replace("-", "−", 1)


def round_percent(rate: float) -> str:
    return f"{round(100 * rate, 6):g}".replace("-", "−")


def p_value(value: float | None) -> str:
    return UNDEFINED if value is None else formatting.p_value(value).replace("<", "< ")


def moment(time: datetime) -> str:
    return f"{time.day} {time:%b %Y, %H:%M}"


def job_title(job: Mapping[str, Any]) -> str:
    return str(job["name"] or job["system"] or f"Job {job['id'][:8]}")


def choices(field: FieldInfo) -> tuple[str, ...]:
    """The values of a Literal, also where it is optional or stands in a tuple."""
    arguments = get_args(field.annotation)
    return get_args(arguments[0]) or arguments


FILTERS: dict[str, Callable[..., Any]] = {
    "percent": percent,
    "figure": figure,
    "metric_title": metric_title,
    "points": points,
    "round_percent": round_percent,
    "p_value": p_value,
    "number": "{:,}".format,
    "counted": formatting.counted,
    "units": formatting.counted_units,
    "moment": moment,
    "job_title": job_title,
    "choices": choices,
}
