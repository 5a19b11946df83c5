"""Tags such as <unk>, [noise] and [door slams]."""

import regex

MAX_TAG_WORD = 24
_WORD = rf"[^\s\0\[\]<>]{{1,{MAX_TAG_WORD}}}"
# Up to three words: anything longer in brackets is speech.
_WORDS = rf"{_WORD}(?: {_WORD}){{0,2}}"
# After a bare "<" comes a comparison, and after "<5" a quantity.
TAG = regex.compile(rf"(\[ ?{_WORDS} ?\]|<(?![\d.=$]){_WORDS}>)")
MAX_TAG_LENGTH = 3 * MAX_TAG_WORD + 6


def tag_token(tag: str) -> str:
    """One token, brackets and all."""
    return f"{tag[0]}{'_'.join(tag[1:-1].split())}{tag[-1]}"
