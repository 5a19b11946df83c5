"""How systems stand on a dataset, now and over time."""

from typing import cast

from werdict.model.schemas.result import ResultDict
from werdict.statistics.ranking import rank
from werdict_service.context import Context
from werdict_service.operations.datasets import read_version
from werdict_service.operations.results import BYTES_AN_UTTERANCE
from werdict_service.paging import BY_TIME
from werdict_service.schemas.datasets import Board, Leaderboard, LeaderboardQuery, Score, Trend, TrendQuery
from werdict_store.catalog import history, leaderboards
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.models import DatasetVersion, Job
from werdict_store.stored_jobs import load_result


def get_leaderboard(
    context: Context, caller: Caller, name: DatasetName, query: LeaderboardQuery
) -> Leaderboard:
    """Each system's latest job that the caller can see, best first."""
    version = read_version(context, caller, name)
    with context.database.read() as session:
        board = _board(version, leaderboards.count_by_signature(session, caller, version), query.signature)
        jobs = leaderboards.latest_by_system(session, caller, version, board["signature"] or "", query.limit)
    with context.unpacked.holding(version.utterances * BYTES_AN_UTTERANCE):
        standings = rank(load_result(context.database, job) for job in jobs)
    return {
        **board,
        "items": [{**_score(job), **standing} for job, standing in zip(jobs, standings, strict=True)],
    }


def get_trend(context: Context, caller: Caller, name: DatasetName, query: TrendQuery) -> Trend:
    """Scores that are comparable with each other, oldest first."""
    version, after = read_version(context, caller, name), BY_TIME.read(query.cursor)
    with context.database.read() as session:
        uses = leaderboards.count_by_signature(session, caller, version, query.system)
        board = _board(version, uses, query.signature)
        wanted = history.JobFilter(
            team=query.team,
            system=query.system,
            dataset=DatasetName.of(version),
            status="succeeded",
            signature=board["signature"] or "",
            since=query.since,
            until=query.until,
        )
        jobs = history.list_jobs(session, caller, wanted, "created_at", after, query.limit + 1)
    page = BY_TIME.page(jobs, query.limit, _score, lambda job: (job.created_at, job.id))
    return {**board, "items": page["items"], "next_cursor": page["next_cursor"]}


def _board(version: DatasetVersion, uses: list[tuple[str, int]], chosen: str | None) -> Board:
    return {
        "dataset": str(DatasetName.of(version)),
        "version": version.number,
        "signature": chosen or (uses[0][0] if uses else None),
        "signatures": [{"signature": signature, "jobs": jobs} for signature, jobs in uses],
        "next_cursor": None,
    }


def _score(job: Job) -> Score:
    result = cast(ResultDict, job.result)
    return {
        "job": job.id,
        "team": job.team.name,
        "system": job.system,
        "name": job.name,
        "metadata": job.user_metadata,
        "created_at": job.created_at,
        "error_rate": job.error_rate,
        "interval": result["interval"],
        "sampling": result["sampling"],
        "coverage": result["coverage"],
        "metrics": result["metrics"],
        "warnings": result["warnings"],
    }
