"""Teams, their keys and their audit record."""

from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from werdict_service.context import Context
from werdict_service.operations.access import require_operator, require_role
from werdict_service.paging import BY_TIME, ORDINALS, Page
from werdict_service.problems import Problem, not_found
from werdict_service.schemas.arguments import Paging
from werdict_service.schemas.teams import (
    Actor,
    AuditQuery,
    EventView,
    Identity,
    KeyBody,
    KeyQuery,
    KeyView,
    NewKey,
    TeamView,
)
from werdict_store.catalog import audit, keys, teams
from werdict_store.catalog.access import Caller
from werdict_store.models import ApiKey, AuditEvent, Team


def identify(caller: Caller) -> Identity:
    return {"key_id": caller.key_id, "team": caller.team, "role": caller.role, "operator": caller.operator}


def create_team(context: Context, caller: Caller, name: str) -> TeamView:
    require_operator(caller)
    try:
        with context.database.write() as session:
            return _team_view(teams.create_team(session, name, caller))
    except IntegrityError:
        detail = f"There is a team {name!r} already."
        raise Problem(409, "team_exists", detail, "Choose another name.", field="name") from None


def list_teams(context: Context, caller: Caller, paging: Paging) -> Page[TeamView]:
    """List all teams for an operator, and their own for anyone else."""
    only, after = None if caller.operator else caller.team_id, ORDINALS.read(paging.cursor)
    with context.database.read() as session:
        found = teams.list_teams(session, only, after, paging.limit + 1)
    return ORDINALS.page(found, paging.limit, _team_view, lambda team: team.id)


def create_key(context: Context, caller: Caller, body: KeyBody) -> NewKey:
    if body.operator:
        require_operator(caller)
    with context.database.write() as session:
        team = _managed_team(session, caller, body.team)
        role = body.role if "role" in body.model_fields_set else None
        key, secret = keys.create_key(session, team, role, body.name, body.operator, caller)
    return {**_key_view(key), "key": secret}


def list_keys(context: Context, caller: Caller, query: KeyQuery) -> Page[KeyView]:
    with context.database.read() as session:
        team = _managed_team(session, caller, query.team)
        found = keys.list_keys(session, team.id, BY_TIME.read(query.cursor), query.limit + 1)
    return BY_TIME.page(found, query.limit, _key_view, lambda key: (key.created_at, key.id))


def revoke_key(context: Context, caller: Caller, key_id: str) -> None:
    with context.database.write() as session:
        if not (key := keys.find_key(session, key_id, None if caller.operator else caller.team_id)):
            raise not_found("key", key_id)
        require_role(caller, "admin")
        if key.operator:
            require_operator(caller)
        keys.revoke_key(session, key_id, actor=caller)


def count_operators(context: Context, caller: Caller) -> int:
    require_operator(caller)
    with context.database.read() as session:
        return keys.count_operators(session)


def list_events(context: Context, caller: Caller, query: AuditQuery) -> Page[EventView]:
    """List what was done to the team's jobs, datasets and keys, newest first."""
    require_role(caller, "admin")
    before = ORDINALS.read(query.cursor)
    with context.database.read() as session:
        found = audit.list_events(
            session, caller.team_id, query.action, query.subject, before, query.limit + 1
        )
        names = audit.subject_names(session, caller, {event.subject for event, _ in found})
    return ORDINALS.page(found, query.limit, lambda row: _event_view(*row, names), lambda row: row[0].id)


def _managed_team(session: Session, caller: Caller, name: str | None) -> Team:
    require_role(caller, "admin")
    if name and name != caller.team:
        require_operator(caller)
    if team := teams.find_team(session, name or caller.team):
        return team
    raise not_found("team", name or caller.team, "team", "Check the spelling, or make the team first.")


def _team_view(team: Team) -> TeamView:
    return {"name": team.name, "created_at": team.created_at}


def _key_view(key: ApiKey) -> KeyView:
    return {
        "id": key.id,
        "team": key.team.name,
        "name": key.name,
        "role": key.role,
        "operator": key.operator,
        "prefix": key.prefix,
        "created_at": key.created_at,
        "revoked_at": key.revoked_at,
    }


def _event_view(event: AuditEvent, key: ApiKey | None, names: dict[str, str]) -> EventView:
    actor: Actor | None = None
    if key:
        own = key.team_id == event.team_id
        actor = {
            "team": key.team.name,
            "key_id": key.id if own else None,
            "key_name": key.name if own else None,
            "key_prefix": key.prefix if own else None,
        }
    return {
        "action": event.action,
        "subject": event.subject,
        "subject_name": names.get(event.subject),
        "actor": actor,
        "details": event.details or {},
        "created_at": event.created_at,
    }
