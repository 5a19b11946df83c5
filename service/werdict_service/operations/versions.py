"""Adding a version to a dataset, whole or as corrections, and telling what changed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple, cast

from sqlalchemy import delete
from sqlalchemy.orm import Session

from werdict import formats
from werdict.errors import InputError, first_few
from werdict.model import versions
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.formatting import counted
from werdict.model.options import Options, parse_options
from werdict.model.provenance import Provenance, fingerprint
from werdict.scoring.validation import validate
from werdict_service.context import Context
from werdict_service.operations.access import require_owner, require_role
from werdict_service.operations.datasets import (
    author,
    dataset_view,
    read_version,
    set_rules,
    set_visibility,
    version_view,
)
from werdict_service.operations.uploads import Files, given_twice, most_unpacked
from werdict_service.paging import ORDINALS, cursor_after
from werdict_service.problems import Problem
from werdict_service.schemas.corrections import (
    ChangePage,
    ChangesQuery,
    CorrectionFields,
    CorrectionsBody,
    NoteView,
    ReferenceChange,
)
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


def correct_dataset(
    context: Context, caller: Caller, name: DatasetName, body: CorrectionsBody
) -> StoredVersion:
    """Make the next version from the latest and some new texts.

    If the name has a version, the texts were written against it, and may not undo anyone's later correction.
    """
    base = own_version(context, caller, name)
    ids = [str(each.id) for each in body.utterances]
    if len(set(ids)) < len(ids):
        repeated = [each for place, each in enumerate(ids) if each in ids[:place]][:1]
        detail = f"Utterance {repeated[0]!r} is corrected twice."
        raise InputError("duplicate_id", detail, "Give one text for each id.", field="utterances")

    def draft(latest: Transcripts | None) -> Draft:
        texts = {name: each.reference for name, each in zip(ids, body.utterances, strict=True)}
        if latest and name.version is not None:
            for change in versions.differences(load_dataset(context.database, base.id), latest):
                if change.id in texts and change.after not in (change.before, texts[change.id]):
                    raise changed_meanwhile(
                        change.id, f"Read it again, and correct {base.dataset.name}'s latest version."
                    )
        notes = [
            Note(name, each.note, caller.key_id) for name, each in zip(ids, body.utterances, strict=True)
        ]
        return corrected_draft(context, latest, texts, notes)

    return add_version(context, caller, name.name, body.description, 0, draft)


def upload_corrections(
    context: Context, caller: Caller, name: DatasetName, fields: CorrectionFields, files: Files
) -> StoredVersion:
    """Correct the utterances that some files name, which are read as hypotheses for the dataset would be."""
    base = own_version(context, caller, name)
    with context.database.read() as session:
        size = datasets.unpacked_size(session, base) + most_unpacked(files)
    remedy = "Give each corrected text under its id in the dataset, as in `id text`."
    with context.unpacked.holding(size):
        references = load_dataset(context.database, base.id)
        stated = fields.model_copy(
            update={
                "hypothesis_format": fields.format_of("reference"),
                "hypothesis_encoding": fields.encoding_of("reference"),
                "hypothesis_column": fields.reference_column,
                "reference_column": None,
                "ignore_own_references": True,
            }
        )
        if not files.get("reference"):
            raise InputError("missing_input", "There are no corrections.", remedy, field="reference")
        try:
            corpus, _ = formats.read_corpus(
                reference=references,
                hypothesis=files["reference"],
                settings=stated,
                limits=context.settings.limits,
            )
        except InputError as fault:
            if fault.code not in ("extra_hypotheses", "ids_on_one_side", "unequal_counts"):
                raise
            corpus = None
        if not corpus or corpus.reference.ids != references.ids:
            detail = "Not every correction has the id of an utterance of the dataset."
            raise InputError("unknown_utterance", detail, remedy, field="reference")
        given = zip(
            references.ids_or_positions(),
            corpus.hypothesis.texts,
            corpus.missing or [False] * len(corpus),
            strict=True,
        )
        utterances = [
            {"id": name, "reference": text, "note": fields.note}
            for name, text, missing in given
            if not missing
        ]
    body = CorrectionsBody.from_json({"utterances": utterances, "description": fields.description})
    return correct_dataset(context, caller, name, body)


def changed_meanwhile(utterance_id: str, remedy: str) -> Problem:
    return Problem(409, "changed_meanwhile", f"Utterance {utterance_id!r} has been changed since.", remedy)


def corrected_draft(
    context: Context, latest: Transcripts | None, texts: dict[str, str], notes: list[Note]
) -> Draft:
    rows = versions.rows_by_id(latest) if latest else {}
    if not latest or not texts.keys() <= rows.keys():
        unknown = [name for name in texts if name not in rows]
        detail = f"The dataset has no utterance {first_few(unknown, len(unknown))}."
        remedy = "Check the ids. To add utterances, upload a whole version."
        raise InputError("unknown_utterance", detail, remedy, field="utterances")
    changed = {rows[name]: text for name, text in texts.items() if text != latest.texts[rows[name]]}
    references = versions.corrected(latest, changed)
    if changed:
        # A broken alternation, or a text past the limit, would make every later job fail.
        checked = references.take(list(changed))
        validate(Corpus(checked, Transcripts([""] * len(checked))), Options(), context.settings.limits)
    kept = [note for note in notes if rows[note.utterance_id] in changed]
    return Draft(references, Provenance(fingerprint(references)), kept)


def own_version(context: Context, caller: Caller, name: DatasetName) -> DatasetVersion:
    version = read_version(context, caller, name)
    require_role(caller, "writer")
    require_owner(caller, version.dataset.team_id, "dataset")
    return version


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
            base = dataset and datasets.find_version(session, dataset, None)
            base_size = datasets.unpacked_size(session, base) if base else 0
        with context.unpacked.holding(size + base_size):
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


def list_changes(context: Context, caller: Caller, name: DatasetName, query: ChangesQuery) -> ChangePage:
    """List what differs between a version and another, by default the one before it."""
    later, start = read_version(context, caller, name), ORDINALS.read(query.cursor) or 0
    with context.database.read() as session:
        history = datasets.list_versions(session, [later.dataset])[later.dataset_id]
        before = next((each.number for each in history if each.number < later.number), later.number)
    earlier = read_version(context, caller, name._replace(version=query.since or before))
    between = [
        each
        for each in history
        if min(earlier.number, later.number) < each.number <= max(earlier.number, later.number)
    ]
    with context.database.read() as session:
        size = sum(datasets.unpacked_size(session, each) for each in (earlier, later))
    with context.unpacked.holding(size):
        found = list(
            versions.differences(*(load_dataset(context.database, each.id) for each in (earlier, later)))
        )
    shown, numbers = found[start : start + query.limit], {each.id: each.number for each in between}
    notes: dict[str, list[NoteView]] = defaultdict(list)
    with context.database.read() as session:
        for note in reviews.list_notes(session, between, [change.id for change in shown]):
            by = author(session, caller, note.key_id)
            notes[note.utterance_id].append(
                {"version": numbers[note.version_id], "by": by, "note": note.note}
            )
        described = [version_view(session, caller, each) for each in between]
    items: list[ReferenceChange] = [
        {
            "id": each.id,
            "before": each.before,
            "after": each.after,
            "labels": each.labels,
            "notes": notes[each.id],
        }
        for each in shown
    ]
    return {
        "since": earlier.number,
        "version": later.number,
        "versions": described,
        "items": items,
        "total": len(found),
        "next_cursor": cursor_after(start, len(shown), len(found)),
    }
