"""Derived jobs: a stored run, scored again under other rules or on another version of its dataset."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy.exc import IntegrityError

from werdict import formats
from werdict.errors import InputError
from werdict.model.corpus import Transcripts
from werdict.model.options import Options, as_given
from werdict.model.provenance import covers_overlap, have_same_texts
from werdict.results.signature import signature
from werdict_service.context import Context
from werdict_service.operations.datasets import LONG_OPTIONS
from werdict_service.operations.jobs import read_job, require_usable, visible_job
from werdict_service.operations.submissions import prepare_job, stored_input, to_pair_again
from werdict_service.problems import Problem
from werdict_store.catalog import derived, jobs
from werdict_store.catalog.access import Caller
from werdict_store.models import DatasetVersion, Job, utc_now
from werdict_store.models.jobs import TEAM_ONLY
from werdict_store.stored_datasets import load_dataset
from werdict_store.stored_jobs import load_setup
from werdict_store.submission import EncodedJob, store_job


@dataclass
class Deriver:
    """Scores runs again on one version, or on their own references, under one set of rules."""

    context: Context
    caller: Caller
    version: DatasetVersion | None
    options: Options
    # Set where the options hold words that the original's readers may not see.
    team_only: bool = False
    # Set where a job under these rules exists, but lacks a metric that these options give.
    for_metrics: bool = False

    @cached_property
    def rules(self) -> str:
        return signature(self.options)

    @cached_property
    def _key(self) -> str:
        metrics = self.options.model_dump_json() if self.for_metrics else ""
        digest = hashlib.sha256(
            f"{self.version and self.version.id} {self.rules}{metrics}".encode()
        ).hexdigest()[:32]
        return f"{TEAM_ONLY}{self.caller.team_id}:{digest}" if self.team_only else digest

    def derive(self, original_id: str) -> Job:
        """Return the derived job, made now unless it exists. It has failed if the run does not fit."""
        original = read_job(self.context, self.caller, original_id)
        try:
            return self._existing(original) or self._store(original, self._encoded(original))
        except IntegrityError:
            # Another request derived it first.
            if job := self._existing(original):
                return job
            raise

    def _existing(self, original: Job) -> Job | None:
        with self.context.database.read() as session:
            found = derived.list_derived(session, self.caller, original.id)
        return next((job for job in found if job.derivation == self._key), None)

    @cached_property
    def _references(self) -> Transcripts | None:
        return load_dataset(self.context.database, self.version.id) if self.version else None

    def _encoded(self, original: Job) -> EncodedJob | InputError:
        context, version = self.context, self.version
        moves = version and version.id != original.dataset_version_id
        with context.loading(original, version if moves else None):
            read = stored_input(context, original.id)
            try:
                if version and moves and (references := self._references):
                    # A version may have dropped utterances.
                    settings = formats.ReadSettings(ignore_extra_hypotheses=True)
                    corpus = to_pair_again(original, read, version)
                    read = formats.pair_stored(corpus, references, settings=settings, options=self.options)
                return prepare_job(context, version, read, self.options)
            except InputError as fault:
                return fault

    def _store(self, original: Job, encoded: EncodedJob | InputError) -> Job:
        with self.context.backend.submitting() as session:
            # Under these locks nothing is unshared or deleted before the derived job can be reached.
            if self.version:
                require_usable(session, self.caller, self.version)
            original = visible_job(session, self.caller, original.id, lock=True)
            job = Job(
                team_id=self.caller.team_id if self.team_only else original.team_id,
                dataset_id=self.version and self.version.dataset_id,
                dataset_version_id=self.version and self.version.id,
                origin_id=original.run_id,
                origin_at=original.run_at,
                derived_from=original.id,
                derivation=self._key,
                rules=self.rules,
            )
            derived.take_labels(job, original)
            if isinstance(encoded, InputError):
                job.status, job.finished_at = "failed", utc_now()
                job.error = {"code": encoded.code, "detail": encoded.detail, "remedy": encoded.remedy}
                job.fingerprint, job.utterances, job.options = "", original.utterances, {}
                session.add(job)
                session.flush()
            else:
                store_job(session, self.context.settings, job, encoded)
            jobs.index_job(session, job)
        return read_job(self.context, self.caller, job.id)


def bring_together(context: Context, caller: Caller, baseline: Job, candidate: Job) -> tuple[Job, Job]:
    """Return two jobs that have succeeded, each replaced by a derived one if that makes them comparable.

    They then have the candidate's references and rules. A derived job may not have ended yet.
    """
    same_dataset = baseline.dataset_id is not None and baseline.dataset_id == candidate.dataset_id
    # Two versions with the same texts still differ in their speakers, metadata or times.
    same_references = baseline.fingerprint == candidate.fingerprint and (
        not same_dataset or baseline.dataset_version_id == candidate.dataset_version_id
    )
    if same_references and baseline.signature == candidate.signature:
        return baseline, candidate
    wanted = candidate.fingerprint
    # Release 0.1 left overlapping speech out of the fingerprint, so scoring again may make the two equal.
    one_covers_overlap = covers_overlap(baseline.fingerprint) != covers_overlap(wanted)
    if one_covers_overlap and have_same_texts(baseline.fingerprint, wanted):
        wanted = wanted if covers_overlap(wanted) else baseline.fingerprint
        same_references = not same_dataset
    if not (same_references or same_dataset):
        return baseline, candidate
    options = as_given(load_setup(context.database, candidate.id).options_to_score())
    rules = signature(options)

    def fitted(job: Job, version: DatasetVersion | None) -> Job:
        place = wanted, version.id if version else None
        if (job.fingerprint, job.dataset_version_id) == place and rules in (job.rules, job.signature):
            return job
        original_id = job.derived_from or job.id
        with context.database.read() as session:
            for known in derived.list_derived(session, caller, original_id):
                fits = (known.fingerprint, known.dataset_version_id) == place and known.rules == rules
                if fits and known.status == "succeeded":
                    return known
        own = load_setup(context.database, original_id).options
        team_only = any(
            getattr(options, name) and getattr(options, name) != getattr(own, name) for name in LONG_OPTIONS
        )
        return Deriver(context, caller, version, options, team_only).derive(original_id)

    if baseline.withdrawn_dataset or candidate.withdrawn_dataset:
        return baseline, candidate
    try:
        # The candidate itself is scored again only if a release has changed its rules since.
        version = baseline.dataset_version if same_references else candidate.dataset_version
        pair = fitted(baseline, version), fitted(candidate, candidate.dataset_version)
    except Problem as problem:
        if problem.field != "dataset":
            raise
        return baseline, candidate
    return (baseline, candidate) if any(job.status in ("failed", "cancelled") for job in pair) else pair
