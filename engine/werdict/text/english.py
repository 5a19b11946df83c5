"""The `english` normalizer: `standard`, and the ways to write the same English speech made one."""

import re
from dataclasses import replace

from whisper_normalizer.english import EnglishTextNormalizer

from werdict.model.languages import fillers_of
from werdict.text import standard
from werdict.text.amounts import write_amounts
from werdict.text.characters import fold_case, fold_forms, in_form
from werdict.text.fillers import dropping_fillers
from werdict.text.rules import EDITING_VERSION, Normalizer, TextOptions
from werdict.text.tags import around_tags
from werdict.text.whisper import LIBRARY_IDENTITY

# Part of the signature. Raise it with any change that can alter a count, here or in the rules for amounts.
VERSION = 1

_LIBRARY = EnglishTextNormalizer()
# The library's other abbreviations are also words, or stand for several: rep, gen, rev, st, cause.
_SAFE_SHORT_FORMS = """won't can't let's y'all wanna gotta gonna kinda sorta dunno i'ma imma woulda coulda
    shoulda mr mrs dr prof capt jr sr esq""".split()  # noqa: SIM905
# A tonne is no ton, and the rest are slips in the library's table.
_NOT_SPELLINGS = {"tonne", "tonnes", "tranquilly", "philtre", "philtres", "archeological", "mhm", "mmm"}
_IS_CONTRACTED = "it he she that there here what who where when why how everyone everybody everything"
_WORDS: dict[str, str] = {
    **{uk: us for uk, us in _LIBRARY.standardize_spellings.mapping.items() if uk not in _NOT_SPELLINGS},
    **{word: _LIBRARY.replacers[rf"\b{word}\b"].strip() for word in _SAFE_SHORT_FORMS},
    # After any other word, 's may be a possessive.
    **{f"{word}'s": f"{word} is" for word in _IS_CONTRACTED.split()},
    "archaeology": "archeology",
    "archaeological": "archeological",
    "pummelled": "pummeled",
    "pummelling": "pummeling",
    "snowploughs": "snowplows",
    "cannot": "can not",
    "shan't": "shall not",
    "ain't": "ain't",
    "ok": "okay",
    "alright": "all right",
    "etc": "et cetera",
    "etcetera": "et cetera",
    "%": "percent",
    # It is more often a pronoun than a figure.
    "1": "one",
}
_ENDINGS = {"n't": "not", "'re": "are", "'d": "would", "'ll": "will", "'ve": "have", "'m": "am"}
_CONTRACTED = re.compile(rf"(.+?)({'|'.join(_ENDINGS)})?({'|'.join(_ENDINGS)})")
_WORD = re.compile(r"[^\s\0]+")
_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")

_STRAY_ENDING = re.compile(r" '(?<=\w ')(?=(?:s|re|d|ll|ve|m|t)\b(?!'))")
_PERFECT = re.compile(r"'(?<=[a-z]')(?:s(?=\s+(?:been|gone|got)\b)|d(?=\s+(?:been|gone|done|better)\b))")
_DECADE = re.compile(r"'s(?<=[0-9]0's)\b")
# Figures and letters part, but for an ending such as "th" and an exponent.
_FIGURES = re.compile(r"[0-9][0-9]*(?:e[-+]?[0-9]+|(?:st|nd|rd|th|s)\b)?")
# Straight after short figures, "um" is a unit and no hesitation.
_MICROMETRES = re.compile(r"um(?<=[0-9] um)(?<![0-9]{4} um)\b")
# After a sum of money, a letter is no unit.
_SHORT_SCALES = {
    "k": "thousand",
    "m": "million",
    "mm": "million",
    "mn": "million",
    "b": "billion",
    "bn": "billion",
}
_SHORT_SUM = re.compile(rf"([$€£][0-9][0-9.,]{{0,30}})(?<![.,])({'|'.join(_SHORT_SCALES)})\b")
_CLOCK = re.compile(r"([0-9](?<![\w.,:/$€£][0-9])[0-2]?)[ :]([0-5][0-9])(?= +[ap]\.?m\b)")


def _part_from_letters(figures: re.Match[str]) -> str:
    text, (start, end) = figures.string, figures.span()
    return " " * text[start - 1 : start].isalpha() + figures[0] + " " * text[end : end + 1].isalpha()


def _rewrite_speech(text: str) -> str:
    if "'" in text:
        text = _DECADE.sub("s", _STRAY_ENDING.sub("'", text))
        text = _PERFECT.sub(lambda ending: " has" if ending[0] == "'s" else " had", text)
    if "$" in text or "€" in text or "£" in text:
        text = _SHORT_SUM.sub(lambda sum_: f"{sum_[1]} {_SHORT_SCALES[sum_[2]]}", text)
    text = write_amounts(_MICROMETRES.sub("μm", _FIGURES.sub(_part_from_letters, text)))
    return _CLOCK.sub(lambda time: time[1] if time[2] == "00" else f"{time[1]}:{time[2]}", text)


def rewrite(text: str) -> str:
    """The rules that need several words, and the punctuation between them."""
    return around_tags(fold_case(fold_forms(text)).replace("`", "'"), _rewrite_speech, str)


def _respell_word(word: str) -> str:
    if word in _WORDS or "'" not in word:
        return _WORDS.get(word, word)
    if word.endswith("'s"):
        stem = _WORDS.get(word[:-2], word[:-2])
        return f"{stem}'s"
    if contracted := _CONTRACTED.fullmatch(word):
        stem, *endings = filter(None, contracted.groups())
        return " ".join([_WORDS.get(stem, stem), *(_ENDINGS[ending] for ending in endings)])
    return word


def respell(text: str) -> str:
    """The rules for single words, once punctuation is gone."""
    if not text.isascii():
        text = in_form("NFC", _ACCENTS.sub("", in_form("NFD", text)))
    text = text.replace("&", " and ").replace("+", " plus ")
    return _WORD.sub(lambda word: _respell_word(word[0]), text)


def build(options: TextOptions) -> Normalizer:
    rules = standard.build(options, respell)
    rules = replace(rules, identity=f"english.{VERSION}+{rules.identity}+{LIBRARY_IDENTITY}", rewrite=rewrite)
    if options.drop_fillers:
        return rules
    # Unasked, "er" stays: it is also the ER of "metformin ER".
    fillers = dropping_fillers(fillers_of("en") - {"er"})
    return replace(rules, identity=f"{rules.identity}+fillers.{EDITING_VERSION}", context_rules=(fillers,))
