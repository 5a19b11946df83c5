"""The `whisper-english` normalizer: exactly what OpenAI's gives, faults included.

With `merge_compounds` it follows the Open ASR Leaderboard in one rule: only a pronoun's `'s` is "is".
"""

import re
from copy import copy
from functools import cache, lru_cache, partial

import regex
import whisper_normalizer
from whisper_normalizer.english import EnglishTextNormalizer

from werdict.errors import InputError
from werdict.text.rules import Normalizer, TextOptions

# Part of the signature. Raise it with any change that can alter a count.
VERSION = 1
LIBRARY_IDENTITY = f"whisper_normalizer.{whisper_normalizer.__version__}"
_NOT_OPENAIS = ("kinda", "sorta", "dunno", "cause")
# The library's pattern for every `'s`, and one that leaves a possessive, so that `s` can join its noun.
_ANY_S = r"'s\b"
_PRONOUNS = "he she it this that there here who what when where why how".split()  # noqa: SIM905
_PRONOUNS_S = "'(?:" + "|".join(rf"(?<=\b{pronoun}')" for pronoun in _PRONOUNS) + r")s\b"
_ASIDES = (("<[", ">]", re.compile(r"[<\[][^>\]]*[>\]]")), ("(", ")", re.compile(r"\([^)]+\)")))
_ENDLESS_MARKS = regex.compile(r"(?<![\p{M}ﾞﾟ])[\p{M}ﾞﾟ]{1000}")
_LONG_GAP = re.compile(r"\s{3,}")
_WORD_OR_APOSTROPHE = re.compile(r"\w+|'")


@cache
def _openais_normalizer() -> EnglishTextNormalizer:
    normalizer = EnglishTextNormalizer()
    for word in _NOT_OPENAIS:
        del normalizer.replacers[rf"\b{word}\b"]
    return normalizer


def _cue(pattern: str) -> str:
    """Return what a text must hold for one of the library's replacements to act. None writes a cue."""
    return "'" if "'" in pattern else pattern.replace(r"\b", "")


@cache
def _cues() -> frozenset[str]:
    return frozenset(map(_cue, _openais_normalizer().replacers))


@lru_cache(1024)
def _narrowed(cues: frozenset[str], keeps_possessives: bool) -> EnglishTextNormalizer:
    """Return the normalizer with only the replacements that can act: trying all fifty doubles its time."""
    normalizer = copy(_openais_normalizer())
    normalizer.replacers = {
        _PRONOUNS_S if keeps_possessives and old == _ANY_S else old: new
        for old, new in normalizer.replacers.items()
        if _cue(old) in cues
    }
    return normalizer


def _without_slow_input(text: str) -> str:
    """Take the library's first steps for it: they are quadratic in unclosed brackets and in long gaps."""
    text = text.lower()
    for openers, closers, aside in _ASIDES:
        end = max(map(text.rfind, closers)) + 1
        # A brace ends as the same space that an unclosed bracket would.
        text = aside.sub("", text[:end]) + text[end:].translate(dict.fromkeys(map(ord, openers), "{"))
    return _LONG_GAP.sub("  ", re.sub(_openais_normalizer().ignore_patterns, "", text))


def rewrite_as_whisper(text: str, keeps_possessives: bool = False) -> str:
    prepared = _without_slow_input(text)
    if not prepared.isascii() and _ENDLESS_MARKS.search(prepared):
        raise _failure("a run of 1,000 combining marks", text)
    cues = _cues().intersection(_WORD_OR_APOSTROPHE.findall(prepared))
    try:
        return str(_narrowed(cues, keeps_possessives)(prepared))
    except (AssertionError, ValueError):
        raise _failure("a number", text) from None


def _failure(cause: str, text: str) -> InputError:
    detail = f"OpenAI's normalizer fails on {cause} in the text that starts {text[:60]!r}."
    return InputError("invalid_text", detail, "Use the spoken normalizer.", field="options.normalizer")


def build(options: TextOptions) -> Normalizer:
    rewrite = partial(rewrite_as_whisper, keeps_possessives=options.merge_compounds)
    return Normalizer(f"whisper-english.{VERSION}+{LIBRARY_IDENTITY}", str, rewrite)
