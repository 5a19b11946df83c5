"""How systems stand on a suite, and whether one passes its gate."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import cast

from werdict.analysis.speed import pooled_rtfx
from werdict.errors import first_few
from werdict.model.checkpoints import checkpoint_order
from werdict.model.formatting import counted, merged_warnings, metric_noun
from werdict.model.metric_specs import require_output
from werdict.model.schemas.comparison import Standing
from werdict.model.schemas.result import ResultDict
from werdict.statistics.gate import Run as JudgedRun
from werdict.statistics.gate import Trial, judge, refuse
from werdict.statistics.ranking import UNRANKED, mean, mean_interval, rank_by_mean
from werdict_service.context import Context
from werdict_service.operations.comparisons import judged_run
from werdict_service.operations.jobs import read_job
from werdict_service.operations.measuring import (
    Measured,
    awaited,
    estimate_of,
    job_with_metrics,
    measure_jobs,
    pair_with_metrics,
    running_costs,
)
from werdict_service.operations.results import BYTES_AN_UTTERANCE
from werdict_service.operations.runs import MOST_RUNS, Scores, latest_of_each, load_scores, score_runs
from werdict_service.operations.suites import OpenSuite, open_suite
from werdict_service.problems import Problem
from werdict_service.schemas.datasets import RankingQuery
from werdict_service.schemas.suites import (
    JudgedSystem,
    SuiteGateBody,
    SuiteGateView,
    SuiteLeaderboard,
    SuiteScore,
    SystemChoice,
)
from werdict_store.catalog import suites
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.catalog.runs import Run
from werdict_store.catalog.suites import Entrant
from werdict_store.models import UNFINISHED, Job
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
    teams = _entrants(context, caller, suite)
    wanted = _highest(teams) if query.checkpoints == "highest" else teams.keys()
    scores = _score(context, caller, suite, wanted, deadline)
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
    shown = (_first_of_each_system(order) if query.checkpoints == "best" else order)[: query.limit]
    ranked = [entrant for entrant in shown if entrant in averages]
    with context.unpacked.holding(_bytes(suite)):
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


def gate_suite(
    context: Context, caller: Caller, team: str, name: str, gate: SuiteGateBody, wait: float = 0
) -> SuiteGateView:
    """Judge a system on every dataset of a suite, each under its own rules."""
    deadline, suite = time.monotonic() + wait, open_suite(context, caller, team, name)
    for rule in gate.listed():
        rule.require_sound(gate.baseline is not None)
    teams = _entrants(context, caller, suite)
    chosen = [_resolve(caller, teams, gate.candidate, "candidate")]
    chosen += [_resolve(caller, teams, gate.baseline, "baseline")] if gate.baseline else []
    if len(set(chosen)) < len(chosen):
        detail, remedy = "The candidate and the baseline are the same.", "Name the checkpoint of each."
        raise Problem(422, "invalid_gate", detail, remedy, field="baseline")
    scores = [_score(context, caller, suite, [entrant], deadline, latest_only=True) for entrant in chosen]
    rows = [
        {name: job for name, found in own.items() if (job := _only_job(context, caller, found))}
        for own in scores
    ]
    is_pending = any(found.pending for own in scores for found in own.values())
    for name in () if is_pending else suite.versions:
        metrics = gate.metrics_on(name)
        if all(name in row and row[name].status == "succeeded" for row in rows) and gate.baseline:
            pair = rows[1][name], rows[0][name]
            rows[1][name], rows[0][name] = pair_with_metrics(context, caller, pair, metrics, deadline)
        elif name in rows[0] and rows[0][name].status == "succeeded":
            job = job_with_metrics(context, caller, rows[0][name], metrics, None, secret=False)
            rows[0][name] = awaited(context, caller, job, deadline)

    def trial(name: str) -> Trial:
        runs = [judged_run(context, caller, row[name]) if name in row else JudgedRun(None) for row in rows]
        return Trial(runs[0], runs[1] if gate.baseline else None, name)

    is_pending |= any(job.status in UNFINISHED for row in rows for job in row.values())
    if is_pending:
        judgement = refuse("succeeded", "Some jobs are still being scored.")
    elif suite.unavailable:
        judgement = refuse("present", _unavailable(suite))
    else:
        with context.unpacked.holding(2 * _bytes(suite)):
            judgement = judge(gate, map(trial, suite.versions))
    judged: list[JudgedSystem] = [
        {"team": teams[one], "system": one.system, "checkpoint": one.checkpoint, "jobs": _ids(row)}
        for one, row in zip(chosen, rows, strict=True)
    ]
    baseline = judged[1] if gate.baseline else None
    return {
        **judgement,
        "pending": is_pending,
        "suite": suite.id,
        "candidate": judged[0],
        "baseline": baseline,
    }


def _entrants(context: Context, caller: Caller, suite: OpenSuite) -> dict[Entrant, str]:
    with context.database.read() as session:
        return suites.list_entrants(session, caller, [one.dataset_id for one in suite.versions.values()])


def _first_of_each_system(entrants: Iterable[Entrant]) -> list[Entrant]:
    first: dict[tuple[int, str], Entrant] = {}
    for entrant in entrants:
        first.setdefault((entrant.team_id, entrant.system), entrant)
    return list(first.values())


def _highest(entrants: Iterable[Entrant]) -> list[Entrant]:
    return _first_of_each_system(
        sorted(entrants, key=lambda one: checkpoint_order(one.checkpoint), reverse=True)
    )


def _resolve(caller: Caller, teams: Mapping[Entrant, str], choice: SystemChoice, field: str) -> Entrant:
    named = [one for one in teams if one.system == choice.system and choice.team in (None, teams[one])]
    named = [one for one in named if one.team_id == caller.team_id] or named
    if len({one.team_id for one in named}) > 1:
        detail = f"Several teams have a system named {choice.system!r}."
        raise Problem(422, "invalid_gate", detail, "Name its team too.", field=field)
    if found := _highest(one for one in named if choice.checkpoint in (None, one.checkpoint)):
        return found[0]
    known = sorted({one.checkpoint or "" for one in named} - {""}, key=checkpoint_order, reverse=True)
    sought = (
        f"checkpoint {choice.checkpoint!r} of {choice.system!r}" if named else f"system {choice.system!r}"
    )
    remedy = f"It has {first_few(known, len(known))}." if known else "Submit its outputs to the suite first."
    raise Problem(404, "not_found", f"The suite's datasets have no run of {sought}.", remedy, field=field)


def _score(
    context: Context,
    caller: Caller,
    suite: OpenSuite,
    entrants: Collection[Entrant],
    deadline: float,
    latest_only: bool = False,
) -> dict[str, Scores]:
    """Start what is lacking on every dataset before waiting for any."""
    wanted = set(entrants)

    def score(name: str, wait: float) -> Scores:
        each = latest_of_each(suite.versions[name], lambda run: (run.team_id, run.system, run.checkpoint))

        def choose(every: list[Run]) -> list[list[Run]]:
            rows = each([run for run in every if (run.team_id, run.system, run.checkpoint) in wanted])
            return [list(row[:1] if latest_only else row) for row in rows]

        return score_runs(context, caller, suite.versions[name], choose, wait=wait)

    scores = {name: score(name, 0) for name in suite.versions}
    for name, found in scores.items():
        if found.pending and (left := deadline - time.monotonic()) > 0:
            scores[name] = score(name, left)
    return scores


def _only_job(context: Context, caller: Caller, scores: Scores) -> Job | None:
    waiting = (job_id or run.jobs[0].id for run, job_id in scores.pending)
    job_ids = [*(job.id for job in scores.scored), *waiting, *scores.failed]
    return read_job(context, caller, job_ids[0]) if job_ids else None


def _ids(row: _Row) -> dict[str, str]:
    return {name: job.id for name, job in row.items()}


def _bytes(suite: OpenSuite) -> int:
    return sum(version.utterances for version in suite.versions.values()) * BYTES_AN_UTTERANCE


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
        "jobs": _ids(row),
    }


def _unavailable(suite: OpenSuite) -> str:
    return f"The suite has {counted(suite.unavailable, 'dataset')} that you cannot read: private, or deleted."


def _warnings(
    suite: OpenSuite, measured: Mapping[str, Measured], averaged: list[str], metric: str
) -> Iterator[str]:
    if suite.unavailable:
        yield f"{_unavailable(suite)} So no system is ranked."
    for name in measured:
        if name not in averaged:
            yield f"{name}: The {metric_noun(metric)} is undefined there, so it is left out of the mean."
    for name, found in measured.items():
        own = ((job.system or "", cast(ResultDict, job.result)["warnings"]) for job in found.values)
        yield from (f"{name}: {warning}" for warning in merged_warnings(own))
