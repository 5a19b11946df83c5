"""The `sclite` normalizer: text as NIST's scorer compares it."""

import re
import string
from functools import cache, partial

from werdict.model.languages import primary_language
from werdict.text.rules import Normalizer, TextOptions

# Part of the signature. Raise it with any change that can alter a count.
VERSION = 1

# sclite folds ASCII, and these capitals where it is told the language.
_CAPITALS = {
    "kk": "ЁІАБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯҒҚҢҮҰҺӘӨ",
    "ku": "ÇÊÎÛŞ",
    "tr": "ÇÖÜĞŞ",
    "vi": "ÀÁÂÃÈÉÊÌÍÒÓÔÕÙÚÝĂĐĨŨƠƯ" + "".join(map(chr, range(0x1EA0, 0x1EF9, 2))),
}
_TAG = re.compile(r";(?<![^\s\0];)[^\s\0]*|(;(?<!\\;)[^\s\0]*)")
_LAST_STAR = re.compile(r"\*(?<=[^\s\0]\*)(?![^\s\0])")
_NO_WORD = re.compile(r"@(?<![^\s\0]@)(?![^\s\0])")
_HYPHEN_IN_WORD = re.compile(r"-(?:(?<=[^\0]-)|(?!\0))")
_ASCII_RUN_OR_CHARACTER = re.compile(r"[\x01-\x7f]+|.", re.DOTALL)


@cache
def _lower_case(language: str) -> dict[int, int]:
    capitals = string.ascii_uppercase + _CAPITALS[language]
    return str.maketrans(capitals, capitals.lower()) | (str.maketrans("Iİ", "ıi") if language == "tr" else {})


def fold_case(text: str, language: str | None = None) -> str:
    """Fold case as sclite does, in words and in ids."""
    if language in _CAPITALS:
        return text.translate(_lower_case(language))
    return text.encode().lower().decode()


def normalize_sclite(text: str, language: str | None, keep_case: bool) -> str:
    if not keep_case:
        text = fold_case(text, language)
    if ";" in text:
        # A word that is all tag still counts, and equals any other such word.
        text = _TAG.sub(lambda tag: "" if tag[1] else ";", text)
    text = text.replace("\\", "")
    if "*" in text:
        text = _LAST_STAR.sub("", text)
    return _NO_WORD.sub("", text) if "@" in text else text


def separate_characters(words: str, delete_hyphens: bool, keep_ascii_words: bool) -> str:
    """Put a line feed after each character token of words that each end in NUL."""
    if delete_hyphens:
        words = _HYPHEN_IN_WORD.sub("", words)
    tokens = _ASCII_RUN_OR_CHARACTER.findall(words) if keep_ascii_words else words
    return _NO_WORD.sub("", "\n".join(tokens))


def build(options: TextOptions) -> Normalizer:
    return Normalizer(
        f"sclite.{VERSION}",
        partial(normalize_sclite, language=primary_language(options.language), keep_case=options.keep_case),
        separate_characters=partial(
            separate_characters,
            delete_hyphens=options.delete_hyphens,
            keep_ascii_words=options.keep_ascii_words,
        ),
        drops_space=lambda character: True,
    )
