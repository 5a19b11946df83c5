"""Hesitations. A sound that is also a word or unit is left off the lists, or judged by what precedes it."""

from werdict.text.numerals import NUMBER_WORDS
from werdict.text.revisions import Revision

_HUMS = "hm hmm hmmm mmm mhm"
FILLERS = {
    language: frozenset(words.split())
    for language, words in {
        "de": f"äh ähh ähm öh öhm {_HUMS}",
        "en": f"uh uhh uhm um umm er erm ah mm {_HUMS}",
        "es": f"eh ehh ehm em emm {_HUMS}",
        "fr": f"euh heu hum {_HUMS}",
        "it": f"eh ehm uhm {_HUMS}",
        "nl": f"eh ehm uh uhm {_HUMS}",
        "pt": f"ahn éh hã hum {_HUMS}",
        "ru": "ээ эээ эм хм ммм",
        "zh": "呃 嗯",
    }.items()
}
_AMOUNTS = NUMBER_WORDS | {"few", "several", "many", "half", "per"}
# After these, a filler is a word: ampere-hours, millimetres, the emergency room. "0" stands for any figures.
_MEANT_AFTER = {
    "ah": _AMOUNTS | {"0"},
    "mm": _AMOUNTS | {"0", "square", "cubic", "in", "of"},
    "er": frozenset(["the", "an"]),
}


def fillers_of(language: str | None) -> frozenset[str]:
    """English's without a language, and none for a language that has no list."""
    return FILLERS.get(language or "en", frozenset())


def _bare(word: str) -> str:
    # Case and punctuation may have been kept.
    bare = word.lower().rstrip(",.;:?!…")
    return "0" if bare[-1:].isnumeric() else bare


def dropping_fillers(fillers: frozenset[str]) -> Revision:
    def drop(words: list[str]) -> list[str]:
        kept, previous = [], ""
        for word in words:
            bare = _bare(word)
            if bare not in fillers or previous in _MEANT_AFTER.get(bare, ()):
                kept.append(word)
                previous = bare
        return kept

    involved = fillers.union(*(_MEANT_AFTER.get(filler, ()) for filler in fillers))
    return Revision(lambda word: _bare(word) in involved, drop)
