"""Which of a table's columns hold the ids, references and hypotheses."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from werdict.errors import InputError, first_few
from werdict.formats.id_detection import is_coded
from werdict.formats.pairing.ids import first_repeat, repeated_ids
from werdict.formats.source import Source, quoted
from werdict.formats.tables import cells
from werdict.formats.tables.cells import Table
from werdict.formats.tables.column_names import (
    HYPOTHESES,
    IDS,
    NUMBERED_REFERENCE,
    RECORDINGS,
    REFERENCES,
    SPEAKERS,
    TEXTS,
    key_of,
)
from werdict.formats.tables.entities import spans_column
from werdict.model.corpus import Corpus, Entity, Scalar, Transcripts

_QUANTITY = re.compile(r"start|end|time|duration|offset|length|score|confidence|wer|cer")
# Such as #NAME?, which Excel makes of a text that starts with a hyphen. Each locale has its own words.
_SHEET_ERROR = re.compile(r"#(?:[¿¡]?[A-ZÄÖÜА-ЯЁ]{3,10}[?!]|N/[AD]|NV|DIV/0!)")
_PRINTED_OBJECT = re.compile(r"""\[(['"]).*['"]\]|b(['"]).*\2|\[?\{['"]\w+['"]: ?.*""", re.DOTALL)
_TOTAL = re.compile(r"(?i:(?:grand |overall )?(?:total|average|avg|mean|sum|overall)(?: wer)?:?)")
_FIGURE = re.compile(r"[\d.,]+ ?%?")
_FIRST_CELLS = 200
# A hypothesis's metadata holds its file's own references under this key, until pairing has checked them.
OWN_REFERENCE = "\0reference"


class Columns:
    """Hands out a table's columns by their meaning. Those that nobody asks for become metadata."""

    def __init__(self, table: Table, source: Source) -> None:
        self._table, self._source = table, source
        self._keys = {name: key_of(name) for name in table.columns}
        self._free = dict(self._keys)

    def side(self) -> Transcripts:
        """Return the file's own side. A column of the other side's text is left out."""
        settings = self._source.settings
        if self._source.role == "reference":
            references = self._references()
            self._take_all(HYPOTHESES, settings.hypothesis_column)
            return self._labelled(*references)
        column = self._hypothesis()
        if not settings.hypothesis_column and self._keys[column] not in HYPOTHESES:
            self._source.assumed_column = column
            self._source.first_cells = {
                name: [*islice(values, _FIRST_CELLS)]
                for name, values in self._table.columns.items()
                if name == column or not self._is_scalar(name)
            }
        own = self._own_reference()
        self._take_all(REFERENCES | TEXTS, settings.reference_column)
        self._check_texts(column)
        side = self._labelled(cells.texts(self._table, column, _cell_text))
        return (
            replace(side, metadata=side.metadata | {OWN_REFERENCE: [*self._table.columns[own]]})
            if own
            else side
        )

    def holds_both_sides(self) -> bool:
        stated = self._source.settings.hypothesis_column
        if not (self._stated(stated) if stated else self._find(HYPOTHESES)):
            return False
        self._free.pop((stated and self._stated(stated)) or "", None)
        return self._own_reference() is not None

    def _own_reference(self) -> str | None:
        """Return the column of references in a table of hypotheses, if it has one."""
        table, stated = self._table, self._source.settings.reference_column
        named = [self._stated(stated)] if stated and not stated.isdecimal() else []
        for name in [*named, *self._find(REFERENCES), *self._texts()]:
            if name in self._free and table.holds_only(name, str, type(None)):
                values = table.columns[name]
                # A manifest for decoding fills `text` with a placeholder.
                if key_of(name) not in TEXTS or table.size == 1 or values.count(values[0]) < table.size:
                    return name
        return None

    def _texts(self) -> list[str]:
        """Return the columns that could hold either side. Beside another, `words` is only a detail."""
        found = self._find(TEXTS)
        return [name for name in found if self._keys[name] != "words"] or found

    def pairs(self) -> Corpus:
        stated = self._source.settings.hypothesis_column
        # The side whose column has a name of its own chooses first, which leaves `text` to the other.
        column = self._hypothesis() if stated or self._find(HYPOTHESES) else None
        references = self._references()
        column = column or self._hypothesis()
        self._check_texts(column)
        texts = cells.texts(self._table, column, _cell_text)
        if _TOTAL.fullmatch(f"{references[0][-1]}{texts[-1]}".strip()) and self._has_sum_below():
            problem = "is in a last row that looks like a total"
            raise self._table.fault(
                len(texts) - 1, column, problem, "Remove notes and totals below the table."
            )
        given = self._table.columns[column]
        missing = [value is None for value in given] if texts is not given and None in given else None
        reference = self._labelled(*references)
        return Corpus(reference, Transcripts(texts, reference.ids), missing)

    def _has_sum_below(self) -> bool:
        """Whether the last row has a figure in some other column, and no id."""
        if self._find(set(IDS)):
            return any(not self._table.columns[name][-1] for name in self._find(set(IDS)))
        return any(_FIGURE.fullmatch(str(self._table.columns[name][-1])) for name in self._free)

    def _check_texts(self, name: str) -> None:
        """Refuse a column in which a spreadsheet or a script has put something else in place of the text."""
        table, values = self._table, self._table.columns[name]
        if table.textual and self._source.holds("#"):
            for row, value in enumerate(values):
                if value.startswith("#") and _SHEET_ERROR.fullmatch(value):
                    problem = f"is {quoted(value)}, a spreadsheet's error in place of the text"
                    raise table.fault(row, name, problem, "Format the cell as text, and enter it again.")
        first = [value for value in islice(values, 20) if value and isinstance(value, str)]
        if first and all(map(_PRINTED_OBJECT.fullmatch, first)):
            problem = f"is {quoted(first[0])}, a Python object as it is printed"
            row = next(row for row, value in enumerate(values) if value)
            raise table.fault(
                row, name, problem, "Write the text itself, not the list, dict or bytes that hold it."
            )

    def _find(self, keys: set[str]) -> list[str]:
        return [name for name, key in self._free.items() if key in keys]

    def _take_all(self, keys: set[str], stated: str | None) -> None:
        for name in self._find(keys | {key_of(stated or "?")} - {""}):
            del self._free[name]

    def _stated(self, wanted: str) -> str | None:
        names = list(self._keys)
        if wanted in self._keys:
            return wanted
        if wanted.isdecimal():
            return names[int(wanted) - 1] if 0 < int(wanted) <= len(names) else None
        return next((name for name, key in self._keys.items() if key and key == key_of(wanted)), None)

    def _required(self, wanted: str, setting: str) -> str:
        if (name := self._stated(wanted.strip())) is None:
            raise self._no_column(f"There is no column {quoted(wanted)}", setting)
        self._free.pop(name, None)
        return name

    def _no_column(self, problem: str, setting: str) -> InputError:
        detail = f"{problem}. The columns are {first_few(self._keys, len(self._keys), 12)}."
        remedy = f"Give the column's name or number in `{setting}`."
        return self._source.fault(
            "unknown_column", detail, remedy, 1 if self._table.lines is not None else None
        )

    def _only(self, role: str, *kinds: set[str]) -> str:
        for keys in kinds:
            found = self._texts() if keys is TEXTS else self._find(keys)
            if len(found) > 1:
                found = [name for name in found if self._is_scalar(name)] or found
            if len(found) > 1:
                listed = first_few(found, len(found))
                raise self._no_column(f"Each of {listed} could hold the {role}", f"{role}_column")
            if found:
                del self._free[found[0]]
                return found[0]
        raise self._no_column(f"No column is named as the {role} usually is", f"{role}_column")

    def _hypothesis(self) -> str:
        if stated := self._source.settings.hypothesis_column:
            return self._required(stated, "hypothesis_column")
        return self._only("hypothesis", HYPOTHESES, TEXTS, {"utterance"})

    def _references(self) -> tuple[Sequence[str], list[list[str] | None] | None]:
        table = self._table
        listed = next((name for name in self._find({"references"}) if not table.holds_only(name, str)), "")
        self._free.pop(listed, None)
        if stated := self._source.settings.reference_column:
            wanted = [stated] if self._stated(stated) else stated.split(",")
            names = [self._required(name, "reference_column") for name in wanted]
            names, listed = [name for name in names if name != listed], listed if listed in names else ""
        else:
            names = self._usual_references(bool(listed))
        for name in names:
            self._check_texts(name)
        if len(names) > 1:
            self._source.warnings.append(
                f"The columns {first_few(names, len(names))} were all read as references, and the "
                "closest counts. Set `reference_column` to score against one."
            )
        return references_of(table, names, listed, _cell_reference)

    def _usual_references(self, has_list: bool) -> list[str]:
        numbered = [name for name, key in self._free.items() if NUMBERED_REFERENCE.fullmatch(key)]
        if self._find(REFERENCES) or not (numbered or has_list):
            first = [self._only("reference", REFERENCES, TEXTS, {"utterance", "label"})]
        else:
            first = []
        for name in numbered:
            del self._free[name]
        # JSON has `references` for several, so a numbered key beside `reference` is an aside.
        if first and numbered and not self._table.textual:
            self._source.warnings.append(
                f"Only {quoted(first[0])} was read as the reference. To let the closest of several count, "
                f"set `reference_column` to {quoted(','.join(first + numbered))}."
            )
            return first
        return first + numbered

    def _preferred(self, keys: list[str], stated: str | None, setting: str) -> str | None:
        if stated:
            return self._required(stated, setting)
        name = next((name for key in keys for name in self._find({key}) if self._is_scalar(name)), None)
        self._free.pop(name or "", None)
        return name

    def _is_scalar(self, name: str) -> bool:
        return self._table.textual or cells.is_scalar(self._table.columns[name])

    def _labelled(
        self, texts: Sequence[str], alternatives: list[list[str] | None] | None = None
    ) -> Transcripts:
        table, settings = self._table, self._source.settings
        side = Transcripts(texts, self._ids(texts), alternatives=alternatives)
        if name := self._preferred(SPEAKERS, settings.speaker_column, "speaker_column"):
            side = replace(side, speakers=cells.labels(table, name))
        if name := self._preferred(RECORDINGS, None, ""):
            side = replace(side, recordings=cells.labels(table, name))
        for name in self._find({"keywords"})[:1]:
            del self._free[name]
            side = replace(side, keywords=cells.keywords(table, name))
        if self._source.role == "hypothesis":
            return replace(side, metadata=self._metadata())
        side = replace(side, entities=self._entities(texts))
        return with_named_sources(replace(side, metadata=self._metadata()))

    def _entities(self, texts: Sequence[str]) -> list[list[Entity] | None] | None:
        for name in self._find({"entities"})[:1]:
            try:
                spans = spans_column(self._table, name, texts)
            except InputError as fault:
                # Corpora use this name for other things too.
                self._source.warnings.append(f"The entities were not scored. {fault}")
            else:
                del self._free[name]
                return spans
        return None

    def _ids(self, texts: Sequence[str]) -> list[str] | None:
        table = self._table
        name = self._preferred(IDS, self._source.settings.id_column, "id_column") or self._unusual_id()
        if not name:
            return None
        ids = cells.ids(table, name)
        if (
            not texts[-1].strip()
            and is_coded(ids[0])
            and " " not in ids[0]
            and (" " in ids[-1] or ids[-1].isalpha())
        ):
            problem = f"is {quoted(ids[-1])} in the last row, which has no text and looks like a note"
            raise table.fault(table.size - 1, name, problem, "Remove notes and totals below the table.")
        # A NeMo manifest tells the stretches of one audio file apart by their offset.
        if self._keys[name] == "audiofilepath" and "offset" in table.columns:
            offsets = table.columns["offset"]
            ids = [f"{path}@{offset}" if offset else path for path, offset in zip(ids, offsets, strict=True)]
        if (row := first_repeat(ids)) is not None:
            hint = f" If {quoted(name)} does not hold the ids, name their column in `id_column`."
            raise repeated_ids(ids, hint, **table.place(row, name))
        return ids

    def _unusual_id(self) -> str | None:
        """Find ids under an unknown column name, so that named rows are not paired by position."""
        if self._source.role == "pairs":
            return None
        first = next(iter(self._keys))
        for name, key in self._free.items():
            values = self._table.columns[name]
            is_likely = key.endswith(("id", "name", "key")) or (name == first and not _QUANTITY.search(key))
            if is_likely and self._table.holds_only(name, str, int) and _could_be_ids(values):
                del self._free[name]
                self._source.warnings.append(f"The column {quoted(name)} was read as the ids.")
                return name
        return None

    def _metadata(self) -> dict[str, list[Scalar]]:
        table = self._table
        if table.textual:
            return {name: cells.shared(table.columns[name]) for name in self._free}
        columns: dict[str, list[Any]] = {}
        for name, key in self._free.items():
            if key == "metadata" and table.holds_only(name, dict, type(None)):
                columns |= cells.unnest(table, name)
            else:
                columns[name] = [*table.columns[name]]
        return {name: values for name, values in columns.items() if cells.is_scalar(values)}


def with_named_sources(side: Transcripts) -> Transcripts:
    """Return a side with the speakers and recordings that only its metadata names, as `speaker_id` does."""
    table, names = Table(side.metadata, len(side)), {key_of(name): name for name in side.metadata}
    sources: dict[str, Any] = {}
    for column, usual in (("speakers", SPEAKERS), ("recordings", RECORDINGS)):
        name = next((names[key] for key in usual if key in names), None)
        if name and not getattr(side, column):
            # Metadata may hold any value, so one that is no name is not a fault.
            with suppress(InputError):
                sources[column] = cells.labels(table, name)
    return replace(side, **sources)


def _could_be_ids(values: Sequence[Any]) -> bool:
    is_unlike = re.compile(r"^$|\s|^\d+[.,]\d+$").search
    return len(set(values)) == len(values) and not any(is_unlike(str(value)) for value in values[:50])


def _cell_reference(value: Any) -> str:
    return str(value) if type(value) is int else cells.text(value)


def _cell_text(value: Any) -> str:
    return "" if value is None else _cell_reference(value)


def references_of(
    table: Table, names: list[str], listed: str, convert: Callable[[Any], str]
) -> tuple[Sequence[str], list[list[str] | None] | None]:
    """Return each row's first reference and its further ones, from columns of texts and a column of lists."""
    if len(names) == 1 and listed not in table.columns:
        return cells.texts(table, names[0], convert), None
    rows: list[list[str]] = [[] for _ in range(table.size)]
    for name in names:
        column = table.converted(name, lambda value: None if value is None else convert(value), "a text")
        for row, text in zip(rows, column, strict=True):
            # A blank among further columns is no reference; it would excuse every deletion.
            if text is not None and (text.strip() or not row):
                row[:] = [*filter(str.strip, row), text]
    if listed in table.columns:
        for row, more in zip(rows, table.converted(listed, cells.text_list, "a list of texts"), strict=True):
            row.extend(more or [])
    if not all(rows):
        raise table.fault(
            rows.index([]), [*names, listed][0], "is missing", "Give each utterance a reference."
        )
    alternatives = [row[1:] or None for row in rows]
    return [row[0] for row in rows], alternatives if any(alternatives) else None
