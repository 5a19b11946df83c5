"""The record of who did what."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from werdict_store.catalog.access import Caller
from werdict_store.models import ApiKey, AuditEvent, Job

_INSERT = insert(AuditEvent)


def record(
    session: Session, actor: Caller | None, team_id: int, action: str, subject: str, **details: Any
) -> None:
    """Add to the record of the team whose property it is. No actor means the command line."""
    event = {"team_id": team_id, "key_id": actor and actor.key_id, "action": action, "subject": subject}
    session.connection().execute(_INSERT, event | {"details": details or None})


def list_events(
    session: Session, team_id: int, action: str | None, subject: str | None, before: int | None, limit: int
) -> Sequence[tuple[AuditEvent, ApiKey | None]]:
    """Return a team's events, newest first, each with the key that acted."""
    query = select(AuditEvent).where(AuditEvent.team_id == team_id)
    if action:
        query = query.where(AuditEvent.action == action)
    if subject:
        query = query.where(AuditEvent.subject == subject)
    if before is not None:
        query = query.where(AuditEvent.id < before)
    events = session.scalars(query.order_by(AuditEvent.id.desc()).limit(limit)).all()
    actors = session.scalars(select(ApiKey).where(ApiKey.id.in_({event.key_id for event in events})))
    by_id: dict[str | None, ApiKey] = {key.id: key for key in actors}
    return [(event, by_id.get(event.key_id)) for event in events]


def subject_names(session: Session, caller: Caller, subjects: set[str]) -> dict[str, str]:
    """Return today's names of the subjects that are the team's keys, or jobs that it can still see."""
    keys = select(ApiKey.id, ApiKey.name, ApiKey.prefix).where(
        ApiKey.id.in_(subjects), ApiKey.team_id == caller.team_id
    )
    jobs = select(Job.id, Job.name, Job.system).where(Job.id.in_(subjects), caller.sees_job())
    return {
        **{key_id: name or f"Key {prefix}" for key_id, name, prefix in session.execute(keys)},
        **{job_id: name or system or f"Job {job_id[:8]}" for job_id, name, system in session.execute(jobs)},
    }
