"""What the database knows of the service's health. The figures are the same from every API process."""

import collections
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from sqlalchemy import func, select

from werdict_store.database import Database
from werdict_store.models import Counter, Job, QueuedPart, utc_now

RECENT = timedelta(minutes=5)
QUANTILES = (0.5, 0.9, 0.99)


@dataclass(frozen=True)
class QueueStats:
    # Unfinished parts by state: waiting, published and running.
    parts: dict[str, int]
    # Unfinished jobs by status: queued and running.
    jobs: dict[str, int]
    # The age of the oldest unfinished job; 0 if there is none.
    oldest_job_seconds: float
    # How often a part has been queued again, ever.
    retries: int
    # Of the jobs that ended within RECENT: how many by status, and quantiles of the time from submission.
    recently_ended: dict[str, int]
    recent_seconds: dict[float, float]


def queue_stats(database: Database) -> QueueStats:
    now = utc_now()
    with database.read() as session:
        parts = session.execute(select(QueuedPart.state, func.count()).group_by(QueuedPart.state)).all()
        unfinished = session.execute(
            select(Job.status, func.count(), func.min(Job.created_at))
            .where(Job.id.in_(select(QueuedPart.job_id)))
            .group_by(Job.status)
        ).all()
        ended = session.execute(
            select(Job.status, Job.created_at, Job.finished_at).where(Job.finished_at > now - RECENT)
        ).all()
        retries = session.get_one(Counter, "retries").value
    statuses = collections.Counter(job.status for job in ended)
    seconds = [(job.finished_at - job.created_at).total_seconds() for job in ended]
    return QueueStats(
        parts={"waiting": 0, "published": 0, "running": 0} | dict(parts),
        jobs={"queued": 0, "running": 0} | {status: count for status, count, _ in unfinished},
        oldest_job_seconds=max(((now - created).total_seconds() for *_, created in unfinished), default=0),
        retries=retries,
        recently_ended={status: statuses[status] for status in ("succeeded", "failed", "cancelled")},
        recent_seconds={share: float(np.quantile(seconds, share)) for share in QUANTILES if seconds},
    )
