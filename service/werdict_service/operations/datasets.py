"""Storing, sharing and removing datasets."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Literal, cast

from sqlalchemy.orm import Session

from werdict import formats
from werdict.errors import InputError
from werdict.model.corpus import Transcripts
from werdict.model.provenance import Provenance
from werdict_service.context import Context
from werdict_service.operations.access import require_owner, require_role
from werdict_service.operations.uploads import Files, given_twice, most_unpacked
from werdict_service.paging import ORDINALS, Page, cursor_after
from werdict_service.problems import Problem, not_found
from werdict_service.schemas.arguments import Paging
from werdict_service.schemas.datasets import DatasetQuery, DatasetView, ReferencePage, VersionView
from werdict_service.schemas.inputs import DatasetBody, DatasetFields, Utterance
from werdict_store.catalog import audit, datasets
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.models import Dataset, DatasetVersion, Visibility
from werdict_store.stored_datasets import encode_dataset, load_rows, store_dataset

DATASET_FILES = ("reference", "speakers")


def create_dataset(context: Context, caller: Caller, body: DatasetBody) -> DatasetView:
    """Add a version from a list of utterances, or from one text."""
    require_role(caller, "writer")
    if body.utterances is not None:
        if body.reference is not None:
            raise given_twice("utterances", "reference")
        read = formats.read_reference_records(body.utterances, limits=context.settings.limits)
        return _add_version(context, caller, body, *read)
    if not isinstance(body.reference, str):
        remedy = "Give `utterances`, or one text as `reference`."
        raise InputError("missing_input", "There are no references.", remedy, field="utterances")
    stated = {"reference_format": body.format_of("reference") or "document", "encoding": "utf-8"}
    files = {"reference": [formats.Upload("reference", body.reference.encode())]}
    return upload_dataset(context, caller, body.model_copy(update=stated), files)


def upload_dataset(context: Context, caller: Caller, fields: DatasetFields, files: Files) -> DatasetView:
    """Add a version from uploads, which are listed under the names in DATASET_FILES."""
    require_role(caller, "writer")
    with context.unpacked.holding(most_unpacked(files)):
        read = formats.read_reference(
            files.get("reference", ()),
            speakers=files.get("speakers", ()),
            settings=fields,
            limits=context.settings.limits,
        )
        return _add_version(context, caller, fields, *read)


def read_version(context: Context, caller: Caller, name: DatasetName) -> DatasetVersion:
    with context.database.read() as session:
        return _visible_version(session, caller, name)


def get_dataset(context: Context, caller: Caller, name: DatasetName) -> DatasetView:
    with context.database.read() as session:
        return _viewed(session, _visible_version(session, caller, name))


def list_datasets(context: Context, caller: Caller, query: DatasetQuery) -> Page[DatasetView]:
    """Each at its latest version."""
    before = ORDINALS.read(query.cursor)
    with context.database.read() as session:
        found = datasets.list_datasets(session, caller, query.team, query.name, before, query.limit + 1)
        versions = datasets.list_versions(session, found)
    histories = [history for history in versions.values() if history]
    return ORDINALS.page(
        histories,
        query.limit,
        lambda history: _view(history[0], history),
        lambda history: history[0].dataset_id,
    )


def list_references(context: Context, caller: Caller, name: DatasetName, paging: Paging) -> ReferencePage:
    version, start = read_version(context, caller, name), ORDINALS.read(paging.cursor) or 0
    rows = range(version.utterances)[start : start + paging.limit]
    items = []
    if rows:
        with context.database.read() as session:
            size = datasets.unpacked_size(session, version) * len(rows) // version.utterances
        with context.unpacked.holding(size):
            shown = load_rows(context.database, version.id, rows)
        items = [_record(shown, row) for row in range(len(shown))]
    total = version.utterances
    return {"items": items, "next_cursor": cursor_after(start, len(items), total), "total": total}


def share_dataset(context: Context, caller: Caller, name: DatasetName, visibility: Visibility) -> DatasetView:
    with context.database.write() as session:
        version = _own_version(session, caller, name)
        _set_visibility(session, caller, version.dataset, visibility)
        return _viewed(session, version)


def delete_dataset(context: Context, caller: Caller, name: DatasetName) -> None:
    """Remove the version that is named or, without one, all."""
    with context.database.write() as session:
        version = _own_version(session, caller, name)
        chosen = None if name.version is None else version
        if datasets.in_use(session, version.dataset, chosen):
            detail = f"Jobs were scored against {name}, and some may be other teams'."
            remedy = "Delete those jobs first. To stop new use, make the dataset private."
            raise Problem(409, "dataset_in_use", detail, remedy)
        datasets.delete_dataset(session, version.dataset, chosen)
        audit.record(session, caller, caller.team_id, "dataset.deleted", str(name._replace(team=caller.team)))
    context.database.scrub()


def _visible_version(
    session: Session, caller: Caller, name: DatasetName, lock: Literal["change"] | None = None
) -> DatasetVersion:
    dataset = datasets.find_dataset(session, caller, name, lock)
    if version := dataset and datasets.find_version(session, dataset, name.version):
        return version
    sought, remedy = name._replace(team=name.team or caller.team), None
    if not dataset and sought.team == caller.team:
        for shared in datasets.list_datasets(session, caller, None, name.name, None, 1):
            remedy = f"Name another team's with its team, as in {name._replace(team=shared.team.name)}."
    raise not_found("dataset", str(sought), "dataset", remedy)


def _own_version(session: Session, caller: Caller, name: DatasetName) -> DatasetVersion:
    version = _visible_version(session, caller, name, lock="change")
    require_role(caller, "writer")
    require_owner(caller, version.dataset.team_id, "dataset")
    return version


def _add_version(
    context: Context, caller: Caller, fields: DatasetFields, references: Transcripts, provenance: Provenance
) -> DatasetView:
    blocks = encode_dataset(references)
    with context.database.write() as session:
        dataset = datasets.lock_or_create(session, caller, fields.name)
        version = datasets.find_version(session, dataset, None)
        # So that a retry, or a CI step that uploads on every run, does not split the leaderboard.
        if not (
            version
            and version.fingerprint == provenance.fingerprint
            and datasets.holds(session, version, blocks)
        ):
            dataset.last_version += 1
            version = DatasetVersion(
                dataset=dataset,
                number=dataset.last_version,
                utterances=len(references),
                fingerprint=provenance.fingerprint,
                description=fields.description,
                key_id=caller.key_id,
                provenance=asdict(provenance),
            )
            session.add(version)
            session.flush()
            store_dataset(session, version.id, blocks)
            audit.record(session, caller, caller.team_id, "dataset.uploaded", str(DatasetName.of(version)))
        _set_visibility(session, caller, dataset, fields.visibility or dataset.visibility)
        return _viewed(session, version)


def _set_visibility(session: Session, caller: Caller, dataset: Dataset, visibility: Visibility) -> None:
    if visibility != dataset.visibility:
        dataset.visibility = visibility
        action = "dataset.shared" if visibility == "organization" else "dataset.unshared"
        audit.record(session, caller, dataset.team_id, action, str(DatasetName(caller.team, dataset.name)))
        if visibility == "team":
            datasets.unshare_jobs(session, caller, dataset)


def _viewed(session: Session, version: DatasetVersion) -> DatasetView:
    return _view(version, datasets.list_versions(session, [version.dataset])[version.dataset_id])


def _view(version: DatasetVersion, history: Sequence[DatasetVersion]) -> DatasetView:
    return {
        "id": str(DatasetName.of(version)),
        "team": version.dataset.team.name,
        "name": version.dataset.name,
        "visibility": version.dataset.visibility,
        **_version_view(version),
        "versions": [_version_view(each) for each in history],
    }


def _version_view(version: DatasetVersion) -> VersionView:
    return {
        "version": version.number,
        "description": version.description,
        "utterances": version.utterances,
        "fingerprint": version.fingerprint,
        "inputs": version.provenance["readings"],
        "warnings": version.provenance["warnings"],
        "created_at": version.created_at,
    }


def _record(references: Transcripts, row: int) -> Utterance:
    """In the form in which it could be uploaded again."""
    text, others = references.texts[row], references.alternatives and references.alternatives[row]
    columns = {
        "id": references.ids,
        "speaker": references.speakers,
        "recording": references.recordings,
        "start": references.starts,
        "end": references.ends,
        "keywords": references.keywords,
    }
    record = {name: column[row] for name, column in columns.items() if column and column[row] is not None}
    texts = {"references": [text, *others]} if others else {"reference": text}
    metadata = {key: column[row] for key, column in references.metadata.items() if column[row] is not None}
    return cast(Utterance, {**record, **texts, **({"metadata": metadata} if metadata else {})})
