"""Reference sets, their versions, and the work of correcting them."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from werdict_store.models.access import Team
from werdict_store.models.base import Base, Visibility, new_id, utc_now


class Dataset(Base):
    __tablename__ = "datasets"
    __table_args__ = (UniqueConstraint("team_id", "name"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"))
    name: Mapped[str]
    visibility: Mapped[Visibility] = mapped_column(default="team")
    # Kept here, so that the number of a deleted version is never used again.
    last_version: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    # Its rules, or None where it has not been given any. The long options load only when asked for.
    options: Mapped[dict[str, Any] | None]
    long_options: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)

    team: Mapped[Team] = relationship(lazy="joined", innerjoin=True)


class DatasetVersion(Base):
    """Only its description changes. The database refuses to delete one that a job refers to."""

    __tablename__ = "dataset_versions"
    __table_args__ = (UniqueConstraint("dataset_id", "number"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[int] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"))
    number: Mapped[int]
    utterances: Mapped[int]
    fingerprint: Mapped[str]
    description: Mapped[str | None]
    key_id: Mapped[str | None] = mapped_column(ForeignKey("api_keys.id"))
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    provenance: Mapped[dict[str, Any]]

    dataset: Mapped[Dataset] = relationship(lazy="joined", innerjoin=True)


class DatasetBlock(Base):
    __tablename__ = "dataset_blocks"

    version_id: Mapped[int] = mapped_column(
        ForeignKey("dataset_versions.id", ondelete="CASCADE"), primary_key=True
    )
    position: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class CorrectionNote(Base):
    """Who corrected an utterance in a version, and why."""

    __tablename__ = "correction_notes"

    id: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("dataset_versions.id", ondelete="CASCADE"), index=True)
    utterance_id: Mapped[str]
    note: Mapped[str | None]
    key_id: Mapped[str] = mapped_column(ForeignKey("api_keys.id"))


class Review(Base):
    """A decision on a suspect. A dismissal stays; an accepted mend goes when it becomes part of a version."""

    __tablename__ = "reviews"
    __table_args__ = (UniqueConstraint("dataset_id", "place"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    dataset_id: Mapped[int] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"))
    place: Mapped[str]
    utterance_id: Mapped[str]
    # Both are None for a dismissal, which holds no text. A mend quotes its version, and goes with it.
    version_id: Mapped[int | None] = mapped_column(ForeignKey("dataset_versions.id", ondelete="CASCADE"))
    mend: Mapped[dict[str, Any] | None]
    note: Mapped[str | None]
    key_id: Mapped[str] = mapped_column(ForeignKey("api_keys.id"))
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
