"""Find the numbers that a snippet has in words, and give their readings."""

import re
from functools import cached_property
from typing import NamedTuple

from werdict.kernels.reading_model import FRAGMENT, NUMBER
from werdict.text.scripts import UNSPACED, split_scripts
from werdict.text.spoken.figures import HAS_FIGURES
from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.names import Names
from werdict.text.spoken.neighbours import Neighbours, moved
from werdict.text.spoken.number_words import Morphemes, Number, NumberWords
from werdict.text.spoken.patterns import (
    AS_ABBREVIATION,
    AS_NUMBER,
    DIGIT,
    ENDING,
    EXPANDED,
    GROUPED,
    ORDINAL,
    SPELLED,
    VALUE,
    Reading,
    any_of,
    either,
    one_by_one,
)

_TENS, _UNITS = ("", "x", "xx", "xxx"), ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_WORD, _LETTERS = re.compile(r"[^ ]+"), re.compile(r"[a-z]+")


def roman_numerals(grammar: Grammar) -> dict[str, tuple[int, bool]]:
    """Return each Roman numeral's value, and whether it has an ordinal's ending."""
    return {
        ten + unit + ending: (10 * tens + units, bool(ending))
        for tens, ten in enumerate(_TENS)
        for units, unit in enumerate(_UNITS)
        for ending in ("", *grammar.words("roman_endings"))
        # One letter alone is more often a word or an initial.
        if len(ten + unit) > 1 and ten + unit + ending not in grammar.words("not_roman")
    }


def ends_word(text: str, place: int) -> bool:
    return text[place : place + 1] in " "


class Spelled(NamedTuple):
    """The numbers in words of one snippet."""

    text: str
    # Those that start at each place.
    numbers: dict[int, list[Number]]
    morphemes: Morphemes
    digit_words: dict[str, str]

    def scale_at(self, place: int) -> int:
        """Return the power of ten whose name starts where a number starts or ends, or else 0."""
        scale = 0
        for _, morpheme in self.morphemes.get(place, ()):
            if morpheme.is_scale:
                scale = max(scale, morpheme.value)
        return scale

    def cardinal_at(self, place: int) -> tuple[str, int] | None:
        """Return the figures and the end of the longest cardinal that starts here."""
        best = None
        for number in self.numbers.get(place, ()):
            if not (number.is_ordinal or number.has_figures) and ends_word(self.text, number.end):
                best = max(best, number) if best else number
        return (f"{best.value}{best.tail}", best.end) if best else None

    def digit_at(self, place: int) -> tuple[str, int] | None:
        """Return the digit whose name starts here, with its end."""
        if (word := self.text[place:].partition(" ")[0]) in self.digit_words:
            return self.digit_words[word], place + len(word)
        found = self.cardinal_at(place)
        return found if found and len(found[0]) == 1 else None


class SpelledFinder:
    """Finds numbers in words, by where a language lets them start and end."""

    def __init__(self, grammar: Grammar, numbers: NumberWords) -> None:
        self._grammar, self._numbers = grammar, numbers
        self._compounding, self._anywhere = grammar["compounds_numbers"], grammar["free_spacing"]
        self._prefixes, self._not_numbers = grammar.words("number_prefixes"), grammar.words("not_numbers")
        self._digit_words = {word: digit for word, (digit,) in grammar.table("digit_words").items()}
        self._listed = grammar.words("number_words")
        self._scale_names = {name for names in numbers.scales.values() for name in names}
        scales = "|".join(map(re.escape, self._scale_names)) or "(?!)"
        self._last_scale = re.compile(rf"(?<=[0-9]) (?:{scales})(?![^ ])(?! (?:\S+ )?[0-9])")

    @cached_property
    def _pieces(self) -> frozenset[str]:
        pieces = " ".join(self._numbers.pieces)
        return frozenset(pieces.split() + split_scripts(pieces, whole_runs=False).split())

    def candidates(self, words: list[str]) -> list[str]:
        """Return those of these words that may hold a number, judging by their first letters."""
        if self._anywhere or self._prefixes:
            return words
        starts, pieces = self._numbers.beginnings, self._pieces
        return [
            word
            for word in words
            if word[:3] in starts or word[:2] in starts or word[:1] in starts or word in pieces
        ]

    def traits(self, word: str) -> int:
        """Return NUMBER for a word that is or holds a number, or a part of one."""
        if word in self._pieces:
            is_letter = len(word) == 1 and UNSPACED.match(word) and not self._numbers.morphemes(word, 0)
            return NUMBER | FRAGMENT * bool(is_letter)
        may_start_later = self._anywhere or self._prefixes or not word.isalpha()
        return NUMBER * bool(
            (may_start_later or self._numbers.morphemes(word, 0)) and self.find(word).numbers
        )

    def find(self, text: str) -> Spelled:
        spelled = Spelled(text, {}, {}, self._digit_words)
        if self._listed and not self._has_listed_words(text):
            return spelled
        starts, seen = [word.start() for word in _WORD.finditer(text)], set()
        for prefix in self._prefixes:
            starts += [start + len(prefix) for start in starts if text.startswith(prefix, start)]
        for start in starts:
            if start in seen or start >= len(text):
                continue
            seen.add(start)
            numbers, end = [], start + 1
            for number in self._numbers.read(text, start, spelled.morphemes):
                if self._may_end(text, start, number.end):
                    numbers.append(number)
                    end = max(end, number.end)
            if numbers:
                spelled.numbers[start] = numbers
            # A number starts inside a word only after another, or in a script whose spacing is free.
            if (numbers and self._compounding) or (self._anywhere and not text[end - 1 : end + 1].isascii()):
                starts += [end] * (not ends_word(text, end))
        return spelled

    def _has_listed_words(self, text: str) -> bool:
        """Whether there are number words, other than the scale in `5 million`, which its figures read."""
        listed = self._listed.intersection(_LETTERS.findall(text))
        if listed and listed <= self._scale_names:
            return not listed.isdisjoint(_LETTERS.findall(self._last_scale.sub("", text)))
        return bool(listed)

    def _may_end(self, text: str, start: int, end: int) -> bool:
        if self._not_numbers and text[start:end].replace(" ", "") in self._not_numbers:
            return False
        following = text[end : end + 1]
        # Where spacing is free, a number may still not end inside an English word.
        if not following.isalpha() or (self._anywhere and not text[end - 1 : end + 1].isascii()):
            return True
        is_ending = text[end:].partition(" ")[0] in self._grammar.words("number_endings")
        return is_ending or (self._compounding and end - start > 2)


class SpelledReadings:
    """Gives their readings to number words, and to the other words that are read only among numbers."""

    def __init__(self, grammar: Grammar, names: Names, neighbours: Neighbours) -> None:
        self._grammar, self._names, self._neighbours = grammar, names, neighbours
        self._roman, self._groups_digits = roman_numerals(grammar), grammar["groups_digits"]
        self._repeats = {word: int(times) for word, (times,) in grammar.table("repeats").items()}
        self._before_figures = grammar.templates("before_numbers")
        self._notable = {*self._roman, *self._repeats, *self._before_figures, *names.months}
        self._notable.update(grammar.table("digit_words"), grammar.words("dashes"))

    def readings(self, spelled: Spelled) -> list[Reading]:
        found = self._number_readings(spelled) if spelled.numbers else []
        if not self._notable.isdisjoint(spelled.text.split()):
            for word in _WORD.finditer(spelled.text):
                if word[0] in self._notable:
                    found += self._word_readings(spelled, word[0], *word.span())
        return found

    def _number_readings(self, spelled: Spelled) -> list[Reading]:
        text, found = spelled.text, []
        ends = {number.end for numbers in spelled.numbers.values() for number in numbers}
        for start, numbers in spelled.numbers.items():
            longest = max([number.end for number in numbers if not number.is_ordinal], default=0)
            # In `one point seven two billion`, `two` is a digit, and so `billion` is not ten more.
            is_last_scale = (start in ends or start - 1 in ends) and spelled.scale_at(start)
            for end, value, is_ordinal, has_figures, tail in numbers:
                if has_figures:
                    if not text[start:end].isdigit():
                        found.append(
                            (start, end, f"{value}{ORDINAL if is_ordinal else VALUE}{tail}", AS_NUMBER)
                        )
                    continue
                if is_ordinal:
                    found.append(
                        (start, end, f"{SPELLED}{value}{either(ORDINAL, ENDING + text[end - 1])}", AS_NUMBER)
                    )
                    continue
                pattern = f"{value}{VALUE}"
                # `twenty five` is not 205, but `eight hundred five five five` is 800 555.
                if (
                    (value < 10 or self._groups_digits)
                    and not is_last_scale
                    and (
                        end == longest
                        or (value >= 100 and not value % 100 and longest + 1 in spelled.numbers)
                        or spelled.scale_at(end) >= 1000
                    )
                ):
                    # `two hundred fifty` may be part of a phone number, but it is not $2.50 or 2:50.
                    pattern = either(pattern, GROUPED * (value >= 100) + one_by_one(str(value)))
                found.append((start, end, SPELLED + pattern + tail, AS_NUMBER))
                if self._groups_digits and end == longest and 10 <= value < 100:
                    found += self._year_before_amount(spelled, start, end, value)
        for end in ends:
            if text.startswith(" ", end) and end + 1 not in spelled.numbers and not text[end - 1].isdigit():
                found += moved(self._neighbours.after(text, end).scales[0].readings, end)
        return found

    def _year_before_amount(self, spelled: Spelled, start: int, end: int, century: int) -> list[Reading]:
        """Read 2020 in `twenty twenty five dollars`. With no unit after it, `five` is part of the year."""
        whole = spelled.cardinal_at(end + 1)
        if not whole or len(whole[0]) != 2 or not self._neighbours.after(spelled.text, whole[1]).is_measure:
            return []
        return [
            (start, tens.end, f"{SPELLED}{century}{tens.value}{VALUE}", AS_NUMBER)
            for tens in spelled.numbers[end + 1]
            if tens.end < whole[1] and tens.value >= 20 and not tens.is_ordinal
        ]

    def _word_readings(self, spelled: Spelled, word: str, start: int, end: int) -> list[Reading]:
        found, before_figures = [], HAS_FIGURES.match(spelled.text, end + 1)
        if word in spelled.digit_words:
            found.append((start, end, f"{SPELLED}{spelled.digit_words[word]}{DIGIT}", AS_NUMBER))
        if word in self._roman:
            value, is_ordinal = self._roman[word]
            ordinal = self._grammar.template("day_after_month").format(d=f"{value}{ORDINAL}")
            exact = f"{value}{ENDING}{word[-1]}" if is_ordinal else f"{value}{VALUE}"
            found.append((start, end, either(exact, EXPANDED + ordinal), AS_NUMBER))
        if word in self._repeats and (digit := spelled.digit_at(end + 1)):
            found.append((start, digit[1], SPELLED + one_by_one(digit[0] * self._repeats[word]), AS_NUMBER))
        if (month := self._names.months.get(word)) and word not in self._names.month_names[month]:
            found.append((start, end, any_of(self._names.month_names[month]), AS_ABBREVIATION))
        # Only before figures: `no one` is not "number one".
        if word in self._before_figures and before_figures:
            found.append((start, end, EXPANDED + self._before_figures[word], AS_ABBREVIATION))
        # The hyphen of COVID-19 was punctuation, but it may be read out.
        if word in self._grammar.words("dashes") and (
            before_figures or spelled.digit_at(end + 1) or end + 1 in spelled.numbers
        ):
            found.append((start, end, SPELLED, AS_NUMBER))
        return found
