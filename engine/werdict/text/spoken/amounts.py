"""The readings of a run of number words and figures, and the rewrites that hold inside an error."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from werdict.text.scripts import split_scripts
from werdict.text.spoken.figures import VULGAR, Figures, Written, word_before, words_after
from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.names import Names
from werdict.text.spoken.number_words import Number, NumberWords
from werdict.text.spoken.patterns import (
    DIGIT,
    ENDING,
    EXPANDED,
    GROUPED,
    ORDINAL,
    SPELLED,
    VALUE,
    Reading,
    any_of,
    choice,
    either,
    one_by_one,
)
from werdict.text.spoken.quantities import Quantities, plain_decimal

HAS_FIGURES = re.compile(rf"[0-9{VULGAR}]")
_TENS, _UNITS = ("", "x", "xx", "xxx"), ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
# One letter alone is more often a word or an initial.
_ROMAN = {
    ten + unit: 10 * tens + units
    for tens, ten in enumerate(_TENS)
    for units, unit in enumerate(_UNITS)
    if len(ten + unit) > 1
}
_SPLIT_YEAR = re.compile(r"(?<![0-9] )(?<![^ ])(?:19|20) [0-9]{2}(?![^ ])(?! [0-9]{1,2}\b)")
_WORD = re.compile(r"[^ ]+")
# For each place at which number words start, the numbers that do.
_Spelled = dict[int, list[Number]]


def _ends_word(text: str, place: int) -> bool:
    return text[place : place + 1] in ("", " ")


class Amounts:
    """Each part loads its share of CLDR when it is first needed."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._compounding, self._anywhere = grammar["compounds_numbers"], grammar["free_spacing"]
        self._repeats = {word: int(times) for word, (times,) in grammar.table("repeats").items()}
        # Each Roman numeral's value, and whether it has an ordinal's ending.
        self.roman = {
            numeral + ending: (value, bool(ending))
            for numeral, value in _ROMAN.items()
            for ending in ("", *grammar.words("roman_endings"))
            if numeral + ending not in grammar.words("not_roman")
        }
        self._listed = grammar.words("number_words")
        self._spell = lru_cache(4096)(self._spellings)

    @cached_property
    def _numbers(self) -> NumberWords:
        return NumberWords(self._grammar)

    @cached_property
    def _names(self) -> Names:
        return Names(self._grammar)

    @cached_property
    def _said(self) -> Quantities:
        return Quantities(self._grammar, self._numbers, self._names)

    @cached_property
    def _figures(self) -> Figures:
        return Figures(self._grammar, self._numbers, self._names, self._said)

    @cached_property
    def glue(self) -> frozenset[str]:
        """The words beside a number that can change how it is read."""
        grammar = self._grammar
        phrases = [
            *self._said.point_words,
            *self._said.minus_words,
            *self._repeats,
            *grammar.table("short_scales"),
        ]
        for key in ("connectors", "article", "zero_digit", "range", "glue"):
            phrases += grammar.phrases(key)
        listed = split_scripts(" ".join(phrases), whole_runs=False).split()
        return frozenset(
            [*listed, *self._names.words, *grammar.words("ordinal_endings"), *grammar.words("hour_marks")]
        )

    @cached_property
    def _pieces(self) -> frozenset[str]:
        pieces = " ".join(self._numbers.pieces)
        return frozenset(pieces.split() + split_scripts(pieces, whole_runs=False).split())

    def is_number_word(self, word: str) -> bool:
        if self._listed:
            return word.removesuffix("'s").partition("-")[0] in self._listed
        if word in self._pieces:
            return True
        may_start_later = self._anywhere or self._grammar.words("number_prefixes") or not word.isalpha()
        return bool((may_start_later or any(self._numbers.morphemes(word, 0))) and self._spelled(word))

    def _may_end(self, text: str, start: int, end: int) -> bool:
        rest = text[end:].partition(" ")[0]
        if not rest[:1].isalpha() or self._anywhere or rest in self._grammar.words("number_endings"):
            return True
        return bool(self._compounding and end - start > 2)

    def _spelled(self, text: str) -> _Spelled:
        found: _Spelled = {}
        starts = [word.start() for word in _WORD.finditer(text)]
        for prefix in self._grammar.words("number_prefixes"):
            starts += [start + len(prefix) for start in starts if text.startswith(prefix, start)]
        # A number starts inside a word only after another whole number, or where spacing is free.
        for start in starts:
            if start in found or start >= len(text):
                continue
            numbers = [one for one in self._numbers.read(text, start) if self._may_end(text, start, one.end)]
            found[start] = numbers
            end = max([one.end for one in numbers], default=start + 1)
            if (self._anywhere or (numbers and self._compounding)) and not _ends_word(text, end):
                starts.append(end)
        return {start: numbers for start, numbers in found.items() if numbers}

    def readings(self, text: str, decimal_comma: bool, rewrites: bool, into_words: bool) -> list[Reading]:
        spelled = self._spelled(text)
        found = list(self._word_readings(text, spelled))
        has_figures = HAS_FIGURES.search(text) is not None
        if has_figures:
            found += self._figures.readings(text, decimal_comma)
        if rewrites:
            values = (
                [one for _, one in self._figures.values(text, decimal_comma) if one] if has_figures else []
            )
            changes = list(self._shortened(text, spelled, values))
            for written in values:
                changes += self._lengthened(text, written, into_words)
            found += [
                Reading(start, end, words, is_rewrite=True)
                for start, end, words in dict.fromkeys(changes)
                if _ends_word(text, end)
                and (not start or text[start - 1] == " ")
                and words != text[start:end]
            ]
        return found

    def _word_readings(self, text: str, spelled: _Spelled) -> Iterator[Reading]:
        continued = {one.end + gap for numbers in spelled.values() for one in numbers for gap in (0, 1)}
        for start, numbers in spelled.items():
            longest = max([one.end for one in numbers if not one.is_ordinal], default=0)
            for end, value, is_ordinal, has_figures, tail in numbers:
                if has_figures:
                    if not text[start:end].isdigit():
                        yield Reading(start, end, f"{value}{ORDINAL if is_ordinal else VALUE}{tail}")
                elif is_ordinal:
                    yield Reading(start, end, f"{SPELLED}{value}{either(ORDINAL, ENDING + text[end - 1])}")
                else:
                    # `twenty five` is not 205, but `eight hundred five five five` is 800 555.
                    as_digits = end == longest or (
                        value >= 100 and not value % 100 and longest + 1 in spelled
                    )
                    # In `one point seven two billion`, `two` is a digit, and so `billion` is not ten more.
                    as_digits = (as_digits or self._scale_at(text, end) >= 1000) and not (
                        start in continued and self._scale_at(text, start)
                    )
                    # `two hundred fifty` may be part of a phone number, but it is not $2.50 or 2:50.
                    digits = GROUPED * (value >= 100) + one_by_one(str(value))
                    forms = either(f"{value}{VALUE}", digits) if as_digits else f"{value}{VALUE}"
                    yield Reading(start, end, SPELLED + forms + tail)
                    yield from self._figures.unit_readings(text, end) if _ends_word(text, end) else ()
        for word in _WORD.finditer(text):
            form, (start, end) = word[0], word.span()
            if form in self._grammar.words("zero_digit"):
                yield Reading(start, end, f"{SPELLED}0{DIGIT}")
            if form in self.roman:
                value, is_ordinal = self.roman[form]
                ordinal = self._grammar.template("day_after_month").format(d=f"{value}{ORDINAL}")
                exact = f"{value}{ENDING}{form[-1]}" if is_ordinal else f"{value}{VALUE}"
                yield Reading(start, end, either(exact, EXPANDED + ordinal))
            if form in self._repeats and (digit := self._digit_at(text, end + 1, spelled)):
                yield Reading(start, digit[1], SPELLED + one_by_one(digit[0] * self._repeats[form]))
            if (month := self._names.months.get(form)) and form not in self._names.month_names[month]:
                yield Reading(start, end, any_of(self._names.month_names[month]), "abbreviation")
            # Only before figures: `no one` is not "number one".
            if (said := self._grammar.templates("before_numbers").get(form)) and HAS_FIGURES.match(
                text, end + 1
            ):
                yield Reading(start, end, EXPANDED + choice([said]), "abbreviation")

    def _scale_at(self, text: str, place: int) -> int:
        return max([one.value for _, one in self._numbers.morphemes(text, place) if one.is_scale], default=0)

    def _cardinal_at(self, text: str, place: int, spelled: _Spelled) -> tuple[str, int] | None:
        """Return the digits and the end of the longest cardinal in words here."""
        numbers = [one for one in spelled.get(place, ()) if not (one.is_ordinal or one.has_figures)]
        best = max([one for one in numbers if _ends_word(text, one.end)], default=None)
        return (f"{best.value}{best.tail}", best.end) if best else None

    def _digit_at(self, text: str, place: int, spelled: _Spelled) -> tuple[str, int] | None:
        if (word := text[place:].partition(" ")[0]) in self._grammar.words("zero_digit"):
            return "0", place + len(word)
        found = self._cardinal_at(text, place, spelled)
        return found if found and len(found[0]) == 1 else None

    def _shortened(
        self, text: str, spelled: _Spelled, values: list[Written]
    ) -> Iterator[tuple[int, int, str]]:
        """Yield amounts of several words as they are written in figures."""
        amounts = [(one.start, one.end, text[one.start : one.end]) for one in values]
        amounts += [(*year.span(), year[0].replace(" ", "")) for year in _SPLIT_YEAR.finditer(text)]
        amounts += [(*one.span(), one[1]) for one in self._figures.after_article.finditer(text)]
        for start, numbers in spelled.items():
            for one in numbers:
                if one.is_ordinal and " " in text[start : one.end]:
                    yield (
                        start,
                        one.end,
                        "".join(self._numbers.spell(one.value, "digits-ordinal")) or f"{one.value}.",
                    )
                elif not one.is_ordinal and _ends_word(text, one.end) and not text[start : one.end].isdigit():
                    amounts.append((start, one.end, f"{one.value}{one.tail}"))
            if head := self._cardinal_at(text, start, spelled):
                amounts += [(start, end, figures) for figures, end in self._continued(text, *head, spelled)]
        for start, end, figures in amounts:
            forms = [(end, figures)]
            if re.fullmatch(r"[0-9]+(\.[0-9]+)?", figures):
                for scale, stop in self._figures.scales_after(text, end, False):
                    whole, fraction = plain_decimal(*figures.partition(".")[::2], scale)
                    forms += [(stop, figures + text[end:stop]), (stop, f"{whole}.{fraction}".rstrip("."))]
            for stop, form in forms:
                if stop > end or " " in text[start:end]:
                    yield start, stop, form
                for word, last in words_after(text, stop):
                    if symbol := self._names.symbols.get(word):
                        yield start, last, form + symbol if symbol == "%" else symbol + form
                        yield from self._with_cents(text, start, last, symbol + form, spelled)
                    elif word in self._names.unit_ids and word in self._grammar.words("attached_units"):
                        yield start, last, form + word
                sign, first = word_before(text, start)
                if sign and sign in self._said.minus_words:
                    yield first, stop, f"-{form}"

    def _with_cents(
        self, text: str, start: int, end: int, money: str, spelled: _Spelled
    ) -> Iterator[tuple[int, int, str]]:
        for place in (
            end,
            *(stop for word, stop in words_after(text, end) if word in self._grammar.phrases("connectors")),
        ):
            cents = self._cardinal_at(text, place + 1, spelled)
            if cents and len(cents[0]) <= 2 and money[-1].isdigit() and "." not in money and money[0] != "%":
                for word, last in words_after(text, cents[1]):
                    if word in self._grammar["cents"]["*"].split("|"):
                        yield start, last, f"{money}.{cents[0]:0>2}"

    def _continued(self, text: str, head: str, end: int, spelled: _Spelled) -> Iterator[tuple[str, int]]:
        """Yield the years and decimals that start with this number."""
        if not head.isdigit():
            return
        if 13 <= int(head) <= 20:
            rest = self._cardinal_at(text, end + 1, spelled)
            if rest and len(rest[0].rstrip("s")) == 2:
                yield head + rest[0], rest[1]
            zero = self._digit_at(text, end + 1, spelled)
            if zero and zero[0] == "0" and (digit := self._digit_at(text, zero[1] + 1, spelled)):
                yield f"{head}0{digit[0]}", digit[1]
        for word, place in words_after(text, end):
            if word in self._said.point_words:
                fraction = ""
                # No more than anyone would write, so that a run of digits stays a run of errors.
                while len(fraction) < 4 and (digit := self._digit_at(text, place + 1, spelled)):
                    fraction, place = fraction + digit[0], digit[1]
                    yield f"{head}.{fraction}", place
                if (
                    not fraction
                    and (rest := self._cardinal_at(text, place + 1, spelled))
                    and len(rest[0]) == 2
                ):
                    yield f"{head}.{rest[0]}", rest[1]

    def _spellings(self, whole: str, fraction: str) -> list[str]:
        """Return the usual ways to say a value, with the last digit by digit."""
        spell, forms = self._numbers.spell, []
        if len(whole) <= 15 and (whole == "0" or whole[0] != "0"):
            rules = ["spellout-numbering", "spellout-numbering-verbose"] + ["spellout-numbering-year"] * (
                len(whole) == 4
            )
            forms = [spell(int(whole), name) for name in rules]
        if fraction:
            rest = self._said.point_words[:1] + [word for digit in fraction for word in spell(int(digit))]
            forms = [form + rest for form in forms if form]
        elif len(whole) > 2:
            forms.append([word for digit in whole for word in spell(int(digit))])
        return list(dict.fromkeys(" ".join(form) for form in forms if form))

    def _lengthened(self, text: str, written: Written, into_words: bool) -> Iterator[tuple[int, int, str]]:
        """Yield figures with their symbols as words, and if the reference spells numbers, spelled."""
        start, end, whole, fraction = written
        forms = [text[start:end], *(self._spell(whole, fraction) if into_words else ())]
        ending, before = text[end:].partition(" ")[0], self._figures.currency_before(text, start)
        changes = []
        if before and len(before[0]) == 1:
            symbol, first = before
            for scale, stop in [(1, end), *self._figures.scales_after(text, end, True)]:
                name = " ".join(self._numbers.scales.get(scale, [])[:1])
                changes += [
                    (first, stop, f"{form} {name} {self._names.currency(symbol).usual_name}")
                    for form in forms
                ]
                changes.append((first, stop, f"{symbol}{forms[0]} {name}"))
        elif ending in self._grammar.words("ordinal_endings") and into_words and not fraction:
            changes = [
                (start, end + len(ending), " ".join(self._numbers.spell(int(whole), "spellout-ordinal")))
            ]
        elif ending in self._names.unit_ids:
            endings = (ending, self._names.unit(ending).usual_name)
            changes = [(start, end + len(ending), f"{form} {name}") for form in forms for name in endings]
        elif not ending:
            changes = [(start, end, form) for form in forms[1:]]
        for first, stop, words in changes:
            if words := " ".join(split_scripts(words, whole_runs=False).split()):
                yield first, stop, words
