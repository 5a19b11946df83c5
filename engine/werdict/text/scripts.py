"""Scripts that are written without spaces between words."""

import regex

# Their digits and punctuation are left out, so that a number stays one word.
UNSPACED_CLASS = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}\p{Nl}]]"
)
UNSPACED = regex.compile(f"({UNSPACED_CLASS})", regex.V1)


def split_scripts(text: str) -> str:
    """Put spaces around each character of a script without spaces."""
    return " ".join(UNSPACED.split(text))
