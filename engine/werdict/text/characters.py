"""Differences between single characters that nobody can hear."""

import unicodedata

import regex

# Byte-order mark, soft hyphen, joiners, direction marks and variation selectors.
INVISIBLE_CLASS = (
    r"[\ufeff\xad\u034f\u200c-\u200f\u061c\u202a-\u202e\u2060\u2066-\u2069"
    r"\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_PLAIN_FORMS = {
    **dict.fromkeys("‘’‛ʼ´＇", "'"),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("\u200b\x85\xa0", " "),
}
_VARIANT = regex.compile(rf"[{INVISIBLE_CLASS}{''.join(_PLAIN_FORMS)}\uff01-\uffee]", regex.V1)
_INVISIBLE = regex.compile(INVISIBLE_CLASS)
_DOTLESS_I_LANGUAGES = ("tr", "az")


def _plain_form(match: regex.Match[str]) -> str:
    character: str = match[0]
    if _INVISIBLE.match(character):
        return ""
    # Only the block of full-width and half-width forms gets here: all of NFKC would make 10² into 102.
    return _PLAIN_FORMS.get(character) or unicodedata.normalize("NFKC", character)


def fold_forms(text: str) -> str:
    """NFC, with one width, one apostrophe, one hyphen and nothing invisible."""
    return text if text.isascii() else unicodedata.normalize("NFC", _VARIANT.sub(_plain_form, text))


def fold_case(text: str, language: str | None) -> str:
    if language in _DOTLESS_I_LANGUAGES:
        text = text.replace("I", "ı")
    if text.isascii():
        return text.lower()
    # Folding gives İ a combining dot, and can leave other letters decomposed.
    return unicodedata.normalize("NFC", text.casefold().replace("i\u0307", "i"))
