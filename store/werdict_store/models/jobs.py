"""Jobs, comparisons, their stored blocks and their unfinished parts."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Computed, ForeignKey, Index, Text, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from werdict_store.models.access import Team
from werdict_store.models.base import Base, Status, Visibility, new_id, utc_now
from werdict_store.models.datasets import DatasetVersion

# A job's last `score` part turns into its `report` part, which adds the others up.
PartKind = Literal["score", "report", "compare"]
# A part is `deferred` for a while when it has met a worker of an earlier release.
PartState = Literal["waiting", "published", "running", "deferred"]
# Starts the `derivation` of a job that only the team that needed it may see, because its rules hold that
# team's own words.
TEAM_ONLY = "team:"


def _partial_index(name: str, condition: str, *columns: str, unique: bool = False) -> Index:
    return Index(
        name, *columns, unique=unique, sqlite_where=text(condition), postgresql_where=text(condition)
    )


class Work(Base):
    """What is queued, runs on workers and ends once."""

    __abstract__ = True

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id, sort_order=-1)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), sort_order=-1)
    key_id: Mapped[str | None] = mapped_column(ForeignKey("api_keys.id"), sort_order=-1)
    status: Mapped[Status] = mapped_column(default="queued", sort_order=-1)
    created_at: Mapped[datetime] = mapped_column(default=utc_now, sort_order=-1)
    started_at: Mapped[datetime | None] = mapped_column(sort_order=-1)
    finished_at: Mapped[datetime | None] = mapped_column(index=True, sort_order=-1)
    idempotency_key: Mapped[str | None]
    request_hash: Mapped[str | None]
    # Why it failed: `code`, `detail` and `remedy`.
    error: Mapped[dict[str, Any] | None]
    # Last, because SQLite reads through a long value to reach the columns after it.
    result: Mapped[dict[str, Any] | None] = mapped_column(sort_order=1)


class Job(Work):
    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "audience", "created_at", "id"),
        Index(None, "audience", "error_rate", "id"),
        Index(None, "team_id", "status"),
        *(
            Index(None, "audience", column, "created_at", "id")
            for column in ("team_id", "status", "system", "dataset_id")
        ),
        *(
            Index(None, "audience", column, "error_rate", "id")
            for column in ("team_id", "system", "dataset_id")
        ),
        _partial_index(
            "ix_jobs_derived", "derived_from IS NOT NULL", "derived_from", "derivation", unique=True
        ),
        _partial_index("ix_jobs_dataset", "dataset_id IS NOT NULL", "dataset_id"),
        _partial_index(
            "ix_jobs_leaderboard",
            "dataset_version_id IS NOT NULL",
            "dataset_version_id",
            "signature",
            "error_rate",
        ),
        _partial_index(
            "ix_jobs_idempotency", "idempotency_key IS NOT NULL", "team_id", "idempotency_key", unique=True
        ),
    )

    name: Mapped[str | None]
    system: Mapped[str | None]
    checkpoint: Mapped[str | None]
    visibility: Mapped[Visibility] = mapped_column(default="team")
    # Who may read it: a team's id, or 0 for all. So what a team sees is two ranges of an index.
    audience: Mapped[int] = mapped_column(
        Computed("CASE WHEN visibility = 'organization' THEN 0 ELSE team_id END", persisted=True)
    )
    dataset_id: Mapped[int | None] = mapped_column(ForeignKey("datasets.id"))
    dataset_version_id: Mapped[int | None] = mapped_column(ForeignKey("dataset_versions.id"))
    # The job that this one rescored, which may since have been deleted.
    rescored_from: Mapped[str | None]
    # For a rescore or a derived job: the id and time of its run's first job, which may be gone too.
    origin_id: Mapped[str | None]
    origin_at: Mapped[datetime | None]
    # For a derived job: its original, with which it is deleted, and a digest of its version and rules.
    derived_from: Mapped[str | None]
    derivation: Mapped[str | None]
    # The name of another team's dataset that it was scored on, once that team has deleted it.
    withdrawn_dataset: Mapped[str | None]
    # The signature of its options as they were given, known before it is scored. None from release 0.1.0.
    rules: Mapped[str | None]
    fingerprint: Mapped[str]
    # Set by the first part that is scored.
    signature: Mapped[str | None]
    error_rate: Mapped[float | None]
    utterances: Mapped[int]
    scored_utterances: Mapped[int] = mapped_column(default=0)
    tags: Mapped[list[str]] = mapped_column(default=list)
    # SQLAlchemy reserves the attribute `metadata`.
    user_metadata: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # The options without the large ones, which are named. The setup block has them all.
    options: Mapped[dict[str, Any]]
    omitted_options: Mapped[list[str]] = mapped_column(default=list)

    team: Mapped[Team] = relationship(lazy="joined", innerjoin=True)
    dataset_version: Mapped[DatasetVersion | None] = relationship(lazy="selectin")

    @property
    def progress(self) -> float:
        return self.scored_utterances / self.utterances

    @property
    def run_id(self) -> str:
        return self.origin_id or self.id

    @property
    def run_at(self) -> datetime:
        """When its hypotheses were first submitted, which is its place among a system's runs."""
        return self.origin_at or self.created_at


class JobTerm(Base):
    """A job's tags and the words of its name, in the order of the history."""

    __tablename__ = "job_terms"
    __table_args__ = (Index(None, "term", "audience", "created_at", "job_id"),)

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    term: Mapped[str] = mapped_column(primary_key=True)
    # Both are the job's.
    audience: Mapped[int]
    created_at: Mapped[datetime]


class Block(Base):
    """Compressed columns of one part of a job. Written once."""

    __tablename__ = "blocks"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Comparison(Work):
    __tablename__ = "comparisons"
    __table_args__ = (
        Index(None, "team_id", "created_at", "id"),
        *(
            _partial_index(f"ix_comparisons_asked_{side}", f"asked_{side}_id IS NOT NULL", f"asked_{side}_id")
            for side in ("baseline", "candidate")
        ),
        _partial_index(
            "ix_comparisons_idempotency",
            "idempotency_key IS NOT NULL",
            "team_id",
            "idempotency_key",
            unique=True,
        ),
    )

    baseline_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    candidate_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    # The job that was asked for, where a derived job stands in for it above.
    asked_baseline_id: Mapped[str | None]
    asked_candidate_id: Mapped[str | None]
    # None for the error rate.
    metric: Mapped[str | None]

    team: Mapped[Team] = relationship(lazy="joined", innerjoin=True)


class QueuedPart(Base):
    """Unfinished work of a job or a comparison. The row goes when the work is done."""

    __tablename__ = "parts"
    __table_args__ = (
        Index(None, "team_id", "state", "turn"),
        # Ids are never reused, so a stale message or claim cannot name another part.
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"))
    job_id: Mapped[str | None] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    comparison_id: Mapped[str | None] = mapped_column(
        ForeignKey("comparisons.id", ondelete="CASCADE"), index=True
    )
    kind: Mapped[PartKind] = mapped_column(Text)
    position: Mapped[int]
    utterances: Mapped[int]
    # How much of its team's room in the queue it takes.
    weight: Mapped[int]
    # A team's parts are published in this order.
    turn: Mapped[float]
    state: Mapped[PartState] = mapped_column(Text)
    attempt: Mapped[int]
    # When its lease ends, or its message may count as lost: seconds by the database's clock.
    deadline: Mapped[float | None]


class Counter(Base):
    """A total that outlives the processes that add to it."""

    __tablename__ = "counters"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[int]
