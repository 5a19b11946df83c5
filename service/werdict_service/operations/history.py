"""The history of jobs."""

from pydantic import FiniteFloat, TypeAdapter

from werdict_service.context import Context
from werdict_service.operations.jobs import job_view
from werdict_service.paging import BY_TIME, Cursors, Id, Page
from werdict_service.schemas.jobs import HistoryQuery, JobView
from werdict_store.catalog import history, labels
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.models import Job

_BY_RATE: Cursors[tuple[float | None, str]] = Cursors(TypeAdapter(tuple[FiniteFloat | None, Id]))


def list_jobs(context: Context, caller: Caller, query: HistoryQuery) -> Page[JobView]:
    wanted = history.JobFilter(
        team=query.team,
        system=query.system,
        checkpoint=query.checkpoint,
        dataset=DatasetName.parse(query.dataset) if query.dataset else None,
        status=query.status,
        visibility=query.visibility,
        signature=query.signature,
        tags=query.tag,
        name=query.name,
        since=query.since,
        until=query.until,
        derived=query.derived,
        fingerprint=query.fingerprint,
        any_case=query.any_case,
    )
    by_time = query.sort.endswith("created_at")
    after = BY_TIME.read(query.cursor) if by_time else _BY_RATE.read(query.cursor)
    with context.database.read() as session:
        jobs = history.list_jobs(session, caller, wanted, query.sort, after, query.limit + 1)

    def view(job: Job) -> JobView:
        return job_view(job, caller)

    if by_time:
        return BY_TIME.page(jobs, query.limit, view, lambda job: (job.created_at, job.id))
    return _BY_RATE.page(jobs, query.limit, view, lambda job: (job.error_rate, job.id))


def list_labels(context: Context, caller: Caller) -> dict[str, list[str]]:
    """Return the systems and tags that the history can be filtered by."""
    with context.database.read() as session:
        return {"system": labels.list_systems(session, caller), "tag": labels.list_tags(session, caller)}
