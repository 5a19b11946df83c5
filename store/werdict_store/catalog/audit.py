"""The record of who did what."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from werdict_store.catalog.access import Caller
from werdict_store.models import ApiKey, AuditEvent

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
    """Newest first, each with the key that acted."""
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
