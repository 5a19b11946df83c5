"""API keys. Only a hash of each is stored."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import bindparam, func, select, tuple_
from sqlalchemy.orm import Session

from werdict.errors import InputError
from werdict_store.catalog import audit
from werdict_store.catalog.access import Caller
from werdict_store.models import ApiKey, KeyRole, Team, utc_now

_CALLERS = (
    select(ApiKey.id, Team.id, Team.name, ApiKey.role, ApiKey.operator)
    .join(ApiKey.team)
    .where(ApiKey.revoked_at.is_(None))
)
_BY_HASH = _CALLERS.where(ApiKey.secret_hash == bindparam("hash"))


def hash_secret(secret: str) -> str:
    """Hash a secret. A fast hash is enough, since secrets are random and long."""
    return hashlib.sha256(secret.encode()).hexdigest()


def create_key(
    session: Session,
    team: Team,
    role: KeyRole | None,
    name: str | None = None,
    operator: bool = False,
    actor: Caller | None = None,
) -> tuple[ApiKey, str]:
    """Return a new key and its secret, which cannot be had again. With no role it gets the usual one."""
    role = role or ("admin" if operator else "writer")
    if operator and role != "admin":
        detail = "An operator can make admins' keys, so its own role cannot be less."
        raise InputError("invalid_field", detail, "Give the role admin.", field="role")
    secret = f"wdk_{secrets.token_hex(24)}"
    key = ApiKey(
        team=team,
        role=role,
        name=name,
        operator=operator,
        prefix=secret[:10],
        secret_hash=hash_secret(secret),
    )
    session.add(key)
    session.flush()
    audit.record(session, actor, team.id, "key.created", key.id, role=role, operator=operator)
    return key, secret


def authenticate(session: Session, secret: str) -> Caller | None:
    row = session.connection().execute(_BY_HASH, {"hash": hash_secret(secret)}).first()
    return Caller(*row) if row else None


def caller_of(session: Session, key_id: str) -> Caller | None:
    """Return the holder of a key that a browser signed in with, or None once it is revoked."""
    row = session.connection().execute(_CALLERS.where(ApiKey.id == key_id)).first()
    return Caller(*row) if row else None


def list_keys(
    session: Session,
    team_id: int | None = None,
    after: tuple[datetime, str] | None = None,
    limit: int | None = None,
) -> Sequence[ApiKey]:
    """Return the keys, oldest first, including the revoked ones."""
    query = select(ApiKey).order_by(ApiKey.created_at, ApiKey.id).limit(limit)
    if team_id is not None:
        query = query.where(ApiKey.team_id == team_id)
    if after:
        query = query.where(tuple_(ApiKey.created_at, ApiKey.id) > after)
    return session.scalars(query).all()


def count_operators(session: Session) -> int:
    """Count the operators' keys that still work."""
    working = select(func.count()).where(ApiKey.operator, ApiKey.revoked_at.is_(None))
    return session.scalar(working) or 0


def find_key(session: Session, key_id: str, team_id: int | None = None) -> ApiKey | None:
    query = select(ApiKey).where(ApiKey.id == key_id)
    return session.scalar(query if team_id is None else query.where(ApiKey.team_id == team_id))


def revoke_key(session: Session, key_id: str, actor: Caller | None = None) -> ApiKey | None:
    key = find_key(session, key_id)
    if key and not key.revoked_at:
        key.revoked_at = utc_now()
        audit.record(session, actor, key.team_id, "key.revoked", key.id)
    return key
