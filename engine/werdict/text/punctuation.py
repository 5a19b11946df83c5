"""Punctuation becomes a word break, except where it is heard or changes a value."""

import re
from functools import cache, lru_cache

import regex

_SPOKEN = "%&#@§‰‱٪؉؊′″‴"
_SILENT_SYMBOLS = r">|~♩-♬\x01-\x08\x0e-\x1b\x7f-\x9f"
_BREAK = regex.compile(rf"[[\p{{P}}{_SILENT_SYMBOLS}]--[{_SPOKEN}]]", regex.V1)
_PLAIN_BYTES = bytes(code for code in range(128) if not _BREAK.match(chr(code)) and chr(code) != "`")
# Most of what is neither ASCII nor punctuation: the letters of common scripts.
_PLAIN_LETTERS = re.compile(r"[À-˿ΆΈ-Ֆء-٩ऀ-ॣก-๎ぁ-ゟァ-ヺ一-鿿가-힣]+")

_IN_WORD = r"[\p{L}\p{M}\p{N}]"
_INITIALS = regex.compile(
    r"\.(?<=(?<![\p{L}\p{M}'])\p{Cased}\.)\p{Cased}(?:\.\p{Cased})*(?![\p{L}\p{M}\p{N}])(?:\.(?='[sS]))?"
)
_THOUSANDS = regex.compile(r",(?<=(?<!\d|\d[.,]|(?<![\w.])\.)[1-9]\d{0,2},)\d{3}(?:,\d{3})*(?!\d|,\d)")
# A hyphen that ends a blood group or a marker is a minus. In lower case, `a-` is a word broken off.
_NEGATIVE = regex.compile(
    r"-(?<=(?<![\p{L}\p{M}\p{N}'])(?:[ABO]|AB|ER|PR|(?i:rhd?|her2|hiv|hpv|hcv|hbv|hbsag|cd[0-9]{1,3}))-)"
    r"(?![\p{L}\p{M}\p{N}-])"
)
# Stands for it until punctuation has gone. `fold_forms` leaves none in a text.
_MINUS = "−"


def keep_minus_signs(text: str) -> str:
    """Mark the hyphens that `break_at_punctuation` must keep. It needs the text's case."""
    return str(_NEGATIVE.sub(_MINUS, text))


@cache
def _breaking_uses(decimal_comma: bool) -> dict[str, regex.Pattern[str]]:
    """Return the marks that are sometimes kept, each with a pattern for where it is not.

    They are replaced in this order, since a mark may be kept for the sake of a later one.
    """
    point = "[.,]" if decimal_comma else r"\."
    between_digits = r"\d.(?=\d)"
    decimal = rf"{between_digits}|(?<!{_IN_WORD}|[.%\p{{Pe}}]|,(?<=,,)).(?=\d)"
    # Each is tested just after its mark, for which the dot stands.
    kept = {
        "-": rf"\p{{Hangul}}.(?=\d)|"
        rf"(?<!{_IN_WORD}|[-.%‰°′″+\p{{Pe}}]|\d\p{{Sc}}).(?=\p{{Sc}}?{point}?\p{{N}})",
        "~": r".(?=-?\p{Sc}?\.?\d)",
        ",": decimal if decimal_comma else between_digits,
        ".": decimal,
        "'": rf"{_IN_WORD}.(?={_IN_WORD})",
        # A run of these marks a change of speaker in captions; one alone compares.
        ">": r"(?<!>).(?!>)",
        '"': r"\p{Hebrew}.(?=\p{Hebrew})",
        "·": rf"{between_digits}|[lL].(?=[lL])",
        **dict.fromkeys("/:*٫٬", between_digits),
    }
    return {mark: regex.compile(f"{regex.escape(mark)}(?<!{use})") for mark, use in kept.items()}


@lru_cache(maxsize=4096)
def _is_break(character: str) -> bool:
    return _BREAK.match(character) is not None


def break_at_punctuation(text: str, decimal_comma: bool) -> str:
    # Most marks end a piece, and most short texts have no others.
    text = text.replace(",\0", "\0").replace(".\0", "\0").replace("`", "'")
    unusual = text.encode().translate(None, _PLAIN_BYTES).decode()
    if not unusual:
        return text
    marks = set(unusual if unusual.isascii() else _PLAIN_LETTERS.sub("", unusual))
    if "." in marks:
        text = _INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    if "," in marks and not decimal_comma:
        text = _THOUSANDS.sub(lambda groups: groups[0].replace(",", ""), text)
    for mark, breaking_use in _breaking_uses(decimal_comma).items():
        if mark in marks:
            marks.remove(mark)
            text = breaking_use.sub(" ", text)
    for mark in filter(_is_break, marks):
        text = text.replace(mark, " ")
    return text.replace(_MINUS, "-") if _MINUS in marks else text
