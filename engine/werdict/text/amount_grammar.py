"""Which English words and figures form one amount.

The number words are whisper-normalizer's. Its parser is not used, because it joins any neighbouring number
words ("two three" is 23, "one second" is 12nd). Here words join only where they form one number.
"""

import re
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

from whisper_normalizer.english import EnglishNumberNormalizer

_LIBRARY = EnglishNumberNormalizer()
_SCALES = {"hundred": "h", "thousand": "K", "million": "M", "billion": "B", "trillion": "T"}
VALUES: dict[str, int] = {"zero": 0, **_LIBRARY.ones, **_LIBRARY.tens}
VALUES |= {word: _LIBRARY.multipliers[word] for word in _SCALES}
_CARDINALS = {value: word for word, value in VALUES.items()}
SUFFIXED = {
    word: [_CARDINALS[value], suffix]
    for word, (value, suffix) in {
        **_LIBRARY.ones_ordinal,
        **_LIBRARY.tens_suffixed,
        **_LIBRARY.multipliers_ordinal,
        "ninth": (9, "th"),
    }.items()
    if value in _CARDINALS
}
CURRENCIES: dict[str, str] = _LIBRARY.following_prefixers

# The grammar below reads one letter for each token: u, t and y for units, teens and tens, h to T for scales,
# c for a currency's name and S for its symbol, C for cents.
_KINDS = {
    **{word: "u" if value < 10 else "t" if value < 20 else "y" for word, value in VALUES.items()},
    **_SCALES,
    **{word: "C" if symbol == "¢" else "c" for word, symbol in CURRENCIES.items()},
    **dict.fromkeys("$€£", "S"),
    **{"zero": "z", "oh": "o", "o": "o", "double": "r", "triple": "r", "a": "a", "and": "&", "half": "H"},
    **{"point": "p", "minus": "m", "negative": "m", "per": "P", "percent": "%", "%": "%", "¢": "C"},
}
# Figures are d (one or two digits), n (more) or f (with a fraction). Suffixes are ! (ordinal) or s (plural).
_SUFFIX_KINDS = {"st": "!", "nd": "!", "rd": "!", "th": "!", "s": "s"}
_NOT_AFTER_NUMBER = "(?<![uztyhKMBTdnf])"
_BELOW_100 = "(?:yu?|[tu])"
_BELOW_1000 = f"(?:[ua]?h(?:&?{_BELOW_100})?|{_BELOW_100})"
_GROUPS = [f"(?:(?:{_BELOW_1000}|{_NOT_AFTER_NUMBER}a){scale})" for scale in "TBMK"]
# At least one group, and each smaller than the last.
_FALLING_GROUPS = "|".join(
    group + "".join(f"{rest}?" for rest in _GROUPS[index + 1 :]) for index, group in enumerate(_GROUPS)
)
_FRACTION = rf"p(?:[uzo]+|{_BELOW_100}|[dn])(?![!s])"
_DIGIT_STRING = "[uz][uzo]{2,40}|z[uz]|o[uzo]{1,40}[uz]|(?=[uzo]{0,8}r[uzo])(?:r?[uzo]){2,40}"
_DECIMAL = f"(?:[dnz]|{_BELOW_1000})(?:{_FRACTION}|&aH)|{_NOT_AFTER_NUMBER}o?{_FRACTION}"
_HUNDREDS = f"(?:yu?|t)h(?:&?{_BELOW_100})?"
_CARDINAL = f"(?:{_FALLING_GROUPS})(?:&{_BELOW_100}|{_BELOW_1000})?|{_BELOW_1000}"
_GRAMMAR = rf"""
    (?P<sign>{_NOT_AFTER_NUMBER}m)? (?P<symbol>S)?
    (?P<number>
        (?P<digits>{_DIGIT_STRING}) (?![hKMBT!spcC%])
      | (?P<year>[ty](?:yu?|t|ou)) (?![hKMBT!pcC%])
      | (?P<scaled>(?:{_DECIMAL}|[dnf])(?P<scale>h?[KMBT]?))
      | (?P<half>Ha[KMBT])
      | (?:{_HUNDREDS}|{_CARDINAL}) (?:{_FRACTION})? (?![hKMBT])
      | {_BELOW_100} | [zhKMBT]
    )
    (?: (?P<suffix>[!s]) | (?P<percent>%|PC) | (?P<cent>C)
      | (?P<currency>c | S(?![dnfuty]) | (?(symbol)|(?!))) (?P<cents>&?(?:{_BELOW_100}|d)C)? )?
"""
AMOUNT = re.compile(_GRAMMAR, re.VERBOSE)
AMOUNT_BUT_YEAR = re.compile(_GRAMMAR.replace("<year>", "<year>(?!)"), re.VERBOSE)


def _any_of(words: Iterable[str]) -> str:
    """Grouped by first letter, which the pattern engine then tests only once."""
    groups = groupby(sorted(words), itemgetter(0))
    return "|".join(f"{first}(?:{'|'.join(word[1:] for word in group)})" for first, group in groups)


# Figures that are part of a date, time, fraction or version are left as they are.
_FIGURES = (
    r"(?<![0-9][.,/:*·'])(?:(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,9}|[0-9]{1,30})(?:\.[0-9]{1,30})?"
    r"|(?<![.%)\]])\.[0-9]{1,30})(?![.,/:*·][0-9])"
)
# The "a" of "a.m." and of "U.S.A" is no word.
_WORD_START = r"(?<![\w\u0300-\u036f])(?<!\w')(?!(?<=[a-z]\.)[ao]\b)"
_WORD_END = r"(?![\w\u0300-\u036f]|'\w|(?<=\b[ao])\.[a-z]\b)"
_NUMBER = rf"(?:{_any_of([*VALUES, *SUFFIXED])}|{_FIGURES}){_WORD_END}"
_OTHER = rf"(?:{_any_of(word for word in _KINDS if word.isalpha() and word not in VALUES)}){_WORD_END}"
# As in "two thousand, three hundred".
_GROUP_COMMA = r"(?:(?<=thousand)|(?<=illion)),\s+(?=(?:[a-z]+[ -]){1,2}(?:hundred|thousand|[mb]illion))"
# Other punctuation ends a number: "twenty, five" is not 25.
_GAP = rf"(?:,?\s+u[hm],?\s+|\s+|-|{_GROUP_COMMA})"
_BEFORE_NOUN = ["this", "that", "the", "some", "any", "which", "what", "good", "no", "my", "your"]
_NOUN_POINT = "".join(f"(?<!{word} )" for word in _BEFORE_NOUN)
_LEAD = rf"(?:(?:a|half|oh?|double|triple|minus|negative|{_NOUN_POINT}point){_GAP}|[$€£] ?)"
PHRASE = re.compile(
    rf"{_WORD_START}{_LEAD}{{0,4}}{_NUMBER}"
    rf"(?:{_GAP}(?:[$€£]?{_NUMBER}|{_OTHER})| ?[%¢$€£](?!\w|-?\.?[0-9])){{0,200}}"
)
TOKEN = re.compile(r"(?!u[hm])\b[a-z]+|[0-9.][0-9.,]*(?<!,)|[%¢$€£]")


def kind_of(token: str) -> str:
    if kind := _KINDS.get(token) or _SUFFIX_KINDS.get(token):
        return kind
    return "f" if "." in token else "d" if len(token) < 3 else "n"
