"""Signed-in browsers and one-time links. Only a hash of each token is stored."""

import secrets
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from werdict_store.catalog.access import Caller
from werdict_store.catalog.keys import caller_of, hash_secret
from werdict_store.models import SignInLink, WebSession, utc_now

SESSION_LIFETIME = timedelta(days=14)
# Short, because the link is printed, and what a server prints often ends up in logs.
LINK_MINUTES = 15


class Visitor(NamedTuple):
    caller: Caller
    csrf_token: str


def open_session(session: Session, key_id: str) -> str:
    """Start a browser's session, and return the token for its cookie."""
    token = secrets.token_urlsafe()
    session.add(
        WebSession(
            token_hash=hash_secret(token),
            key_id=key_id,
            csrf_token=secrets.token_urlsafe(),
            expires_at=utc_now() + SESSION_LIFETIME,
        )
    )
    return token


def find_visitor(session: Session, token: str) -> Visitor | None:
    """Return who holds a session's token, or None once it has expired or its key is revoked."""
    live = select(WebSession).where(
        WebSession.token_hash == hash_secret(token), WebSession.expires_at > utc_now()
    )
    found = session.scalar(live)
    if found and (caller := caller_of(session, found.key_id)):
        return Visitor(caller, found.csrf_token)
    return None


def close_session(session: Session, token: str) -> None:
    session.execute(delete(WebSession).where(WebSession.token_hash == hash_secret(token)))


def create_link(session: Session, key_id: str) -> str:
    token, expiry = secrets.token_hex(24), utc_now() + timedelta(minutes=LINK_MINUTES)
    session.add(SignInLink(token_hash=hash_secret(token), key_id=key_id, expires_at=expiry))
    return token


def use_link(session: Session, token: str) -> Caller | None:
    """Use up a sign-in link and return its holder. It is one statement, so of two who race one gets in."""
    removal = delete(SignInLink).where(
        SignInLink.token_hash == hash_secret(token), SignInLink.expires_at > utc_now()
    )
    key_id = session.connection().scalar(removal.returning(SignInLink.key_id))
    return caller_of(session, key_id) if key_id else None
