"""Removes what has expired."""

import logging
from datetime import timedelta

from sqlalchemy import delete, select

from werdict_store.catalog.derived import delete_derived
from werdict_store.database import Database
from werdict_store.models import AuditEvent, Job, SignInLink, WebSession, utc_now
from werdict_store.settings import Settings

log = logging.getLogger(__name__)

# Few enough that other writers hardly wait.
_JOBS_AT_ONCE = 20


def remove_expired(database: Database, settings: Settings) -> None:
    with database.write() as session:
        for table in (WebSession, SignInLink):
            session.execute(delete(table).where(table.expires_at < utc_now()))
    if settings.retention_days:
        while _delete_old_jobs(database, timedelta(days=settings.retention_days)):
            pass
    # Also for any earlier deletion whose scrub a crash or a backup prevented.
    database.scrub()


def _delete_old_jobs(database: Database, age: timedelta) -> bool:
    old = (
        select(Job.id)
        .where(Job.finished_at < utc_now() - age, Job.derived_from.is_(None))
        .limit(_JOBS_AT_ONCE)
    )
    removal = delete(Job).where(Job.id.in_(old.with_for_update(skip_locked=True)))
    with database.write() as session:
        jobs = session.connection().execute(removal.returning(Job.id, Job.team_id)).all()
        delete_derived(session, Job.derived_from.in_([job for job, _ in jobs]))
        session.add_all(AuditEvent(team_id=team, action="job.expired", subject=job) for job, team in jobs)
    for job_id, _ in jobs:
        log.info("job_expired", extra={"job_id": job_id})
    return bool(jobs)
