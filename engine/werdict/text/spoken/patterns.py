"""Readings, and the patterns that they are written in.

A pattern is text without spaces, with choices in it. A number is an atom: its digits and a closing byte,
which is all that `2020` and `two thousand twenty` need to have in common.
"""

from collections.abc import Iterable
from struct import Struct

from werdict.kernels import reading_model
from werdict.model.alignments import STYLE_KINDS

OPEN, BAR, CLOSE = map(chr, (reading_model.OPEN, reading_model.BAR, reading_model.CLOSE))
# Number words. Two sides in words said different things if their words differ, whatever their value.
SPELLED = chr(reading_model.SPELLED)
# A way to say what was written short. `$0.50` and `€0.50` share one, so only one side may use it.
EXPANDED = chr(reading_model.EXPANDED)
# Figures read digit by digit, which may or may not match other figures that are grouped differently.
GROUPED, UNGROUPABLE = chr(reading_model.GROUPED), chr(reading_model.UNGROUPABLE)
# What closes an atom. ENDING is an ordinal before its last letter, and NAMED closes a unit or a currency.
VALUE, ORDINAL, ENDING, DIGIT, NAMED = "\x0e\x0f\x10\x11\x12"
# No text holds it, so it closes a path.
NOTHING = f"{EXPANDED}\x1f"

# The kinds of reading. With REWRITE added, the content is words to put in the hypothesis, and not a pattern.
AS_NUMBER, AS_CONTRACTION, AS_ABBREVIATION, AS_SPELLING, AS_SCRIPT, AS_SPACING = (
    STYLE_KINDS.index(kind) + 1
    for kind in ("number", "contraction", "abbreviation", "spelling", "script", "spacing")
)
# Another form of a stretch of text: its start, its end, the content and the kind. A job makes tens of
# thousands, and a plain tuple is made in a tenth of the time of a named one.
Reading = tuple[int, int, str, int]

# What `keep_punctuation` may leave at the end of a word.
PUNCTUATION = ".,;:?!…\"')"

_pack_header = Struct("<BHHH").pack
_SYNTAX = str.maketrans({"(": OPEN, "|": BAR, ")": CLOSE, " ": None})


def choice(patterns: Iterable[str]) -> str:
    """Return the pattern that matches any of these, which may repeat or be none."""
    found = list(dict.fromkeys(patterns))
    return f"{OPEN}{BAR.join(found)}{CLOSE}" if len(found) > 1 else found[0] if found else NOTHING


def either(*patterns: str) -> str:
    return f"{OPEN}{BAR.join(patterns)}{CLOSE}"


def optional(pattern: str) -> str:
    return f"{OPEN}{pattern}{BAR}{CLOSE}"


def any_of(phrases: Iterable[str]) -> str:
    """Return the pattern that matches any of these phrases."""
    return choice(phrase.replace(" ", "") for phrase in phrases)


def compiled(template: str) -> str:
    """Return the pattern for a template such as `{h} (o'clock|)`, with its fields still to be filled."""
    return either(template.translate(_SYNTAX)) if template else NOTHING


def one_by_one(digits: str) -> str:
    """Return the pattern of digits that are said one at a time."""
    return DIGIT.join(digits) + DIGIT


def as_records(text: str, readings: Iterable[Reading]) -> bytes:
    """Return the readings of a snippet as the kernels take them."""
    is_ascii, spaces, records = text.isascii(), text.count, []
    for start, end, content, kind in readings:
        first = (start if is_ascii else len(text[:start].encode())) - (start and spaces(" ", 0, start))
        last = (end if is_ascii else len(text[:end].encode())) - spaces(" ", 0, end)
        data = content.encode()
        records.append(_pack_header(kind, first, last, len(data)) + data)
    return b"".join(records) + b"\0"
