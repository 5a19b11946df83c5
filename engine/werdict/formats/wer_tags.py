"""Rev's entity tags: an .nlp file numbers its spans, and its wer_tag.json gives each number's class."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import PurePosixPath

from werdict.errors import InputError, first_few
from werdict.formats.archives import Upload
from werdict.formats.decoding import read_text
from werdict.formats.detection import open_file
from werdict.formats.readers import nlp
from werdict.formats.safe_json import parse_json
from werdict.formats.settings import ReadSettings
from werdict.formats.source import Source
from werdict.formats.tables.entities import is_class
from werdict.model.corpus import Entity, Transcripts
from werdict.model.limits import Limits
from werdict.model.provenance import Reading

# In a list as Python prints it: '12' under wer_tags, and '12:YEAR' under tags.
_TAG = re.compile(r"""([^\s'",\[\]:]+)(?::([^'",\]]+))?""")
_ENDINGS = re.compile(r"(?i)([._-]wer_tags?)?\.\w+$")
# With more of its numbers unknown or of another class, a file of tags is another recording's.
_MOST_MISFITS = 0.1


def with_entities(
    reference: Transcripts,
    references: Sequence[Upload],
    uploads: Sequence[Upload],
    settings: ReadSettings,
    limits: Limits,
) -> tuple[Transcripts, Reading, list[str]]:
    """Return the reference with the spans of its .nlp files, how the tags were read, and any warnings."""
    if not references:
        remedy = "Give it with the .nlp files, as the `reference` of a job or of a dataset."
        raise InputError(
            "conflicting_input", "A file of entities has no reference file.", remedy, field="entities"
        )
    rows: dict[str, list[int]] = {}
    for row, text in enumerate(reference.texts):
        rows.setdefault(text, []).append(row)
    entities = list(reference.entities or [None] * len(reference))
    untagged, warnings, count = [], [], 0
    for transcript, tags in _paired(references, uploads):
        if tags is None:
            untagged.append(transcript.name)
            continue
        file = open_file(transcript, "reference", settings, limits, len(references) == 1)
        columns = nlp.columns_of(file.source) if file.format == "nlp" else {}
        if "wer_tags" not in columns:
            detail = f"The reference {transcript.name!r} is not an .nlp file with the column wer_tags."
            raise InputError("conflicting_input", detail, "Give the tagged .nlp file.", file=tags.name)
        words = list(nlp.words_of(file.source, columns).texts)
        spans = list(_spans(words, columns["wer_tags"]))
        classes = _classes(tags, limits)
        warnings += _check_fit(
            {span.label for span in spans}, columns.get("tags", []), classes, tags, file.source
        )
        if found := rows.get(" ".join(filter(None, words))):
            entities[found.pop(0)] = [Entity(classes[tag], *ends) for tag, *ends in spans if tag in classes]
            count += 1
    if not count:
        names = [upload.name for upload in references]
        detail = (
            f"No file of entities is named after a reference, which are {first_few(names, len(names), 3)}."
        )
        raise InputError("unknown_ids", detail, "Name that of call.nlp call.wer_tag.json.", field="entities")
    if untagged:
        warnings.append(f"No file of entities is named after {first_few(untagged, len(untagged))}.")
    files = [upload.name for upload in uploads[:5]]
    reading = Reading(role="entities", files=files, format="json", encoding="utf-8", utterances=count)
    return replace(reference, entities=entities), reading, warnings


def _paired(references: Sequence[Upload], uploads: Sequence[Upload]) -> list[tuple[Upload, Upload | None]]:
    """Give each reference the file of tags that has its name, and the most of its folders."""
    if len(references) == len(uploads) == 1:
        return [(references[0], uploads[0])]
    by_path: dict[tuple[str, ...], list[Upload]] = {}
    for upload in uploads:
        for path in _paths(upload):
            by_path.setdefault(path, []).append(upload)
    pairs: list[tuple[Upload, Upload | None]] = []
    for reference in references:
        found = next((by_path[path] for path in _paths(reference) if path in by_path), [])
        pairs.append((reference, found[0] if len(found) == 1 else None))
    return pairs


def _paths(upload: Upload) -> list[tuple[str, ...]]:
    """Return a file's path without its endings, and then with ever fewer folders."""
    parts = PurePosixPath(_ENDINGS.sub("", upload.name)).parts
    return [parts[start:] for start in range(len(parts))]


def _spans(words: list[str], tags: list[str]) -> Iterator[Entity]:
    """Yield each run of words that has one number, labelled with that number."""
    starts = accumulate((len(word) + bool(word) for word in words), initial=0)
    running: dict[str, Entity] = {}
    for word, cell, start in zip(words, tags, starts, strict=False):
        if not word or (cell == "[]" and not running):
            continue
        end = start + len(word)
        numbers = [number for number, _ in _TAG.findall(cell)]
        yield from (span for number, span in running.items() if number not in numbers)
        running = {
            number: Entity(number, running[number].start if number in running else start, end)
            for number in numbers
        }
    yield from running.values()


def _classes(upload: Upload, limits: Limits) -> dict[str, str]:
    tags = parse_json(read_text(upload), limits, file=upload.name)
    if not isinstance(tags, dict) or not all(
        isinstance(tag, dict) and is_class(tag.get("entity_type")) for tag in tags.values()
    ):
        remedy = 'Give the wer_tag.json of the reference, such as {"0": {"entity_type": "YEAR"}}.'
        raise InputError("malformed_file", "The file holds no entity types.", remedy, file=upload.name)
    return {number: tag["entity_type"] for number, tag in tags.items()}


def _check_fit(
    numbers: set[str], tags: list[str], classes: dict[str, str], upload: Upload, source: Source
) -> list[str]:
    """Refuse another recording's file, whose numbers start from 0 too. `tags` states some classes."""
    stated = {
        number: name for number, name in _TAG.findall(" ".join(set(tags))) if name and number in classes
    }
    unknown = sorted(numbers - classes.keys())
    differing = sum(classes[number] != name for number, name in stated.items())
    if len(unknown) > _MOST_MISFITS * len(numbers) or differing > _MOST_MISFITS * len(stated):
        detail = f"The file lacks or contradicts {len(unknown) + differing:,} tags of {source.name!r}."
        raise InputError("unknown_ids", detail, "Give the wer_tag.json of that reference.", file=upload.name)
    if not unknown:
        return []
    return [
        f"{upload.name!r} has no class for the tags {first_few(unknown, len(unknown))}, which are left out."
    ]
