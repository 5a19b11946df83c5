"""Suites, and the systems that have runs on their datasets."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Select, func, or_, select
from sqlalchemy.orm import Session

from werdict_store.catalog.access import Caller
from werdict_store.models import UNFINISHED, Dataset, DatasetVersion, Job, Suite, SuiteMember, Team


class Entrant(NamedTuple):
    """One checkpoint of one team's system."""

    team_id: int
    system: str
    checkpoint: str | None


def _visible(caller: Caller) -> Select[Suite]:
    return select(Suite).where(or_(Suite.team_id == caller.team_id, Suite.visibility == "organization"))


def find_suite(session: Session, caller: Caller, team: str, name: str, lock: bool = False) -> Suite | None:
    query = _visible(caller).where(Suite.team.has(name=team), Suite.name == name)
    return session.scalar(query.with_for_update(of=Suite) if lock else query)


def list_suites(
    session: Session, caller: Caller, team: str | None, name: str | None, before: int | None, limit: int
) -> Sequence[Suite]:
    """Return the suites that the caller may read, newest first."""
    query = _visible(caller)
    if team:
        query = query.where(Suite.team.has(name=team))
    if name:
        query = query.where(Suite.name == name)
    if before is not None:
        query = query.where(Suite.id < before)
    return session.scalars(query.order_by(Suite.id.desc()).limit(limit)).all()


def readable_versions(session: Session, caller: Caller, suite: Suite) -> dict[int, DatasetVersion]:
    """Return by position the version of each member that exists and that the caller may read."""
    latest = select(func.max(DatasetVersion.number)).where(
        DatasetVersion.dataset_id == SuiteMember.dataset_id
    )
    number = func.coalesce(SuiteMember.version, latest.correlate(SuiteMember).scalar_subquery())
    query = (
        select(SuiteMember.position, DatasetVersion)
        .join(DatasetVersion, DatasetVersion.dataset_id == SuiteMember.dataset_id)
        .join(Dataset, Dataset.id == SuiteMember.dataset_id)
        .where(SuiteMember.suite_id == suite.id, DatasetVersion.number == number, caller.sees_dataset())
    )
    return dict(session.execute(query).all())


def list_entrants(session: Session, caller: Caller, dataset_ids: Collection[int]) -> dict[Entrant, str]:
    """Return those with a run that the caller may see on any of the datasets, each with its team's name."""
    query = (
        select(Job.team_id, Job.system, Job.checkpoint, Team.name)
        .join(Job.team)
        .where(Job.dataset_id.in_(dataset_ids), caller.sees_job(), Job.derived_from.is_(None))
        .where(Job.system.is_not(None), Job.status.in_([*UNFINISHED, "succeeded"]))
    )
    return {Entrant._make(row[:3]): row[3] for row in session.connection().execute(query.distinct())}


def list_unscored(
    session: Session, caller: Caller, dataset_ids: Collection[int], entrant: Entrant
) -> Sequence[Job]:
    """Return the jobs that failed or were cancelled, at any checkpoint of the entrant's system."""
    query = (
        select(Job)
        .where(Job.dataset_id.in_(dataset_ids), caller.sees_job(), Job.derived_from.is_(None))
        .where(Job.team_id == entrant.team_id, Job.system == entrant.system)
        .where(Job.status.in_(["failed", "cancelled"]))
    )
    return session.scalars(query).all()
