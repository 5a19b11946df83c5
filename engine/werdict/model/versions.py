"""From one version of the references to the next: corrections, labels that carry over, and differences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from werdict.model.corpus import Segment, Transcripts
from werdict.model.spans import with_texts

_LABELS = ("speakers", "recordings", "keywords", "audio", "entities")
# These decide how a hypothesis is paired, so they carry over only together, and only for every row.
_TIMELINE = ("starts", "ends", "segments", "unscored")


def rows_by_id(references: Transcripts) -> dict[str, int]:
    return {name: row for row, name in enumerate(references.ids_or_positions())}


def corrected(references: Transcripts, texts: Mapping[int, str]) -> Transcripts:
    """Return the references with other texts in some rows. Their words keep speakers, times and entities."""
    changed, segments = list(references.texts), references.segments and list(references.segments)
    for row, text in texts.items():
        if text != changed[row] and segments and (own := segments[row]):
            segments[row] = _shared_out(text, own)
        changed[row] = text
    return replace(with_texts(references, changed), segments=segments)


def _shared_out(text: str, segments: list[Segment]) -> list[Segment]:
    """Give each word of a new text to the segment of the word that it replaces, or of the one before."""
    old = [segment.text.split() for segment in segments]
    owners = [place for place, words in enumerate(old) for _ in words] or [0]
    words, new = text.split(), [list[str]() for _ in segments]
    for edit in Levenshtein.opcodes([word for words in old for word in words], words, score_hint=1):
        for step, word in enumerate(words[edit.dest_start : edit.dest_end]):
            new[owners[max(0, edit.src_start + (-1 if edit.tag == "insert" else step))]].append(word)
    return [
        segment if after == before else segment._replace(text=" ".join(after))
        for segment, before, after in zip(segments, old, new, strict=True)
    ]


def with_labels_of(earlier: Transcripts, references: Transcripts) -> tuple[Transcripts, list[str]]:
    """Take the columns that references lack from an earlier version, by id. Also return their names."""
    by_position = earlier.ids is None or references.ids is None
    known = rows_by_id(earlier)
    rows = list(map(known.get, references.ids_or_positions()))
    if rows.count(None) == len(rows) or (by_position and len(earlier) != len(references)):
        return references, []

    def taken(column: Sequence[Any]) -> list[Any]:
        return [None if row is None else column[row] for row in rows]

    timed = None not in rows and not any(getattr(references, name) for name in _TIMELINE)
    lacking = [name for name in (*_LABELS, *_TIMELINE * timed) if getattr(references, name) is None]
    columns: dict[str, Any] = {name: taken(column) for name in lacking if (column := getattr(earlier, name))}
    keys = [key for key in earlier.metadata if key not in references.metadata]
    metadata = {key: taken(column) for key, column in earlier.metadata.items()} | references.metadata
    labelled = replace(references, metadata=metadata if keys else references.metadata, **columns)
    # What was taken over describes the earlier texts.
    as_before = replace(labelled, texts=taken(earlier.texts))
    if "segments" in columns:
        moved = corrected(replace(as_before, entities=None), dict(enumerate(references.texts)))
        labelled = replace(labelled, segments=moved.segments)
    if "entities" in columns:
        labelled = replace(labelled, entities=with_texts(as_before, references.texts).entities)
    names = ["times" if name in _TIMELINE else name for name in columns]
    return labelled, list(dict.fromkeys([*names, *keys]))


def looks_like_corrections(earlier: Transcripts, references: Transcripts) -> bool:
    """Return whether references seem to be a few lines of an earlier version, and not all of the next."""
    if 2 * len(references) < len(earlier):
        return True
    known = rows_by_id(earlier)
    rows = [known[name] for name in references.ids_or_positions() if name in known]
    if len(rows) < len(references) or len(rows) > len(earlier) - 2:
        return False
    return 2 * sum(
        earlier.texts[row] != text for row, text in zip(rows, references.texts, strict=True)
    ) > len(rows)


class Difference(NamedTuple):
    """An utterance that two versions do not have alike. A text is None in the version that lacks it."""

    id: str
    before: str | None
    after: str | None
    # The other columns that differ, such as `speakers` or a key of the metadata.
    labels: list[str]


def differences(before: Transcripts, after: Transcripts) -> Iterator[Difference]:
    """Yield the utterances that differ, in the later version's order, and then those that it lacks."""
    old, new = _columns(before), _columns(after)
    absent = [None] * max(len(before), len(after))
    pairs = {name: (old.get(name, absent), new.get(name, absent)) for name in old | new}
    if before.ids == after.ids:
        pairs = {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
    known = rows_by_id(before)
    for row, (name, text) in enumerate(zip(after.ids_or_positions(), after.texts, strict=True)):
        if (earlier := known.pop(name, None)) is None:
            yield Difference(name, None, text, [])
            continue
        labels = [label for label, (first, second) in pairs.items() if first[earlier] != second[row]]
        if before.texts[earlier] != text:
            yield Difference(
                name, before.texts[earlier], text, [each for each in labels if each != "segments"]
            )
        elif labels:
            yield Difference(name, text, text, labels)
    yield from (Difference(name, before.texts[row], None, []) for name, row in known.items())


def _columns(references: Transcripts) -> dict[str, list[Any]]:
    values = {column.name: getattr(references, column.name) for column in fields(references)}
    lists = {name: column for name, column in values.items() if isinstance(column, list)}
    return references.metadata | {name: lists[name] for name in lists if name not in ("ids", "texts")}
