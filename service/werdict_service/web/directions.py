"""The order of an alignment's columns in text that mixes directions.

A browser takes a box for neutral, so it would misplace an error inside a number or a foreign phrase. The runs
that the bidirectional algorithm would find in the plain text are therefore marked up.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]+")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}+")
_NUMBER = regex.compile(r"d+(?:sd+)*")


class Run(NamedTuple):
    """The places `start:end` of some tokens, which go the other way than those around them."""

    start: int
    end: int
    direction: str


def direction(text: str) -> str:
    """Return the direction of most letters: an Arabic sentence may well begin with a Latin name."""
    right, left = (sum(map(len, runs.findall(text[:2000]))) for runs in (_RIGHT_TO_LEFT, _LEFT_TO_RIGHT))
    return "rtl" if right > left else "ltr"


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(_RIGHT_TO_LEFT.search(text))


def isolated(text: str) -> str:
    """Return plain text that cannot turn round the arrows and words beside it."""
    return f"\u2068{text}\u2069" if has_right_to_left(text) else text


def opposite_runs(tokens: Sequence[str], inserted: Sequence[bool], base: str, spaced: bool) -> list[Run]:
    """Return the outermost runs against the base direction, in order. Unspaced digits are such a run too."""
    if base == "ltr" and not has_right_to_left("".join(tokens)):
        return []
    other, own, last = "ltr" if base == "rtl" else "rtl", [], base
    for token in tokens:
        strong = direction(token) if _RIGHT_TO_LEFT.search(token) or _LEFT_TO_RIGHT.search(token) else None
        last = strong or last
        # A number goes with the letters before it.
        own.append(last if strong or any(map(str.isdigit, token)) else None)
    # What lies between two of the reference's tokens that go the other way belongs to their run.
    anchors = [place for place, way in enumerate(own) if way and not inserted[place]]
    for places in (anchors, [place for place, way in enumerate(own) if way]):
        for before, after in pairwise(places):
            if own[before] == own[after] == other:
                own[before:after] = [other] * (after - before)
    runs, start = [], 0
    for is_opposite, group in groupby(own, lambda way: way == other):
        end = start + len(list(group))
        if is_opposite:
            runs.append(Run(start, end, other))
        elif base == "rtl" and not spaced:
            kinds = "".join("d" if t.isdigit() else "s" if t in ".,:/٫٬" else "-" for t in tokens[start:end])
            runs += [
                Run(start + found.start(), start + found.end(), other) for found in _NUMBER.finditer(kinds)
            ]
        start = end
    return runs
