"""Suites: datasets that are ranked and gated together."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from werdict_store.models.access import Team
from werdict_store.models.base import Base, Visibility, utc_now
from werdict_store.models.datasets import Dataset


class Suite(Base):
    """It holds only names, and lets nobody read a dataset or a job that they otherwise could not."""

    __tablename__ = "suites"
    __table_args__ = (UniqueConstraint("team_id", "name"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"))
    name: Mapped[str]
    description: Mapped[str | None]
    visibility: Mapped[Visibility] = mapped_column(default="team")
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    team: Mapped[Team] = relationship(lazy="joined", innerjoin=True)
    members: Mapped[list["SuiteMember"]] = relationship(
        lazy="selectin", order_by="SuiteMember.position", cascade="all, delete-orphan"
    )


class SuiteMember(Base):
    """A dataset's row outlives its versions, so a suite never stands in the way of deleting them."""

    __tablename__ = "suite_members"

    suite_id: Mapped[int] = mapped_column(ForeignKey("suites.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[int] = mapped_column(ForeignKey("datasets.id"))
    # None follows the latest.
    version: Mapped[int | None]

    dataset: Mapped[Dataset] = relationship(lazy="joined", innerjoin=True)
