"""Passing or failing a job, or a system's jobs on a suite."""

import time
from collections.abc import Mapping

from werdict.errors import first_few
from werdict.model.checkpoints import checkpoint_order
from werdict.statistics.gate import Run, Trial, judge, refuse
from werdict_service.context import Context
from werdict_service.operations.comparisons import (
    comparable_pair,
    ensure_comparison,
    get_comparison,
    stand_ins,
)
from werdict_service.operations.datasets import get_rules
from werdict_service.operations.entrants import (
    highest_checkpoints,
    list_entrants,
    score_entrants,
    suite_bytes,
    unavailable_notice,
)
from werdict_service.operations.jobs import job_view, read_job
from werdict_service.operations.measuring import (
    awaited,
    job_with_metrics,
    pair_with_metrics,
)
from werdict_service.operations.results import view_bytes
from werdict_service.operations.runs import Scores
from werdict_service.operations.suites import open_suite
from werdict_service.problems import Problem
from werdict_service.schemas.comparisons import (
    GateBody,
    GateView,
)
from werdict_service.schemas.suites import (
    JudgedSystem,
    SuiteGateBody,
    SuiteGateView,
    SystemChoice,
)
from werdict_store.catalog import suites
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.catalog.suites import Entrant
from werdict_store.models import UNFINISHED, Job
from werdict_store.stored_jobs import load_result


def gate_job(context: Context, caller: Caller, job_id: str, gate: GateBody, wait: float = 0) -> GateView:
    """Judge a job. What has other rules or references, or lacks a metric, is scored again first."""
    deadline, metrics = time.monotonic() + wait, gate.metrics_on(None)
    job, baseline = read_job(context, caller, job_id, wait), None
    for rule in gate.listed():
        rule.require_sound(bool(gate.baseline))
    if gate.baseline:
        baseline = read_job(context, caller, gate.baseline, deadline - time.monotonic(), "baseline")
        if baseline.status == job.status == "succeeded":
            pair = comparable_pair(context, caller, baseline, job, deadline)
            baseline, job = pair_with_metrics(context, caller, pair, metrics, deadline)
    elif job.status == "succeeded":
        job = awaited(context, caller, job_with_metrics(context, caller, job, metrics, None, False), deadline)
    derived = stand_ins((gate.baseline or "", job_id), (baseline.id if baseline else "", job.id))
    jobs, comparison = [job, baseline] if baseline else [job], None
    trial = Trial(
        _judged_run(context, caller, job), _judged_run(context, caller, baseline) if baseline else None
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


def _judged_run(context: Context, caller: Caller, job: Job) -> Run:
    return Run(job_view(job, caller), load_result(context.database, job) if job.result else None)


def gate_suite(
    context: Context, caller: Caller, team: str, name: str, gate: SuiteGateBody, wait: float = 0
) -> SuiteGateView:
    """Judge a system on every dataset of a suite, each under its own rules."""
    deadline, suite = time.monotonic() + wait, open_suite(context, caller, team, name)
    for rule in gate.listed():
        rule.require_sound(gate.baseline is not None)
    teams = list_entrants(context, caller, suite)
    chosen = [_find_entrant(caller, teams, gate.candidate, "candidate")]
    chosen += [_find_entrant(caller, teams, gate.baseline, "baseline")] if gate.baseline else []
    if len(set(chosen)) < len(chosen):
        detail, remedy = "The candidate and the baseline are the same.", "Name the checkpoint of each."
        raise Problem(422, "invalid_gate", detail, remedy, field="baseline")
    scores = [
        score_entrants(context, caller, suite, [entrant], deadline, latest_only=True) for entrant in chosen
    ]
    rows = [
        {name: job for name, found in own.items() if (job := _only_job(context, caller, found))}
        for own in scores
    ]
    is_pending = any(found.pending for own in scores for found in own.values())
    for name in () if is_pending else suite.versions:
        metrics, rules = (
            gate.metrics_on(name),
            get_rules(context, caller, DatasetName.of(suite.versions[name])),
        )
        started = [
            (row, job_with_metrics(context, caller, row[name], metrics, rules, secret=False))
            for row in rows
            if name in row and row[name].status == "succeeded"
        ]
        for row, job in started:
            row[name] = awaited(context, caller, job, deadline)
        if gate.baseline and all(name in row and row[name].status == "succeeded" for row in rows):
            pair = rows[1][name], rows[0][name]
            rows[1][name], rows[0][name] = pair_with_metrics(context, caller, pair, metrics, deadline)

    def trial(name: str) -> Trial:
        runs = [_judged_run(context, caller, row[name]) if name in row else Run(None) for row in rows]
        return Trial(runs[0], runs[1] if gate.baseline else None, name)

    is_pending |= any(job.status in UNFINISHED for row in rows for job in row.values())
    if is_pending:
        judgement = refuse("succeeded", "Some jobs are still being scored.")
    elif suite.unavailable:
        judgement = refuse("present", unavailable_notice(suite))
    elif newer := _newer_unscored(context, caller, chosen[0], gate.candidate, rows[0]):
        reason = (
            f"The candidate's newer job {newer.id} has the status {newer.status}. Rescore it, or delete it."
        )
        judgement = refuse("succeeded", reason)
    else:
        with context.unpacked.holding(2 * suite_bytes(suite)):
            judgement = judge(gate, map(trial, suite.versions))
    judged: list[JudgedSystem] = [
        {
            "team": teams[one],
            "system": one.system,
            "checkpoint": one.checkpoint,
            "jobs": {name: job.id for name, job in row.items()},
        }
        for one, row in zip(chosen, rows, strict=True)
    ]
    baseline = judged[1] if gate.baseline else None
    return {
        **judgement,
        "pending": is_pending,
        "suite": suite.id,
        "candidate": judged[0],
        "baseline": baseline,
    }


def _newer_unscored(
    context: Context, caller: Caller, entrant: Entrant, choice: SystemChoice, judged: Mapping[str, Job]
) -> Job | None:
    """Return a job that would have been judged had it succeeded. An older run must not pass in its place."""
    run_at = {job.dataset_id: job.run_at for job in judged.values() if job.dataset_id}
    with context.database.read() as session:
        unscored = suites.list_unscored(session, caller, run_at, entrant)
    for job in unscored:
        if job.checkpoint == entrant.checkpoint:
            if job.run_at > run_at[job.dataset_id or 0]:
                return job
        elif choice.checkpoint is None and checkpoint_order(job.checkpoint) > checkpoint_order(
            entrant.checkpoint
        ):
            return job
    return None


def _find_entrant(caller: Caller, teams: Mapping[Entrant, str], choice: SystemChoice, field: str) -> Entrant:
    named = [one for one in teams if one.system == choice.system and choice.team in (None, teams[one])]
    named = [one for one in named if one.team_id == caller.team_id] or named
    if len({one.team_id for one in named}) > 1:
        detail = f"Several teams have a system named {choice.system!r}."
        raise Problem(422, "invalid_gate", detail, "Name its team too.", field=field)
    if found := highest_checkpoints(one for one in named if choice.checkpoint in (None, one.checkpoint)):
        return found[0]
    known = sorted({one.checkpoint or "" for one in named} - {""}, key=checkpoint_order, reverse=True)
    sought = (
        f"checkpoint {choice.checkpoint!r} of {choice.system!r}" if named else f"system {choice.system!r}"
    )
    remedy = f"It has {first_few(known, len(known))}." if known else "Submit its outputs to the suite first."
    raise Problem(404, "not_found", f"The suite's datasets have no run of {sought}.", remedy, field=field)


def _only_job(context: Context, caller: Caller, scores: Scores) -> Job | None:
    waiting = (job_id or run.jobs[0].id for run, job_id in scores.pending)
    job_ids = [*(job.id for job in scores.scored), *waiting, *scores.failed]
    return read_job(context, caller, job_ids[0]) if job_ids else None
