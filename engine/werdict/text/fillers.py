"""Hesitations. A sound that is also a word or unit is left off the lists, or judged by what precedes it."""

from werdict.text.context_rules import ContextRule
from werdict.text.numerals import NUMBER_WORDS

_AMOUNTS = NUMBER_WORDS | {"few", "several", "many", "half", "per"}
# After these, a filler is a word: ampere-hours, millimetres, the emergency room. "0" stands for any figures.
_MEANT_AFTER = {
    "ah": _AMOUNTS | {"0"},
    "mm": _AMOUNTS | {"0", "square", "cubic", "in", "of"},
    "er": frozenset(["the", "an"]),
}


def _bare(word: str) -> str:
    # Case and punctuation may have been kept.
    bare = word.lower().rstrip(",.;:?!…")
    return "0" if bare[-1:].isnumeric() else bare


def dropping_fillers(fillers: frozenset[str]) -> ContextRule:
    def drop(words: list[str]) -> list[str]:
        kept, previous = [], ""
        for word in words:
            bare = _bare(word)
            if bare not in fillers or previous in _MEANT_AFTER.get(bare, ()):
                kept.append(word)
                previous = bare
        return kept

    involved = fillers.union(*(_MEANT_AFTER.get(filler, ()) for filler in fillers))
    return ContextRule(lambda word: _bare(word) in involved, drop)
