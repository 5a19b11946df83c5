"""Find the amounts that a snippet writes in figures, and give their readings."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from werdict.model.languages import language_of
from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.names import Names
from werdict.text.spoken.number_words import NumberWords
from werdict.text.spoken.patterns import (
    ENDING,
    EXPANDED,
    GROUPED,
    NAMED,
    NOTHING,
    ORDINAL,
    SPELLED,
    UNGROUPABLE,
    VALUE,
    Reading,
    any_of,
    choice,
    either,
    one_by_one,
    optional,
)
from werdict.text.spoken.quantities import Quantities

VULGAR = "¼½¾⅐-⅞"
_FIGURE = re.compile(r"(?:(?<![^\s$€£~<>-])[.,])?[0-9]+(?:[.,:/'٫٬·][0-9]+)*")
_SPACED_THOUSANDS = re.compile(r"(?<![0-9.,:/])[1-9][0-9]{0,2}(?: [0-9]{3})+(?![0-9])(?:[.,][0-9]+)?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:(?:,[0-9]{2})+(?=,))?([.,'٬ ])[0-9]{3}(?:\1[0-9]{3})*(?![0-9])")
_FRACTION = re.compile(
    rf"(?<![0-9.,:/])(?:([0-9]{{1,9}}) ?)??(?:([{VULGAR}])|"
    rf"(?<![0-9])([0-9]{{1,15}})/([0-9]{{1,15}})(?![0-9]|[.,/][0-9])(?:th\b)?)"
)
_DATE = re.compile(
    r"(?<![0-9.,:/])(?=([0-9]{1,4})([./ ])([0-9]{1,2})(?:\2([0-9]{1,4}))?(?![0-9]|[.,:/][0-9]))"
)
_DIGIT_RUN = re.compile(r"(?<![0-9.,:/])[0-9]+(?: [0-9]+)*(?![0-9]|[.,:/][0-9])")
_SEPARATOR = re.compile(r"([^0-9])")
_LATIN_OR_SIGN = re.compile(r"[a-zµμ°º²³$]+|[^\w\s]|[^\W\d]+")
_SCALES_IN_FIGURES = [str(10**exponent) for exponent in (6, 9, 12)]
_PUNCTUATION = ".,;:?!…\"')"
# Longer figures are only read digit by digit.
_LONGEST = 40


class Written(NamedTuple):
    """A figure that is one value."""

    start: int
    end: int
    whole: str
    fraction: str


# Several rules ask about the same place.
@lru_cache(64)
def words_after(text: str, place: int) -> list[tuple[str, int]]:
    """Return what may be the word at this place, with its end: two words, one, or the start of one."""
    place += text.startswith(" ", place)
    if place >= len(text):
        return []
    first, *second = text[place : place + 80].split(" ", 2)[:2]
    forms = [f"{first} {second[0].rstrip(_PUNCTUATION)}"] if second else []
    forms.append(first.rstrip(_PUNCTUATION))
    if start := _LATIN_OR_SIGN.match(first):
        forms.append(start[0])
    return [(form, place + len(form)) for form in forms]


def word_before(text: str, place: int) -> tuple[str, int]:
    end = place - text.startswith(" ", max(place - 1, 0), place)
    start = text.rfind(" ", 0, end) + 1
    return text[start:end], start


class Figures:
    def __init__(self, grammar: Grammar, numbers: NumberWords, names: Names, said: Quantities) -> None:
        self._grammar, self._numbers, self._names, self._said = grammar, numbers, names, said
        self._decimal_comma = language_of(grammar.language).decimal_comma
        self._short_scales = {word: int(value) for word, (value,) in grammar.table("short_scales").items()}
        self._separators = {mark: any_of(words) for mark, words in grammar.table("separators").items()}
        marks = "|".join(map(re.escape, sorted(grammar.words("hour_marks"), key=len, reverse=True))) or "(?!)"
        self._clock = re.compile(
            r"(?<![0-9.,:/$€£])([0-9]{1,2})(?:([:.]|)([0-5][0-9])(?::([0-5][0-9]))?(?![0-9]|[.,:/][0-9])"
            rf"( ?(?:{marks})\b)?| ?(?:{marks})(?: ?([0-5][0-9])(?![0-9])|\b))"
        )
        self._dash = grammar.template("dash") if grammar["dash"] else ""
        # "A hundred and fifty" is also written "a 150".
        articles = "|".join(grammar.phrases("article")) or "(?!)"
        self._article = re.compile(rf"(?<![^ ])(?:{articles}) (?=[$€£]?1[0-9]{{2}}(?:[0-9]{{3}})*(?![0-9]))")
        self.after_article = re.compile(rf"{self._article.pattern}([0-9.]+)")
        self._periods = re.compile(r" ?(?:[ap] ?m)\b")

    def value(self, figure: re.Match[str], decimal_comma: bool) -> Written | None:
        """Return the value of a figure, or None if it is not one value."""
        digits, whole = figure[0], ""
        if digits.isdigit():
            return Written(figure.start(), figure.end(), digits, "")
        grouped = _THOUSANDS.match(digits)
        if grouped and (grouped[1] != ",."[not decimal_comma] or grouped[0].count(grouped[1]) > 1):
            whole, digits = re.sub("[^0-9]", "", grouped[0]), digits[grouped.end() :]
        head, *rest = _SEPARATOR.split(digits)
        marks = ".,٫·" if decimal_comma or self._grammar["either_decimal_mark"] else ".٫·"
        if len(rest) > 2 or (rest and rest[0] not in marks):
            return None
        return Written(figure.start(), figure.end(), whole + head or "0", rest[1] if rest else "")

    def values(self, text: str, decimal_comma: bool) -> Iterator[tuple[re.Match[str], Written | None]]:
        figures = list(_FIGURE.finditer(text))
        if self._decimal_comma and len(figures) > 1:
            figures += _SPACED_THOUSANDS.finditer(text)
        for figure in figures:
            yield figure, self.value(figure, decimal_comma) if len(figure[0]) <= _LONGEST else None

    def readings(self, text: str, decimal_comma: bool) -> list[Reading]:
        found: list[Reading] = []
        figures = list(self.values(text, decimal_comma))
        for figure, written in figures:
            if written:
                found += self._value_readings(text, written)
            elif len(figure[0]) <= _LONGEST:
                found.append(Reading(*figure.span(), self._sequence(figure[0])))
        found += self._digit_readings(text)
        if len(figures) > 1:
            found += self._ranges(text, [written for _, written in figures if written], found)
        for article in self._article.finditer(text):
            found += [one._replace(start=article.start()) for one in found if one.start == article.end()]
        found += self._clock_readings(text)
        if "/" in text or not text.isascii():
            found += self._fraction_readings(text)
        found += self._date_readings(text)
        return found

    def currency_before(self, text: str, start: int) -> tuple[str, int] | None:
        word, first = word_before(text, start)
        for symbol in (word, word.lstrip("-~<>+("), word[-1:] * (not word[-1:].isalpha())):
            if symbol in self._names.currency_codes:
                return symbol, first + len(word) - len(symbol)
        return None

    def scales_after(self, text: str, end: int, is_money: bool) -> list[tuple[int, int]]:
        """Return each power of ten that is named here, with its end."""
        found = [
            (morpheme.value, stop)
            for stop, morpheme in self._numbers.morphemes(text, end)
            if morpheme.is_scale and not (morpheme.is_ordinal or morpheme.tail)
        ]
        for word, stop in words_after(text, end):
            # Some converters to figures leave `1.5 1000000`.
            if word in _SCALES_IN_FIGURES:
                found.append((int(word), stop))
            # Without a currency, `5 m` is a length.
            if word in self._short_scales and (
                is_money or word not in self._grammar.words("scales_of_money")
            ):
                found.append((self._short_scales[word], stop))
        return found

    def _value_readings(self, text: str, written: Written) -> Iterator[Reading]:
        start, end, whole, fraction = written
        said, before = self._said, self.currency_before(text, start)
        following = words_after(text, end)
        is_padded = len(whole) > 1 and whole[0] == "0"
        # `005` is a code, but `05 kg` is a weight.
        is_measure = (
            any(word in self._names.measures for word, _ in following) or not text[end : end + 1].isascii()
        )
        number = said.number(whole, fraction)
        if is_padded and not (len(whole) == 2 and (is_measure or before)):
            yield Reading(start, end, text[start:end] + NAMED)
        else:
            yield Reading(start, end, number)
        if text.startswith("'", end) and self._grammar["compounds_numbers"]:
            # An ending is set off from figures, as in Turkish 5'te, but not from words.
            yield Reading(start, end + 1, number)
        if self._dash and not (fraction or before):
            # The hyphen of COVID-19 was punctuation, but it may be read out.
            yield Reading(start, end, EXPANDED + self._dash + said.count(int(whole)))
        if start and text[start - 1] == "-":
            yield Reading(start - 1, start, EXPANDED + any_of(said.minus_words))
        if not fraction:
            yield from self._ordinal_readings(text, written, following)
        for scale, stop in [(1, end), *self.scales_after(text, end, before is not None)]:
            amount = number
            if scale > 1:
                amount = said.scaled(whole, fraction, scale)
                yield Reading(start, stop, amount)
            if before:
                symbol, first = before
                yield Reading(first, stop, said.money(symbol, whole, fraction, scale))
                yield from self.unit_readings(text, stop, is_rate=True)
                if first and text[first - 1] == "-":
                    yield Reading(first - 1, first, EXPANDED + any_of(said.minus_words))
            for word, last in words_after(text, stop):
                if word in self._names.currency_codes:
                    yield Reading(start, last, said.money(word, whole, fraction, scale))
                    yield from self.unit_readings(text, last, is_rate=True)
                if word in self._names.unit_ids and (frames := self._names.unit(word).frames):
                    yield Reading(
                        start, last, EXPANDED + choice(left + amount + right for left, right in frames)
                    )
            yield from self.unit_readings(text, stop)
        if start and text[start - 1] in "%٪":
            unit = self._names.unit("%")
            forms = [number + unit.names, *(left + number + right for left, right in unit.frames)]
            yield Reading(start - 1, end, either(number + unit.atom, EXPANDED + choice(forms)))

    def unit_readings(self, text: str, place: int, is_rate: bool = False) -> Iterator[Reading]:
        """Yield the names of a unit's symbol at this place. In `mg/ml`, the second is a rate."""
        for symbol, end in dict(words_after(text, place)).items():
            if symbol in self._names.unit_ids:
                unit = self._names.unit(symbol)
                if is_rate:
                    yield Reading(
                        place, end, EXPANDED + self._grammar.template("per") + unit.names, "abbreviation"
                    )
                else:
                    yield Reading(place, end, either(unit.atom, EXPANDED + unit.names), "abbreviation")
                    yield from self.unit_readings(text, end, is_rate=True)

    def _ordinal_readings(
        self, text: str, written: Written, following: list[tuple[str, int]]
    ) -> Iterator[Reading]:
        start, end, grammar, number = written.start, written.end, self._grammar, int(written.whole)
        if grammar["bare_ordinals"]:
            yield Reading(start, end, f"{EXPANDED}{number}{ORDINAL}")
        if text.startswith("'s", end) and not number % 10:
            yield Reading(end, end + 2, "s")
        last = end
        for word, stop in following:
            if (ending := unicodedata.normalize("NFKC", word)) in grammar.words("ordinal_endings"):
                # The ending must be the word's own: `2ª` is not `segundo`.
                exact = (
                    f"{number}{ENDING}{ending[-1]}" if ending.isalpha() else f"{EXPANDED}{number}{ORDINAL}"
                )
                yield Reading(start, last := stop, either(exact, f"{SPELLED}{number}{ORDINAL}"))
        months, previous = self._names.months, word_before(text, start)
        if 0 < number <= 31:
            day = self._said.day(number) if last == end else f"{number}{ORDINAL}"
            after = words_after(text, last)
            if any(word.split()[-1] in months for word, _ in after if word):
                bare = after[-1][0] in months
                yield Reading(
                    start,
                    last,
                    EXPANDED + (grammar.template("day_before_month").format(d=day) if bare else day),
                )
            if previous[0] in months:
                yield Reading(start, last, EXPANDED + grammar.template("day_after_month").format(d=day))
        elif len(written.whole) == 4 and (
            previous[0] in months or word_before(text, previous[1])[0] in months
        ):
            yield Reading(
                start, end, EXPANDED + grammar.template("year").format(y=self._said.year(written.whole))
            )

    def _sequence(self, figure: str) -> str:
        """Return the pattern of numbers with marks between them, such as 120/80, 9/11 and 1.2.3."""
        parts = _SEPARATOR.split(figure)
        digits = "".join(parts[::2])
        said = [
            self._separators.get(part, NOTHING)
            if index % 2
            else either(part + VALUE, UNGROUPABLE + one_by_one(part))
            for index, part in enumerate(parts)
            if part
        ]
        forms = [figure + VALUE, EXPANDED + "".join(said)]
        if len(digits) > 2 and "," not in figure:
            forms.append(UNGROUPABLE + one_by_one(digits))
        if set(parts[1::2]) == {","}:
            # A list, with no space after its commas.
            forms.append("".join(part + VALUE for part in parts[::2] if part))
        return choice(forms)

    def _ranges(self, text: str, values: list[Written], found: list[Reading]) -> list[Reading]:
        """The hyphen of `5-10` was punctuation, so two rising numbers side by side may have `to` between."""
        added, to = [], EXPANDED + self._grammar.template("range")
        for index, (low, high) in enumerate(itertools.pairwise(values)):
            between = text[low.end : high.start]
            neighbours = values[max(index - 1, 0) : index + 3]
            in_row = sum(text[a.end : b.start] == " " for a, b in itertools.pairwise(neighbours))
            if low.end >= high.start or (int(low.whole), low.fraction) >= (int(high.whole), high.fraction):
                continue
            mark, before = between.strip(), self.currency_before(text, low.start)
            if mark == "~":
                added.append(Reading(low.end, high.start, either(to, "")))
            is_repeated = text.startswith(mark, high.end + text.startswith(" ", high.end)) or (
                before and before[0] == mark
            )
            is_repeated = is_repeated or mark in self._grammar.words("ordinal_endings")
            if not mark and int(high.whole) <= 31 and word_before(text, low.start)[0] in self._names.months:
                day = self._grammar.template("day_after_month").format(d=self._said.day(int(high.whole)))
                added.append(Reading(high.start, high.end, EXPANDED + day))
            if " " in between and is_repeated and in_row <= 1:
                stop = text.rindex(" ", low.end, high.start)
                added += [one._replace(content=one.content + to) for one in found if one.end == stop]
                if mark and not before:
                    added.append(Reading(low.start, stop, self._said.number(low.whole, low.fraction) + to))
                    added.append(Reading(low.end, stop, mark.replace(" ", "") + to))
            if before and mark.removesuffix(before[0]).strip() in ("", *self._grammar.phrases("range")):
                # `$5-10 million` names its currency once, at the end.
                first = self._said.number(low.whole, low.fraction) + optional(to)
                for scale, stop in [(1, high.end), *self.scales_after(text, high.end, True)]:
                    added.append(
                        Reading(
                            before[1],
                            stop,
                            EXPANDED + first + self._said.money(before[0], high.whole, high.fraction, scale),
                        )
                    )
        return added

    def _digit_readings(self, text: str) -> Iterator[Reading]:
        for run in _DIGIT_RUN.finditer(text):
            groups, (place, end) = run[0].split(), run.span()
            is_measure = (
                any(word in self._names.measures for word, _ in words_after(text, end))
                or self.currency_before(text, place)
                or self.scales_after(text, end, False)
            )
            total = len(run[0]) - len(groups) + 1
            # `two three` is not 23, but it may be the end of B23.
            if total > 2 or run[0][0] == "0" or text[max(place - 1, 0) : place].isalpha():
                mark = GROUPED if total > 3 and not is_measure else UNGROUPABLE
                for group in groups:
                    yield Reading(place, place + len(group), mark + one_by_one(group))
                    place += len(group) + 1

    def _clock_readings(self, text: str) -> Iterator[Reading]:
        for time in self._clock.finditer(text):
            hour, mark, minute, second, word, late_minute = time.groups()
            if int(hour) > 24 or (mark == "" and minute == "00"):
                continue
            is_sure = mark in (":", None) or word or self._periods.match(text, time.end())
            if not is_sure and any(unit in self._names.measures for unit, _ in words_after(text, time.end())):
                continue
            parts = int(hour), int(minute or late_minute or 0), second and int(second)
            # 7.45 and 745 may each be 7:45, but they are not each other.
            atom = f"{'' if is_sure else EXPANDED}{parts[0]}:{parts[1]}:{parts[2] or 0}{VALUE}"
            pattern = either(atom, self._said.clock(*parts)) if is_sure or mark else atom  # type: ignore[arg-type]
            following = self._clock.match(text, time.end() + 1)
            if mark == ":" and following and following[2] == ":":
                # The hyphen of 9:00-10:30 was punctuation.
                pattern += optional(EXPANDED + self._grammar.template("range"))
            for end in {time.end(), time.start(5) if word else time.end()}:
                yield Reading(time.start(), end, pattern)

    def _fraction_readings(self, text: str) -> Iterator[Reading]:
        for found in _FRACTION.finditer(text):
            parts = unicodedata.normalize("NFKC", found[2]).split("⁄") if found[2] else (found[3], found[4])
            numerator, denominator = map(int, parts)
            if denominator:
                start = found.start(2 if found[2] else 3)
                yield Reading(start, found.end(), self._said.fraction(numerator, denominator))
                if found[1]:
                    yield Reading(*found.span(), self._said.fraction(numerator, denominator, int(found[1])))
                if text[max(found.start() - 1, 0) : found.start()] == "-":
                    yield Reading(found.start() - 1, found.start(), EXPANDED + any_of(self._said.minus_words))
                yield from self.unit_readings(text, found.end())

    def _date_readings(self, text: str) -> Iterator[Reading]:
        for found in _DATE.finditer(text):
            first, mark, second, third = found.groups()
            if len(first) == 4:
                orders = [(third, second, first)] if third else []
            elif len(third or "") in (2, 4) or (
                not third and (mark == "/" or len(first) == len(second) == 2)
            ):
                orders = [(first, second, third), *[(second, first, third)] * self._grammar["month_first"]]
            else:
                continue
            dates = [(int(day), int(month), year or "") for day, month, year in orders]
            if said := [self._said.date(*date) for date in dates if 0 < date[0] <= 31 and 0 < date[1] <= 12]:
                # The same numbers in the same order are the same date, whichever marks part them.
                same = f"{int(first)}/{int(second)}/{int(third)}{NAMED}" if third else NOTHING
                yield Reading(found.start(), found.end(4 if third else 3), choice([same, *said]))
