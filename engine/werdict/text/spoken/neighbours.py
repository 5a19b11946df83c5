"""What the words beside a number say about it: its currency, scale, unit, ending or month."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.names import Names
from werdict.text.spoken.number_words import NumberWords
from werdict.text.spoken.patterns import AS_ABBREVIATION, EXPANDED, PUNCTUATION, Reading, either

# Some converters to figures leave `1.5 1000000`.
_SCALES_IN_FIGURES = {str(10**exponent): 10**exponent for exponent in (6, 9, 12)}
# The text up to the next figures, other than such a scale or the power in `m2`.
FOLLOWING_TEXT = r"[^0-9]{0,64}(?:(?:(?<=[a-z])[23]|1(?:000){2,4})\b[^0-9]{0,32})?"
_following_text = re.compile(FOLLOWING_TEXT).match
_LATIN_OR_SIGN = re.compile(r"[a-zµμ°º²³$]+|[^\w\s]|[^\W\d]+")
_AM_OR_PM = re.compile(r" ?[ap] ?m\b")


class Scale(NamedTuple):
    """A power of ten that is named after a number, or else 1, and what follows it."""

    value: int
    end: int
    # The symbols of currencies. In this list and the next three, each entry has its end last.
    currencies: list[tuple[str, int]]
    # What may be said before and after the number in place of a unit's symbol, as 百分之 is.
    frames: list[tuple[list[tuple[str, str]], int]]
    # The pattern of a unit that may be said before the number's decimals.
    units: list[tuple[str, int]]
    # What to write before and after figures in place of a name, as `$` for `dollars`.
    signs: list[tuple[str, str, int]]
    # The readings of the symbols, and their readings as rates after a sum of money.
    readings: list[Reading]
    rate_readings: list[Reading]


class Following(NamedTuple):
    """What follows a number. Every place in it counts from the number's end."""

    scales: list[Scale]
    # After a currency there may be more: `$5 m` is millions, but `5 m` is a length.
    money_scales: list[Scale]
    # What is joined to the number, as in `5mg`.
    attached: str
    ordinal_endings: list[tuple[str, int]]
    is_measure: bool
    is_am_or_pm: bool
    # Whether two digits are said one by one here, as before 年.
    takes_digits: bool
    # The number of words up to and including a month's name, or 0 if it is not among the next two.
    month_distance: int


def words_after(text: str, place: int) -> list[tuple[str, int]]:
    """Return what may be the word at this place, with its end: two words, one, or the start of one."""
    place += text.startswith(" ", place)
    if place >= len(text):
        return []
    first, *second = text[place : place + 80].split(" ", 2)[:2]
    forms = [f"{first} {second[0].rstrip(PUNCTUATION)}"] if any(second) else []
    forms.append(first.rstrip(PUNCTUATION))
    if (start := _LATIN_OR_SIGN.match(first)) and start[0] != forms[-1]:
        forms.append(start[0])
    return [(form, place + len(form)) for form in forms]


def word_before(text: str, place: int) -> tuple[str, int]:
    """Return the word, or the part of one, that ends at this place or a space before it, with its start."""
    if not place:
        return "", 0
    end = place - (text[place - 1] == " ")
    start = text.rfind(" ", 0, end) + 1
    return text[start:end], start


class Neighbours:
    """Reads the words beside numbers."""

    def __init__(self, grammar: Grammar, numbers: NumberWords, names: Names) -> None:
        self._grammar, self._numbers, self._names = grammar, numbers, names
        short_scales = {word: int(value) for word, (value,) in grammar.table("short_scales").items()}
        self._short_scales = short_scales | _SCALES_IN_FIGURES
        # Thousands of amounts share a few endings, such as `%` and ` million dollars`.
        self.read = lru_cache(10_000)(self._read)

    def after(self, text: str, end: int) -> Following:
        """Return what follows the number that ends here."""
        return self.read(_following_text(text, end)[0])  # type: ignore[index]

    def currency_before(self, text: str, start: int) -> tuple[str, int]:
        """Return the currency's symbol before the number that starts here, or else "", and its start."""
        word, first = word_before(text, start)
        if word in self._names.currency_codes:
            return word, first
        if word and not word.isalpha():
            for symbol in (word.lstrip("-~<>+("), word[-1] * (not word[-1].isalpha())):
                if symbol in self._names.currency_codes:
                    return symbol, first + len(word) - len(symbol)
        return "", start

    def _read(self, text: str) -> Following:
        grammar, words = self._grammar, words_after(text, 0)
        scales = [self._scale(text, 1, 0, words)]
        for end, morpheme in self._numbers.morphemes(text, 0):
            if morpheme.is_scale and not (morpheme.is_ordinal or morpheme.tail):
                scales.append(self._scale(text, morpheme.value, end, words_after(text, end)))
        money_only: list[Scale] = []
        endings, is_measure, takes_digits = [], not text[:1].isascii(), False
        for word, end in words:
            if word in self._short_scales:
                scale = self._scale(text, self._short_scales[word], end, words_after(text, end))
                (money_only if word in grammar.words("scales_of_money") else scales).append(scale)
            if (ending := unicodedata.normalize("NFKC", word)) in grammar.words("ordinal_endings"):
                endings.append((ending, end))
            is_measure |= word in self._names.measures
            takes_digits |= word in grammar.words("after_digits")
        months = [
            word.strip(PUNCTUATION) in self._names.months
            for word in text[endings[-1][1] if endings else 0 :].split()[:2]
        ]
        return Following(
            scales,
            scales + money_only,
            text.partition(" ")[0],
            endings,
            is_measure,
            bool(_AM_OR_PM.match(text)),
            takes_digits,
            months.index(True) + 1 if True in months else 0,
        )

    def _scale(self, text: str, value: int, end: int, words: list[tuple[str, int]]) -> Scale:
        names, grammar = self._names, self._grammar
        readings, rates = self._unit_readings(text, end, words), self._rate_readings(text, end, words)
        scale = Scale(value, end, [], [], [], [], readings, rates)
        for word, stop in words:
            if word in names.currency_codes:
                scale.currencies.append((word, stop))
                scale.readings.extend(self._rate_readings(text, stop, words_after(text, stop)))
            if word in names.unit_ids and (frames := names.unit(word).frames):
                scale.frames.append((frames, stop))
            if (
                value == 1
                and grammar["around_units"]
                and (unit := names.same_unit(word.replace(" ", "") if grammar["free_spacing"] else word))
            ):
                scale.units.append((unit, stop))
            if symbol := names.symbols.get(word):
                scale.signs.append(("", symbol, stop) if symbol == "%" else (symbol, "", stop))
            elif word in grammar.words("common_units"):
                scale.signs.append(("", word, stop))
        return scale

    def _unit_readings(self, text: str, place: int, words: list[tuple[str, int]]) -> list[Reading]:
        """Return the readings of a unit's symbol at this place, and of any rates after it."""
        found = []
        for symbol, end in words:
            if self._names.is_abbreviation(symbol):
                unit = self._names.unit(symbol)
                found.append((place, end, either(unit.atom, EXPANDED + unit.names), AS_ABBREVIATION))
            if symbol in self._names.unit_ids:
                found += self._rate_readings(text, end, words_after(text, end))
        return found

    def _rate_readings(
        self, text: str, place: int, words: list[tuple[str, int]], most: int = 2
    ) -> list[Reading]:
        """Return the readings of symbols that may have followed a slash, as in mg/kg/day."""
        found = []
        for symbol, end in words:
            if symbol in self._names.unit_ids:
                found.append((place, end, EXPANDED + self._names.unit(symbol).rate, AS_ABBREVIATION))
                if most > 1:
                    found += self._rate_readings(text, end, words_after(text, end), most - 1)
        return found


def moved(readings: list[Reading], place: int) -> list[Reading]:
    """Return readings that count from a number's end, counted from the start of the text."""
    return [(place + start, place + end, content, kind) for start, end, content, kind in readings]
