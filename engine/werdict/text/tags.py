"""Tags such as <unk>, [noise] and [door slams]."""

from collections.abc import Callable

import regex

from werdict.kernels.character_classes import MAX_TAG_WORD

# Nothing inside may look like a closing bracket to `boundaries`; a combining stroke turns > into ≯.
_WORD = rf"[^\s\x1c-\x1f\0\[\]<>≯］＞﹥]{{1,{MAX_TAG_WORD}}}+"
_GAP = r"[\s\x1c-\x1f]{1,8}+"
_WORDS = rf"{_WORD}(?:{_GAP}{_WORD}){{0,2}}"
# After a bare "<" comes a comparison, and after "<5" a quantity.
TAG = regex.compile(rf"(\[(?:{_GAP})?{_WORDS}(?:{_GAP})?\]|<(?![-+]?[\d.=\p{{Sc}}]){_WORDS}>)")


def tag_token(tag: str) -> str:
    """Return a tag as one token, with its brackets."""
    return f"{tag[0]}{'_'.join(tag[1:-1].split())}{tag[-1]}".replace("−", "-")


def no_token(tag: str) -> str:
    return ""


def around_tags(text: str, on_speech: Callable[[str], str], on_tag: Callable[[str], str]) -> str:
    """Treat tags and the speech between them apart."""
    if "[" not in text and "<" not in text:
        return on_speech(text)
    stretches = TAG.split(text)
    stretches[::2] = map(on_speech, stretches[::2])
    stretches[1::2] = map(on_tag, stretches[1::2])
    return " ".join(stretches)
