"""How systems stand on a suite."""

import time
from collections.abc import Iterator, Mapping
from typing import cast

from werdict.analysis.speed import pooled_rtfx
from werdict.model.checkpoints import checkpoint_order
from werdict.model.formatting import merged_warnings, metric_noun
from werdict.model.metric_specs import require_output
from werdict.model.schemas.comparison import Standing
from werdict.model.schemas.result import ResultDict
from werdict.statistics.ranking import UNRANKED, mean, mean_interval, rank_by_mean
from werdict_service.context import Context
from werdict_service.operations.entrants import (
    first_of_each_system,
    highest_checkpoints,
    list_entrants,
    score_entrants,
    suite_bytes,
    unavailable_notice,
)
from werdict_service.operations.measuring import (
    Measured,
    estimate_of,
    measure_jobs,
    running_costs,
)
from werdict_service.operations.runs import MOST_RUNS, load_scores
from werdict_service.operations.suites import OpenSuite, open_suite
from werdict_service.schemas.datasets import RankingQuery
from werdict_service.schemas.suites import (
    SuiteLeaderboard,
    SuiteScore,
)
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.catalog.suites import Entrant
from werdict_store.models import Job
from werdict_store.stored_jobs import load_results

_MOST_WARNINGS = 20
# An entrant's jobs, by the names of the datasets.
_Row = dict[str, Job]


def get_suite_leaderboard(
    context: Context, caller: Caller, team: str, name: str, query: RankingQuery
) -> SuiteLeaderboard:
    """Rank systems by their plain mean. A row never mixes checkpoints."""
    deadline, metric, sign = time.monotonic() + query.wait, query.metric, require_output(query.metric).sign
    suite = open_suite(context, caller, team, name)
    teams = list_entrants(context, caller, suite)
    wanted = highest_checkpoints(teams) if query.checkpoints == "highest" else teams.keys()
    scores = score_entrants(context, caller, suite, wanted, deadline)
    measured = {
        name: measure_jobs(
            context, caller, version, load_scores(context, caller, scores[name], MOST_RUNS), metric, deadline
        )
        for name, version in suite.versions.items()
    }
    rows: dict[Entrant, _Row] = {}
    for name, found in measured.items():
        for job in found.values:
            rows.setdefault(Entrant(job.team_id, job.system or "", job.checkpoint), {})[name] = job
    values = {job: value for found in measured.values() for job, value in found.values.items()}
    averaged = [name for name, found in measured.items() if set(found.values.values()) != {None}]
    averages = {
        entrant: average
        for entrant, row in rows.items()
        if not suite.unavailable
        and row.keys() == measured.keys()
        and (average := mean([values[row[name]] for name in averaged])) is not None
    }
    by_checkpoint = sorted(rows, key=lambda one: checkpoint_order(one.checkpoint), reverse=True)
    order = sorted(
        by_checkpoint, key=lambda one: (one not in averages, sign * averages.get(one, 0), one.system)
    )
    shown = (first_of_each_system(order) if query.checkpoints == "best" else order)[: query.limit]
    ranked = [entrant for entrant in shown if entrant in averages]
    with context.unpacked.holding(suite_bytes(suite)):
        columns = (load_results(context.database, [rows[one][name] for one in ranked]) for name in averaged)
        standings = dict(zip(ranked, rank_by_mean(columns, metric), strict=True))
        items = [
            _item(context, rows[entrant], values, averaged, metric, standings.get(entrant, UNRANKED))
            for entrant in shown
        ]
    return {
        "suite": suite.id,
        "metric": metric,
        "checkpoints": query.checkpoints,
        "columns": [
            {
                "name": name,
                "dataset": str(DatasetName.of(version)),
                "signature": scores[name].signature,
                "in_average": name in averaged,
            }
            for name, version in suite.versions.items()
        ],
        "items": items,
        "pending": [run for found in measured.values() for run in found.pending],
        "unranked": [
            {**run, "reason": f"{name}: {run['reason']}"}
            for name, found in measured.items()
            for run in found.unranked
        ],
        "warnings": list(_warnings(suite, measured, averaged, metric))[:_MOST_WARNINGS],
        "next_cursor": None,
    }


def _item(
    context: Context,
    row: _Row,
    values: Mapping[Job, float | None],
    averaged: list[str],
    metric: str,
    standing: Standing,
) -> SuiteScore:
    first, costs = next(iter(row.values())), list(map(running_costs, row.values()))
    jobs = [row[name] for name in averaged] if standing["rank"] else []
    intervals = [estimate_of(context, job, metric)["interval"] for job in jobs]
    speeds = [cast(ResultDict, job.result).get("speed") for job in row.values()]
    return {
        "rank": standing["rank"],
        "team": first.team.name,
        "system": first.system or "",
        "checkpoint": first.checkpoint,
        "average": standing["value"],
        "interval": mean_interval([values[job] for job in jobs], intervals),
        "difference": standing["difference"],
        "p_value": standing["p_value"],
        "tied_with_best": standing["tied_with_best"],
        "rtfx": pooled_rtfx(
            [one["rtfx"] for one in costs], [one["audio_seconds"] if one else None for one in speeds]
        ),
        "cost_per_hour": mean([one["cost_per_hour"] for one in costs]),
        "datasets": {name: values[job] for name, job in row.items()},
        "jobs": {name: job.id for name, job in row.items()},
    }


def _warnings(
    suite: OpenSuite, measured: Mapping[str, Measured], averaged: list[str], metric: str
) -> Iterator[str]:
    if suite.unavailable:
        yield f"{unavailable_notice(suite)} So no system is ranked."
    for name in measured:
        if name not in averaged:
            yield f"{name}: The {metric_noun(metric)} is undefined there, so it is left out of the mean."
    for name, found in measured.items():
        own = ((job.system or "", cast(ResultDict, job.result)["warnings"]) for job in found.values)
        yield from (f"{name}: {warning}" for warning in merged_warnings(own))
