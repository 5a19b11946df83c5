"""Making a dataset's next version from a few corrected texts, and listing what changed between versions."""

from collections import Counter, defaultdict

from werdict import formats
from werdict.errors import InputError, first_few
from werdict.model import versions
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.options import Options
from werdict.model.provenance import Provenance, fingerprint
from werdict.scoring.validation import validate
from werdict_service.context import Context
from werdict_service.operations.datasets import (
    author,
    own_version,
    read_version,
    version_view,
)
from werdict_service.operations.uploads import Files, most_unpacked
from werdict_service.operations.versions import Draft, Note, add_version
from werdict_service.paging import cursor_after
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
from werdict_store.catalog import datasets, reviews
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.stored_datasets import load_dataset


def correct_dataset(
    context: Context, caller: Caller, name: DatasetName, body: CorrectionsBody
) -> StoredVersion:
    """Make the next version from the latest and some new texts.

    If the name has a version, the texts were written against it, and may not undo anyone's later correction.
    """
    base = own_version(context, caller, name)
    ids = [str(each.id) for each in body.utterances]
    if repeated := [each for each, count in Counter(ids).items() if count > 1]:
        detail = f"Utterance {repeated[0]!r} is corrected twice."
        raise InputError("duplicate_id", detail, "Give one text for each id.", field="utterances")

    def draft(latest: Transcripts | None) -> Draft:
        texts = {str(each.id): each.reference for each in body.utterances}
        if latest and name.version is not None:
            for change in versions.differences(load_dataset(context.database, base.id), latest):
                if change.id in texts and change.after not in (change.before, texts[change.id]):
                    raise changed_meanwhile(
                        change.id, f"Read it again, and correct {base.dataset.name}'s latest version."
                    )
        notes = [Note(str(each.id), each.note, caller.key_id) for each in body.utterances]
        return corrected_draft(context, latest, texts, notes)

    return add_version(context, caller, name.name, body.description, 0, draft)


def upload_corrections(
    context: Context, caller: Caller, name: DatasetName, fields: CorrectionFields, files: Files
) -> StoredVersion:
    """Correct the utterances that some files name, which are read as hypotheses for the dataset would be."""
    base = own_version(context, caller, name)
    remedy = "Give each corrected text under its id in the dataset, as in `id text`."
    with context.loading(base, extra=most_unpacked(files)):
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
    """Return the next version: the latest with these texts, which go by utterance id."""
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


def list_changes(context: Context, caller: Caller, name: DatasetName, query: ChangesQuery) -> ChangePage:
    """List what differs between a version and another, by default the one before it."""
    later = read_version(context, caller, name)
    with context.database.read() as session:
        history = datasets.list_versions(session, [later.dataset])[later.dataset_id]
        before = next((each.number for each in history if each.number < later.number), later.number)
    earlier = read_version(context, caller, name._replace(version=query.since or before))
    between = [
        each
        for each in history
        if min(earlier.number, later.number) < each.number <= max(earlier.number, later.number)
    ]
    with context.loading(earlier, later):
        found = list(
            versions.differences(*(load_dataset(context.database, each.id) for each in (earlier, later)))
        )
    shown, numbers = found[query.window], {each.id: each.number for each in between}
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
        "next_cursor": cursor_after(query.offset, len(shown), len(found)),
    }
