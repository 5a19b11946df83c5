"""Who may do what. What a caller may see is decided in the catalog's queries."""

from typing import get_args

from werdict_service.context import Context
from werdict_service.problems import Problem
from werdict_store.catalog import keys
from werdict_store.catalog.access import Caller
from werdict_store.models import KeyRole

_ROLES = get_args(KeyRole)


def authenticate(context: Context, secret: str | None) -> Caller:
    """Return the holder of a key, and count the request against its team's rate."""
    if not secret:
        remedy = "Send the header `Authorization: Bearer KEY`. `werdict admin create-key` makes a key."
        raise Problem(401, "missing_key", "This call needs an API key.", remedy)
    with context.database.read() as session:
        caller = keys.authenticate(session, secret)
    if not caller:
        remedy = "Ask an admin of your team for a new one."
        raise Problem(401, "invalid_key", "The API key is unknown or revoked.", remedy)
    context.rates.count(caller.team_id)
    return caller


def has_role(caller: Caller, role: KeyRole) -> bool:
    return _ROLES.index(caller.role) >= _ROLES.index(role)


def require_role(caller: Caller, role: KeyRole) -> None:
    if not has_role(caller, role):
        detail = f"This needs the role {role}, and your key has the role {caller.role}."
        raise Problem(403, "forbidden", detail, "Ask an admin of your team for another key.")


def require_operator(caller: Caller) -> None:
    if not caller.operator:
        remedy = "Ask an operator. `werdict admin create-key --operator` makes such a key."
        raise Problem(403, "forbidden", "This needs an operator's key.", remedy)


def require_owner(caller: Caller, team_id: int, kind: str) -> None:
    if team_id != caller.team_id:
        detail = f"The {kind} belongs to another team. Sharing lets you read it, not change it."
        raise Problem(403, "not_owner", detail, "Ask that team.")


def require_own_writer(caller: Caller, team_id: int, kind: str) -> None:
    """Refuse a change by anyone but a writer of the team that owns the thing."""
    require_role(caller, "writer")
    require_owner(caller, team_id, kind)
