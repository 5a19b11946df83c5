"""Jobs' figures for a chosen metric. A job that was scored without it is scored again, as a derived job."""

import time
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, cast

from werdict.analysis.speed import read_amount, rtfx_of
from werdict.errors import InputError
from werdict.model.metric_specs import require_output, with_metric
from werdict.model.options import Options, as_given
from werdict.model.schemas.result import Estimate
from werdict_service.context import Context
from werdict_service.operations.derivation import Deriver
from werdict_service.operations.jobs import read_job
from werdict_service.operations.runs import DERIVING_SECONDS, Loaded, failure_reason, run_view
from werdict_service.problems import Problem
from werdict_service.schemas.datasets import RunningCosts, RunView, UnrankedRun
from werdict_store.catalog import datasets
from werdict_store.catalog.access import Caller
from werdict_store.errors import QueueFullError
from werdict_store.models import UNFINISHED, DatasetVersion, Job
from werdict_store.models.jobs import TEAM_ONLY
from werdict_store.stored_jobs import load_result, load_setup


class Measured(NamedTuple):
    """Jobs with their values, and the runs that have none yet or can have none."""

    values: dict[Job, float | None]
    pending: list[RunView]
    unranked: list[UnrankedRun]


def job_with_metrics(
    context: Context, caller: Caller, job: Job, metrics: Collection[str], lists: Options | None, secret: bool
) -> Job:
    """Return the job, or a derived one that has these metrics. That may not have ended, or may have failed.

    `lists` has the keywords and the like to go by. They are `secret` unless the job's readers may see them.
    """
    specs = {metric: spec for metric in metrics if (spec := require_output(metric).metric)}
    lacking = [metric for metric in specs if not _has_counts(job, metric)]
    needed = [name for spec in specs.values() for name in spec.defined_by]
    sources = [lists]
    if job.derived_from and lacking and needed:
        # A job that was derived for a dataset's rules has none of its original's lists.
        sources.insert(0, load_setup(context.database, job.derived_from).options)
    wanted = {name: value for source in sources for name in needed if (value := getattr(source, name, None))}
    if job.withdrawn_dataset or not (lacking or wanted):
        return job
    own = as_given(load_setup(context.database, job.id).options_to_score())
    changes: dict[str, Any] = {name: value for name, value in wanted.items() if value != getattr(own, name)}
    is_secret = (secret and bool(changes)) or (job.derivation or "").startswith(TEAM_ONLY)
    names = list(own.extra_metrics)
    for metric in lacking:
        names = with_metric(names, metric)
    # Release 0.1.0 kept only the totals of extra metrics.
    if not changes and names == list(own.extra_metrics) and (job.rules or not _figures(job).keys() & lacking):
        return job
    options = own.model_copy(update=changes | {"extra_metrics": tuple(sorted(names))})
    deriver = Deriver(context, caller, job.dataset_version, options, is_secret, for_metrics=True)
    try:
        return deriver.derive(job.derived_from or job.id)
    except Problem as problem:
        # The dataset has been closed to new use.
        if problem.field != "dataset":
            raise
        return job


def pair_with_metrics(
    context: Context, caller: Caller, pair: tuple[Job, Job], metrics: Collection[str], deadline: float
) -> tuple[Job, Job]:
    """Return a baseline and a candidate that have these metrics, by the candidate's lists."""
    if not any(require_output(metric).metric for metric in metrics):
        return pair
    lists = load_setup(context.database, pair[1].id).options_to_score()
    started = [job_with_metrics(context, caller, job, metrics, lists, secret=True) for job in pair]
    baseline, candidate = (awaited(context, caller, job, deadline) for job in started)
    return baseline, candidate


def awaited(context: Context, caller: Caller, job: Job, deadline: float) -> Job:
    """Return the job once it has ended, or as it stands at the deadline."""
    return read_job(context, caller, job.id, deadline - time.monotonic()) if job.status in UNFINISHED else job


def measure_jobs(
    context: Context, caller: Caller, version: DatasetVersion, loaded: Loaded, metric: str, deadline: float
) -> Measured:
    """Return the metric's value for each job on a dataset, by the dataset's own keywords if it has any."""
    measured, jobs = Measured({}, [*loaded.pending], [*loaded.unranked]), loaded.jobs
    if require_output(metric).metric:
        with context.database.read() as session:
            lists = datasets.load_rules(session, version.dataset_id)
        jobs, limit = [], max(deadline, time.monotonic() + DERIVING_SECONDS)
        for job in loaded.jobs:
            try:
                if time.monotonic() < limit:
                    jobs.append(job_with_metrics(context, caller, job, [metric], lists, secret=False))
                    continue
            except QueueFullError:
                pass
            measured.pending.append(run_view(job))
    for job in (awaited(context, caller, job, deadline) for job in jobs):
        if job.status in UNFINISHED:
            measured.pending.append(run_view(job))
        elif job.status != "succeeded":
            measured.unranked.append({**run_view(job), "reason": failure_reason(job)})
        else:
            try:
                measured.values[job] = value_of(context, job, metric)
            except InputError as fault:
                remedy = "If the metric needs a list, such as keywords, put that in the dataset's rules."
                measured.unranked.append({**run_view(job), "reason": f"{fault.detail} {remedy}"})
    return measured


def value_of(context: Context, job: Job, metric: str) -> float | None:
    """Return a metric's value, or raise InputError if the job was scored without it."""
    figures = _figures(job)
    return figures[metric] if metric in figures else load_result(context.database, job).value(metric)


def estimate_of(context: Context, job: Job, metric: str) -> Estimate:
    if metric != "error_rate":
        return load_result(context.database, job).estimate(metric)
    result = cast(Estimate, job.result)
    return {"interval": result["interval"], "sampling": result["sampling"]}


def running_costs(job: Job) -> RunningCosts:
    return {
        "rtfx": rtfx_of((job.result or {}).get("speed"), job.user_metadata),
        "cost_per_hour": read_amount(job.user_metadata.get("cost_per_hour")),
    }


def _figures(job: Job) -> Mapping[str, float | None]:
    return job.result["metrics"] if job.result else {}


def _has_counts(job: Job, metric: str) -> bool:
    """Whether a job has what is needed to compare it on a metric. Release 0.1.0 kept only totals."""
    figures = _figures(job)
    is_own_rate = metric == "cer" and "wer" not in figures
    return metric in figures and (job.rules is not None or is_own_rate or not require_output(metric).is_ratio)
