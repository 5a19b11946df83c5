"""Comparing two jobs."""

import time
from copy import deepcopy
from typing import Any, Literal, cast

from werdict.model.metric_specs import require_output
from werdict.model.schemas.comparison import ComparisonResult
from werdict.statistics.comparability import ComparisonKey, require_comparable
from werdict_service.context import Context
from werdict_service.operations.access import has_role, require_own_writer
from werdict_service.operations.derivation import bring_together
from werdict_service.operations.idempotency import IdempotencyKey, once
from werdict_service.operations.jobs import read_job, require_success, visible_job
from werdict_service.operations.measuring import awaited, pair_with_metrics, value_of
from werdict_service.paging import BY_TIME, Page
from werdict_service.problems import not_found
from werdict_service.schemas.comparisons import (
    ComparisonBody,
    ComparisonQuery,
    ComparisonView,
    StandIn,
)
from werdict_service.schemas.jobs import Failure
from werdict_store.catalog import audit, comparisons
from werdict_store.catalog.access import Caller
from werdict_store.models import UNFINISHED, Comparison, Job
from werdict_store.submission import store_comparison


def compare_jobs(
    context: Context,
    caller: Caller,
    body: ComparisonBody,
    wait: float = 0,
    idempotency_key: str | None = None,
) -> ComparisonView:
    """Start a comparison. `wait` covers the two jobs as well as the comparison itself."""
    deadline = time.monotonic() + wait
    baseline, candidate = (
        require_success(read_job(context, caller, job_id, deadline - time.monotonic(), side), side)
        for side, job_id in (("baseline", body.baseline), ("candidate", body.candidate))
    )
    # A reader cannot delete a comparison, so it is not left to pile them up.
    if not has_role(caller, "writer") and (
        earlier := _usable(context, caller, baseline.id, candidate.id, body.metric)
    ):
        return get_comparison(context, caller, earlier, deadline - time.monotonic())
    scored = comparable_pair(context, caller, baseline, candidate, deadline)
    if scored == (baseline, candidate):
        require_comparable(_terms(baseline), _terms(candidate))
    scored = pair_with_metrics(context, caller, scored, [body.metric], deadline)
    for job in scored if require_output(body.metric).metric else ():
        if job.result:
            value_of(context, job, body.metric)
    metric = None if body.metric == "error_rate" else body.metric
    pair = [name.encode() for name in (baseline.id, candidate.id, metric) if name]

    def create(idempotency: IdempotencyKey) -> str:
        return _queue(context, caller, (baseline, candidate), scored, metric, idempotency)

    comparison_id = once(context, caller, Comparison, idempotency_key, lambda: pair, create)
    return get_comparison(context, caller, comparison_id, deadline - time.monotonic())


def get_comparison(context: Context, caller: Caller, comparison_id: str, wait: float = 0) -> ComparisonView:
    with context.database.read() as session:
        comparison = comparisons.find_comparison(session, caller, comparison_id)
    if not comparison:
        raise not_found("comparison", comparison_id)
    if comparison.status in UNFINISHED and wait > 0:
        context.wait_for(comparison_id, wait)
        return get_comparison(context, caller, comparison_id)
    return _view(comparison)


def find_earlier(
    context: Context, caller: Caller, baseline_id: str, candidate_id: str, metric: str = "error_rate"
) -> ComparisonView | None:
    with context.database.read() as session:
        comparison = comparisons.find_latest(session, caller, baseline_id, candidate_id, metric)
    return _view(comparison) if comparison else None


def _usable(context: Context, caller: Caller, baseline_id: str, candidate_id: str, metric: str) -> str | None:
    """Return the id of an earlier comparison of the two jobs that has a result, or will have one."""
    earlier = find_earlier(context, caller, baseline_id, candidate_id, metric)
    return earlier["id"] if earlier and earlier["status"] not in ("failed", "cancelled") else None


def ensure_comparison(
    context: Context, caller: Caller, baseline_id: str, candidate_id: str, metric: str = "error_rate"
) -> str:
    """Return the id of the team's comparison of two jobs, starting one unless an earlier one will serve."""
    require_output(metric)
    if earlier := _usable(context, caller, baseline_id, candidate_id, metric):
        return earlier
    body = ComparisonBody.from_json({"baseline": baseline_id, "candidate": candidate_id, "metric": metric})
    return compare_jobs(context, caller, body)["id"]


def list_comparisons(context: Context, caller: Caller, query: ComparisonQuery) -> Page[ComparisonView]:
    before = BY_TIME.read(query.cursor)
    with context.database.read() as session:
        found = comparisons.list_comparisons(session, caller, query.job, before, query.limit + 1)
    return BY_TIME.page(found, query.limit, _view, lambda comparison: (comparison.created_at, comparison.id))


def delete_comparison(context: Context, caller: Caller, comparison_id: str) -> None:
    with context.backend.submitting() as session:
        if not (comparison := comparisons.find_comparison(session, caller, comparison_id)):
            raise not_found("comparison", comparison_id)
        require_own_writer(caller, comparison.team_id, "comparison")
        comparisons.delete_comparison(session, comparison)
        audit.record(session, caller, caller.team_id, "comparison.deleted", comparison_id)
    context.database.scrub()


def comparable_pair(
    context: Context, caller: Caller, baseline: Job, candidate: Job, deadline: float
) -> tuple[Job, Job]:
    """Return the two jobs, or derived ones in their place, for which it waits until the deadline."""
    pair = bring_together(context, caller, baseline, candidate)
    first, second = (awaited(context, caller, job, deadline) for job in pair)
    return first, second


def stand_ins(asked: tuple[str, str], scored: tuple[str, str]) -> list[StandIn]:
    """Describe each job that was scored again, given the ids that were asked for and those compared."""
    how = {
        "baseline": "on the candidate's references and under its rules",
        "candidate": "under this release's rules, with the metrics that were asked for",
    }
    roles: tuple[Literal["baseline", "candidate"], ...] = ("baseline", "candidate")
    return [
        {
            "role": role,
            "original": original,
            "job": job,
            "notice": f"The {role} was scored again {how[role]}, as job {job}.",
        }
        for role, original, job in zip(roles, asked, scored, strict=True)
        if original != job
    ]


def _terms(job: Job) -> ComparisonKey:
    return ComparisonKey(job.signature or "", job.fingerprint, job.options)


def _queue(
    context: Context,
    caller: Caller,
    asked: tuple[Job, Job],
    scored: tuple[Job, Job],
    metric: str | None,
    idempotency: IdempotencyKey,
) -> str:
    comparison = Comparison(
        team_id=caller.team_id, key_id=caller.key_id, metric=metric, **idempotency._asdict()
    )
    comparison.baseline_id, comparison.candidate_id = (job.id for job in scored)
    comparison.asked_baseline_id, comparison.asked_candidate_id = (
        None if original.id == job.id else original.id for original, job in zip(asked, scored, strict=True)
    )
    with context.backend.submitting() as session:
        # No job may vanish before the commit. A fixed order of locks, originals first, rules out a deadlock.
        for _, job_id in sorted({(bool(job.derived_from), job.id) for job in (*asked, *scored)}):
            visible_job(session, caller, job_id, lock=True)
        store_comparison(session, context.settings, comparison)
        audit.record(session, caller, caller.team_id, "comparison.submitted", comparison.id)
    return comparison.id


def _view(comparison: Comparison) -> ComparisonView:
    scored = comparison.baseline_id, comparison.candidate_id
    asked = comparison.asked_baseline_id or scored[0], comparison.asked_candidate_id or scored[1]
    derived = stand_ins(asked, scored)
    result = _with_metric(comparison.result) if comparison.result else None
    if result and derived:
        result = {**result, "warnings": [*(each["notice"] for each in derived), *result["warnings"]]}
    return {
        "id": comparison.id,
        "status": comparison.status,
        "baseline": asked[0],
        "candidate": asked[1],
        "metric": comparison.metric or "error_rate",
        "derived": derived,
        "created_at": comparison.created_at,
        "finished_at": comparison.finished_at,
        "error": cast(Failure | None, comparison.error),
        "result": result,
    }


def _with_metric(result: dict[str, Any]) -> ComparisonResult:
    """Fill in the metric's name and values, which release 0.1.0 did not store."""
    if "metric" not in result:
        sides = ("baseline", "candidate")
        result = {**deepcopy(result), "metric": "error_rate"}
        for side in sides:
            result[side] |= {"value": result[side]["error_rate"], "rtfx": None}
        for item in (item for changes in result["slices"] for item in changes["items"]):
            item |= {f"{side}_value": item[f"{side}_error_rate"] for side in sides}
    return cast(ComparisonResult, result)
