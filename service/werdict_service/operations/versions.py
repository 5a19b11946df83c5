"""Adding a version to a dataset."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple, cast

from sqlalchemy import delete
from sqlalchemy.orm import Session

from werdict import formats
from werdict.errors import InputError
from werdict.model import versions
from werdict.model.corpus import Transcripts
from werdict.model.formatting import counted
from werdict.model.options import parse_options
from werdict.model.provenance import Provenance
from werdict_service.context import Context
from werdict_service.operations.access import require_role
from werdict_service.operations.datasets import (
    dataset_view,
    set_rules,
    set_visibility,
)
from werdict_service.operations.uploads import Files, given_twice, most_unpacked
from werdict_service.problems import Problem
from werdict_service.schemas.datasets import StoredVersion
from werdict_service.schemas.inputs import DatasetBody, DatasetFields
from werdict_store.catalog import audit, datasets, reviews
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.models import CorrectionNote, Dataset, DatasetVersion, Review, Visibility
from werdict_store.stored_datasets import encode_dataset, load_dataset, store_dataset

DATASET_FILES = ("reference", "speakers", "labels", "entities")


class Note(NamedTuple):
    utterance_id: str
    note: str | None
    key_id: str


class Draft(NamedTuple):
    """What is to become the next version."""

    references: Transcripts
    provenance: Provenance
    notes: Sequence[Note] = ()
    notices: Sequence[str] = ()
    # The ids of the accepted reviews that it holds.
    reviews: Sequence[str] = ()


def create_dataset(context: Context, caller: Caller, body: DatasetBody) -> StoredVersion:
    """Add a version from a list of utterances, or from one text."""
    require_role(caller, "writer")
    if body.utterances is not None:
        if body.reference is not None:
            raise given_twice("utterances", "reference")
        limits = context.settings.limits
        return _add_whole(
            context, caller, body, 0, lambda: formats.read_reference_records(body.utterances, limits=limits)
        )
    if not isinstance(body.reference, str):
        remedy = "Give `utterances`, or one text as `reference`."
        raise InputError("missing_input", "There are no references.", remedy, field="utterances")
    stated = {"reference_format": body.format_of("reference") or "document", "reference_encoding": "utf-8"}
    files = {"reference": [formats.Upload("reference", body.reference.encode())]}
    return upload_dataset(context, caller, body.model_copy(update=stated), files)


def upload_dataset(context: Context, caller: Caller, fields: DatasetFields, files: Files) -> StoredVersion:
    """Add a version from uploads, which are listed under the names in DATASET_FILES."""
    require_role(caller, "writer")

    def read() -> tuple[Transcripts, Provenance]:
        return formats.read_reference(
            files.get("reference", ()),
            speakers=files.get("speakers", ()),
            labels=files.get("labels", ()),
            entities=files.get("entities", ()),
            settings=fields,
            limits=context.settings.limits,
        )

    return _add_whole(context, caller, fields, most_unpacked(files), read)


def _add_whole(
    context: Context,
    caller: Caller,
    fields: DatasetFields,
    size: int,
    read: Callable[[], tuple[Transcripts, Provenance]],
) -> StoredVersion:
    options = parse_options(fields.options) if fields.options else None

    def draft(latest: Transcripts | None) -> Draft:
        references, provenance = read()
        if latest and not fields.allow_fewer and versions.looks_like_corrections(latest, references):
            raise Problem(
                409,
                "fewer_utterances",
                f"This has {counted(len(references), 'utterance')}, in place of {len(latest):,}.",
                "To change only these, send them as corrections. To drop the others, set `allow_fewer`.",
                field="allow_fewer",
            )
        if not latest or fields.drop_labels:
            return Draft(references, provenance)
        references, carried = versions.with_labels_of(latest, references)
        notice = f"Carried over by id from the version before: {', '.join(carried)}."
        return Draft(references, provenance, notices=[notice] if carried else [])

    def settle(session: Session, dataset: Dataset, is_new: bool) -> None:
        if fields.visibility and is_new:
            set_visibility(session, caller, dataset, fields.visibility)
        require_visibility(dataset, fields.visibility)
        if options:
            set_rules(session, caller, dataset, options)

    return add_version(context, caller, fields.name, fields.description, size, draft, settle)


def require_visibility(dataset: Dataset, expected: Visibility | None) -> None:
    """Refuse a version whose sender expects other readers than the dataset has."""
    if expected not in (None, dataset.visibility):
        state = "shared with every team" if dataset.visibility == "organization" else "private"
        detail = f"The dataset is {state}, and so would this version be: sharing covers all of its versions."
        remedy = "Add the version on those terms, or first change who may read the dataset."
        raise Problem(409, "sharing_is_separate", detail, remedy, field="visibility")


def add_version(
    context: Context,
    caller: Caller,
    name: str,
    description: str | None,
    size: int,
    draft: Callable[[Transcripts | None], Draft],
    settle: Callable[[Session, Dataset, bool], None] | None = None,
) -> StoredVersion:
    """Store what `draft` makes of the latest version, drafting again if another was added meanwhile.

    `settle` makes any other change to the dataset, and is told whether that is new.
    """
    while True:
        with context.database.read() as session:
            dataset = datasets.find_dataset(session, caller, DatasetName(None, name))
            base = datasets.find_version(session, dataset, None) if dataset else None
        with context.loading(base, extra=size):
            made = draft(load_dataset(context.database, base.id) if base else None)
            blocks = encode_dataset(made.references)
        if base and not settle:
            # What was doubtful in the files is still so once a few texts are corrected.
            made = made._replace(provenance=replace(made.provenance, warnings=base.provenance["warnings"]))
        with context.database.write() as session:
            dataset = datasets.lock_or_create(session, caller, name)
            latest = datasets.find_version(session, dataset, None)
            standing = (
                {review.id for review in reviews.list_reviews(session, dataset.id)} if made.reviews else set()
            )
            if (latest and latest.id) != (base and base.id) or not standing.issuperset(made.reviews):
                continue
            if settle:
                settle(session, dataset, not latest)
            session.execute(delete(Review).where(Review.id.in_(made.reviews)))
            # So that a retry, or a CI step that uploads on every run, does not split the leaderboard.
            if (
                latest
                and latest.fingerprint == made.provenance.fingerprint
                and datasets.holds(session, latest, blocks)
            ):
                notice = f"Nothing differs from version {latest.number}, so no version was added."
                if description and description != latest.description:
                    latest.description = description
                    notice += " It has the new description."
                return {**dataset_view(session, caller, latest), "unchanged": True, "notices": [notice]}
            version = _store(session, caller, dataset, description, made, blocks)
            stored = cast(StoredVersion, dataset_view(session, caller, version))
            return {**stored, "notices": list(made.notices)} if made.notices else stored


def _store(
    session: Session,
    caller: Caller,
    dataset: Dataset,
    description: str | None,
    made: Draft,
    blocks: list[bytes],
) -> DatasetVersion:
    dataset.last_version += 1
    version = DatasetVersion(
        dataset=dataset,
        number=dataset.last_version,
        utterances=len(made.references),
        fingerprint=made.provenance.fingerprint,
        description=description,
        key_id=caller.key_id,
        provenance=asdict(made.provenance),
    )
    session.add(version)
    session.flush()
    store_dataset(session, version.id, blocks)
    session.add_all(CorrectionNote(version_id=version.id, **note._asdict()) for note in made.notes)
    action = "dataset.corrected" if made.notes else "dataset.uploaded"
    audit.record(session, caller, caller.team_id, action, str(DatasetName.of(version)))
    return version
