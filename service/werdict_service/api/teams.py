"""Routes for teams, keys and the audit record."""

from werdict_service.api.routing import Routes
from werdict_service.context import Context
from werdict_service.operations import teams
from werdict_service.paging import Page
from werdict_service.schemas.arguments import Paging
from werdict_service.schemas.teams import (
    AuditQuery,
    EventView,
    Identity,
    KeyBody,
    KeyQuery,
    KeyView,
    NewKey,
    TeamBody,
    TeamView,
)
from werdict_store.catalog.access import Caller

routes = Routes("teams")


@routes.add("GET", "/me")
def identify(context: Context, caller: Caller) -> Identity:
    """Get your key's team and role."""
    return teams.identify(caller)


@routes.add("POST", "/teams", status=201)
def create_team(context: Context, caller: Caller, body: TeamBody) -> TeamView:
    """Make a team. For operators."""
    return teams.create_team(context, caller, body.name)


@routes.add("GET", "/teams")
def list_teams(context: Context, caller: Caller, query: Paging) -> Page[TeamView]:
    """List all teams for an operator, and your own for anyone else."""
    return teams.list_teams(context, caller, query)


@routes.add("POST", "/keys", status=201)
def create_key(context: Context, caller: Caller, body: KeyBody) -> NewKey:
    """Make a key. For admins."""
    return teams.create_key(context, caller, body)


@routes.add("GET", "/keys")
def list_keys(context: Context, caller: Caller, query: KeyQuery) -> Page[KeyView]:
    """List a team's keys, without their secrets. For admins."""
    return teams.list_keys(context, caller, query)


@routes.add("DELETE", "/keys/<key_id>")
def revoke_key(context: Context, caller: Caller, key_id: str) -> None:
    """Revoke a key, with immediate effect. For admins."""
    teams.revoke_key(context, caller, key_id)


@routes.add("GET", "/audit")
def list_events(context: Context, caller: Caller, query: AuditQuery) -> Page[EventView]:
    """List who did what to your team's jobs, datasets and keys. For admins."""
    return teams.list_events(context, caller, query)
