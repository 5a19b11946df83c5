"""Teams, keys and the audit record."""

from datetime import datetime
from typing import Any

from pydantic import Field
from typing_extensions import TypedDict

from werdict_service.schemas.arguments import Arguments, Paging
from werdict_service.schemas.inputs import Label
from werdict_store.catalog.teams import NAME_RULE, Name
from werdict_store.models import KeyRole

_WHOSE = "Your own if left out. Only an operator may name another."


class Identity(TypedDict):
    key_id: str
    team: str
    role: KeyRole
    operator: bool


class TeamBody(Arguments):
    name: Name = Field(description=NAME_RULE)


class TeamView(TypedDict):
    name: str
    created_at: datetime


class KeyBody(Arguments):
    role: KeyRole = Field("writer", description="`reader`, `writer` or `admin`.")
    name: Label | None = Field(None, description="Whose key it is, or what it is for.")
    team: Label | None = Field(None, description=_WHOSE)
    operator: bool = Field(False, description="Whether it manages teams. Only for an admin's key.")


class KeyView(TypedDict):
    id: str
    team: str
    name: str | None
    role: KeyRole
    operator: bool
    prefix: str
    created_at: datetime
    revoked_at: datetime | None


class NewKey(KeyView):
    """`key` is the secret. It is shown this once."""

    key: str


class KeyQuery(Paging):
    team: Label | None = Field(None, description=_WHOSE)


class AuditQuery(Paging):
    action: Label | None = Field(None, description="Such as job.deleted.")
    subject: str | None = Field(None, description="The id of a job, dataset or key.")


class Actor(TypedDict):
    """Of another team's key, only the team is shown."""

    team: str
    key_id: str | None
    key_name: str | None
    key_prefix: str | None


class EventView(TypedDict):
    """With no `actor`, the command line or the retention period acted.

    `subject_name` is today's name of a key, or of a job that still exists.
    """

    action: str
    subject: str
    subject_name: str | None
    actor: Actor | None
    details: dict[str, Any]
    created_at: datetime
