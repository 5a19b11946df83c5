"""Every change in the state of a job, a comparison or a part. Call these inside `dispatching()`.

Each is a conditional update, so a doubled message or a late worker changes nothing. Each that waits for
locks takes the job's or comparison's before the part's, as a deletion does, so that none can deadlock.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, TypedDict

from sqlalchemy import and_, bindparam, delete, func, or_, select, union_all, update
from sqlalchemy.orm import Session

from werdict_store.clock import NOW
from werdict_store.dispatch import announce_on_commit
from werdict_store.fairness import release
from werdict_store.models import Comparison, Job, PartKind, QueuedPart, Status, Work, utc_now


class LostClaimError(Exception):
    """The work has ended, or the part has gone to another worker. Raising it undoes the transaction."""


class MixedVersionsError(Exception):
    """Other parts of the job were scored under other rules."""


class Failure(TypedDict):
    code: str
    detail: str
    remedy: str


@dataclass(frozen=True)
class Claim:
    """The right to finish a part. The attempt number fences out every earlier claim."""

    id: int
    attempt: int
    kind: PartKind
    team_id: int
    job_id: str | None
    comparison_id: str | None
    position: int
    utterances: int

    @property
    def table(self) -> type[Work]:
        return Job if self.job_id else Comparison

    @property
    def work_id(self) -> str:
        return self.job_id or self.comparison_id or ""

    def log_fields(self) -> dict[str, Any]:
        work = "job_id" if self.job_id else "comparison_id"
        return {work: self.work_id, "part": self.position, "kind": self.kind, "attempt": self.attempt}

    def fence(self) -> dict[str, Any]:
        return {"part": self.id, "held_attempt": self.attempt}


def attempts_exhausted(held: Claim, cause: str) -> Failure:
    return Failure(
        code="attempts_exhausted",
        detail=f"Part {held.position + 1} was started {held.attempt} times. The last time, {cause}.",
        remedy="Split very long utterances and submit again. If it recurs, give the operator this id.",
    )


def out_of_memory(held: Claim) -> Failure:
    return Failure(
        code="out_of_memory",
        detail=f"Part {held.position + 1} needs more memory than its worker has.",
        remedy="Split very long utterances and submit again, or ask the operator for more memory.",
    )


CLAIM_COLUMNS = [getattr(QueuedPart, field.name) for field in fields(Claim)]

# Statements are built once: that is most of what a small job would otherwise cost.
_TABLES: tuple[type[Work], ...] = (Job, Comparison)
_HELD = and_(
    QueuedPart.id == bindparam("part"),
    QueuedPart.attempt == bindparam("held_attempt"),
    QueuedPart.state == "running",
)
_LEASE_END = NOW + bindparam("lease")
_CLAIM = (
    update(QueuedPart)
    .where(QueuedPart.id == bindparam("part"), QueuedPart.state == "published")
    .values(state="running", attempt=QueuedPart.attempt + 1, deadline=_LEASE_END)
    .returning(*CLAIM_COLUMNS)
)
# This one comes after the part's lock, so it must not wait.
_START = {
    table: update(table)
    .where(
        table.id
        == select(table.id)
        .where(table.id == bindparam("work"), table.status == "queued")
        .with_for_update(skip_locked=True, key_share=True)
        .scalar_subquery()
    )
    .values(status="running")
    for table in _TABLES
}
_END = {
    table: update(table)
    .where(table.id == bindparam("work"), table.finished_at.is_(None))
    .returning(table.team_id)
    for table in _TABLES
}
_COUNT_SCORED = (
    update(Job)
    .where(Job.id == bindparam("work"), Job.finished_at.is_(None))
    .values(
        status="running",
        scored_utterances=Job.scored_utterances + bindparam("scored"),
        signature=func.coalesce(Job.signature, bindparam("scored_under")),
    )
    .returning(Job.scored_utterances == Job.utterances, Job.signature)
)
_RENEW = update(QueuedPart).where(_HELD).values(deadline=_LEASE_END)
_TURN_INTO_REPORT = update(QueuedPart).where(_HELD).values(kind="report", utterances=0)
_REMOVE = delete(QueuedPart).where(_HELD)
# Once it is the report, a part must not be counted again under the same claim.
_REMOVE_SCORED = _REMOVE.where(QueuedPart.kind == "score")


def claim(session: Session, part_id: int, lease_seconds: float) -> Claim | None:
    """Take a part, unless its message was stale or doubled."""
    connection = session.connection()
    row = connection.execute(_CLAIM, {"part": part_id, "lease": lease_seconds}).first()
    if row is None:
        return None
    held = Claim(*row)
    connection.execute(_START[held.table], {"work": held.work_id, "started_at": utc_now()})
    release(session, held.team_id)
    return held


def renew(session: Session, held: Claim, lease_seconds: float) -> None:
    session.connection().execute(_RENEW, held.fence() | {"lease": lease_seconds})


def defer(session: Session, held: Claim, seconds: float) -> None:
    """Give back a part that needs a later release, without using up an attempt or its team's room."""
    connection, table = session.connection(), held.table
    untouched = [Job.scored_utterances == 0] if table is Job else []
    started = (table.id == held.work_id) & (table.status == "running")
    connection.execute(update(table).where(started, *untouched).values(status="queued", started_at=None))
    back = {"state": "deferred", "attempt": held.attempt - 1, "deadline": NOW + seconds}
    if not connection.execute(update(QueuedPart).where(_HELD).values(back), held.fence()).rowcount:
        raise LostClaimError


def expire_all(session: Session) -> None:
    """End every lease, when their workers are known to be dead."""
    session.connection().execute(update(QueuedPart).where(QueuedPart.state == "running").values(deadline=0))


def withdrawn(session: Session, claims: Sequence[Claim]) -> set[Claim]:
    """Return the claims whose work was cancelled or deleted, or has failed elsewhere."""
    ids = [held.work_id for held in claims]
    wanted = (
        select(table.id).where(table.id.in_(ids), table.status.not_in(["cancelled", "failed"]))
        for table in _TABLES
    )
    found = set(session.scalars(union_all(*wanted)))
    return {held for held in claims if held.work_id not in found}


def finish_part(session: Session, held: Claim, signature: str) -> bool:
    """Count one of a job's several parts. The last stays claimed, as the job's report, and returns True."""
    connection = session.connection()
    values = {"work": held.work_id, "scored": held.utterances, "scored_under": signature}
    job = connection.execute(_COUNT_SCORED, values).first()
    if (
        job is None
        or not connection.execute(_TURN_INTO_REPORT if job[0] else _REMOVE_SCORED, held.fence()).rowcount
    ):
        raise LostClaimError
    if job.signature != signature:
        raise MixedVersionsError
    return bool(job[0])


def succeed(session: Session, held: Claim, **columns: Any) -> None:
    _end_claimed(session, held, "succeeded", columns)


def fail(session: Session, held: Claim, failure: Failure) -> None:
    _end_claimed(session, held, "failed", {"error": failure})
    _drop_parts(session, held.work_id, held.team_id)


def cancel(session: Session, job_id: str) -> bool:
    """Cancel a job, or return False if it has already ended."""
    team_id = _end(session, Job, job_id, "cancelled", {})
    if team_id is not None:
        _drop_parts(session, job_id, team_id)
    return team_id is not None


def _end(
    session: Session, table: type[Work], work_id: str, status: Status, columns: dict[str, Any]
) -> int | None:
    """End a job or comparison. Return its team's id, or None if it had ended before."""
    values = {"work": work_id, "status": status, "finished_at": utc_now(), **columns}
    announce_on_commit(session, work_id)
    return session.connection().scalar(_END[table], values)


def _end_claimed(session: Session, held: Claim, status: Status, columns: dict[str, Any]) -> None:
    ended = _end(session, held.table, held.work_id, status, columns) is not None
    if not ended or not session.connection().execute(_REMOVE, held.fence()).rowcount:
        raise LostClaimError


def _drop_parts(session: Session, work_id: str, team_id: int) -> None:
    theirs = or_(QueuedPart.job_id == work_id, QueuedPart.comparison_id == work_id)
    session.connection().execute(delete(QueuedPart).where(theirs))
    release(session, team_id)
