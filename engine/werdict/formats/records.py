"""The `utterances` of a JSON body, whose field names are fixed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from io import SEEK_END
from typing import IO, Any, NamedTuple

from werdict.errors import InputError
from werdict.formats import archives
from werdict.formats.json_pieces import Pieces, find_pieces
from werdict.formats.pairing.ids import first_repeat, repeated_ids
from werdict.formats.pairing.pair import no_utterances
from werdict.formats.safe_json import parse_json
from werdict.formats.source import check_count, quoted
from werdict.formats.tables import cells
from werdict.formats.tables.cells import Table
from werdict.formats.tables.columns import references_of, with_named_sources
from werdict.formats.tables.entities import spans_column
from werdict.model.corpus import Scalar, Transcripts
from werdict.model.limits import Limits

_FIELDS = (
    "id",
    "reference",
    "references",
    "hypothesis",
    "speaker",
    "recording",
    "start",
    "end",
    "audio",
    "keywords",
    "entities",
    "metadata",
)
_SHAPE = 'Give a list such as [{"id": "1", "reference": "…", "hypothesis": "…"}].'


class LongList(NamedTuple):
    """The `utterances` of a large body, as columns. `pieces` gives them again as they were written."""

    table: Table
    pieces: Pieces


def parse_body(stream: IO[bytes], limits: Limits) -> Any:
    """Parse a large body as `parse_json` would, but with its `utterances` as a `LongList`."""
    if pieces := find_pieces(stream, limits):
        table = _gathered(
            pieces, limits, spools=stream.seek(0, SEEK_END) > 2 * archives.MOST_BYTES_AS_STRINGS
        )
        if pieces.others is not None:
            return pieces.others | {"utterances": LongList(table, pieces)}
    stream.seek(0)
    return parse_json(stream.read(), limits)


def table_of(records: Any, limits: Limits) -> Table:
    if isinstance(records, LongList):
        return records.table
    if not isinstance(records, list):
        raise InputError("invalid_value", "The utterances are not a list.", _SHAPE, field="utterances")
    if not records:
        raise no_utterances("utterances")
    return _gathered([records], limits, spools=False)


def _gathered(runs: Iterable[list[Any]], limits: Limits, spools: bool) -> Table:
    growing = cells.GrowingTable(None, spools)
    for records in runs:
        check_count(growing.size + len(records), limits)
        if not set(map(type, records)) <= {dict} or not set().union(*records).issubset(_FIELDS):
            _refuse_misfit(records, growing.size)
        growing.add(records)
    table = growing.table(path="utterances")
    given = {name: values for name, values in table.columns.items() if any(one is not None for one in values)}
    return replace(table, columns=given)


def _refuse_misfit(records: list[Any], first_row: int) -> None:
    for row, record in enumerate(records, first_row):
        if type(record) is not dict:
            detail = "This utterance is not an object."
            raise InputError("invalid_value", detail, _SHAPE, field=f"utterances[{row}]")
        for name in (name for name in record if name not in _FIELDS):
            remedy = f"The fields are: {', '.join(_FIELDS)}. Put other values into `metadata`."
            detail = f"An utterance has no field {quoted(name)}."
            raise InputError("unknown_field", detail, remedy, field=f"utterances[{row}].{str(name)[:80]}")


def has_references(table: Table) -> bool:
    return "reference" in table.columns or "references" in table.columns


def reference_side(table: Table) -> Transcripts:
    if not has_references(table):
        raise table.fault(
            0, "reference", "is missing", "Give each utterance a reference, or name a `dataset`."
        )
    texts, alternatives = references_of(
        table, ["reference"] if "reference" in table.columns else [], "references", cells.text
    )
    entities = spans_column(table, "entities", texts) if "entities" in table.columns else None
    side = Transcripts(texts, alternatives=alternatives, entities=entities, **_labels(table), **_times(table))
    return with_named_sources(side)


def hypothesis_texts(table: Table) -> tuple[Sequence[str], list[bool] | None]:
    """Return the hypotheses, and which of them are missing."""
    if "hypothesis" not in table.columns:
        raise table.fault(
            0, "hypothesis", "is missing", 'Give each utterance a hypothesis, or "" for silence.'
        )
    texts = cells.texts(table, "hypothesis", cells.text_or_nothing)
    given = table.columns["hypothesis"]
    return texts, None if texts is given else [value is None for value in given]


def hypothesis_side(table: Table) -> Transcripts:
    """Return the hypotheses of a job whose references come from a dataset."""
    if any(table.columns.get("entities", ())):
        remedy = "They are spans of the references, so give them with the dataset."
        raise InputError("conflicting_input", "The hypotheses have entities.", remedy, field="utterances")
    texts, missing = hypothesis_texts(table)
    side = Transcripts(texts, **_labels(table))
    return side.take([row for row, absent in enumerate(missing) if not absent]) if missing else side


def _labels(table: Table) -> dict[str, Any]:
    labels: dict[str, Any] = {}
    if "id" in table.columns:
        labels["ids"] = ids = cells.ids(table, "id")
        if (row := first_repeat(ids)) is not None:
            raise repeated_ids(ids, **table.place(row, "id"))
    for name, column in {"speaker": "speakers", "recording": "recordings", "audio": "audio"}.items():
        if name in table.columns:
            labels[column] = cells.labels(table, name)
    if "keywords" in table.columns:
        labels["keywords"] = cells.keywords(table, "keywords")
    if "metadata" in table.columns:
        labels["metadata"] = _metadata(table)
    return labels


def _times(table: Table) -> dict[str, Any]:
    """Return the columns of times. They place the references, so beside a dataset its own times count."""
    times = {
        f"{name}s": table.converted(name, _seconds, "a time in seconds")
        for name in ("start", "end")
        if name in table.columns
    }
    for row, (start, end) in enumerate(zip(times.get("starts", ()), times.get("ends", ()), strict=False)):
        if start is not None and end is not None and end < start:
            raise table.fault(
                row, "end", "is before its start", "Give both in seconds from the recording's start."
            )
    return times


def _seconds(value: Any) -> float | None:
    if value is not None and not (type(value) in (int, float) and 0 <= value < 1e12):
        raise ValueError(value)
    return None if value is None else float(value)


def _metadata(table: Table) -> dict[str, list[Scalar]]:
    columns = cells.unnest(table, "metadata")
    for name, values in columns.items():
        if not cells.is_scalar(values):
            row = next(row for row, value in enumerate(values) if not cells.is_scalar([value]))
            remedy = "Give a text, a number, true, false or null."
            raise table.fault(row, f"metadata.{name[:80]}", "is a list or an object", remedy)
    return columns
