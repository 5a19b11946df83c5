"""Derived jobs, which follow their originals: in labels, in who may see them, and when they go."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from werdict_store.catalog.access import Caller
from werdict_store.catalog.jobs import delete_jobs, index_job
from werdict_store.models import Job
from werdict_store.models.jobs import TEAM_ONLY


def list_derived(session: Session, caller: Caller, original_id: str) -> Sequence[Job]:
    return session.scalars(select(Job).where(Job.derived_from == original_id, caller.sees_job())).all()


def take_labels(job: Job, original: Job) -> None:
    for label in ("name", "system", "checkpoint", "tags", "user_metadata"):
        setattr(job, label, getattr(original, label))
    job.visibility = "team" if (job.derivation or "").startswith(TEAM_ONLY) else original.visibility


def follow_original(session: Session, original: Job) -> None:
    """Pass a job's changed labels and visibility on to its derived jobs. Call it with the job locked."""
    if original.visibility == "team":
        delete_derived(session, Job.derived_from == original.id, Job.team_id != original.team_id)
    for job in session.scalars(select(Job).where(Job.derived_from == original.id)).all():
        take_labels(job, original)
        index_job(session, job, again=True)


def delete_derived(session: Session, *conditions: ColumnElement[bool]) -> None:
    """Delete some derived jobs, with their text, results, unfinished parts and comparisons."""
    delete_jobs(session, Job.derived_from.is_not(None), *conditions)
