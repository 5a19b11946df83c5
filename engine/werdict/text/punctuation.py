"""Punctuation becomes a word break, except where it is heard or changes a value."""

from functools import cache

import regex

_DECIMAL_COMMA_LANGUAGES = frozenset(
    """af az be bg bs ca cs da de el es et eu fi fo fr gl hr hu hy id is it ka kk ky lb lt lv mk nb nl nn no
    pl pt ro ru sk sl sq sr sv tg tk tr uk uz vi""".split()  # noqa: SIM905
)

_SPOKEN = r"%&#@§‰‱٪′″"
_SILENT_SYMBOLS = r"|~`♩-♬\x01-\x08\x0e-\x1b\x7f-\x9f"
_IN_WORD = r"[\p{L}\p{M}\p{N}]"
_STARTS_WORD = r"(?:^|[\s\0\p{Ps}\p{Pi}\"'„«»=:;,/~<>≈]|(?<!\d)\p{Sc})"
_INITIALS = regex.compile(
    r"\.(?<=(?<![\p{L}\p{M}'])\p{Cased}\.)\p{Cased}(?:\.\p{Cased})*(?![\p{L}\p{M}\p{N}])(?:\.(?='s))?",
    regex.IGNORECASE,
)
_THOUSANDS = regex.compile(r",(?<=(?<!\d|\d[.,]|(?<![\w.])\.)[1-9]\d{0,2},)\d{3}(?:,\d{3})*(?!\d|,\d)")


@cache
def _breaks(decimal_comma: bool) -> regex.Pattern[str]:
    point = "[.,]" if decimal_comma else r"\."
    # Each is tested on a mark that was just matched.
    kept = [
        r"\d[.,/:*٫٬](?=\d)",
        rf"{_IN_WORD}'(?={_IN_WORD})",
        rf"(?<!{_IN_WORD}|[.,%\p{{Pe}}]){point}(?=\d)",
        rf"{_STARTS_WORD}-(?=\p{{Sc}}?{point}?\d)",
        r"~(?=\p{Sc}?\d)",
        # A run of these marks a change of speaker in captions; one alone compares.
        r"(?<!>)>(?!>)",
    ]
    return regex.compile(rf"[[\p{{P}}>{_SILENT_SYMBOLS}]--[{_SPOKEN}]](?<!{'|'.join(kept)})", regex.V1)


def break_at_punctuation(text: str, language: str | None) -> str:
    decimal_comma = language in _DECIMAL_COMMA_LANGUAGES
    if "." in text:
        text = _INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    if "," in text and not decimal_comma:
        text = _THOUSANDS.sub(lambda groups: groups[0].replace(",", ""), text)
    return str(_breaks(decimal_comma).sub(" ", text.replace("`", "'")))
