"""The runs on a dataset. A run is one submission of hypotheses, with every job that scored them again."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from werdict_store.catalog.access import Caller
from werdict_store.models import UNFINISHED, DatasetVersion, Job, Status
from werdict_store.models.jobs import TEAM_ONLY


class RunJob(NamedTuple):
    """The few columns of a job that choosing among many takes."""

    run_at: datetime
    id: str
    status: Status
    version: int
    rules: str | None
    signature: str | None
    error_rate: float | None
    derived_from: str | None
    is_rescore: bool


class Run(NamedTuple):
    submitted_at: datetime
    id: str
    team_id: int
    system: str | None
    checkpoint: str | None
    # Those that were asked for, oldest first, and then the derived ones.
    jobs: list[RunJob]


def list_runs(session: Session, caller: Caller, dataset_id: int) -> list[Run]:
    """Return the runs on every version that the caller may see, newest first, in one query."""
    run = (func.coalesce(Job.origin_at, Job.created_at), func.coalesce(Job.origin_id, Job.id))
    labels = (Job.team_id, Job.system, Job.checkpoint)
    scoring = (DatasetVersion.number, func.coalesce(Job.rules, Job.signature), Job.signature, Job.error_rate)
    query = (
        select(*run, *labels, Job.id, Job.status, *scoring, Job.derived_from, Job.origin_id.is_not(None))
        .join(Job.dataset_version)
        .where(Job.dataset_id == dataset_id, caller.sees_job())
        # A derived job that failed is kept, so that it is not tried again.
        .where(or_(Job.status.in_([*UNFINISHED, "succeeded"]), Job.derived_from.is_not(None)))
        .where(or_(Job.derivation.is_(None), ~Job.derivation.startswith(TEAM_ONLY)))
        .order_by(Job.derived_from.is_not(None), Job.created_at)
    )
    jobs: dict[tuple[object, ...], list[RunJob]] = defaultdict(list)
    runs = []
    for row in session.connection().execute(query):
        own, job = jobs[row[1:5]], RunJob._make((row[0], *row[5:]))
        if not own and not job.derived_from:
            runs.append(Run._make((*row[:5], own)))
        own.append(job)
    return sorted(runs, key=lambda run: run[:2], reverse=True)


def load_jobs(session: Session, caller: Caller, job_ids: list[str]) -> dict[str, Job]:
    """Return those of the jobs that the caller may still see."""
    return {job.id: job for job in session.scalars(select(Job).where(Job.id.in_(job_ids), caller.sees_job()))}
