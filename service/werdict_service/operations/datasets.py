"""Reading, sharing and removing datasets, and setting their rules."""

from collections.abc import Sequence
from typing import Any, Literal, cast

from sqlalchemy.orm import Session

from werdict.model.corpus import Transcripts
from werdict.model.options import DEFAULT_OPTIONS, Options, parse_options
from werdict.model.stored_options import split_options
from werdict.text.normalizer import normalizer_for
from werdict_service.context import Context
from werdict_service.operations.access import require_own_writer
from werdict_service.paging import ORDINALS, Page, cursor_after
from werdict_service.problems import Problem, not_found
from werdict_service.schemas.arguments import MAX_PAGE_SIZE, Paging
from werdict_service.schemas.datasets import (
    DatasetChanges,
    DatasetQuery,
    DatasetView,
    ReferencePage,
    VersionView,
)
from werdict_service.schemas.inputs import Utterance
from werdict_store.catalog import audit, datasets
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.models import ApiKey, Dataset, DatasetVersion, Visibility
from werdict_store.stored_datasets import load_rows

# The options that hold a team's own words, and may be long. Those in the first group change no count.
WORD_LISTS = ("keywords", "vocabulary", "concepts")
LONG_OPTIONS = (*WORD_LISTS, "replacements", "glm")


def read_version(context: Context, caller: Caller, name: DatasetName) -> DatasetVersion:
    with context.database.read() as session:
        return visible_version(session, caller, name)


def get_dataset(context: Context, caller: Caller, name: DatasetName) -> DatasetView:
    with context.database.read() as session:
        return dataset_view(session, caller, visible_version(session, caller, name))


def is_readable(context: Context, caller: Caller, name: str) -> bool:
    with context.database.read() as session:
        return bool(datasets.find_dataset(session, caller, DatasetName.parse(name)))


def list_datasets(context: Context, caller: Caller, query: DatasetQuery) -> Page[DatasetView]:
    """List the datasets that the caller may read, each at its latest version."""
    before = ORDINALS.read(query.cursor)
    with context.database.read() as session:
        found = datasets.list_datasets(session, caller, query.team, query.name, before, query.limit + 1)
        versions = datasets.list_versions(session, found)
        return ORDINALS.page(
            [history for history in versions.values() if history],
            query.limit,
            lambda history: dataset_view(session, caller, history[0], history),
            lambda history: history[0].dataset_id,
        )


def every_dataset(context: Context, caller: Caller, team: str | None = None) -> list[DatasetView]:
    """Return the datasets that the caller may read, or those of one team, for a menu."""
    query = DatasetQuery.from_json({"team": team, "limit": MAX_PAGE_SIZE})
    return list_datasets(context, caller, query)["items"]


def list_references(context: Context, caller: Caller, name: DatasetName, paging: Paging) -> ReferencePage:
    version = read_version(context, caller, name)
    rows = range(version.utterances)[paging.window]
    items = []
    if rows:
        with context.unpacked.holding(context.stored_bytes(version) * len(rows) // version.utterances):
            shown = load_rows(context.database, version.id, rows)
        items = [_record(shown, row) for row in range(len(shown))]
    total = version.utterances
    return {"items": items, "next_cursor": cursor_after(paging.offset, len(items), total), "total": total}


def get_rules(context: Context, caller: Caller, name: DatasetName) -> Options | None:
    """Return all of a dataset's rules, the long ones too, or None if it has been given none."""
    with context.database.read() as session:
        return datasets.load_rules(session, visible_version(session, caller, name).dataset_id)


def change_dataset(
    context: Context, caller: Caller, name: DatasetName, changes: DatasetChanges
) -> DatasetView:
    options = parse_options(changes.options) if changes.options else None
    with context.backend.submitting() as session:
        version = lock_own_version(session, caller, name)
        if "options" in changes.model_fields_set:
            set_rules(session, caller, version.dataset, options)
        if "visibility" in changes.model_fields_set:
            set_visibility(session, caller, version.dataset, changes.visibility)
        view = dataset_view(session, caller, version)
    context.database.scrub()
    return view


def delete_dataset(context: Context, caller: Caller, name: DatasetName) -> None:
    """Remove the version that is named or, without one, all."""
    with context.backend.submitting() as session:
        version = lock_own_version(session, caller, name)
        chosen = None if name.version is None else version
        if datasets.in_use(session, version.dataset, chosen):
            detail = f"Jobs were scored against {name}."
            remedy = (
                "Delete your team's jobs on it. Other teams' jobs hold it only until you make it private."
            )
            raise Problem(409, "dataset_in_use", detail, remedy)
        datasets.delete_dataset(session, version.dataset, chosen)
        audit.record(session, caller, caller.team_id, "dataset.deleted", str(name._replace(team=caller.team)))
    context.database.scrub()


def visible_version(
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


def lock_own_version(session: Session, caller: Caller, name: DatasetName) -> DatasetVersion:
    version = visible_version(session, caller, name, lock="change")
    require_own_writer(caller, version.dataset.team_id, "dataset")
    return version


def set_rules(session: Session, caller: Caller, dataset: Dataset, options: Options | None) -> None:
    if options == datasets.load_rules(session, dataset.id):
        return
    if options:
        # Rules that cannot work would make every job on the dataset fail.
        normalizer_for(options)
    dataset.options, dataset.long_options = split_options(options) if options else (None, None)
    audit.record(
        session, caller, dataset.team_id, "dataset.rules_changed", str(DatasetName(caller.team, dataset.name))
    )


def set_visibility(session: Session, caller: Caller, dataset: Dataset, visibility: Visibility) -> None:
    if visibility != dataset.visibility:
        dataset.visibility = visibility
        action = "dataset.shared" if visibility == "organization" else "dataset.unshared"
        audit.record(session, caller, dataset.team_id, action, str(DatasetName(caller.team, dataset.name)))
        if visibility == "team":
            datasets.unshare_jobs(session, caller, dataset)


def author(session: Session, caller: Caller, key_id: str | None) -> str | None:
    """Return a key's name. Of another team's key, only the team is shown."""
    key = session.get(ApiKey, key_id) if key_id else None
    if key and key.team_id != caller.team_id:
        return f"Team {key.team.name}"
    return (key.name or f"Key {key.prefix}") if key else None


def dataset_view(
    session: Session, caller: Caller, version: DatasetVersion, history: Sequence[DatasetVersion] = ()
) -> DatasetView:
    dataset = version.dataset
    history = history or datasets.list_versions(session, [dataset])[dataset.id]
    options = dataset.options or DEFAULT_OPTIONS.model_dump(mode="json")
    return {
        "id": str(DatasetName.of(version)),
        "team": dataset.team.name,
        "name": dataset.name,
        "visibility": dataset.visibility,
        **version_view(session, caller, version),
        "options": options,
        "omitted_options": [name for name in LONG_OPTIONS if name not in options],
        "has_rules": dataset.options is not None,
        "versions": [version_view(session, caller, each) for each in history],
    }


def version_view(session: Session, caller: Caller, version: DatasetVersion) -> VersionView:
    return {
        "version": version.number,
        "description": version.description,
        "utterances": version.utterances,
        "fingerprint": version.fingerprint,
        "inputs": version.provenance["readings"],
        "warnings": version.provenance["warnings"],
        "created_at": version.created_at,
        "created_by": author(session, caller, version.key_id),
    }


def _record(references: Transcripts, row: int) -> Utterance:
    """Return a reference in the form in which it could be uploaded again."""
    text, others = references.texts[row], references.alternatives and references.alternatives[row]
    columns = {
        "id": references.ids,
        "speaker": references.speakers,
        "recording": references.recordings,
        "start": references.starts,
        "end": references.ends,
        "audio": references.audio,
        "keywords": references.keywords,
    }
    record: dict[str, Any] = {
        name: column[row] for name, column in columns.items() if column and column[row] is not None
    }
    if spans := references.entities and references.entities[row]:
        record["entities"] = [{"class": label, "start": start, "end": end} for label, start, end in spans]
    texts = {"references": [text, *others]} if others else {"reference": text}
    metadata = {key: column[row] for key, column in references.metadata.items() if column[row] is not None}
    return cast(Utterance, {**record, **texts, **({"metadata": metadata} if metadata else {})})


def own_version(context: Context, caller: Caller, name: DatasetName) -> DatasetVersion:
    """Return a version of a dataset that the caller may change."""
    version = read_version(context, caller, name)
    require_own_writer(caller, version.dataset.team_id, "dataset")
    return version
