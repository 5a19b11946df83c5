"""Scripts that are written without spaces between words."""

import re
from functools import cache

import regex

_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"


def _letters(scripts: str) -> str:
    # Their digits and punctuation are left out, so that a number stays one word.
    return rf"[[{scripts}]&&[\p{{L}}\p{{M}}\p{{Nl}}]]"


UNSPACED_CLASS = _letters(_SCRIPTS)
UNSPACED = regex.compile(f"({UNSPACED_CLASS})", regex.V1)
_INNER_SPACE = regex.compile(f" (?<={UNSPACED_CLASS} )(?={UNSPACED_CLASS})", regex.V1)
# The blocks in which they lie: far quicker to look for than the scripts themselves.
_NEARBY = re.compile(r"[^\0-\u0dff\u10a0-\u177f\u1800-\u2e7f\uac00-\ud7ff]")


@cache
def letter_runs(scripts: str = _SCRIPTS) -> regex.Pattern[str]:
    return regex.compile(f"({_letters(scripts)}+)", regex.V1)


def split_scripts(text: str, whole_runs: bool) -> str:
    """Put spaces around each character of a script without spaces, or around each run of them."""
    if not _NEARBY.search(text):
        return text
    return " ".join((letter_runs() if whole_runs else UNSPACED).split(text))


def join_words(words: list[str]) -> str:
    """Join words with spaces, except between the letters of a script without them."""
    text = " ".join(words)
    return text if text.isascii() else str(_INNER_SPACE.sub("", text))
