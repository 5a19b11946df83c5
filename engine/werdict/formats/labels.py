"""Files that describe the utterances: Kaldi's utt2spk, and a table of labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from werdict.errors import first_few
from werdict.formats.archives import Upload
from werdict.formats.detection import open_file, open_text
from werdict.formats.pairing.ids import first_repeat, match, repeated_ids
from werdict.formats.readers.plain import read_kaldi
from werdict.formats.settings import ReadSettings
from werdict.formats.source import Source, quoted
from werdict.formats.tables import cells
from werdict.formats.tables.cells import Table
from werdict.formats.tables.column_names import IDS, RECORDINGS, SPEAKERS, key_of
from werdict.model.corpus import Scalar, Transcripts
from werdict.model.limits import Limits
from werdict.model.provenance import Reading


def with_speakers(
    reference: Transcripts, uploads: list[Upload], settings: ReadSettings, limits: Limits
) -> tuple[Transcripts, Reading, list[str]]:
    """Return the reference with the files' speakers, how they were read, and any warning."""
    ids: list[str] = []
    names: list[str] = []
    for upload in uploads:
        source = Source(upload.name, "speakers", settings, limits, data=upload.data)
        open_text(source, upload, settings)
        listed = read_kaldi(source)
        if not all(listed.texts):
            row = listed.texts.index("")
            detail = f"The line {quoted(listed.ids_or_positions()[row])} names no speaker."
            raise source.fault(
                "malformed_file", detail, "Write each line as: id speaker.", source.line_of(row)
            )
        ids += listed.ids or []
        names += listed.texts
    if len(uploads) > 1 and first_repeat(ids) is not None:
        raise repeated_ids(ids, field="speakers")

    wanted = reference.ids_or_positions()
    rows, _ = match(wanted, ids, fold_case=str.lower)
    unnamed = [name for name, row in zip(wanted, rows, strict=True) if row is None]
    if len(unnamed) == len(wanted):
        detail = f"The file names none of the utterances, which are {first_few(wanted, len(wanted), 3)}."
        raise source.fault(
            "unknown_ids", detail, "Start each line with an utterance's id, as in Kaldi's utt2spk."
        )
    pool = {name: name for name in names}
    known = reference.speakers or [None] * len(rows)
    speakers = [own if row is None else pool[names[row]] for row, own in zip(rows, known, strict=True)]
    files = [upload.name for upload in uploads[:5]]
    reading = Reading(
        role="speakers", files=files, format="kaldi", encoding=source.encoding, utterances=len(ids)
    )
    warnings = [f"The speakers file does not name {first_few(unnamed, len(unnamed))}."] if unnamed else []
    return replace(reference, speakers=speakers), reading, warnings


def with_labels(
    reference: Transcripts, upload: Upload, settings: ReadSettings, limits: Limits
) -> tuple[Transcripts, Reading, list[str]]:
    """Return the reference with a table's columns as metadata, how the table was read, and any warning."""
    # The sheet that is stated is the transcripts' own.
    file = open_file(upload, "labels", settings.model_copy(update={"sheet": None}), limits)
    source, table = file.source, file.read()
    if not isinstance(table, Table) or not table.size or len(table.columns) < 2:
        remedy = "Give a table with a header, a column of ids or recordings, and a column for each label."
        raise source.fault("malformed_file", "The file holds no table of labels.", remedy)
    key, rows = _rows_by_key(reference, table, source)
    metadata = dict(reference.metadata)
    columns: dict[str, Any] = {}
    for name, values in table.columns.items():
        if name == key or not cells.is_scalar(values):
            continue
        if key_of(name) in SPEAKERS and "speakers" not in columns:
            columns["speakers"] = _filled(reference.speakers, cells.labels(table, name), rows)
        elif key_of(name) in RECORDINGS and not reference.recordings and "recordings" not in columns:
            columns["recordings"] = _filled(None, cells.labels(table, name), rows)
        else:
            # In a side with times, `channel` is what pairing goes by.
            label = (
                "labels.channel" if name == "channel" and (reference.segments or reference.starts) else name
            )
            metadata[label] = _filled(
                metadata.get(label),
                cells.shared([*map(str.strip, values)]) if table.textual else values,
                rows,
            )
    cells.check_width(len(metadata), source.name, len(reference))
    reading = Reading(
        role="labels",
        files=[upload.name],
        format=str(file.format),
        encoding=source.encoding,
        utterances=table.size,
    )
    unnamed = [name for name, row in zip(reference.ids_or_positions(), rows, strict=True) if row is None]
    warnings = [f"The table of labels has no row for {first_few(unnamed, len(unnamed))}."] if unnamed else []
    return replace(reference, metadata=metadata, **columns), reading, warnings


def _filled(known: list[Any] | None, values: Sequence[Any] | None, rows: list[int | None]) -> list[Scalar]:
    """Return each utterance's value in the table, or else the one that it had."""
    return [
        own if row is None or not values or values[row] is None else values[row]
        for row, own in zip(rows, known or [None] * len(rows), strict=True)
    ]


def _rows_by_key(reference: Transcripts, table: Table, source: Source) -> tuple[str, list[int | None]]:
    """Return the column that names the most utterances, and each utterance's row in the table."""
    ids = reference.ids_or_positions()
    first = next(iter(table.columns))
    found: list[tuple[bool, int, str, list[int | None]]] = []
    for name in table.columns:
        key = key_of(name)
        if not (name == first or key in (*IDS, *RECORDINGS, *SPEAKERS) or name == source.settings.id_column):
            continue
        if not cells.is_scalar(table.columns[name]) or not (given := cells.labels(table, name)):
            continue
        keys = [value or f"\0{row}" for row, value in enumerate(given)]
        owners: list[Any] = [reference.speakers] if key in SPEAKERS else [ids, reference.recordings]
        for owner in filter(None, owners[::-1] if key in RECORDINGS else owners):
            wanted = [*dict.fromkeys(filter(None, owner))]
            if name in wanted and table.textual:
                detail = f"The first row starts with {quoted(name)}, so the table has no header."
                raise source.fault("unknown_column", detail, "Add a header such as id,accent.", 1)
            places = dict(zip(wanted, match(wanted, keys, fold_case=str.lower)[0], strict=True))
            rows = list(map(places.get, owner))
            if named := len(rows) - rows.count(None):
                found.append((first_repeat(keys) is None, named, name, rows))
    if not found:
        known = [*dict.fromkeys(filter(None, reference.recordings or ids))]
        detail = f"The table of labels names none of {first_few(known, len(known), 3)}."
        raise source.fault(
            "unknown_ids", detail, "Give it a column `id` or `recording` that holds these names."
        )
    is_unique, _, name, rows = max(found, key=lambda one: one[:2])
    if not is_unique:
        raise repeated_ids([*filter(None, cells.labels(table, name) or [])], file=source.name)
    return name, rows
