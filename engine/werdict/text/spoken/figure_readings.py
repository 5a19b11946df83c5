"""The readings of figures: values, money, measures, ordinals, fractions, ranges and strings of digits."""

import itertools
import re
import unicodedata

from werdict.text.spoken.figures import LONGEST, MARK, VULGAR, Figure
from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.names import Names
from werdict.text.spoken.neighbours import Neighbours, moved, word_before
from werdict.text.spoken.patterns import (
    AS_NUMBER,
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
from werdict.text.spoken.times import Times

_FRACTION = re.compile(
    rf"(?<![0-9.,:/])(?:([0-9]{{1,9}}) ?)??(?:([{VULGAR}])|"
    rf"(?<![0-9])([0-9]{{1,15}})/([0-9]{{1,15}})(?![0-9]|[.,/][0-9])(?:(?:th|rd)s?\b)?)"
)


def article_before(grammar: Grammar, text: str, figure: Figure) -> int:
    """Return the start of the article in `a 150`, a way to write "a hundred and fifty", or else -1."""
    if figure.currency_start < 2 or figure.whole[:1] != "1" or len(figure.whole) % 3:
        return -1
    word, start = word_before(text, figure.currency_start)
    return start if word in grammar.phrases("article") and text[figure.currency_start - 1] == " " else -1


class FigureReadings:
    """Gives figures their readings. Each private method adds those of one kind to `found`."""

    def __init__(self, grammar: Grammar, names: Names, neighbours: Neighbours, said: Quantities) -> None:
        self._grammar, self._names, self._neighbours, self._said = grammar, names, neighbours, said
        self._times = Times(grammar, names, neighbours, said)
        self._separators = {mark: any_of(words) for mark, words in grammar.table("separators").items()}
        self._minus = EXPANDED + any_of(said.minus_words)
        self._bare_ordinals, self._mixes_english = grammar["bare_ordinals"], grammar["mixes_english"]
        self._before_digits = grammar.words("before_digits")

    def readings(self, text: str, figures: list[Figure]) -> list[Reading]:
        found: list[Reading] = []
        for figure in figures:
            if figure.whole:
                self._value(text, figure, found)
            elif len(figure.written) <= LONGEST:
                found.append((figure.start, figure.end, self._sequence(figure.written), AS_NUMBER))
        self._digits(text, figures, found)
        found += self._times.readings(text, figures)
        if len(figures) > 1:
            self._ranges(text, [figure for figure in figures if figure.whole], found)
        for figure in figures:
            if (article := article_before(self._grammar, text, figure)) >= 0:
                found += [(article, *one[1:]) for one in found if one[0] == figure.currency_start]
        if "/" in text or not text.isascii():
            self._fractions(text, found)
        return found

    def _value(self, text: str, figure: Figure, found: list[Reading]) -> None:
        start, end, written, whole, fraction, currency, first, following = figure
        said, add = self._said, found.append
        number = said.number(whole, fraction)
        # `005` is a code, but `05 kg` is a weight.
        is_code = whole[0] == "0" and len(whole) > (2 if following.is_measure or currency else 1)
        add((start, end, written + NAMED if is_code else number, AS_NUMBER))
        if start:
            self._signs(text, figure, number, found)
        if not fraction:
            self._endings(figure, number, found)
        for scale, stop, currencies, frames, units, _, readings, rates in figure.scales:
            amount = number
            if scale > 1:
                amount = said.scaled(whole, fraction, scale, number)
                add((start, end + stop, amount, AS_NUMBER))
            if currency:
                add((first, end + stop, said.money(currency, whole, fraction, scale, amount), AS_NUMBER))
                readings = readings + rates
            for symbol, last in currencies:
                add((start, end + last, said.money(symbol, whole, fraction, scale, amount), AS_NUMBER))
            for pairs, last in frames:
                add((start, end + last, _framed(amount, pairs), AS_NUMBER))
            for unit, last in units if fraction else ():
                add((start, end + last, said.around_unit(whole, fraction, unit), AS_NUMBER))
            if readings:
                found += moved(readings, end)

    def _signs(self, text: str, figure: Figure, number: str, found: list[Reading]) -> None:
        start, first = figure.start, figure.currency_start
        for place in (start, first) if 0 < first < start else (start,):
            if text[place - 1] == "-":
                found.append((place - 1, place, self._minus, AS_NUMBER))
                for frames, last in figure.following.scales[0].frames if place == start else ():
                    # In 零下五摄氏度 and 摄氏零下五度 alike, the sign stays with the number.
                    found.append(
                        (place - 1, figure.end + last, _framed(self._minus + number, frames), AS_NUMBER)
                    )
        if text[start - 1] == "%":
            unit = self._names.unit("%")
            forms = either(number + unit.atom, EXPANDED + number + unit.names, _framed(number, unit.frames))
            found.append((start - 1, figure.end, forms, AS_NUMBER))

    def _endings(self, figure: Figure, number: str, found: list[Reading]) -> None:
        start, end, following = figure.start, figure.end, figure.following
        if self._bare_ordinals:
            found.append((start, end, f"{EXPANDED}{int(figure.whole)}{ORDINAL}", AS_NUMBER))
        if following.attached.startswith("'"):
            if self._grammar["compounds_numbers"]:
                # An ending is set off from figures, as in Turkish 5'te, but not from words.
                found.append((start, end + 1, number, AS_NUMBER))
            if following.attached.startswith("'s") and figure.whole[-1] == "0":
                found.append((end, end + 2, "s", AS_NUMBER))
        for ending, stop in following.ordinal_endings:
            # The ending must be the word's own: `2ª` is not `segundo`. English may be in another script.
            value, is_own = (
                int(figure.whole),
                ending.isalpha() and not (self._mixes_english and ending.isascii()),
            )
            exact = f"{value}{ENDING}{ending[-1]}" if is_own else f"{EXPANDED}{value}{ORDINAL}"
            found.append((start, end + stop, either(exact, f"{SPELLED}{value}{ORDINAL}"), AS_NUMBER))

    def _sequence(self, written: str) -> str:
        """Return the pattern of numbers with marks between them, such as 120/80, 9/11 and 1.2.3."""
        parts = MARK.split(written)
        digits, marks = "".join(parts[::2]), "".join(parts[1::2])
        said = [
            self._separators.get(part, NOTHING)
            if index % 2
            else either(part + VALUE, UNGROUPABLE + one_by_one(part))
            for index, part in enumerate(parts)
            if part
        ]
        ending = self._grammar.templates("after_separators").get(marks, "")
        forms = [written + VALUE, EXPANDED + "".join(said) + ending]
        if len(digits) > 2 and "," not in marks:
            forms.append(UNGROUPABLE + one_by_one(digits))
        if set(marks) == {","}:
            # A list, with no space after its commas.
            forms.append("".join(part + VALUE for part in parts[::2] if part))
        return choice(forms)

    def _digits(self, text: str, figures: list[Figure], found: list[Reading]) -> None:
        """Read each run of plain figures digit by digit, however it is grouped."""
        runs: list[list[Figure]] = []
        for figure in figures:
            if figure.written.isdigit():
                if runs and text[runs[-1][-1].end : figure.start] == " ":
                    runs[-1].append(figure)
                else:
                    runs.append([figure])
        for run in runs:
            first, after = run[0], run[-1].following
            total = run[-1].end - first.start - len(run) + 1
            # `two three` is not 23, but it may be the end of B23.
            in_code = first.written[0] == "0" or text[max(first.start - 1, 0) : first.start].isalpha()
            is_cued = self._before_digits and word_before(text, first.start)[0] in self._before_digits
            if total > 2 or in_code or is_cued or after.takes_digits:
                is_measure = after.is_measure or first.currency or len(after.scales) > 1
                mark = GROUPED if total > 3 and not is_measure else UNGROUPABLE
                found += [(one.start, one.end, mark + one_by_one(one.written), AS_NUMBER) for one in run]

    def _ranges(self, text: str, values: list[Figure], found: list[Reading]) -> None:
        """Let two rising numbers have `to` between them, since the hyphen of `5-10` was punctuation."""
        said, grammar, added = self._said, self._grammar, []
        to = EXPANDED + grammar.template("range")
        for index, (low, high) in enumerate(itertools.pairwise(values)):
            if low.end >= high.start or (int(low.whole), low.fraction) >= (int(high.whole), high.fraction):
                continue
            between = text[low.end : high.start]
            mark, number = between.strip(), said.number(low.whole, low.fraction)
            if mark == "~":
                added.append((low.end, high.start, either(to, ""), AS_NUMBER))
            if not mark and int(high.whole) <= 31 and word_before(text, low.start)[0] in self._names.months:
                day = grammar.template("day_after_month").format(d=said.day(int(high.whole)))
                added.append((high.start, high.end, EXPANDED + day, AS_NUMBER))
            if " " in between and self._may_be_range(text, mark, values, index):
                stop = text.rindex(" ", low.end, high.start)
                added += [
                    (start, end, content + to, kind) for start, end, content, kind in found if end == stop
                ]
                if mark and not low.currency:
                    added.append((low.start, stop, number + to, AS_NUMBER))
                    added.append((low.end, stop, mark.replace(" ", "") + to, AS_NUMBER))
                for frames, last in high.following.scales[0].frames:
                    both = number + to + said.number(high.whole, high.fraction)
                    added.append((low.start, high.end + last, _framed(both, frames), AS_NUMBER))
            if low.currency and mark.removesuffix(low.currency).strip() in ("", *grammar.phrases("range")):
                # `$5-10 million` names its currency once, at the end.
                upper = said.number(high.whole, high.fraction)
                for scale in high.following.money_scales:
                    amount = (
                        said.scaled(high.whole, high.fraction, scale.value, upper)
                        if scale.value > 1
                        else upper
                    )
                    money = said.money(low.currency, high.whole, high.fraction, scale.value, amount)
                    added.append(
                        (
                            low.currency_start,
                            high.end + scale.end,
                            EXPANDED + number + optional(to) + money,
                            AS_NUMBER,
                        )
                    )
        found += added

    def _may_be_range(self, text: str, mark: str, values: list[Figure], index: int) -> bool:
        """Whether a number and the next are alone, and have the same unit if `mark` stands between them."""
        low, high = values[index : index + 2]
        nearby = itertools.pairwise(values[max(index - 1, 0) : index + 3])
        return sum(text[one.end : other.start] == " " for one, other in nearby) <= 1 and (
            text.startswith(mark, high.end + text.startswith(" ", high.end))
            or mark == low.currency
            or mark in self._grammar.words("ordinal_endings")
        )

    def _fractions(self, text: str, found: list[Reading]) -> None:
        for match in _FRACTION.finditer(text):
            whole, vulgar, *parts = match.groups()
            numerator, denominator = map(
                int, unicodedata.normalize("NFKC", vulgar).split("⁄") if vulgar else parts
            )
            if denominator:
                start, end = match.span()
                alone = self._said.fraction(numerator, denominator, after_count=0 < len(whole or "") < 3)
                found.append((match.start(2 if vulgar else 3), end, alone, AS_NUMBER))
                if whole:
                    found.append(
                        (start, end, self._said.fraction(numerator, denominator, int(whole)), AS_NUMBER)
                    )
                if text[max(start - 1, 0) : start] == "-":
                    found.append((start - 1, start, self._minus, AS_NUMBER))
                found += moved(self._neighbours.after(text, end).scales[0].readings, end)


def _framed(number: str, frames: list[tuple[str, str]]) -> str:
    return EXPANDED + choice(left + number + right for left, right in frames)
