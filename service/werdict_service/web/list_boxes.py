"""The options that are lists, as the text of a box with an entry on each line, and back."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from werdict.errors import InputError

# A phrase that holds a separator stands in double quotes, as in JSON.
_QUOTED = r'"(?:[^"\\\0-\x1f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"'
_EQUALS = "=>?"
# A comma between digits is part of a number.
_COMMA = r"(?<!\d),|,(?!\d)|[，、،]"
_SPACE = r"\s+"
_NEEDS_QUOTES = re.compile(rf'{_COMMA}|["=]|^[\s>]|\s$|[^\S ]')
_MOST_WEIGHT = 1_000_000


def _split(text: str, separator: str) -> list[str]:
    """Cut the text at each separator that is not inside a quoted phrase."""
    pieces, start = [], 0
    for found in re.finditer(
        rf'(?<![\w"]){_QUOTED}|({separator})' if '"' in text else f"({separator})", text
    ):
        if found[1]:
            pieces.append(text[start : found.start()].strip())
            start = found.end()
    return [*pieces, text[start:].strip()]


def _unquoted(text: str) -> str:
    return str(json.loads(text)) if re.fullmatch(_QUOTED, text) else text


def _quoted(phrase: str, always: bool = False) -> str:
    return json.dumps(phrase, ensure_ascii=False) if always or _NEEDS_QUOTES.search(phrase) else phrase


def _phrases(text: str, separator: str = _COMMA) -> list[str]:
    return [_unquoted(phrase) for phrase in _split(text, separator) if phrase]


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each line's number, and its pieces between equals signs."""
    return (
        (number, _split(line, _EQUALS)) for number, line in enumerate(text.split("\n"), 1) if line.strip()
    )


def _bad_line(number: int, detail: str, example: str) -> InputError:
    return InputError("invalid_option", detail, f"Write each line like: {example}", line=number)


def _pairs(text: str, example: str) -> Iterator[tuple[str, str]]:
    seen = set()
    for number, (left, *right) in _lines(text):
        if not (left and right):
            raise _bad_line(number, "The line needs a phrase, and then an equals sign.", example)
        if (phrase := _unquoted(left)) in seen:
            raise _bad_line(number, f"{phrase!r} has a line already.", example)
        seen.add(phrase)
        yield phrase, "=".join(right)


def _read_keywords(text: str) -> list[str] | dict[str, float]:
    weights: dict[str, float] = {}
    for number, (phrases, *given) in _lines(text):
        try:
            weight = float("=".join(given)) if given else 1.0
        except ValueError:
            raise _bad_line(number, "The weight is not a number.", "metformin = 10") from None
        if not 0 < weight <= _MOST_WEIGHT:
            raise _bad_line(number, f"A weight is above 0, and at most {_MOST_WEIGHT:,}.", "metformin = 10")
        weights |= dict.fromkeys(_phrases(phrases), weight)
    return weights if set(weights.values()) - {1} else list(weights)


def _keyword_lines(keywords: Iterable[str]) -> Iterator[str]:
    for keyword in keywords:
        weight = keywords[keyword] if isinstance(keywords, Mapping) else 1
        yield _quoted(keyword) + ("" if weight == 1 else f" = {weight}".removesuffix(".0"))


class ListBox(NamedTuple):
    read: Callable[[str], Any]
    lines: Callable[[Any], Iterable[str]]


LIST_BOXES = {
    "keywords": ListBox(_read_keywords, _keyword_lines),
    "replacements": ListBox(
        lambda text: {old: _unquoted(new) for old, new in _pairs(text, "gonna = going to")},
        lambda pairs: (f"{_quoted(old)} = {_quoted(new)}".rstrip(" ") for old, new in pairs.items()),
    ),
    "concepts": ListBox(
        lambda text: {name: _phrases(listed) for name, listed in _pairs(text, "cancel = cancel, call off")},
        lambda concepts: (
            f"{_quoted(name)} = {', '.join(map(_quoted, own))}" for name, own in concepts.items()
        ),
    ),
    "vocabulary": ListBox(
        lambda text: _phrases(text, _SPACE), lambda words: (_quoted(word, " " in word) for word in words)
    ),
}
