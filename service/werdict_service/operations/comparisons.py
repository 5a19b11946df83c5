"""Comparing two jobs, and gating one."""

import time
from typing import Literal, cast

from werdict.model.schemas.comparison import ComparisonResult
from werdict.statistics.comparability import ComparisonKey, require_comparable
from werdict.statistics.gate import judge, needs_comparison
from werdict_service.context import Context
from werdict_service.operations.access import has_role, require_owner, require_role
from werdict_service.operations.derivation import bring_together
from werdict_service.operations.idempotency import IdempotencyKey, once
from werdict_service.operations.jobs import job_view, read_job, require_success, visible_job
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
        for side, job_id in body
    )
    # A reader cannot delete a comparison, so it is not left to pile them up.
    if not has_role(caller, "writer") and (earlier := _usable(context, caller, baseline.id, candidate.id)):
        return get_comparison(context, caller, earlier, deadline - time.monotonic())
    scored = _comparable(context, caller, baseline, candidate, deadline)
    if scored == (baseline, candidate):
        require_comparable(_terms(baseline), _terms(candidate))
    pair = [baseline.id.encode(), candidate.id.encode()]

    def create(idempotency: IdempotencyKey) -> str:
        return _queue(context, caller, (baseline, candidate), scored, idempotency)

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
    context: Context, caller: Caller, baseline_id: str, candidate_id: str
) -> ComparisonView | None:
    with context.database.read() as session:
        comparison = comparisons.find_latest(session, caller, baseline_id, candidate_id)
    return _view(comparison) if comparison else None


def _usable(context: Context, caller: Caller, baseline_id: str, candidate_id: str) -> str | None:
    earlier = find_earlier(context, caller, baseline_id, candidate_id)
    return earlier["id"] if earlier and earlier["status"] not in ("failed", "cancelled") else None


def ensure_comparison(context: Context, caller: Caller, baseline_id: str, candidate_id: str) -> str:
    """Return the id of the team's comparison of two jobs, starting one unless an earlier one will serve."""
    if earlier := _usable(context, caller, baseline_id, candidate_id):
        return earlier
    return compare_jobs(context, caller, ComparisonBody(baseline=baseline_id, candidate=candidate_id))["id"]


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
    """Judge a job. A baseline under other rules, or on another version, is scored again first."""
    deadline = time.monotonic() + wait
    job, baseline, derived = read_job(context, caller, job_id, wait), None, []
    if gate.baseline:
        baseline = read_job(context, caller, gate.baseline, deadline - time.monotonic(), "baseline")
        if baseline.status == job.status == "succeeded":
            baseline, job = _comparable(context, caller, baseline, job, deadline)
            derived = _stand_ins((gate.baseline, job_id), (baseline.id, job.id))
    job_shown, baseline_shown = job_view(job, caller), job_view(baseline, caller) if baseline else None
    comparison = None
    if gate.baseline and needs_comparison(gate, job_shown, baseline_shown):
        comparison_id = ensure_comparison(context, caller, gate.baseline, job_id)
        comparison = get_comparison(context, caller, comparison_id, deadline - time.monotonic())
    judgement = judge(gate, job_shown, baseline_shown, comparison)
    unsaid = [each["notice"] for each in derived if each["notice"] not in judgement["summary"]]
    return {
        **judgement,
        "summary": " ".join([judgement["summary"], *unsaid]),
        "pending": any(
            work and work["status"] in UNFINISHED for work in (job_shown, baseline_shown, comparison)
        ),
        "job": job_id,
        "baseline": gate.baseline,
        "comparison": comparison["id"] if comparison else None,
        "derived": derived,
    }


def _comparable(
    context: Context, caller: Caller, baseline: Job, candidate: Job, deadline: float
) -> tuple[Job, Job]:
    """Return the two jobs, or derived ones in their place, for which it waits until the deadline."""
    first, second = (
        read_job(context, caller, job.id, deadline - time.monotonic()) if job.status in UNFINISHED else job
        for job in bring_together(context, caller, baseline, candidate)
    )
    return first, second


def _stand_ins(asked: tuple[str, str], scored: tuple[str, str]) -> list[StandIn]:
    how = {
        "baseline": "on the candidate's references and under its rules",
        "candidate": "under this release's rules",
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
    idempotency: IdempotencyKey,
) -> str:
    comparison = Comparison(team_id=caller.team_id, key_id=caller.key_id, **idempotency._asdict())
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
    derived, result = _stand_ins(asked, scored), cast(ComparisonResult | None, comparison.result)
    if result and derived:
        result = {**result, "warnings": [*(each["notice"] for each in derived), *result["warnings"]]}
    return {
        "id": comparison.id,
        "status": comparison.status,
        "baseline": asked[0],
        "candidate": asked[1],
        "derived": derived,
        "created_at": comparison.created_at,
        "finished_at": comparison.finished_at,
        "error": cast(Failure | None, comparison.error),
        "result": result,
    }
