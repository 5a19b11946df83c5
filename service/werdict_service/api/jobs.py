"""Routes for jobs."""

from werdict_service.api.routing import Bodies, Routes
from werdict_service.api.work import IDEMPOTENCY, Started, idempotency_key, started, upload
from werdict_service.bodies import is_upload, json_body
from werdict_service.context import Context
from werdict_service.monitoring import note_in_log
from werdict_service.operations import history, jobs, submissions
from werdict_service.operations.access import require_role
from werdict_service.paging import Page
from werdict_service.schemas.arguments import Waiting
from werdict_service.schemas.inputs import JobBody, JobFields, JobUpload
from werdict_service.schemas.jobs import HistoryQuery, JobChanges, JobView, Rescore
from werdict_store.catalog.access import Caller

routes = Routes("jobs")

_STARTED = {200: JobView, 202: JobView}
_BODIES: Bodies = {"application/json": JobBody, "multipart/form-data": JobUpload}


@routes.add("POST", "/jobs", replies=_STARTED, uploads=_BODIES, headers=IDEMPOTENCY)
def submit_job(context: Context, caller: Caller, query: Waiting) -> Started:
    """Submit a job.

    Answers 202 once the job is stored or, with `wait`, 200 if it ends in time.
    """
    # Before the body is read, so that a reader's upload costs no memory.
    require_role(caller, "writer")
    return _started(context, caller, _submit(context, caller), query.wait)


@routes.add("GET", "/jobs")
def list_jobs(context: Context, caller: Caller, query: HistoryQuery) -> Page[JobView]:
    """List your team's jobs and those that are shared."""
    return history.list_jobs(context, caller, query)


@routes.add("GET", "/jobs/<job_id>")
def get_job(context: Context, caller: Caller, job_id: str, query: Waiting) -> JobView:
    """Get a job, or wait for it to end."""
    return jobs.get_job(context, caller, job_id, query.wait)


@routes.add("PATCH", "/jobs/<job_id>")
def change_job(context: Context, caller: Caller, job_id: str, body: JobChanges) -> JobView:
    """Change a job's labels, or share it."""
    return jobs.change_job(context, caller, job_id, body)


@routes.add("DELETE", "/jobs/<job_id>")
def delete_job(context: Context, caller: Caller, job_id: str) -> None:
    """Delete a job, with its text and its comparisons."""
    jobs.delete_job(context, caller, job_id)


@routes.add("POST", "/jobs/<job_id>/cancel")
def cancel_job(context: Context, caller: Caller, job_id: str) -> JobView:
    """Cancel a job that has not ended."""
    return jobs.cancel_job(context, caller, job_id)


@routes.add("POST", "/jobs/<job_id>/rescore", replies=_STARTED, headers=IDEMPOTENCY)
def rescore_job(context: Context, caller: Caller, job_id: str, query: Waiting, body: Rescore) -> Started:
    """Make a new job from this one's input, under other options or against a dataset."""
    new_id = submissions.rescore_job(context, caller, job_id, body, idempotency_key())
    return _started(context, caller, new_id, query.wait)


def _submit(context: Context, caller: Caller) -> str:
    """Read the body and store the job. It is apart from the route, to free the body before any waiting."""
    if is_upload():
        with upload(context, JobFields, submissions.JOB_FILES) as (fields, files):
            return submissions.submit_files(context, caller, fields, files, idempotency_key())
    with json_body(context, has_utterances=True) as document:
        return submissions.submit_job(context, caller, JobBody.from_json(document), idempotency_key())


def _started(context: Context, caller: Caller, job_id: str, wait: float) -> Started:
    note_in_log(job_id=job_id)
    context.wait_for(job_id, wait)
    return started("jobs", jobs.get_job(context, caller, job_id), wait)
