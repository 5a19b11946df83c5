"""Comparing two jobs, and gating one."""

import time
from copy import deepcopy
from typing import Any, Literal, cast

from werdict.model.metric_specs import require_output
from werdict.model.schemas.comparison import ComparisonResult
from werdict.statistics.comparability import ComparisonKey, require_comparable
from werdict.statistics.gate import Run, Trial, judge, refuse
from werdict_service.context import Context
from werdict_service.operations.access import has_role, require_owner, require_role
from werdict_service.operations.derivation import bring_together
from werdict_service.operations.idempotency import IdempotencyKey, once
from werdict_service.operations.jobs import job_view, read_job, require_success, visible_job
from werdict_service.operations.measuring import awaited, job_with_metrics, pair_with_metrics, value_of
from werdict_service.operations.results import view_bytes
from werdict_service.paging import BY_TIME, Page
from werdict_service.problems import not_found
from werdict_service.schemas.comparisons import (
    ComparisonBody,
    ComparisonQuery,
    ComparisonView,
    GateBody,
    GateView,
    StandIn,
)
from werdict_service.schemas.jobs import Failure
from werdict_store.catalog import audit, comparisons
from werdict_store.catalog.access import Caller
from werdict_store.models import UNFINISHED, Comparison, Job
from werdict_store.stored_jobs import load_result
from werdict_store.submission import store_comparison


def compare_jobs(
    context: Context,
    caller: Caller,
    body: ComparisonBody,
    wait: float = 0,
    idempotency_key: str | None = None,
) -> ComparisonView:
    """`wait` covers the two jobs as well as their comparison."""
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
    scored = _comparable(context, caller, baseline, candidate, deadline)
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
        require_role(caller, "writer")
        require_owner(caller, comparison.team_id, "comparison")
        comparisons.delete_comparison(session, comparison)
        audit.record(session, caller, caller.team_id, "comparison.deleted", comparison_id)
    context.database.scrub()


def gate_job(context: Context, caller: Caller, job_id: str, gate: GateBody, wait: float = 0) -> GateView:
    """Judge a job. What has other rules or references, or lacks a metric, is scored again first."""
    deadline, metrics = time.monotonic() + wait, gate.metrics_on(None)
    job, baseline, derived = read_job(context, caller, job_id, wait), None, []
    for rule in gate.listed():
        rule.require_sound(bool(gate.baseline))
    if gate.baseline:
        baseline = read_job(context, caller, gate.baseline, deadline - time.monotonic(), "baseline")
        if baseline.status == job.status == "succeeded":
            pair = _comparable(context, caller, baseline, job, deadline)
            baseline, job = pair_with_metrics(context, caller, pair, metrics, deadline)
    elif job.status == "succeeded":
        job = awaited(context, caller, job_with_metrics(context, caller, job, metrics, None, False), deadline)
    derived = _stand_ins((gate.baseline or "", job_id), (baseline.id if baseline else "", job.id))
    jobs, comparison = [job, baseline] if baseline else [job], None
    trial = Trial(
        judged_run(context, caller, job), judged_run(context, caller, baseline) if baseline else None
    )
    with context.unpacked.holding(sum(view_bytes(one) for one in jobs if one.result)):
        judgement = judge(gate, [trial])
    # The comparison shows what changed. The judgement does not rest on it.
    tested = [check["metric"] for check in judgement["checks"] if check["rule"] == "not_significantly_worse"]
    if gate.baseline and tested:
        comparison_id = ensure_comparison(context, caller, gate.baseline, job_id, tested[0] or "error_rate")
        comparison = get_comparison(context, caller, comparison_id, deadline - time.monotonic())
    if comparing := bool(comparison and comparison["status"] in UNFINISHED):
        judgement = refuse("succeeded", "The comparison has not ended.")
    notices = [each["notice"] for each in derived]
    return {
        **judgement,
        "summary": " ".join([judgement["summary"], *notices]),
        "warnings": [*notices, *judgement["warnings"]],
        "pending": comparing or any(one.status in UNFINISHED for one in jobs),
        "job": job_id,
        "baseline": gate.baseline,
        "comparison": comparison["id"] if comparison else None,
        "derived": derived,
    }


def judged_run(context: Context, caller: Caller, job: Job) -> Run:
    return Run(job_view(job, caller), load_result(context.database, job) if job.result else None)


def _comparable(
    context: Context, caller: Caller, baseline: Job, candidate: Job, deadline: float
) -> tuple[Job, Job]:
    """Return the two jobs, or derived ones in their place, for which it waits until the deadline."""
    pair = bring_together(context, caller, baseline, candidate)
    first, second = (awaited(context, caller, job, deadline) for job in pair)
    return first, second


def _stand_ins(asked: tuple[str, str], scored: tuple[str, str]) -> list[StandIn]:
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
    derived, result = (
        _stand_ins(asked, scored),
        _with_metric(comparison.result) if comparison.result else None,
    )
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
    """Release 0.1.0 compared only error rates, and stored neither that name nor the values under it."""
    if "metric" not in result:
        sides = ("baseline", "candidate")
        result = {**deepcopy(result), "metric": "error_rate"}
        for side in sides:
            result[side] |= {"value": result[side]["error_rate"], "rtfx": None}
        for item in (item for changes in result["slices"] for item in changes["items"]):
            item |= {f"{side}_value": item[f"{side}_error_rate"] for side in sides}
    return cast(ComparisonResult, result)
