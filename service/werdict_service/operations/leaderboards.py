"""How systems stand on a dataset, now and over time."""

import time
from collections.abc import Iterable, Sequence
from typing import cast

from werdict.model.checkpoints import checkpoint_order
from werdict.model.formatting import metric_noun
from werdict.model.metric_specs import require_output
from werdict.model.schemas.result import ResultDict
from werdict.statistics.ranking import rank
from werdict_service.context import Context
from werdict_service.operations.datasets import read_version
from werdict_service.operations.measuring import estimate_of, measure_jobs, running_costs
from werdict_service.operations.results import BYTES_AN_UTTERANCE
from werdict_service.operations.runs import (
    MOST_RUNS,
    Loaded,
    Scores,
    latest_of_each,
    load_scores,
    run_view,
    score_runs,
)
from werdict_service.paging import BY_TIME, ORDINALS
from werdict_service.schemas.datasets import (
    Board,
    Leaderboard,
    LeaderboardQuery,
    RankedScore,
    Score,
    Trend,
    TrendQuery,
)
from werdict_store.catalog import teams
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.catalog.runs import Run
from werdict_store.models import DatasetVersion, Job
from werdict_store.stored_jobs import load_results


def get_leaderboard(
    context: Context, caller: Caller, name: DatasetName, query: LeaderboardQuery
) -> Leaderboard:
    """Return the latest run of each system's highest checkpoint, or best or every one, best first."""
    deadline, metric, sign = time.monotonic() + query.wait, query.metric, require_output(query.metric).sign
    version, is_highest = read_version(context, caller, name), query.checkpoints == "highest"
    each = latest_of_each(
        lambda run: (run.team_id, run.system, None if is_highest else run.checkpoint), version
    )

    def choose(every: list[Run]) -> Iterable[Sequence[Run]]:
        return each(sorted(every, key=lambda run: checkpoint_order(run.checkpoint), reverse=True))

    scores = score_runs(context, caller, version, choose, wait=query.wait, signature=query.signature)
    is_plain = metric == "error_rate" and query.checkpoints != "best"
    loaded = load_scores(context, caller, scores, query.limit if is_plain else MOST_RUNS)
    values, pending, unranked = measure_jobs(context, caller, version, loaded, metric, deadline)
    losses = {job: sign * value for job, value in values.items() if value is not None}
    undefined = f"Its {metric_noun(metric)} is undefined, because there is nothing to divide by."
    unranked += [{**run_view(job), "reason": undefined} for job in values if job not in losses]
    jobs = sorted(losses, key=lambda job: (losses[job], job.run_at))
    if query.checkpoints == "best":
        best = {(job.team_id, job.system or (job.run_id,)): job for job in reversed(jobs)}
        jobs = sorted(best.values(), key=lambda job: (losses[job], job.run_at))
    jobs = jobs[: query.limit]
    with context.unpacked.holding(version.utterances * BYTES_AN_UTTERANCE):
        standings = rank(load_results(context.database, jobs), metric)
        items: list[RankedScore] = [
            {**_score(job), **estimate_of(context, job, metric), **standing}
            for job, standing in zip(jobs, standings, strict=True)
        ]
    board = _board(version, scores, Loaded(jobs, pending, unranked))
    return {**board, "metric": metric, "checkpoints": query.checkpoints, "items": items}


def get_trend(context: Context, caller: Caller, name: DatasetName, query: TrendQuery) -> Trend:
    """Return scores that are comparable with each other, each run once, by time or by checkpoint."""
    version, by_time = read_version(context, caller, name), query.order == "time"
    after, start = (BY_TIME.read(query.cursor), 0) if by_time else (None, query.offset)
    with context.database.read() as session:
        team = teams.find_team(session, query.team) if query.team else None
    page: list[Run] = []

    def wanted(run: Run) -> bool:
        return (
            query.system in (None, run.system)
            and (not query.team or bool(team and team.id == run.team_id))
            and (not query.since or run.submitted_at >= query.since)
            and (not query.until or run.submitted_at < query.until)
            and (not after or (run[:2] < after if query.newest_first else run[:2] > after))
        )

    def choose(every: list[Run]) -> list[list[Run]]:
        runs = list(filter(wanted, reversed(every)))
        if not by_time:
            latest = {(run.team_id, run.system, run.checkpoint): run for run in runs if run.checkpoint}
            runs = sorted(latest.values(), key=lambda run: (checkpoint_order(run.checkpoint), run[:2]))
        page[:] = (runs[::-1] if query.newest_first else runs)[start:][: query.limit + 1]
        return [[run] for run in page[: query.limit]]

    scores = score_runs(
        context, caller, version, choose, wait=query.wait, signature=query.signature, derive=query.fill
    )
    loaded = load_scores(context, caller, scores, query.limit)
    places = {run.id: place for place, run in enumerate(page)}
    jobs = sorted(loaded.jobs, key=lambda job: places[job.run_id])
    cursor = None
    if len(page) > query.limit:
        cursor = BY_TIME.write(page[-2][:2]) if by_time else ORDINALS.write(start + query.limit)
    return {
        **_board(version, scores, loaded),
        "items": [_score(job) for job in jobs if job.error_rate is not None],
        "unscored": min(len(page), query.limit) - len(jobs) - len(loaded.pending) - len(loaded.unranked),
        "next_cursor": cursor,
    }


def _board(version: DatasetVersion, scores: Scores, loaded: Loaded) -> Board:
    return {
        "dataset": str(DatasetName.of(version)),
        "version": version.number,
        "signature": scores.signature,
        "signatures": [{"signature": name, "jobs": jobs} for name, jobs in scores.signatures.most_common()],
        "pending": loaded.pending,
        "unranked": loaded.unranked,
        "next_cursor": None,
    }


def _score(job: Job) -> Score:
    result = cast(ResultDict, job.result)
    return {
        **run_view(job),
        **running_costs(job),
        "metadata": job.user_metadata,
        "error_rate": job.error_rate,
        "interval": result["interval"],
        "sampling": result["sampling"],
        "coverage": result["coverage"],
        "metrics": result["metrics"],
        "mostly_characters": result.get("mostly_characters", False),
        "warnings": result["warnings"],
    }
