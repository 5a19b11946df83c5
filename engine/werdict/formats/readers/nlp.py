"""Rev's .nlp: a header, and then one word on each line."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import repeat
from math import isfinite

from werdict.errors import InputError
from werdict.formats.readers.documents import Words, joined_document, seconds, turns
from werdict.formats.source import Source, quoted
from werdict.model.corpus import Transcripts

_NO_TIME = {"", "nan", "none", "null", "na"}


def is_nlp(source: Source) -> bool:
    return source.start()[:6].lower() == "token|"


def read_nlp(source: Source) -> Transcripts:
    words = words_of(source, columns_of(source))
    if not all(words.texts):
        words = words.take([row for row, text in enumerate(words.texts) if text])
    return joined_document(source, turns(words))


def columns_of(source: Source) -> dict[str, list[str]]:
    """Return every column, `tags` and `wer_tags` among them, by its name in lower case."""
    header, *lines = filter(None, map(str.strip, source.lines()))
    names = [name.strip().lower() for name in header.split("|")]
    if names[0] != "token":
        detail = f"An .nlp file starts with a header such as token|speaker|ts|endTs, not {quoted(header)}."
        raise source.fault("malformed_file", detail, "Add the header, or set `format`.", source.line_of(0))
    lines = [line for line in lines if line != header]
    bars = list(map(str.count, lines, repeat("|")))
    least = max(place for place, name in enumerate(names) if name in ("token", "speaker", "ts", "endts"))
    if min(counts := set(bars), default=least) < least:
        raise _misfit(source, next(row for row, count in enumerate(bars) if count < least))
    width = min(len(names), max(counts, default=-1) + 1)
    if counts != {width - 1}:
        lines = ["|".join((line + "|" * width).split("|")[:width]) for line in lines]
    cells = "|".join(lines).split("|")
    return {name: list(map(str.strip, cells[place::width])) for place, name in enumerate(names[:width])}


def words_of(source: Source, columns: dict[str, list[str]]) -> Words:
    """Return a word for each row: its token, between the marks of the punctuation columns."""
    blank = [""] * len(columns.get("token", ()))
    parts = (columns.get(name, blank) for name in ("prepunctuation", "token", "punctuation"))
    speakers = [speaker or None for speaker in columns.get("speaker", blank)]
    starts, ends = (_times(source, columns.get(name, blank)) for name in ("ts", "endts"))
    return Words(list(map("".join, zip(*parts, strict=True))), speakers, starts, ends)


def _times(source: Source, column: list[str]) -> Sequence[float | None]:
    with suppress(ValueError):
        if isfinite(sum(plain := list(map(float, column)))):
            return plain
    times: list[float | None] = []
    for value in column:
        try:
            times.append(seconds(value) if value else None)
        except ValueError:
            # Earnings-21 has a full stop that slipped into a column of times.
            if "".join(filter(str.isalnum, value.lower())) not in _NO_TIME:
                raise _misfit(source, len(times)) from None
            times.append(None)
    return times


def _misfit(source: Source, row: int) -> InputError:
    (_, header), *lines = source.filled_lines()
    number, line = [(number, line) for number, line in lines if line != header][row]
    detail = f"The line {quoted(line)} does not fit the header {quoted(header)}."
    return source.fault(
        "malformed_file", detail, "Give every word the header's fields, with times in seconds.", number
    )
