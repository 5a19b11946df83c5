"""Drop hesitations. A sound that is also a word, a unit or an answer is judged by its neighbours."""

import re
from dataclasses import replace

from werdict.model.languages import fillers_of, language_of
from werdict.text.context_rules import ContextRule
from werdict.text.numerals import NUMBER_WORDS
from werdict.text.rules import Normalizer
from werdict.text.scripts import UNSPACED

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
_AFTER_ER = frozenset(
    """positive negative status visit visits doctor doctors nurse nurses physician physicians staff
    admission admissions department""".split()  # noqa: SIM905
)
# At the end of an utterance, "uh uh" means no, unless one of these has left the sentence unfinished.
_LEAVES_OPEN = frozenset(
    """i we they he she and but so or because if when then that the a an my your some of to in on at for with
    about is was are were be have had has it's that's i'm there's like just well mean know
    ah er erm um uh""".split()  # noqa: SIM905
)
# Hums that mean yes, no or dismay.
_HUMS = re.compile(r"(?:uh|um|unh|nuh|m+|hm+)-(?:huh|hum|hm+)|(?:nuh|huh)-uh|(?:mm+|hm+)-mm+|uh-oh")
# Stands in a word whose punctuation shows that it is no hesitation, until fillers have been dropped.
# It is a noncharacter, which Unicode reserves for such use: a private one may be a real letter.
_KEPT = "\ufdd0"
_HYPHENED_NO = re.compile(r"[-‐‑](?<=(?<![\w-])[uU][hH].)(?=[uU][hH](?![\w-]))")
_INITIALS = re.compile(r"\.(?<=(?<![\w.])[AEUaeu]\.)(?=[HMRhmr](?!\w|\.\w))")
_DRAWN_OUT = re.compile(r"(.)\1+")
_PUNCTUATION = ",.;:?!…"
# The words that a hum is made of when it is written with a space.
_HUM_PARTS = ("huh", "hum", "nuh", "unh", "oh", "uh", "um", "m", "mm", "hm", "hmm")
# The fillers that are judged by their neighbours.
_AMBIGUOUS = ("er", *_MEANT_AFTER)
_LONG_VOWEL = "ー"


def _bare(word: str) -> str:
    # Case and punctuation may have been kept.
    bare = word.lower().rstrip(_PUNCTUATION)
    return "0" if bare[-1:].isnumeric() else bare


def is_hum(word: str) -> bool:
    """Whether this is a hum that means something, such as `uh-huh`."""
    return bool(_HUMS.fullmatch(_bare(word)))


def _protect(text: str) -> str:
    """Mark `uh-uh` and initials such as `U.M.`, which would be fillers without their punctuation."""
    if "-" in text or not text.isascii():
        text = _HYPHENED_NO.sub(2 * _KEPT, text)
    return _INITIALS.sub(_KEPT, text) if "." in text else text


def _is_meant(before: str, filler: str, after: str) -> bool:
    """Whether what looks like a filler is a word between these two."""
    if filler == "er":
        return after in _AFTER_ER or (before != "" and before not in _BEFORE_ER)
    return before in _MEANT_AFTER.get(filler, ()) and not (filler == "ah" and after in _AMOUNTS)


def _dropping_words(fillers: list[str], dot: str) -> ContextRule:
    """Return the rule that drops fillers which are whole words. `dot` is what initials keep of theirs."""
    # Three of a letter make a word drawn out. Two may make another word, as in "err".
    drawn_out = "|".join({"+".join(_DRAWN_OUT.sub(r"\1", filler)) + "+" for filler in fillers})
    listed = [*fillers, *_HUM_PARTS]
    involves = re.compile(
        rf"(?i:(?=[{''.join({word[0] for word in listed})}])"
        rf"(?:{'|'.join(listed)}|(?=.*(.)\1\1)(?:{drawn_out})))[{_PUNCTUATION}]*|[^{_KEPT}]*+{_KEPT}.*"
    ).fullmatch

    def is_filler(word: str) -> bool:
        return bool(involves(word)) and (_bare(word) in fillers or _bare(word) not in _HUM_PARTS)

    def drop(words: list[str]) -> list[str]:
        bare, kept, index = ["", *map(_bare, words), ""], [], 0
        if bare[-3:] == ["uh", "uh", ""] and bare[-4] not in _LEAVES_OPEN:
            return [*drop(words[:-2]), "-".join(words[-2:])]
        while index < len(words):
            word, (before, this, after) = words[index], bare[index : index + 3]
            if _HUMS.fullmatch(f"{this}-{after}") and before not in _MEANT_AFTER.get(this, ()):
                kept.append(f"{word}-{words[index + 1]}")
                index += 1
            elif not is_filler(word) or _KEPT in word or _is_meant(before, this, after):
                kept.append(word.replace(2 * _KEPT, "-").replace(_KEPT, dot))
            index += 1
        return list(filter(None, kept))

    return ContextRule(involves, drop, 1, frozenset([*fillers, *_HUM_PARTS]).difference(_AMBIGUOUS))


def _dropping_characters(fillers: list[str], kept: list[str]) -> ContextRule:
    """Return the rule that drops the fillers of a script without spaces, however its text has been split."""

    def any_of(phrases: list[str]) -> str:
        patterns = (" ?".join(phrase) for phrase in sorted(phrases, key=len, reverse=True))
        return "|".join(patterns).replace(_LONG_VOWEL, f"{_LONG_VOWEL}(?: ?{_LONG_VOWEL})*")

    answers = [word for word in kept if word in fillers]
    is_answer = re.compile(rf"(?:(?:{any_of(answers)})[ ,、。.?!]*)+").fullmatch
    pattern = re.compile(f"({any_of([word for word in kept if word not in fillers])})|{any_of(fillers)}")

    def drop(words: list[str]) -> list[str]:
        text = " ".join(words)
        return words if is_answer(text) else pattern.sub(lambda found: found[1] or "", text).split()

    # The rarest character of each, so that few runs are looked at.
    signs = "".join({_LONG_VOWEL if _LONG_VOWEL in filler else filler[0] for filler in fillers})
    return ContextRule(re.compile(f"[{signs}]").search, drop, reach=min(max(map(len, fillers)), 3))


def without_fillers(rules: Normalizer, language: str | None) -> Normalizer:
    """Return the same rules with a language's fillers dropped."""
    normalize, breaks_words = rules.normalize, rules.normalize("a-b") != "a-b"
    fillers, added = sorted(fillers_of(language)), []
    if spaced := [filler for filler in fillers if not UNSPACED.match(filler)]:
        added.append(_dropping_words(spaced, "" if breaks_words else "."))
        if breaks_words and not rules.rewrite:
            rules = replace(rules, normalize=lambda text: normalize(_protect(text)))
    if unspaced := [filler for filler in fillers if UNSPACED.match(filler)]:
        added.append(_dropping_characters(unspaced, language_of(language).filler_words.split()))
    identity = f"{rules.identity}+fillers.{VERSION}"
    return replace(rules, identity=identity, context_rules=(*rules.context_rules, *added))
