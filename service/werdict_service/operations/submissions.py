"""Making jobs. Each function returns the id of a job that is stored and queued."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import orjson

from werdict import formats
from werdict.errors import InputError
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.options import Options, as_given, parse_options
from werdict.model.provenance import Provenance, fingerprint
from werdict.model.spooled import ScratchFile
from werdict.results.signature import signature
from werdict.scoring.validation import settle_speakers, validate
from werdict_service.context import Context
from werdict_service.operations.access import require_role
from werdict_service.operations.datasets import read_version
from werdict_service.operations.idempotency import IdempotencyKey, Piece, once
from werdict_service.operations.jobs import dataset_withdrawn, read_job, require_shared, require_usable
from werdict_service.operations.uploads import Files, given_twice, most_unpacked, upload_pieces
from werdict_service.schemas.arguments import Arguments
from werdict_service.schemas.inputs import JobBody, JobFields, JobLabels
from werdict_service.schemas.jobs import Rescore
from werdict_store.catalog import audit, datasets, jobs
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.models import DatasetVersion, Job
from werdict_store.stored_datasets import load_dataset
from werdict_store.stored_jobs import load_corpus, load_setup
from werdict_store.submission import EncodedJob, encode_job, store_job

JOB_FILES = ("reference", "hypothesis", "pairs", "speakers", "labels", "entities", "glm")

_Input = tuple[Corpus, Provenance]


def submit_job(context: Context, caller: Caller, body: JobBody, idempotency_key: str | None = None) -> str:
    """Score two texts, or a list of utterances."""
    limits = context.settings.limits

    def read(dataset: Transcripts | None, options: Options) -> _Input:
        if body.utterances is None:
            if dataset is not None and body.reference is not None:
                raise given_twice("dataset", "reference")
            reference = body.reference if dataset is None else dataset
            return formats.read_pair(
                reference, body.hypothesis, settings=body, options=options, limits=limits
            )
        if body.reference is not None or body.hypothesis is not None:
            raise given_twice("utterances", "hypothesis" if body.reference is None else "reference")
        return formats.read_records(
            body.utterances, reference=dataset, settings=body, options=options, limits=limits
        )

    def create(idempotency: IdempotencyKey) -> str:
        return _read_and_store(context, caller, body, body.options, 0, read, idempotency)

    require_role(caller, "writer")
    return once(context, caller, Job, idempotency_key, lambda: _request_pieces(body), create)


def submit_files(
    context: Context, caller: Caller, fields: JobFields, files: Files, idempotency_key: str | None = None
) -> str:
    """Score uploads, which are listed under the names in JOB_FILES."""
    require_role(caller, "writer")
    given = _with_rule_file(fields.options, files)

    def read(dataset: Transcripts | None, options: Options) -> _Input:
        if dataset is not None and files.get("reference"):
            raise given_twice("dataset", "reference")
        return formats.read_corpus(
            reference=files.get("reference", ()) if dataset is None else dataset,
            hypothesis=files.get("hypothesis", ()),
            pairs=files.get("pairs", ()),
            speakers=files.get("speakers", ()),
            labels=files.get("labels", ()),
            entities=files.get("entities", ()),
            settings=fields,
            options=options,
            limits=context.settings.limits,
        )

    def create(idempotency: IdempotencyKey) -> str:
        return _read_and_store(context, caller, fields, given, most_unpacked(files), read, idempotency)

    return once(
        context,
        caller,
        Job,
        idempotency_key,
        lambda: chain(_request_pieces(fields), upload_pieces(files)),
        create,
    )


def rescore_job(
    context: Context, caller: Caller, job_id: str, changes: Rescore, idempotency_key: str | None = None
) -> str:
    """Make a job of the caller's team from the stored input of any job that it can see."""
    old = read_job(context, caller, job_id)
    require_role(caller, "writer")
    inherited = {name: getattr(old, name) for name in ("name", "system", "checkpoint", "tags")}
    inherited["metadata"] = old.user_metadata
    labels = changes.model_copy(
        update={k: v for k, v in inherited.items() if k not in changes.model_fields_set}
    )

    def create(idempotency: IdempotencyKey) -> str:
        version = (
            read_version(context, caller, DatasetName.parse(changes.dataset)) if changes.dataset else None
        )
        if old.withdrawn_dataset and not version:
            raise dataset_withdrawn(old.withdrawn_dataset)
        with context.loading(old, version):
            setup, read = load_setup(context.database, job_id), stored_input(context, job_id)
            options = parse_options(dict(as_given(setup.options_to_score())) | changes.options)
            if version:
                read = formats.pair_stored(
                    to_pair_again(old, read, version),
                    load_dataset(context.database, version.id),
                    settings=formats.ReadSettings(ignore_extra_hypotheses=changes.ignore_extra_hypotheses),
                    options=options,
                )
            job = _new_job(caller, labels, idempotency)
            job.rescored_from, job.origin_id, job.origin_at = job_id, old.run_id, old.run_at
            return _store(context, caller, job, version or old.dataset_version, read, options)

    def request() -> Iterator[bytes]:
        yield from (job_id.encode(), changes.model_dump_json(exclude_unset=True).encode())

    return once(context, caller, Job, idempotency_key, request, create)


def stored_input(context: Context, job_id: str) -> _Input:
    """Return a job's input, with the fingerprint that this release gives it."""
    corpus = load_corpus(context.database, job_id)
    provenance = load_setup(context.database, job_id).provenance
    return corpus, replace(provenance, fingerprint=fingerprint(corpus.reference))


def to_pair_again(job: Job, read: _Input, version: DatasetVersion) -> Corpus:
    """Return a job's input for another version, less the labels that only its own version gave it."""
    corpus, provenance = read
    gave_labels = any(reading["role"] in ("speakers", "labels") for reading in provenance.readings)
    if gave_labels or job.dataset_id != version.dataset_id:
        return corpus
    return replace(corpus, reference=replace(corpus.reference, speakers=None, metadata={}))


def _request_pieces(arguments: Arguments) -> Iterator[Piece]:
    """Yield what identifies a request. Defaults are left out, so that a new field changes nothing."""
    for name, value in arguments:
        if name in arguments.model_fields_set:
            yield from (name.encode(), _as_json(value))


def _as_json(value: object) -> Piece:
    if not isinstance(value, formats.LongList):
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    file = ScratchFile()
    for run in filter(None, value.pieces):
        file.write(b"," if file.tell() else b"[")
        file.write(orjson.dumps(run, option=orjson.OPT_SORT_KEYS)[1:-1])
    file.write(b"]")
    return file


def _with_rule_file(options: dict[str, Any], files: Files) -> dict[str, Any]:
    if not (rule_files := files.get("glm")):
        return options
    if len(rule_files) > 1 or options.get("glm"):
        raise InputError("conflicting_input", "There are several GLM files.", "Give one.", field="glm")
    return options | {"glm": formats.read_text(rule_files[0])}


def _merged(rules: Options | None, given: dict[str, Any]) -> Options:
    """Return a dataset's rules with a job's changes, or only the job's options where the two conflict."""
    if rules is None:
        return parse_options(given)
    try:
        return parse_options(dict(rules) | given) if given else rules
    except InputError:
        return parse_options(given)


def _read_and_store(
    context: Context,
    caller: Caller,
    fields: JobFields,
    given: dict[str, Any],
    unpacked_size: int,
    read: Callable[[Transcripts | None, Options], _Input],
    idempotency: IdempotencyKey,
) -> str:
    version = read_version(context, caller, DatasetName.parse(fields.dataset)) if fields.dataset else None
    rules = None
    if version:
        with context.database.read() as session:
            rules = datasets.load_rules(session, version.dataset_id)
    options = _merged(rules, given)
    with context.loading(version, extra=unpacked_size):
        paired = read(load_dataset(context.database, version.id) if version else None, options)
        return _store(context, caller, _new_job(caller, fields, idempotency), version, paired, options)


def _new_job(caller: Caller, labels: JobLabels, idempotency: IdempotencyKey) -> Job:
    return Job(
        team_id=caller.team_id,
        key_id=caller.key_id,
        name=labels.name,
        system=labels.system,
        checkpoint=labels.checkpoint,
        tags=labels.tags,
        user_metadata=labels.metadata,
        visibility=labels.visibility,
        **idempotency._asdict(),
    )


def prepare_job(
    context: Context, version: DatasetVersion | None, read: _Input, options: Options
) -> EncodedJob:
    """Check and encode a job's input, which is too slow to do inside a transaction."""
    corpus, provenance = read
    if version:
        # What was doubtful in the references is doubtful in every score against them.
        warnings = dict.fromkeys([*version.provenance["warnings"], *provenance.warnings])
        provenance = replace(provenance, warnings=list(warnings))
    validate(corpus, options, context.settings.limits)
    return encode_job(settle_speakers(corpus, options, context.settings.limits), options, provenance)


def _store(
    context: Context, caller: Caller, job: Job, version: DatasetVersion | None, read: _Input, options: Options
) -> str:
    encoded = prepare_job(context, version, read, options)
    job.rules = signature(as_given(options))
    with context.backend.submitting() as session:
        if version:
            require_usable(session, caller, version)
            if job.visibility == "organization":
                require_shared(session, caller, version)
            job.dataset_id, job.dataset_version_id = version.dataset_id, version.id
        store_job(session, context.settings, job, encoded)
        jobs.index_job(session, job)
        audit.record(session, caller, caller.team_id, "job.submitted", job.id)
        if job.visibility == "organization":
            audit.record(session, caller, caller.team_id, "job.shared", job.id)
    return job.id
