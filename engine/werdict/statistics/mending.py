"""Changing a few words of a raw reference, in its own style, and nothing around them."""

import re
from typing import NamedTuple

from werdict.text.scripts import UNSPACED

Span = tuple[int, int]

_ENDS_SENTENCE = re.compile(r"(?:^|[.!?…。！？])[\s\"'“‘«(]*$")
_PAUSE = ",.;:!?，。、；：！？"
_PRONOUN = re.compile(r"\bi\b(?![.-]\w)")
_NEARBY = 8
_ANCHOR = 30


class Mend(NamedTuple):
    """The characters `start:end` of a text, and what is to stand in their place."""

    start: int
    end: int
    replacement: str

    def applied(self, text: str) -> str:
        return text[: self.start] + self.replacement + text[self.end :]

    @classmethod
    def between(cls, text: str, mended: str) -> "Mend":
        """Return the shortest single change that turns one text into the other."""
        start = _common_length(text, mended)
        tail = _common_length(text[start:][::-1], mended[start:][::-1])
        return cls(start, len(text) - tail, mended[start : len(mended) - tail])


class AnchoredMend(NamedTuple):
    """A mend with the text around it, by which it is found again after other changes."""

    start: int
    before: str
    original: str
    after: str
    replacement: str

    @classmethod
    def of(cls, text: str, mend: Mend) -> "AnchoredMend":
        start, end, replacement = mend
        return cls(
            start,
            text[max(0, start - _ANCHOR) : start],
            text[start:end],
            text[end : end + _ANCHOR],
            replacement,
        )

    def find(self, text: str) -> Mend | None:
        """Return the mend in a text that may have changed, unless its place has changed or is in doubt."""
        sought, start = self.before + self.original + self.after, self.start
        if not text.startswith(sought, start - len(self.before)):
            if text.count(sought) != 1:
                return None
            start = text.index(sought) + len(self.before)
        end = start + len(self.original)
        found = Mend(start, end, self.replacement)
        # An anchor that is short met an end of the text, and must do so still.
        return found if self.of(text, found)[1:] == self[1:] else None


def _common_length(first: str, second: str) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((place for place, (one, other) in pairs if one != other), min(len(first), len(second)))


def starts_sentence(text: str, place: int) -> bool:
    start = max(0, place - _NEARBY)
    return _ENDS_SENTENCE.search(("x" if start else "") + text[start:place]) is not None


def joined(words: list[str]) -> str:
    return "".join(_space(before, word) + word for before, word in zip(["", *words], words, strict=False))


def _space(before: str, after: str) -> str:
    if not before or not after or UNSPACED.match(before[-1]) or UNSPACED.match(after[0]):
        return ""
    return " "


def in_case_of(text: str, span: Span, words: str, *, cased: bool, english: bool) -> str:
    """Return words in the case of the text that they go into. If `cased`, their own capitals count."""
    start, end = span
    around = text[max(0, start - 500) : end + 500]
    if around.isupper() and len(around) > 1:
        return words.upper()
    if around.islower():
        return words.lower()
    if not cased:
        words = _PRONOUN.sub("I", words.lower()) if english else words.lower()
    # Without a system that knows names, a capital is kept wherever it stands.
    if text[start:end][:1].isupper() and (
        starts_sentence(text, start) or not (cased or _is_acronym(text, span))
    ):
        return words[:1].upper() + words[1:]
    return words


def _is_acronym(text: str, span: Span) -> bool:
    return text[slice(*span)].split()[0].partition("'")[0].isupper()


def replacing(text: str, span: Span, words: str) -> Mend:
    """Replace whole words. A word that shared its chunk with others, as in `5mg`, stays apart from them."""
    start, end = span
    before, after = text[start - 1 : start], text[end : end + 1]
    left = _space(before, words) if before.isalnum() else ""
    return Mend(start, end, left + words + (_space(words, after) if after.isalnum() else ""))


def removing(text: str, span: Span) -> Mend:
    """Remove words and one space. Where that would put two marks together, one of them goes too."""
    start, end = span
    before, after = text[:start], text[end:]
    kept = before.rstrip()
    if after[:1] and after[0] in _PAUSE:
        if kept and kept[-1] not in _PAUSE:
            return Mend(len(kept), end, "")
        if kept[-1:] in (",", "，") and after[0] not in ",，":
            return Mend(len(kept) - 1, end, "")
        after = after.lstrip(_PAUSE)
    elif before.endswith("-") and not after[:1].isalnum():
        return Mend(start - 1, end, "")
    elif after.startswith("-"):
        after = after[1:]
    if after[:1].isspace() and not before[-1:].isalnum():
        return Mend(start, len(text) - len(after.lstrip()), "")
    return Mend(start if after[:1].isalnum() else len(kept), len(text) - len(after), "")


def inserting(text: str, before: Span | None, after: Span | None, words: str) -> Mend:
    """Insert words before the next one or, between sentences, at the end unless they have a capital."""
    gap_start = before[1] if before else 0
    gap = text[gap_start : after[0]] if after else ""
    if before and (not after or (starts_sentence(text, after[0]) and not words[:1].isupper())):
        return Mend(gap_start, gap_start, _space(text[:gap_start], words) + words)
    # Before any opening quotation mark or currency sign of the next word.
    opening = re.search(r"\s(\S*)$", gap)
    place = gap_start + (opening.start(1) if opening else len(gap) if before else 0)
    left = _space(text[place - 1], words) if text[place - 1 : place].isalnum() else ""
    return Mend(place, place, left + words + _space(words, text[place : place + 1]))
