"""Teams, their keys, signed-in browsers and the record of who did what."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from werdict_store.models.base import Base, KeyRole, new_id, utc_now


class Team(Base):
    __tablename__ = "teams"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


class ApiKey(Base):
    """Revoked, never deleted, so that the audit trail can name it."""

    __tablename__ = "api_keys"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), index=True)
    role: Mapped[KeyRole]
    # An operator also manages the teams.
    operator: Mapped[bool] = mapped_column(default=False)
    name: Mapped[str | None]
    # The first characters, by which people tell their keys apart.
    prefix: Mapped[str]
    secret_hash: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    revoked_at: Mapped[datetime | None]

    team: Mapped[Team] = relationship(lazy="joined", innerjoin=True)


class WebSession(Base):
    """A signed-in browser. It lasts only while its key does."""

    __tablename__ = "web_sessions"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    key_id: Mapped[str] = mapped_column(ForeignKey("api_keys.id"))
    csrf_token: Mapped[str]
    expires_at: Mapped[datetime] = mapped_column(index=True)


class SignInLink(Base):
    """Deleted on its first use."""

    __tablename__ = "sign_in_links"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    key_id: Mapped[str] = mapped_column(ForeignKey("api_keys.id"))
    expires_at: Mapped[datetime]


class AuditEvent(Base):
    """Outlives its subject, so it never holds a transcript or a label."""

    __tablename__ = "audit_events"
    __table_args__ = (Index(None, "team_id", "id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"))
    # None where the command line or the retention period acted.
    key_id: Mapped[str | None] = mapped_column(ForeignKey("api_keys.id"))
    # The subject's kind and what befell it, such as `job.submitted`.
    action: Mapped[str]
    subject: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    details: Mapped[dict[str, Any] | None]
