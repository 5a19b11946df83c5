"""The tables of a job, a comparison and a ranking, as lists of records for CSV."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, cast

from werdict.errors import InputError
from werdict.exports.files import CSV, Export, text_file
from werdict.exports.tables import record_table
from werdict.model.schemas.analysis import Slices
from werdict.results.result import Result

Records = Sequence[Mapping[str, Any]]

_COMPARISON_TABLES = ("slices", "tests", "utterances", "words")


def export_table(
    result: Result, table: str, name: str = "werdict", by: str | None = None, metric: str = "error_rate"
) -> Export:
    """Return one of a job's tables: `metrics`, `slices`, `speakers`, or a list of its error analysis."""
    own: dict[str, Callable[[], Records]] = {
        "metrics": lambda: [{**result.metrics.to_dict(), **result.estimate(), **(result.speed or {})}],
        "slices": lambda: _slices(result, by, metric),
    }
    if "cpwer" in result.metrics.extras:
        own["speakers"] = lambda: [
            {"recording": recording["recording"], **match}
            for recording in result.to_dict()["speakers"]["recordings"]
            for match in recording["matching"]
        ]
    if table in own:
        return export_records(own[table](), f"{name}-{table}")
    analysis = cast(Mapping[str, Any], result.error_analysis(None))
    lists = {key: value for key, value in analysis.items() if isinstance(value, list)}
    _require_table(table, [*own, *lists])
    return export_records(lists[table], f"{name}-{table}")


def export_comparison(comparison: Mapping[str, Any], table: str | None, name: str = "comparison") -> Export:
    """Return one of a comparison's tables: `summary` by default, or `slices`, `utterances` and so on."""
    tables = {
        "summary": [{key: value for key, value in comparison.items() if key not in _COMPARISON_TABLES}],
        "slices": [{"by": one["by"], **item} for one in comparison["slices"] for item in one["items"]],
        "tests": [{"test": test, **figures} for test, figures in comparison["tests"].items()],
    } | {
        key: [*comparison[key]["most_worsened"], *comparison[key]["most_improved"]]
        for key in ("utterances", "words")
    }
    _require_table(table := table or "summary", list(tables))
    return export_records(tables[table], f"{name}-{table}")


def export_records(records: Records, name: str) -> Export:
    return text_file(CSV, f"{name}.csv", record_table(records))


def every_slicing(result: Result, metric: str, limit: int | None = None) -> Iterator[Slices]:
    """Yield the slices by each key that does not split what the metric counts."""
    for key in result.slice_keys:
        try:
            yield result.slices(key, limit=limit, metric=metric)
        except InputError as fault:
            if fault.field != "by":
                raise


def _slices(result: Result, by: str | None, metric: str) -> Records:
    return [
        {"by": found["by"], "value": item["value"], "utterances": item["utterances"], **item["metrics"]}
        | {"interval": item["interval"], "sampling": item["sampling"], "small": item["small"]}
        for found in ([result.slices(by, metric=metric)] if by else every_slicing(result, metric))
        for item in found["items"]
    ]


def _require_table(table: str, names: list[str]) -> None:
    if table not in names:
        remedy = f"The tables are: {', '.join(names)}."
        raise InputError("unknown_format", f"There is no table {table[:80]!r} here.", remedy, field="table")
