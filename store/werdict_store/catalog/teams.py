"""Teams."""

import unicodedata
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


def find_lookalike(session: Session, name: str) -> str | None:
    """Return the name of a team that differs from this one at most in case or in Unicode's forms."""

    def folded(text: str) -> str:
        return unicodedata.normalize("NFKC", text).casefold()

    return next(
        (taken for taken in session.scalars(select(Team.name)) if folded(taken) == folded(name)), None
    )


def create_team(session: Session, name: str, actor: Caller | None = None) -> Team:
    try:
        TypeAdapter(Name).validate_python(name)
    except ValidationError:
        raise InputError("invalid_field", f"{name!r} cannot name a team.", NAME_RULE, field="team") from None
    if (taken := find_lookalike(session, name)) not in (None, name):
        remedy = "Use that spelling, or a name that differs in more than its case."
        raise InputError("team_exists", f"There is a team {taken!r} already.", remedy, field="name")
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
    """Return the teams, oldest first."""
    query = select(Team).where(Team.id > (after or 0)).order_by(Team.id).limit(limit)
    return session.scalars(query if only is None else query.where(Team.id == only)).all()
