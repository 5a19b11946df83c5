"""Drop hesitations. A sound that is also a word, a unit or an answer is judged by its neighbours."""

import re
from dataclasses import replace
from functools import lru_cache

from werdict.model.languages import fillers_of, language_of
from werdict.text.context_rules import ContextRule
from werdict.text.numerals import NUMBER_WORDS
from werdict.text.rules import Normalizer

# Part of the signature.
VERSION = 2

_AMOUNTS = NUMBER_WORDS | {"few", "several", "many", "half", "per", "0"}
# After these, a filler is a word: ampere-hours, millimetres. "0" stands for any figures.
_MEANT_AFTER = {"ah": _AMOUNTS, "mm": _AMOUNTS | {"square", "cubic", "in", "of"}}
# "er" is also the ER and metformin ER, so it is a hesitation only at the start or after these.
_BEFORE_ER = NUMBER_WORDS | frozenset(
    """i you he she it we they and but so or well yes yeah no oh okay ok is was are were be have had has do
    did that this a like just think mean know because if when then it's that's i'm there's
    er erm um uh""".split()  # noqa: SIM905
)
_AFTER_ER = frozenset(["positive", "negative", "visit", "visits", "doctor", "nurse", "staff", "status"])
# Hums that mean yes, no or dismay. With a space, "uh uh" is two hesitations unless it is all that is said.
_HUMS = re.compile(r"(?:uh|um|unh|nuh|m+|hm+)-(?:huh|hum|hm+)|(?:nuh|huh)-uh|(?:mm+|hm+)-mm+|uh-oh")
# Stands in a word whose punctuation shows that it is no hesitation, until fillers have been dropped.
# It is a noncharacter, which Unicode reserves for such use: a private one may be a real letter.
_KEPT = "\ufdd0"
_HYPHENED_NO = re.compile(r"[-‐‑](?<=(?<![\w-])[uU][hH].)(?=[uU][hH](?![\w-]))")
_INITIALS = re.compile(r"\.(?<=(?<![\w.])[AEUaeu]\.)(?=[HMRhmr](?!\w|\.\w))")
_DRAWN_OUT = re.compile(r"(.)\1+")
_PUNCTUATION = ",.;:?!…"


@lru_cache(50_000)
def _bare(word: str) -> str:
    # Case and punctuation may have been kept.
    bare = word.lower().rstrip(_PUNCTUATION)
    return "0" if bare[-1:].isnumeric() else bare


def is_hum(word: str) -> bool:
    return bool(_HUMS.fullmatch(_bare(word)))


def _protect(text: str) -> str:
    if "-" in text or not text.isascii():
        text = _HYPHENED_NO.sub(2 * _KEPT, text)
    return _INITIALS.sub(_KEPT, text) if "." in text else text


def dropping_fillers(language: str | None, dot: str) -> ContextRule:
    """Return the rule that drops a language's fillers. `dot` is what is left of the dot in initials."""
    fillers = fillers_of(language)
    shapes = {_DRAWN_OUT.sub(r"\1", filler) for filler in fillers}
    initials, compounds = {filler[0] for filler in fillers}, language_of(language).filler_words.split()

    @lru_cache(200_000)
    def involves(word: str) -> bool:
        if word[:1].lower() not in initials:
            return _KEPT in word
        bare = _bare(word)
        # Three of a letter make a word drawn out. Two may make another word, as in "err".
        is_long = re.search(r"(.)\1\1", bare) and _DRAWN_OUT.sub(r"\1", bare) in shapes
        return bare in fillers or bool(is_long) or _KEPT in word

    def is_meant(before: str, bare: str, after: str) -> bool:
        if bare == "er":
            return after in _AFTER_ER or (before != "" and before not in _BEFORE_ER)
        if bare == "ah" and after in _AMOUNTS:
            return False
        if not compounds:
            return before in _MEANT_AFTER.get(bare, ())
        joined = [before + bare] * bool(before) + [bare + after] * bool(after) or [bare]
        return any(word in compounds for word in joined)

    def drop(words: list[str]) -> list[str]:
        bare, kept, index = ["", *map(_bare, words), ""], [], 0
        if bare == ["", "uh", "uh", ""]:
            return ["-".join(words)]
        while index < len(words):
            word, (before, this, after) = words[index], bare[index : index + 3]
            if (
                after[:1] in "hmou"
                and _HUMS.fullmatch(f"{this}-{after}")
                and before not in _MEANT_AFTER.get(this, ())
            ):
                kept.append(f"{word}-{words[index + 1]}")
                index += 1
            elif not involves(word) or _KEPT in word or is_meant(before, this, after):
                kept.append(word.replace(2 * _KEPT, "-").replace(_KEPT, dot))
            index += 1
        return list(filter(None, kept))

    # Most runs are a filler between two common words, and come again in every job.
    remembered = lru_cache(50_000)(lambda run: drop(list(run)))
    return ContextRule(
        involves, lambda words: remembered(tuple(words)) if len(words) < 8 else drop(words), reach=1
    )


def without_fillers(rules: Normalizer, language: str | None) -> Normalizer:
    """Return the same rules with fillers dropped."""
    normalize, breaks_words = rules.normalize, rules.normalize("a-b") != "a-b"
    rule = dropping_fillers(language, "" if breaks_words else ".")
    if breaks_words and not rules.rewrite:
        rules = replace(rules, normalize=lambda text: normalize(_protect(text)))
    return replace(
        rules, identity=f"{rules.identity}+fillers.{VERSION}", context_rules=(*rules.context_rules, rule)
    )
