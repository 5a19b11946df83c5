"""Letter forms that `spoken` makes one. Each rule changes a word without looking at its neighbours."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial

from werdict.model.languages import language_of
from werdict.text.characters import LETTER_RULES, fold_arabic, fold_case, fold_forms

_Rule = Callable[[str], str]


def _replacing(forms: dict[str, str]) -> _Rule:
    pattern = re.compile("|".join(sorted(forms, key=len, reverse=True)))
    return partial(pattern.sub, lambda found: forms[found[0]])


_OTHER_DIGIT = re.compile(r"[\d₀-₉](?<![0-9])")
# Stress marks on Cyrillic letters, Hebrew points, and an ʻokina at the edge of a word.
_UNHEARD = re.compile(
    r"[\u0300\u0301](?<=[а-яёіїєА-ЯЁІЇЄ].)|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]|ʻ(?:(?<![^\s\0].)|(?![^\s\0]))"
)
# Units in one character, such as ℃ and ㎡.
_UNIT = re.compile(r"[℃℉\u3371-\u337a\u3380-\u33df]")
# Two encodings of one letter, in any language.
_ENCODINGS = _replacing(
    {
        **{
            "ʻ": "'",
            "œ": "oe",
            "Œ": "Oe",
            "ĳ": "ij",
            "ﬁ": "fi",
            "ﬂ": "fl",
            "ﬀ": "ff",
            "ﬃ": "ffi",
            "ﬄ": "ffl",
        },
        **{"ൺ": "ണ്", "ൻ": "ന്", "ർ": "ര്", "ൽ": "ല്", "ൾ": "ള്", "ൿ": "ക്", "ৎ": "ত্", "٪": "%"},
    }
)
_arabic_letters = _replacing({"ى": "ي", "ة": "ه", "ی": "ي", "ک": "ك"})
_persian_letters = _replacing({"ي": "ی", "ى": "ی", "ك": "ک", "ۀ": "ه", "ة": "ه"})
_TONES = "\u0300\u0301\u0303\u0309\u0323"
_OLD_TONES = {
    unicodedata.normalize("NFC", first + tone + second): unicodedata.normalize("NFC", first + second + tone)
    for first, second in ("oa", "oe", "uy")
    for tone in _TONES
}

# The rules that a language's row can name in `spoken_letter_rules`.
SPOKEN_LETTER_RULES: dict[str, _Rule] = {
    "arabic": lambda text: _arabic_letters(fold_arabic(text)),
    "persian": lambda text: _persian_letters(fold_arabic(text)),
    "devanagari": _replacing({"ँ": "ं", **{f"{letter}\u093c": letter for letter in "कखगजफ"}}),
    "romanian": _replacing({"ş": "ș", "ţ": "ț"}),
    "vietnamese": _replacing(_OLD_TONES),
    "yo": _replacing({"ё": "е", "Ё": "Е", "ѐ": "е", "ѝ": "и"}),
}


def spoken_letters(text: str, language: str) -> str:
    text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), text)
    text = _UNIT.sub(lambda unit: unicodedata.normalize("NFKC", unit[0]).lower().replace("∕", " "), text)
    text = _ENCODINGS(_UNHEARD.sub("", text))
    for name in language_of(language).spoken_letter_rules:
        text = SPOKEN_LETTER_RULES[name](text)
    return text


def fold_letters(text: str, language: str) -> str:
    """Fold a language's own data as its texts are folded, but leave the punctuation."""
    if text.isascii():
        return text.lower()
    text = fold_forms(text)
    for name in language_of(language).letter_rules:
        text = LETTER_RULES[name](text, False)
    return spoken_letters(fold_case(text), language)
