"""The runs of a dataset's version under its rules: what leaderboards, trends and suspects are made of."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from werdict.model.options import DEFAULT_OPTIONS, Options, as_given
from werdict.results.signature import names_overlap
from werdict_service.context import Context
from werdict_service.operations.datasets import WORD_LISTS
from werdict_service.operations.derivation import Deriver
from werdict_service.schemas.datasets import RunView, UnrankedRun
from werdict_service.schemas.jobs import Failure
from werdict_store.catalog import datasets, runs
from werdict_store.catalog.access import Caller
from werdict_store.catalog.runs import Run, RunJob
from werdict_store.errors import QueueFullError
from werdict_store.models import UNFINISHED, DatasetVersion, Job
from werdict_store.stored_jobs import load_setup

# Given every run, newest first, it returns rows. A row lists the runs that may stand for it.
Chooser = Callable[[list[Run]], Iterable[Sequence[Run]]]

# How long one request goes on deriving, beyond its wait. The next request takes up the rest.
DERIVING_SECONDS = 3
# How many runs are looked at to rank by something other than each system's one error rate.
MOST_RUNS = 10_000


class Pending(NamedTuple):
    run: Run
    # None while there has been no time, or no room in the queue, to derive it.
    job_id: str | None


@dataclass
class Scores:
    """A job for each row that has one, and the runs that have none yet or can have none."""

    signature: str | None = None
    scored: list[RunJob] = field(default_factory=list)
    pending: list[Pending] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    # How many of the version's jobs have each signature.
    signatures: Counter[str] = field(default_factory=Counter)


def latest_of_each(key: Callable[[Run], Hashable], as_of: DatasetVersion | None = None) -> Chooser:
    """Choose each system's latest run, not its luckiest. A run without a system is a row by itself.

    What was submitted on a later version than `as_of` does not push aside what that version has shown.
    """

    def rows(every: list[Run]) -> Iterable[list[Run]]:
        by_system = defaultdict(list)
        for run in sorted(every, key=lambda run: bool(as_of and run.jobs[0].version > as_of.number)):
            by_system[key(run) if run.system else (None, run.team_id, run.id, None)].append(run)
        return by_system.values()

    return rows


def score_runs(
    context: Context,
    caller: Caller,
    version: DatasetVersion,
    choose: Chooser,
    *,
    wait: float = 0,
    signature: str | None = None,
    derive: bool = True,
) -> Scores:
    """Return the chosen runs' jobs on this version under the dataset's rules, deriving any that lack.

    With a `signature`, return only the jobs that already have it.
    """
    deadline = time.monotonic() + wait
    waited_for = None
    while True:
        with context.database.read() as session:
            every = runs.list_runs(session, caller, version.dataset_id)
            options = datasets.load_rules(session, version.dataset_id)
        rows = list(choose(every))
        shared = None if options or signature else _common_rules(every)
        names = {shared.rules, _signature_under(shared.rules, every, version)} if shared else set()
        if shared and all(_job_of(row[0], version, names) for row in rows):
            scores = _collect(every, rows, version, shared.rules, None, 0)
        elif signature:
            scores = _collect(every, rows, version, signature, None, 0)
        else:
            options = options or (_options_of(context, shared, every) if shared else DEFAULT_OPTIONS)
            deriver = Deriver(context, caller, version, options)
            limit = max(deadline, time.monotonic() + DERIVING_SECONDS)
            scores = _collect(every, rows, version, deriver.rules, deriver if derive else None, limit)
        awaited = {pending.job_id for pending in scores.pending if pending.job_id}
        # The same jobs twice mean that the server holds no more waiters.
        if not awaited or awaited == waited_for or (waited_for is None and not wait):
            return scores
        if waited_for is not None and time.monotonic() >= deadline:
            return scores
        for job_id in awaited:
            context.wait_for(job_id, deadline - time.monotonic())
        waited_for = awaited


def _common_rules(every: list[Run]) -> RunJob | None:
    """Return a job if all runs were submitted under its rules, which serve for a dataset that has none."""
    first = [run.jobs[0] for run in every]
    submitted = [job for job in first if not job.is_rescore] or first
    return submitted[-1] if len({job.rules for job in submitted}) == 1 and submitted[-1].rules else None


def _options_of(context: Context, job: RunJob, every: list[Run]) -> Options:
    """Return a job's options for all runs, unless that would show its team's words to others' readers."""
    options = as_given(load_setup(context.database, job.id).options_to_score())
    if (options.replacements or options.glm) and any(run.jobs[0].rules != job.rules for run in every):
        return DEFAULT_OPTIONS
    return options.model_copy(update={name: getattr(DEFAULT_OPTIONS, name) for name in WORD_LISTS})


def _signature_under(rules: str | None, every: list[Run], version: DatasetVersion) -> str | None:
    """Return the signature that some rules give here, with the references' language and overlap."""
    signatures = (
        job.signature
        for run in every
        for job in run.jobs
        if job.version == version.number and job.error_rate is not None and job.rules == rules
    )
    return max(signatures, key=names_overlap, default=rules)


def _job_of(run: Run, version: DatasetVersion, names: set[str | None]) -> RunJob | None:
    """Return the run's job on a version, under rules that have one of these names."""
    fitting = [
        job for job in run.jobs if job.version == version.number and {job.rules, job.signature} & names
    ]
    if any(map(names_overlap, names)):
        # Release 0.1 scored overlapping speech in the order in which it was written.
        fitting = [
            job
            for job in fitting
            if job.derived_from or job.status != "succeeded" or names_overlap(job.signature)
        ]
    return min(
        fitting, key=lambda job: (job.status != "succeeded", job.status not in UNFINISHED), default=None
    )


def _collect(
    every: list[Run],
    rows: list[Sequence[Run]],
    version: DatasetVersion,
    rules: str | None,
    deriver: Deriver | None,
    deadline: float,
) -> Scores:
    """Find a job for each row, and with a `deriver` start those that are lacking until the deadline."""
    rated = [
        job
        for run in every
        for job in run.jobs
        if job.version == version.number and job.error_rate is not None
    ]
    signature = _signature_under(rules, every, version)
    scores = Scores(signature, signatures=Counter(str(job.signature) for job in rated))
    for row in rows:
        for place, run in enumerate(row):
            job = _job_of(run, version, {rules, signature})
            if job and job.status == "succeeded":
                scores.scored.append(job)
                break
            if place == 0 and job and job.status not in UNFINISHED:
                scores.failed.append(job.id)
            elif place == 0 and (job or deriver):
                job_id = job.id if job else None
                if not job and deriver and time.monotonic() < deadline:
                    with suppress(QueueFullError):
                        made = deriver.derive(run.jobs[0].id)
                        if made.status == "failed":
                            scores.failed.append(made.id)
                            continue
                        job_id = made.id
                scores.pending.append(Pending(run, job_id))
                # An older run holds the row only while the newer one is being scored for the first time.
                if run.jobs[0].status not in UNFINISHED:
                    break
    return scores


class Loaded(NamedTuple):
    """Jobs that can be compared with each other, best first, and the runs that are not among them."""

    jobs: list[Job]
    pending: list[RunView]
    unranked: list[UnrankedRun]


def load_scores(context: Context, caller: Caller, scores: Scores, limit: int) -> Loaded:
    """Load the best `limit` jobs, and describe as many of the runs that have none."""
    best = sorted(scores.scored, key=lambda job: (job.error_rate or 0, job.run_at))[:limit]
    pending, failed = scores.pending[:limit], scores.failed[:limit]
    wanted = [*(job.id for job in best), *(each.job_id or each.run.jobs[0].id for each in pending), *failed]
    with context.database.read() as session:
        jobs = runs.load_jobs(session, caller, wanted)
    scored = [jobs[job.id] for job in best if job.id in jobs]
    usual = max(uses := Counter(job.fingerprint for job in scored), key=uses.__getitem__, default=None)
    other_units = "Its hypotheses were paired with the references in other units, such as whole recordings."
    return Loaded(
        [job for job in scored if job.fingerprint == usual],
        [run_view(job) for each in pending if (job := jobs.get(each.job_id or each.run.jobs[0].id))],
        [_unranked(jobs[job_id], failure_reason(jobs[job_id])) for job_id in failed if job_id in jobs]
        + [_unranked(job, other_units) for job in scored if job.fingerprint != usual],
    )


def _unranked(job: Job, reason: str) -> UnrankedRun:
    return {**run_view(job), "reason": reason}


def run_view(job: Job) -> RunView:
    return {
        "job": job.id,
        "derived_from": job.derived_from,
        "team": job.team.name,
        "system": job.system,
        "checkpoint": job.checkpoint,
        "name": job.name,
        "created_at": job.run_at,
    }


def failure_reason(job: Job) -> str:
    return (
        cast(Failure, job.error)["detail"]
        if job.error
        else "It was cancelled. Delete it to have it scored again."
    )
