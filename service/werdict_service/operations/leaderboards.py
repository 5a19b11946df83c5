"""How systems stand on a dataset, now and over time."""

from typing import cast

from werdict.model.schemas.result import ResultDict
from werdict.statistics.ranking import rank
from werdict_service.context import Context
from werdict_service.operations.datasets import read_version
from werdict_service.operations.results import BYTES_AN_UTTERANCE
from werdict_service.operations.runs import Loaded, Scores, latest_of_each, load_scores, run_view, score_runs
from werdict_service.paging import BY_TIME
from werdict_service.schemas.datasets import Board, Leaderboard, LeaderboardQuery, Score, Trend, TrendQuery
from werdict_store.catalog import teams
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.catalog.runs import Run
from werdict_store.models import DatasetVersion, Job
from werdict_store.stored_jobs import load_result


def get_leaderboard(
    context: Context, caller: Caller, name: DatasetName, query: LeaderboardQuery
) -> Leaderboard:
    """Return each system's latest run that the caller can see, best first."""
    version = read_version(context, caller, name)
    each_system = latest_of_each(version, lambda run: (run.team_id, run.system))
    scores = score_runs(context, caller, version, each_system, wait=query.wait, signature=query.signature)
    loaded = load_scores(context, caller, scores, query.limit)
    with context.unpacked.holding(version.utterances * BYTES_AN_UTTERANCE):
        standings = rank(load_result(context.database, job) for job in loaded.jobs)
    return {
        **_board(version, scores, loaded),
        "items": [{**_score(job), **standing} for job, standing in zip(loaded.jobs, standings, strict=True)],
    }


def get_trend(context: Context, caller: Caller, name: DatasetName, query: TrendQuery) -> Trend:
    """Return scores that are comparable with each other, each run once, in the order of the runs."""
    version, after = read_version(context, caller, name), BY_TIME.read(query.cursor)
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
        page[:] = list(filter(wanted, every if query.newest_first else reversed(every)))[: query.limit + 1]
        return [[run] for run in page[: query.limit]]

    scores = score_runs(
        context, caller, version, choose, wait=query.wait, signature=query.signature, derive=query.fill
    )
    loaded = load_scores(context, caller, scores, query.limit)
    jobs = sorted(loaded.jobs, key=lambda job: (job.run_at, job.run_id), reverse=query.newest_first)
    return {
        **_board(version, scores, loaded),
        "items": list(map(_score, jobs)),
        "unscored": min(len(page), query.limit) - len(jobs) - len(loaded.pending) - len(loaded.unranked),
        "next_cursor": BY_TIME.write(page[-2][:2]) if len(page) > query.limit else None,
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
        "metadata": job.user_metadata,
        "error_rate": job.error_rate,
        "interval": result["interval"],
        "sampling": result["sampling"],
        "coverage": result["coverage"],
        "metrics": result["metrics"],
        "warnings": result["warnings"],
    }
