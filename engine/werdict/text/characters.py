"""Differences between single characters that nobody can hear."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Literal

import regex

# Byte-order mark, soft hyphen, joiners, direction marks and variation selectors.
INVISIBLE_CLASS = (
    r"[\ufeff\xad\u034f\u200c-\u200f\u061c\u202a-\u202e\u2060\u2066-\u2069"
    r"\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_PLAIN_FORMS = {
    **dict.fromkeys("‘’‛ʼ´＇׳", "'"),
    **dict.fromkeys("‐‑‒–−", "-"),
    "״": '"',
    "\u200b": " ",
    # SentencePiece's mark for the start of a word.
    "▁": " ",
}
# The small, full-width and half-width forms. All of NFKC would make 10² into 102.
_WIDTHS = r"\ufe50-\ufe6b\uff01-\uffee"
_VARIANT = re.compile(rf"[{INVISIBLE_CLASS[1:-1]}{''.join(_PLAIN_FORMS)}{_WIDTHS}]")
# Sorting a run of marks takes quadratic time, so one longer than any language needs is sorted in parts.
_MANY_MARKS = regex.compile(r"(\p{M}{64})")

_ARABIC_SHAPES = re.compile(r"[\ufb50-\ufdff\ufe70-\ufefc]+")
_ARABIC_MARKS_AND_TATWEEL = re.compile(r"[\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4]")
_ALEF_FORMS = re.compile("[آأإٱٲٳ]")


def in_form(form: Literal["NFC", "NFD"], text: str) -> str:
    if unicodedata.is_normalized(form, text):
        return text
    return "".join(unicodedata.normalize(form, stretch) for stretch in _MANY_MARKS.split(text))


@cache
def _plain_form(character: str) -> str:
    if re.match(INVISIBLE_CLASS, character):
        return ""
    return _PLAIN_FORMS.get(character) or unicodedata.normalize("NFKC", character)


def fold_forms(text: str) -> str:
    """Return the text in NFC, with one width, one apostrophe, one hyphen and nothing invisible."""
    if text.isascii():
        return text
    return in_form("NFC", _VARIANT.sub(lambda variant: _plain_form(variant[0]), text))


def fold_case(text: str) -> str:
    if text.isascii():
        return text.lower()
    # Folding gives İ a combining dot, and can leave other letters decomposed.
    return in_form("NFC", text.casefold().replace("i\u0307", "i"))


def fold_arabic(text: str) -> str:
    """Return the text in plain letters, with one alef and no vowel marks or tatweel."""
    text = _ARABIC_SHAPES.sub(lambda shapes: unicodedata.normalize("NFKC", shapes[0]), text)
    return _ALEF_FORMS.sub("ا", _ARABIC_MARKS_AND_TATWEEL.sub("", text))


# The rules that a language's row can name. Each gets the text before case is folded, and `keep_case`.
LETTER_RULES: dict[str, Callable[[str, bool], str]] = {
    "arabic": lambda text, keep_case: fold_arabic(text),
    "dotless_i": lambda text, keep_case: text if keep_case else text.replace("I", "ı"),
}
