"""Real words for scripts without spaces, from the dictionaries in the extras."""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version
from typing import Any

from werdict.errors import MissingExtraError
from werdict.model.languages import LANGUAGES
from werdict.text.context_rules import ContextRule
from werdict.text.scripts import UNSPACED, letter_runs

# Sudachi refuses more than 49,149 bytes.
_WINDOW = 4_000
# The last words of a window were chosen without what follows them, so they are cut again with the next.
_RECUT_WORDS = 16


def _cut_chinese(text: str) -> list[str]:
    import rjieba

    return list(rjieba.cut(text))


@cache
def _japanese_dictionary() -> Any:
    import sudachipy

    return sudachipy.Dictionary(dict="small")


def _cut_japanese(text: str) -> list[str]:
    # A tokenizer cannot be shared between threads.
    return [morpheme.surface() for morpheme in _japanese_dictionary().tokenizer().tokenize(text)]


def _cut_thai(text: str) -> list[str]:
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(text, "th"))


# For each extra: its packages, the scripts that it knows, and its cutter.
_DICTIONARIES = {
    "chinese": (["rjieba"], r"\p{Han}", _cut_chinese),
    "japanese": (["sudachipy", "sudachidict_small"], r"\p{Han}\p{Hiragana}\p{Katakana}ー", _cut_japanese),
    "thai": (["icu4py"], r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}", _cut_thai),
}


def _cut_in_windows(text: str, cut: Callable[[str], list[str]]) -> list[str]:
    words: list[str] = []
    start = 0
    while start < len(text):
        found = [word for word in cut(text[start : start + _WINDOW]) if word]
        if start + _WINDOW < len(text) and len(found) > 2 * _RECUT_WORDS:
            del found[-_RECUT_WORDS:]
        words += found
        start += sum(map(len, found))
    return words


def _segment(run: list[str], scripts: str, cut: Callable[[str], list[str]]) -> list[str]:
    # Joined first, so that spaces and punctuation, which nobody hears, cannot move a cut.
    words: list[str] = []
    for index, stretch in enumerate(letter_runs(scripts).split("".join(run))):
        words += _cut_in_windows(stretch, cut) if index % 2 else stretch
    return words


def segmenting(language: str) -> tuple[str, ContextRule]:
    """Return the name and version of a language's dictionary, and the rule that segments with it."""
    extra = str(LANGUAGES[language].segmenter)
    packages, scripts, cut = _DICTIONARIES[extra]
    try:
        for package in packages:
            import_module(package)
        identity = "+".join(f"{package}.{version(package)}" for package in packages)
    except ImportError:
        raise MissingExtraError(extra, f"The dictionary for `{language}`", "options.segmenter") from None
    return identity, ContextRule(UNSPACED.match, partial(_segment, scripts=scripts, cut=cut))
