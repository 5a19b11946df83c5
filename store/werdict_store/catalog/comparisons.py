"""Comparisons, each readable only while both its jobs are."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Select, delete, func, select, tuple_
from sqlalchemy.orm import Session, aliased

from werdict_store.catalog.access import Caller
from werdict_store.models import Comparison, Job


def _visible(caller: Caller) -> Select[Comparison]:
    query = select(Comparison)
    for job_id in (Comparison.baseline_id, Comparison.candidate_id):
        job = aliased(Job)
        query = query.join(job, job.id == job_id).where(caller.sees_job(job))
    return query


def _has_baseline(job_id: str) -> ColumnElement[bool]:
    return (Comparison.baseline_id == job_id) | (Comparison.asked_baseline_id == job_id)


def _has_candidate(job_id: str) -> ColumnElement[bool]:
    return (Comparison.candidate_id == job_id) | (Comparison.asked_candidate_id == job_id)


def find_comparison(session: Session, caller: Caller, comparison_id: str) -> Comparison | None:
    return session.scalar(_visible(caller).where(Comparison.id == comparison_id))


def find_latest(
    session: Session, caller: Caller, baseline_id: str, candidate_id: str, metric: str
) -> Comparison | None:
    """Return the team's latest comparison of a pair, preferring one that has or will have a result."""
    query = _visible(caller).where(
        Comparison.team_id == caller.team_id,
        _has_baseline(baseline_id),
        _has_candidate(candidate_id),
        func.coalesce(Comparison.metric, "error_rate") == metric,
    )
    broken = Comparison.status.in_(["failed", "cancelled"])
    return session.scalar(query.order_by(broken, Comparison.created_at.desc()).limit(1))


def list_comparisons(
    session: Session, caller: Caller, job_id: str | None, before: tuple[datetime, str] | None, limit: int
) -> Sequence[Comparison]:
    """Return the comparisons that the caller's team asked for, newest first."""
    query = _visible(caller).where(Comparison.team_id == caller.team_id)
    if job_id:
        query = query.where(_has_baseline(job_id) | _has_candidate(job_id))
    if before:
        query = query.where(tuple_(Comparison.created_at, Comparison.id) < before)
    return session.scalars(
        query.order_by(Comparison.created_at.desc(), Comparison.id.desc()).limit(limit)
    ).all()


def delete_comparison(session: Session, comparison: Comparison) -> None:
    session.execute(delete(Comparison).where(Comparison.id == comparison.id))
