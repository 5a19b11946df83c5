"""The jobs that stand on a dataset version's leaderboards."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session

from werdict_store.catalog.access import Caller
from werdict_store.models import DatasetVersion, Job


def _rated(caller: Caller, version: DatasetVersion) -> ColumnElement[bool]:
    return and_(Job.dataset_version_id == version.id, Job.error_rate.is_not(None), caller.sees_job())


def count_by_signature(
    session: Session, caller: Caller, version: DatasetVersion, system: str | None = None
) -> list[tuple[str, int]]:
    """The most used first, and of two equally used, the one used last."""
    query = select(Job.signature, func.count()).where(_rated(caller, version)).group_by(Job.signature)
    if system:
        query = query.where(Job.system == system)
    rows = session.execute(query.order_by(func.count().desc(), func.max(Job.created_at).desc()))
    return [(str(signature), count) for signature, count in rows]


def latest_by_system(
    session: Session, caller: Caller, version: DatasetVersion, signature: str, limit: int
) -> Sequence[Job]:
    """Best first. A system stands with its latest job, not its luckiest; a job without one stands alone."""
    system = [Job.team_id, func.coalesce(Job.system, Job.id)]
    age = func.row_number().over(partition_by=system, order_by=[Job.created_at.desc(), Job.id.desc()])
    aged = (
        select(Job.id, age.label("age")).where(_rated(caller, version), Job.signature == signature).subquery()
    )
    latest = select(Job).where(Job.id.in_(select(aged.c.id).where(aged.c.age == 1)))
    return session.scalars(latest.order_by(Job.error_rate, Job.created_at, Job.id).limit(limit)).all()
