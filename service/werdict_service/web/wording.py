"""Figures and names as the pages write them."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, get_args

from pydantic.fields import FieldInfo

from werdict.analysis.speed import read_amount, rtfx_of
from werdict.model import formatting
from werdict.model.metric_specs import EXTRA_OUTPUTS, metric_title, require_output
from werdict.model.schemas.result import Sampling
from werdict_service.web import directions, messages, naming

UNDEFINED = "n/a"


def _for_pages(write: Callable[..., str]) -> Callable[..., str]:
    """Make one of the engine's formats take an undefined value, and write a true minus sign."""

    def written(value: float | None, *metric: str) -> str:
        return UNDEFINED if value is None else re.sub("^-", "−", write(value, *metric))

    return written


figure = _for_pages(formatting.figure)


def interval(bounds: Sequence[float] | None, sampling: Sampling | None, metric: str) -> str:
    if formatting.too_few(bounds, sampling, metric):
        return formatting.too_few_units(sampling)
    return (
        f"{figure(bounds[0], metric).removesuffix('%')} – {figure(bounds[1], metric)}"
        if bounds
        else UNDEFINED
    )


def useful_interval(estimate: Mapping[str, Any], metric: str = "error_rate") -> Sequence[float] | None:
    """Return the interval to draw. One that is too wide would squeeze all else into a corner of the chart."""
    bounds: Sequence[float] | None = estimate["interval"]
    return None if formatting.too_few(bounds, estimate["sampling"], metric) else bounds


def tick(value: float, metric: str, unit: str) -> str:
    return (
        f"{round(value, 6):g}".replace("-", "−")
        if require_output(metric).format
        else round_percent(value) + unit
    )


def other_metrics(rows: Sequence[Mapping[str, Any]], metric: str) -> list[str]:
    """Return the first few metrics that all rows of a ranking have beside the one that it goes by."""
    names = [name for name in ("error_rate", *EXTRA_OUTPUTS) if name != metric]
    is_by_word = all("wer" in row["metrics"] for row in rows)
    return [n for n in names if all(n in row["metrics"] for row in rows) and (n != "cer" or is_by_word)][:3]


def speed_and_cost(job: Mapping[str, Any]) -> list[tuple[str, float, str]]:
    """Return the title, value and meaning of a job's speed and cost, where it has them."""
    figures = [
        (
            "RTFx",
            rtfx_of(job["result"].get("speed"), job["metadata"]),
            "Seconds of audio recognized in one second.",
        ),
        ("Cost an hour", read_amount(job["metadata"].get("cost_per_hour")), "For an hour of audio."),
    ]
    return [(title, value, meaning) for title, value, meaning in figures if value is not None]


def row_title(row: Mapping[str, Any]) -> str:
    """Return the name of a leaderboard's row."""
    return " ".join(
        filter(None, [row["system"] or row["name"] or f"Job {row['job'][:8]}", row["checkpoint"]])
    )


def round_percent(rate: float) -> str:
    return f"{round(100 * rate, 6):g}".replace("-", "−")


def p_value(value: float | None) -> str:
    return UNDEFINED if value is None else formatting.p_value(value).replace("<", "< ")


def moment(time: datetime) -> str:
    return f"{time.day} {time:%b %Y, %H:%M}"


def choices(field: FieldInfo) -> tuple[str, ...]:
    """Return the values of a Literal field, also where it is optional or stands in a tuple."""
    arguments = get_args(field.annotation)
    return get_args(arguments[0]) or arguments


FILTERS: dict[str, Callable[..., Any]] = {
    "percent": _for_pages(formatting.percent),
    "figure": figure,
    "metric_title": metric_title,
    "metric_name": lambda metric: require_output(metric).title,
    "metric_noun": formatting.metric_noun,
    "points": _for_pages(formatting.points),
    "difference": _for_pages(formatting.difference),
    "change_in": _for_pages(formatting.change_in),
    "amount": _for_pages(formatting.amount),
    "interval": interval,
    "useful_interval": useful_interval,
    "tick": tick,
    "other_metrics": other_metrics,
    "speed_and_cost": speed_and_cost,
    "row_title": row_title,
    "round_percent": round_percent,
    "p_value": p_value,
    "number": "{:,}".format,
    "counted": formatting.counted,
    "units": formatting.counted_units,
    "moment": moment,
    "job_title": naming.job_title,
    "distinct_titles": naming.distinct_titles,
    "rules": naming.rules,
    "counted_unit": naming.counted_unit,
    "in_page_words": messages.in_page_words,
    "direction": directions.direction,
    "isolated": directions.isolated,
    "choices": choices,
}
