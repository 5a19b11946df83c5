"""Write a hypothesis's amounts in fewer or more words, so that a wrong one costs the same in any style."""

import re

from werdict.kernels.reading_model import REWRITE
from werdict.text.scripts import split_scripts
from werdict.text.spoken.figure_readings import article_before
from werdict.text.spoken.figures import Figure
from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.names import Names
from werdict.text.spoken.neighbours import Following, Neighbours, word_before, words_after
from werdict.text.spoken.number_words import NumberWords
from werdict.text.spoken.patterns import AS_NUMBER, Reading
from werdict.text.spoken.quantities import Quantities, plain_decimal
from werdict.text.spoken.spelled import Spelled, ends_word

_SPLIT_YEAR = re.compile(r"(?<![0-9] )(?<![^ ])(?:19|20) [0-9]{2}(?![^ ])(?! [0-9]{1,2}\b)")
# No more than anyone would write, so that a run of digits stays a run of errors.
_MOST_DECIMALS = 4
# A stretch of the text, and the words to put there.
_Changes = list[tuple[int, int, str]]


class Rewrites:
    """Finds the rewrites of a snippet. Each private method that takes `found` adds to it."""

    def __init__(
        self, grammar: Grammar, numbers: NumberWords, names: Names, neighbours: Neighbours, said: Quantities
    ) -> None:
        self._grammar, self._numbers, self._names, self._neighbours = grammar, numbers, names, neighbours
        self._minus_words, self._point_words = said.minus_words, said.point_words

    def readings(self, spelled: Spelled, figures: list[Figure], into_words: bool) -> list[Reading]:
        """Return the rewrites. `into_words` says that the reference spells its numbers out."""
        text, found = spelled.text, _Changes()
        for figure in figures:
            if figure.whole:
                start, end, written, whole, fraction, currency, first, following = figure
                if start or following.scales[0].signs or len(following.scales) > 1 or " " in written:
                    self._shorten(spelled, start, end, written, f"{whole}.{fraction}", following, found)
                if first == start and (article := article_before(self._grammar, text, figure)) >= 0:
                    self._shorten(spelled, article, end, written, f"{whole}.{fraction}", following, found)
                if into_words or currency or following.attached or len(whole) > 6:
                    self._lengthen(figure, into_words, found)
        if len(figures) > 1:
            found += [
                (*year.span(), year[0].replace(" ", ""))
                for year in _SPLIT_YEAR.finditer(text)
                if not self._names_amount(text, year.end())
            ]
        reached = 0
        for start, numbers in spelled.numbers.items():
            # The end of a longer number is not worth a rewrite, unless all that it lacks is an article.
            if start >= reached or word_before(text, start)[0] in self._grammar.phrases("article"):
                self._shorten_words(spelled, start, found)
                reached = max([reached, *(number.end for number in numbers if not number.is_ordinal)])
        return [
            (start, end, words, AS_NUMBER + REWRITE)
            for start, end, words in dict.fromkeys(found)
            if words and words != text[start:end]
        ]

    def _names_amount(self, text: str, place: int) -> bool:
        """Whether a currency, a percentage or a common unit is named here. `in` and `second` do not count."""
        names = self._names
        return any(
            word in names.symbols or word in names.common_units for word, _ in words_after(text, place)
        )

    def _shorten_words(self, spelled: Spelled, start: int, found: _Changes) -> None:
        text, amounts = spelled.text, []
        for end, value, is_ordinal, _, tail in spelled.numbers[start]:
            if not ends_word(text, end) or text[start:end].isdigit():
                continue
            if not is_ordinal:
                amounts.append((f"{value}{tail}", end))
            elif " " in text[start:end]:
                found.append(
                    (start, end, "".join(self._numbers.spell(value, "digits-ordinal")) or f"{value}.")
                )
        if (head := spelled.cardinal_at(start)) and head[1] < len(text) and head[0].isdigit():
            amounts += self._years(spelled, *head) + self._decimals(spelled, *head)
        for figures, end in amounts:
            if end + 1 not in spelled.numbers or spelled.scale_at(end + 1) >= 1000:
                digits = figures if figures[-1].isdigit() else ""
                self._shorten(spelled, start, end, figures, digits, self._neighbours.after(text, end), found)
            elif " " in text[start:end]:
                found.append((start, end, figures))

    def _shorten(
        self,
        spelled: Spelled,
        start: int,
        end: int,
        figures: str,
        value: str,
        following: Following,
        found: _Changes,
    ) -> None:
        """Write an amount as these figures, alone and with the scale, symbol and sign beside it.

        `value` has a decimal point and no grouping marks. It is empty for a plural, such as `1980s`.
        """
        text = spelled.text
        sign, sign_start = word_before(text, start)
        for scale in following.scales if value else following.scales[:1]:
            stop, forms = end + scale.end, [figures + text[end : end + scale.end]]
            if scale.value > 1:
                whole, fraction = plain_decimal(*value.partition(".")[::2], scale.value)
                forms.append(f"{whole}.{fraction}" if fraction else whole)
            for form in forms:
                if " " in text[start:stop] or stop > end:
                    found.append((start, stop, form))
                for before, after, last in scale.signs:
                    found.append((start, end + last, before + form + after))
                    if before and end + last < len(text) and form.isdigit():
                        self._add_cents(spelled, start, end + last, before + form, found)
                if sign in self._minus_words:
                    found.append((sign_start, stop, f"-{form}"))

    def _add_cents(self, spelled: Spelled, start: int, end: int, money: str, found: _Changes) -> None:
        text, connectors = spelled.text, self._grammar.phrases("connectors")
        for place in (end, *(stop for word, stop in words_after(text, end) if word in connectors)):
            if (cents := spelled.cardinal_at(place + 1)) and len(cents[0]) <= 2:
                for word, last in words_after(text, cents[1]):
                    if word in self._grammar["cents"]["*"].split("|"):
                        found.append((start, last, f"{money}.{cents[0]:0>2}"))

    def _years(self, spelled: Spelled, head: str, end: int) -> list[tuple[str, int]]:
        """Return the years that start with this number, each with its end."""
        if not 13 <= int(head) <= 20:
            return []
        if (rest := spelled.cardinal_at(end + 1)) and len(rest[0].rstrip("s")) == 2:
            return [(head + rest[0], rest[1])]
        zero = spelled.digit_at(end + 1)
        digit = spelled.digit_at(zero[1] + 1) if zero and zero[0] == "0" else None
        return [(f"{head}0{digit[0]}", digit[1])] if digit else []

    def _decimals(self, spelled: Spelled, head: str, end: int) -> list[tuple[str, int]]:
        """Return the decimals that start with this number, each with its end."""
        found = []
        for word in self._point_words:
            if spelled.text.startswith(word, end + 1):
                fraction, place = "", end + 1 + len(word)
                while len(fraction) < _MOST_DECIMALS and (digit := spelled.digit_at(place + 1)):
                    fraction, place = fraction + digit[0], digit[1]
                    found.append((f"{head}.{fraction}", place))
                if not fraction and (rest := spelled.cardinal_at(place + 1)) and len(rest[0]) == 2:
                    found.append((f"{head}.{rest[0]}", rest[1]))
        return found

    def _lengthen(self, figure: Figure, into_words: bool, found: _Changes) -> None:
        """Write the symbols of figures as words, and `into_words` the figures too."""
        start, end, written, whole, fraction, currency, first, following = figure
        attached, forms, changes = following.attached, [written], []
        if into_words:
            forms += self._spellings(whole, fraction)
        if len(whole) > 6 and not fraction:
            forms += self._with_scale(whole)
        if len(currency) == 1:
            name = self._names.currency(currency).usual_name
            for scale in following.money_scales:
                power = "".join(f" {word}" for word in self._numbers.scales.get(scale.value, [])[:1])
                changes += [(first, end + scale.end, f"{form}{power} {name}") for form in forms]
                changes.append((first, end + scale.end, f"{currency}{written}{power}"))
        elif not attached:
            changes = [(start, end, form) for form in forms[1:]]
        elif into_words and not fraction and attached in self._grammar.words("ordinal_endings"):
            changes = [
                (start, end + len(attached), " ".join(self._numbers.spell(int(whole), "spellout-ordinal")))
            ]
        elif attached in self._names.unit_ids:
            names = (attached, self._names.unit(attached).usual_name)
            changes = [(start, end + len(attached), f"{form} {name}") for form in forms for name in names]
        for first, stop, words in changes:
            found.append(
                (
                    first,
                    stop,
                    words if words.isascii() else " ".join(split_scripts(words, whole_runs=False).split()),
                )
            )

    def _with_scale(self, whole: str) -> list[str]:
        """Return a large round number as figures and a scale, such as `2.5 billion`."""
        scale = max([scale for scale in self._numbers.scales if scale <= int(whole)], default=0)
        if not scale:
            return []
        name, zeros = self._numbers.scales[scale][0], len(str(scale)) - 1
        factor = f"{whole[:-zeros]}.{whole[-zeros:].rstrip('0')}".rstrip(".")
        return [f"{factor} {name}", *[name] * (factor == "1")] if len(factor) <= 6 else []

    def _spellings(self, whole: str, fraction: str) -> list[str]:
        """Return the usual ways to say a value, the last of them digit by digit."""
        spell, forms = self._numbers.spell, []
        if len(whole) <= 15 and (whole == "0" or whole[0] != "0"):
            rules = ["spellout-numbering"]
            rules += ["spellout-numbering-verbose"] * (len(whole) > 2) + ["spellout-numbering-year"] * (
                len(whole) == 4
            )
            forms = [spell(int(whole), name) for name in rules]
        if fraction:
            rest = self._point_words[:1] + [word for digit in fraction for word in spell(int(digit))]
            forms = [form + rest for form in forms if form]
        elif len(whole) > 2:
            forms.append([word for digit in whole for word in spell(int(digit))])
        return list(dict.fromkeys(" ".join(form) for form in forms if form))
