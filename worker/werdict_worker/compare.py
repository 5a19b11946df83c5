"""The work of a comparison."""

from typing import Any

from werdict.analysis.speed import rtfx_of
from werdict.errors import InputError
from werdict.statistics import compare
from werdict_store.database import Database
from werdict_store.errors import GoneError
from werdict_store.models import UNFINISHED, Comparison, Job
from werdict_store.stored_jobs import load_result


class NotReadyError(Exception):
    """A derived job that the comparison needs has not ended."""


def compare_jobs(database: Database, comparison_id: str) -> dict[str, Any]:
    with database.read() as session:
        comparison = session.get(Comparison, comparison_id)
        baseline = comparison and session.get(Job, comparison.baseline_id)
        candidate = comparison and session.get(Job, comparison.candidate_id)
    if not comparison or not baseline or not candidate:
        raise GoneError(comparison_id)
    for job in (baseline, candidate):
        if job.status in UNFINISHED:
            raise NotReadyError
        if job.status != "succeeded":
            cause = job.error["detail"] if job.error else "It was cancelled."
            detail = f"The derived job {job.id} has no result. {cause}"
            raise InputError("job_has_no_result", detail, "Delete that job, and compare again.")
    found = compare(
        load_result(database, baseline),
        load_result(database, candidate),
        metric=comparison.metric or "error_rate",
        baseline_cost=baseline.user_metadata.get("cost_per_hour"),
        candidate_cost=candidate.user_metadata.get("cost_per_hour"),
    )
    for side, job in ((found["baseline"], baseline), (found["candidate"], candidate)):
        side["rtfx"] = rtfx_of((job.result or {}).get("speed"), job.user_metadata)
    return dict(found)
