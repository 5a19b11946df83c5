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
# After an amount these are millimetres and ampere-hours.
_UNITS = frozenset(["mm", "ah"])
_AMOUNTS = NUMBER_WORDS | {"few", "several", "many", "half", "per", "square", "cubic"}
# After these, "er" is the emergency room.
_BEFORE_ER = frozenset(["the", "an"])


def fillers_of(language: str | None) -> frozenset[str]:
    """English's without a language, and none for a language that has no list."""
    return FILLERS.get(language or "en", frozenset())


def _bare(word: str) -> str:
    # Case and punctuation may have been kept.
    return word.lower().rstrip(",.;:?!…")


def dropping_fillers(fillers: frozenset[str]) -> Revision:
    def is_filler(previous: str, word: str) -> bool:
        if word in _UNITS and (previous[-1:].isnumeric() or previous in _AMOUNTS):
            return False
        return word in fillers and not (word == "er" and previous in _BEFORE_ER)

    def drop(words: list[str]) -> list[str]:
        bare = ["", *map(_bare, words)]
        return [word for index, word in enumerate(words) if not is_filler(*bare[index : index + 2])]

    involved = fillers | _AMOUNTS | _BEFORE_ER
    return Revision(lambda word: (bare := _bare(word)) in involved or bare[-1:].isnumeric(), drop)
