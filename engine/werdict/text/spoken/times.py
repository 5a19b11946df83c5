"""The readings of figures as clock times and dates."""

import re
from itertools import pairwise

from werdict.text.spoken.figures import Figure
from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.names import Names
from werdict.text.spoken.neighbours import Neighbours, word_before
from werdict.text.spoken.patterns import (
    AS_NUMBER,
    EXPANDED,
    NAMED,
    ORDINAL,
    VALUE,
    Reading,
    choice,
    either,
    optional,
)
from werdict.text.spoken.quantities import Quantities

_DATE = re.compile(r"([0-9]{1,4})([./ ])([0-9]{1,2})(?:\2([0-9]{1,4}))?(?![0-9]|[.,:/][0-9])")
_HALF_DAY = re.compile(r" ?[ap] ?m ")


class Times:
    """Reads figures as times and dates. Each private method adds those of one kind to `found`."""

    def __init__(self, grammar: Grammar, names: Names, neighbours: Neighbours, said: Quantities) -> None:
        self._grammar, self._months, self._neighbours, self._said = grammar, names.months, neighbours, said
        marks = "|".join(map(re.escape, sorted(grammar.words("hour_marks"), key=len, reverse=True))) or "(?!)"
        self._clock_at = re.compile(
            rf"([0-9]{{1,2}})(?:([{grammar['clock_marks']}]|)([0-5][0-9])(?::([0-5][0-9]))?(?![0-9]|[.,:/][0-9])"
            rf"( ?(?:{marks})\b)?| ?(?:{marks})(?: ?([0-5][0-9])(?![0-9])|\b))"
        ).match

    def readings(self, text: str, figures: list[Figure]) -> list[Reading]:
        found: list[Reading] = []
        has_month = not self._months.keys().isdisjoint(text.split())
        for figure in figures:
            if figure.currency and not figure.currency.isalpha():
                continue
            if time := self._clock_at(text, figure.start):
                self._clock(text, time, found)
            if date := _DATE.match(text, figure.start):
                self._date(text, date, found)
            if (has_month or figure.following.month_distance) and figure.written.isdigit():
                self._beside_month(text, figure, found)
        for first, second in pairwise(figures):
            if second.following.is_am_or_pm and _HALF_DAY.fullmatch(text, first.end, second.start):
                # The hyphen of 9am-5pm was punctuation.
                said = text[first.end : second.start].replace(" ", "") + self._grammar.template("range")
                found.append((first.end, second.start - 1, EXPANDED + said, AS_NUMBER))
        return found

    def _clock(self, text: str, time: re.Match[str], found: list[Reading]) -> None:
        hour, mark, minute, second, word, late_minute = time.groups()
        if int(hour) > 24 or (mark == "" and minute == "00"):
            return
        following = self._neighbours.after(text, time.end())
        is_sure = mark in (":", None) or word or following.is_am_or_pm
        if not is_sure and (following.is_measure or len(following.scales) > 1):
            return
        hours, minutes, seconds = int(hour), int(minute or late_minute or 0), int(second) if second else None
        # 7.45 and 745 may each be 7:45, but they are not each other.
        pattern = f"{'' if is_sure else EXPANDED}{hours}:{minutes}:{seconds or 0}{VALUE}"
        if is_sure or mark:
            pattern = either(pattern, self._said.clock(hours, minutes, seconds))
        if mark == ":" and (later := self._clock_at(text, time.end() + 1)) and later[2] == ":":
            # The hyphen of 9:00-10:30 was punctuation.
            pattern += optional(EXPANDED + self._grammar.template("range"))
        found.append((*time.span(), pattern, AS_NUMBER))
        if word:
            found.append((time.start(), time.start(5), pattern, AS_NUMBER))

    def _date(self, text: str, date: re.Match[str], found: list[Reading]) -> None:
        first, mark, second, third = date.groups()
        said = self._said
        if len(first) == 4:
            orders = [(third, second, first)] if third else []
        elif len(third or "") in (2, 4) or (not third and (mark == "/" or len(first) == len(second) == 2)):
            orders = [(first, second, third), *[(second, first, third)] * self._grammar["month_first"]]
        else:
            return
        dates = [(int(day), int(month), year or "") for day, month, year in orders]
        forms = [
            said.date(day, month, year) for day, month, year in dates if 0 < day <= 31 and 0 < month <= 12
        ]
        if not forms:
            return
        if third:
            # The same numbers in the same order are the same date, whichever marks part them.
            forms.append(f"{int(first)}/{int(second)}/{int(third)}{NAMED}")
        if third and mark != " ":
            numbers = [said.year(first) if len(first) == 4 else said.day(int(first)), said.day(int(second))]
            forms.append(
                EXPANDED + "".join(numbers) + (said.day(int(third)) if len(first) == 4 else said.year(third))
            )
        endings = self._neighbours.after(text, date.end()).ordinal_endings
        for stop in (0, *(stop for _, stop in endings)):
            found.append((date.start(), date.end() + stop, choice(forms), AS_NUMBER))

    def _beside_month(self, text: str, figure: Figure, found: list[Reading]) -> None:
        """Read a number as a day or a year, if a month's name is near it."""
        grammar, following, number = self._grammar, figure.following, figure.written
        previous, previous_start = word_before(text, figure.start)
        if len(number) == 4:
            if previous in self._months or word_before(text, previous_start)[0] in self._months:
                year = grammar.template("year").format(y=self._said.year(number))
                found.append((figure.start, figure.end, EXPANDED + year, AS_NUMBER))
        elif (
            (following.month_distance or previous in self._months)
            and len(number) <= 2
            and 0 < int(number) <= 31
        ):
            end, day = figure.end, self._said.day(int(number))
            if following.ordinal_endings:
                end, day = end + following.ordinal_endings[-1][1], f"{int(number)}{ORDINAL}"
            if following.month_distance:
                said = (
                    grammar.template("day_before_month").format(d=day)
                    if following.month_distance == 1
                    else day
                )
                found.append((figure.start, end, EXPANDED + said, AS_NUMBER))
            if previous in self._months:
                found.append(
                    (
                        figure.start,
                        end,
                        EXPANDED + grammar.template("day_after_month").format(d=day),
                        AS_NUMBER,
                    )
                )
