"""Reading, labelling, cancelling and deleting a job."""

from collections.abc import Iterable
from typing import cast

from sqlalchemy.orm import Session

from werdict.model.options import Options, as_given
from werdict.model.schemas.result import ResultDict
from werdict_service.context import Context
from werdict_service.operations.access import require_own_writer
from werdict_service.problems import Problem, not_found
from werdict_service.schemas.jobs import Failure, JobChanges, JobView
from werdict_store import transitions
from werdict_store.catalog import audit, datasets, derived, jobs
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.models import UNFINISHED, DatasetVersion, Job
from werdict_store.stored_jobs import load_setup
from werdict_store.summaries import load_whole_result, summary_of


def job_view(job: Job, caller: Caller) -> JobView:
    """Return a job with the summary of its result, as lists show it."""
    version, own = job.dataset_version, job.team_id == caller.team_id
    return {
        "id": job.id,
        "status": job.status,
        "progress": job.progress,
        "team": job.team.name,
        "name": job.name,
        "system": job.system,
        "checkpoint": job.checkpoint,
        "tags": job.tags,
        "metadata": job.user_metadata,
        "visibility": job.visibility,
        "dataset": str(DatasetName.of(version)) if version else None,
        "dataset_version": version.number if version else None,
        "utterances": job.utterances,
        "options": job.options,
        "omitted_options": job.omitted_options,
        # Sharing a job shares neither its team's keys nor the job that it came from.
        "submitted_by": job.key_id if own else None,
        "rescored_from": job.rescored_from if own else None,
        "derived_from": job.derived_from,
        "created_at": job.created_at,
        "run_at": job.run_at,
        "started_at": job.started_at,
        "finished_at": job.finished_at,
        "error": cast(Failure | None, job.error),
        "result": cast(ResultDict | None, job.result and summary_of(job.result)),
    }


def _whole_view(context: Context, caller: Caller, job: Job) -> JobView:
    view = job_view(job, caller)
    view["result"] = cast(ResultDict | None, load_whole_result(context.database, job))
    return view


def visible_job(
    session: Session, caller: Caller, job_id: str, *, lock: bool = False, field: str | None = None
) -> Job:
    if job := jobs.find_job(session, caller, job_id, lock):
        return job
    raise not_found("job", job_id, field)


def read_job(context: Context, caller: Caller, job_id: str, wait: float = 0, field: str | None = None) -> Job:
    with context.database.read() as session:
        job = visible_job(session, caller, job_id, field=field)
    if job.status in UNFINISHED and wait > 0:
        context.wait_for(job_id, wait)
        return read_job(context, caller, job_id, field=field)
    return job


def require_success(job: Job, field: str | None = None) -> Job:
    if job.status in UNFINISHED:
        remedy = f"Wait for it with GET /v1/jobs/{job.id}?wait=60."
        raise Problem(409, "job_not_finished", f"The job is still {job.status}.", remedy, field=field)
    if job.status != "succeeded":
        detail = f"The job has no result: its status is {job.status}."
        raise Problem(409, "job_has_no_result", detail, "Rescore it, or submit it again.", field=field)
    return job


def dataset_withdrawn(name: str) -> Problem:
    remedy = (
        "Its team has made it private or deleted it. To score the hypotheses again, name another `dataset`."
    )
    return not_found("dataset", name, "dataset", remedy)


def require_usable(session: Session, caller: Caller, version: DatasetVersion) -> None:
    """Refuse a new job on a version that the caller may not read. The lock holds until the job is stored."""
    name = DatasetName.of(version)
    dataset = datasets.find_dataset(session, caller, name, lock="keep")
    if not dataset or not datasets.find_version(session, dataset, version.number):
        raise dataset_withdrawn(str(name))


def require_shared(session: Session, caller: Caller, version: DatasetVersion) -> None:
    """Refuse to share a job whose dataset is private, since a job holds its dataset's text.

    The lock keeps the dataset shared until the job is.
    """
    name = DatasetName.of(version)
    dataset = datasets.find_dataset(session, caller, name, lock="keep")
    if not dataset or dataset.visibility != "organization":
        raise _not_shared(str(name))


def _not_shared(dataset: str) -> Problem:
    detail = f"The job cannot be shared, because its dataset {dataset} is not."
    remedy = "Share the dataset first, or keep the job private."
    return Problem(409, "dataset_not_shared", detail, remedy, field="visibility")


def get_job(context: Context, caller: Caller, job_id: str, wait: float = 0) -> JobView:
    return _whole_view(context, caller, read_job(context, caller, job_id, wait))


def get_options(context: Context, caller: Caller, job_id: str) -> Options | None:
    """Return all of a job's options as they were given, the long ones too, or None if it has none."""
    job = read_job(context, caller, job_id)
    return as_given(load_setup(context.database, job.id).options) if job.options else None


def find_jobs(context: Context, caller: Caller, job_ids: Iterable[str]) -> list[JobView]:
    """Return those of the jobs that the caller can still see."""
    with context.database.read() as session:
        found = (jobs.find_job(session, caller, job_id) for job_id in job_ids if "\0" not in job_id)
        return [job_view(job, caller) for job in found if job]


def change_job(context: Context, caller: Caller, job_id: str, changes: JobChanges) -> JobView:
    given = changes.model_fields_set
    with context.backend.submitting() as session:
        job = _own_job(session, caller, job_id)
        if job.derived_from:
            detail = "A derived job has the labels and the visibility of its original."
            raise Problem(409, "job_is_derived", detail, f"Change job {job.derived_from}.")
        if "visibility" in given and changes.visibility == "organization":
            if job.withdrawn_dataset:
                raise _not_shared(job.withdrawn_dataset)
            if job.dataset_version:
                require_shared(session, caller, job.dataset_version)
        job = visible_job(session, caller, job_id, lock=True)
        if "visibility" in given and changes.visibility != job.visibility:
            action = "job.shared" if changes.visibility == "organization" else "job.unshared"
            audit.record(session, caller, job.team_id, action, job.id)
        if labels := sorted(given - {"visibility"}):
            audit.record(session, caller, job.team_id, "job.edited", job.id, labels=labels)
        for label in given:
            setattr(job, "user_metadata" if label == "metadata" else label, getattr(changes, label))
        jobs.index_job(session, job, again=True)
        derived.follow_original(session, job)
    return _whole_view(context, caller, job)


def cancel_job(context: Context, caller: Caller, job_id: str) -> JobView:
    with context.backend.submitting() as session:
        job = _own_job(session, caller, job_id)
        if transitions.cancel(session, job_id):
            audit.record(session, caller, job.team_id, "job.cancelled", job_id)
    view = get_job(context, caller, job_id)
    if view["status"] != "cancelled":
        detail = f"The job has already ended: its status is {view['status']}."
        raise Problem(409, "job_ended", detail, "Delete it if you do not want its result.")
    return view


def delete_job(context: Context, caller: Caller, job_id: str) -> None:
    with context.backend.submitting() as session:
        _own_job(session, caller, job_id)
        job = visible_job(session, caller, job_id, lock=True)
        # Frees its place in the queue, and wakes those who wait for it.
        transitions.cancel(session, job_id)
        jobs.delete_job(session, job)
        audit.record(session, caller, job.team_id, "job.deleted", job_id)
    context.database.scrub()


def _own_job(session: Session, caller: Caller, job_id: str) -> Job:
    job = visible_job(session, caller, job_id)
    require_own_writer(caller, job.team_id, "job")
    return job
