"""Teams."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import StringConstraints, TypeAdapter, ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from werdict.errors import InputError
from werdict_store.catalog import audit
from werdict_store.catalog.access import Caller
from werdict_store.models import Team

# Of a team or a dataset. It must stand in a path and in TEAM/NAME@VERSION.
Name = Annotated[str, StringConstraints(max_length=100, pattern=r"^\w([\w .+-]*\w)?$")]
NAME_RULE = "Use up to 100 letters and digits, with spaces or any of . _ + - between them."


def find_team(session: Session, name: str) -> Team | None:
    return session.scalar(select(Team).where(Team.name == name))


def create_team(session: Session, name: str, actor: Caller | None = None) -> Team:
    try:
        TypeAdapter(Name).validate_python(name)
    except ValidationError:
        raise InputError("invalid_field", f"{name!r} cannot name a team.", NAME_RULE, field="team") from None
    team = Team(name=name)
    session.add(team)
    session.flush()
    audit.record(session, actor, team.id, "team.created", name)
    return team


def ensure_team(session: Session, name: str) -> Team:
    return find_team(session, name) or create_team(session, name)


def list_teams(
    session: Session, only: int | None = None, after: int | None = None, limit: int | None = None
) -> Sequence[Team]:
    """Oldest first."""
    query = select(Team).where(Team.id > (after or 0)).order_by(Team.id).limit(limit)
    return session.scalars(query if only is None else query.where(Team.id == only)).all()
