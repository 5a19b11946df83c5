"""A column of entities: the tagged spans that are given with each reference."""

from collections.abc import Sequence
from typing import Any

import orjson

from werdict.formats.source import quoted
from werdict.formats.tables.cells import Table
from werdict.model.collector import collector_paused
from werdict.model.corpus import Entity, is_valid_text

# Ours, and those of spaCy and Prodigy, Hugging Face's pipelines, and Rev.
_CLASS_KEYS = ("class", "label", "entity_group", "entity_type")
_LONGEST_CLASS = 100
_REMEDY = (
    'Give a list such as [{"class": "PERSON", "start": 7, "end": 10}], '
    "counting the reference's characters from 0."
)


def is_class(name: object) -> bool:
    return isinstance(name, str) and 0 < len(name) <= _LONGEST_CLASS and is_valid_text(name)


@collector_paused()
def spans_column(table: Table, column: str, texts: Sequence[str]) -> list[list[Entity] | None] | None:
    """Check each row's entities against its reference."""
    rows: list[list[Entity] | None] = []
    classes: dict[str, str] = {}
    for row, (listed, text) in enumerate(zip(table.columns[column], texts, strict=True)):
        # A column of lists that pandas read from Parquet holds arrays.
        listed = listed.tolist() if hasattr(listed, "tolist") else listed
        try:
            if isinstance(listed, str) and table.file:
                listed = _parsed(listed)
            if listed is not None and not isinstance(listed, (list, tuple)):
                raise ValueError(f"are {quoted(listed)}, not a list")
            rows.append([_entity(span, text, classes) for span in listed or ()] or None)
        except ValueError as fault:
            raise table.fault(row, column, str(fault), _REMEDY) from None
    return rows if any(rows) else None


def _parsed(cell: str) -> Any:
    try:
        return orjson.loads(cell) if cell else None
    except orjson.JSONDecodeError:
        return cell


def _entity(span: Any, text: str, classes: dict[str, str]) -> Entity:
    """Check one span. `classes` holds the names that have passed, so that each is checked once."""
    start: Any
    end: Any
    if isinstance(span, dict):
        name = span.get("class") or next(filter(None, map(span.get, _CLASS_KEYS)), None)
        start, end, spelled = span.get("start"), span.get("end"), span.get("text")
    elif isinstance(span, (list, tuple)) and len(span) == 3:
        (start, end, name), spelled = span, None
    else:
        raise ValueError(f"hold {quoted(span)}, which is no span")
    if not (label := isinstance(name, str) and classes.get(name)):
        if not is_class(name):
            raise ValueError(f"hold a span whose class is not a name of at most {_LONGEST_CLASS} characters")
        label = classes[str(name)] = str(name)
    if hasattr(start, "item") and hasattr(end, "item"):
        # NumPy's integers.
        start, end = start.item(), end.item()
    if not (type(start) is type(end) is int and 0 <= start < end <= len(text)):
        raise ValueError(
            f"hold a span from {start!r:.20} to {end!r:.20}, in a text of {len(text):,} characters"
        )
    if spelled is not None and spelled != text[start:end]:
        raise ValueError(
            f"hold a span of {quoted(spelled)}, where the reference has {quoted(text[start:end])}"
        )
    return Entity(label, start, end)
