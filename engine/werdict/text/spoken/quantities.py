"""The patterns of values: what a decimal, a fraction, a sum of money, a time or a date may be said as."""

from functools import cached_property

from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.names import Currency, Names
from werdict.text.spoken.number_words import NumberWords
from werdict.text.spoken.patterns import (
    DIGIT,
    EXPANDED,
    NAMED,
    NOTHING,
    ORDINAL,
    UNGROUPABLE,
    VALUE,
    any_of,
    choice,
    either,
    one_by_one,
    optional,
)


def plain_decimal(whole: str, fraction: str, scale: int = 1) -> tuple[str, str]:
    """Return the digits before and after the point of a value times a power of ten, without spare zeros."""
    places = len(str(scale)) - 1
    whole, fraction = whole + fraction[:places].ljust(places, "0"), fraction[places:]
    return whole.lstrip("0") or "0", fraction.rstrip("0")


def value_atom(whole: str, fraction: str = "", scale: int = 1) -> str:
    """Return the pattern that every way of writing this value has in common."""
    if not fraction:
        return f"{int(whole) * scale}{VALUE}"
    whole, fraction = plain_decimal(whole, fraction, scale)
    return f"{whole}.{fraction}{VALUE}" if fraction else whole + VALUE


class Quantities:
    """Builds the patterns of values. Each method returns one, from the digits that were written."""

    def __init__(self, grammar: Grammar, numbers: NumberWords, names: Names) -> None:
        self._grammar, self._numbers, self._names = grammar, numbers, names
        self._article = any_of(grammar.phrases("article"))
        self._zero = any_of(
            [f"0{VALUE}", *(word for word, (digit,) in grammar.table("digit_words").items() if digit == "0")]
        )
        self._point = any_of(self.point_words)
        self._scales = {scale: any_of(words) for scale, words in numbers.scales.items()}
        self._decimals, self._scaled = grammar.templates("decimals"), grammar.templates("scaled")
        self._money = grammar.template("money")
        # The powers of ten that may be said after a fraction, by their number of zeros.
        self._fractional_scales = [
            (len(str(scale)) - 1, name)
            for scale, name in self._scales.items()
            if scale >= grammar["least_split_scale"]
        ]

    @cached_property
    def point_words(self) -> list[str]:
        """The words for the decimal mark: the language's own, or else CLDR's."""
        return self._grammar.phrases("point") or self._numbers.words_for_mark("7.7")

    @cached_property
    def minus_words(self) -> list[str]:
        """The words for the minus sign: the language's own, or else CLDR's."""
        return self._grammar.phrases("minus") or self._numbers.words_for_mark("-7")

    def _bare_count(self, number: int) -> str:
        """Return the pattern of a count with no noun after it, where 120 may be `one twenty`."""
        if 100 <= number < 10_000:
            return either(f"{number}{VALUE}", UNGROUPABLE + one_by_one(str(number)))
        return f"{number}{VALUE}"

    def count(self, number: int) -> str:
        """Return the pattern of a count before a noun, where 1 may also be an article."""
        return either(f"1{VALUE}", self._article) if number == 1 else self._bare_count(number)

    def _fields(self, whole: int, numerator: int, denominator: int) -> dict[str, str]:
        """Return the fields of the templates for decimals and fractions."""
        return {
            "w": self.count(whole),
            "next": f"{whole + 1}{VALUE}",
            "n": self.count(numerator),
            "d": f"{denominator}{VALUE}",
            "o": f"{denominator}{ORDINAL}",
            "name": self._grammar.templates("denominators").get(str(denominator), NOTHING),
        }

    def _said_decimal(self, whole: str, fraction: str) -> str:
        short = fraction.rstrip("0")
        digits = [UNGROUPABLE + one_by_one(fraction)]
        if short != fraction and short:
            digits.append(UNGROUPABLE + one_by_one(short))
        if short:
            # After any zeros, the digits may be said as one number.
            zeros = f"0{DIGIT}" * (len(fraction) - len(fraction.lstrip("0")))
            digits += [zeros + form.lstrip("0") + VALUE for form in dict.fromkeys([fraction, short])]
        before = self._bare_count(int(whole)) if whole.strip("0") else optional(self._zero)
        if len(whole) == 3 and whole[-1] in "05":
            before = either(before, *self._said_with_scales(whole))
        said = [before + self._point + either(*digits)]
        for key in ("*", f".{short}", f"{int(whole)}.{short}"):
            if key in self._decimals:
                parts = self._fields(int(whole), int(fraction), 10 ** len(fraction))
                said.append(self._decimals[key].format_map(parts))
        return either(*said)

    def number(self, whole: str, fraction: str = "") -> str:
        """Return the pattern of a value in figures."""
        if fraction:
            return either(value_atom(whole, fraction), EXPANDED + self._said_decimal(whole, fraction))
        atom = (whole.lstrip("0") or "0") + VALUE
        said = self._said_with_scales(whole) if len(whole) > 2 and whole[-1] in "05" else None
        return either(atom, EXPANDED + either(*said)) if said else atom

    def _said_with_scales(self, whole: str) -> list[str]:
        """Return the ways to say 1,500,000 with a scale: 1.5 million, or a million and a half."""
        said = []
        for zeros, name in self._fractional_scales:
            if zeros <= len(whole) <= zeros + 4:
                head, rest = whole[:-zeros] or "0", whole[-zeros:].rstrip("0")
                # Nobody says 1,234 as 1.234 thousand, or 120,000 as 0.12 million.
                if rest in ("25", "5", "75") or (
                    0 < len(rest) <= 3 and len(whole) > 4 and (head, rest) > ("0", "25")
                ):
                    said += [
                        self._said_decimal(head, rest) + name,
                        *self._fraction_of_scale(head, rest, name),
                    ]
        return said

    def _fraction_of_scale(self, whole: str, fraction: str, name: str) -> list[str]:
        """Return the language's own ways to say a part of a power of ten, such as `half a million`."""
        keys = (f".{fraction}", f"{whole}.{fraction}")
        return [
            self._scaled[key].format(w=self.count(int(whole)), scale=name)
            for key in keys
            if key in self._scaled
        ]

    def scaled(self, whole: str, fraction: str, scale: int, number: str) -> str:
        """Return the pattern of figures and a power of ten, given the pattern of the figures alone."""
        name, atom = self._scales.get(scale, NOTHING), value_atom(whole, fraction, scale)
        if not fraction:
            return either(atom, EXPANDED + self.count(int(whole)) + name)
        return either(atom, EXPANDED + either(number + name, *self._fraction_of_scale(whole, fraction, name)))

    def around_unit(self, whole: str, fraction: str, unit: str) -> str:
        """Return the pattern of a measure with its unit before the decimals, as in `an hour and a half`."""
        templates, short = self._grammar.templates("around_units"), fraction.rstrip("0")
        parts = {"w": self.count(int(whole)), "unit": unit, "digits": UNGROUPABLE + one_by_one(short)}
        keys = ("*", f".{short}") if short and int(whole) else ()
        return EXPANDED + choice(templates[key].format_map(parts) for key in keys if key in templates)

    def fraction(
        self, numerator: int, denominator: int, whole: int | None = None, *, after_count: bool = False
    ) -> str:
        """Return the pattern of a fraction, alone or joined to a whole number by a word such as `and`."""
        templates = self._grammar.templates("fractions")
        parts = self._fields(whole or 0, numerator, denominator)
        key = f"{numerator}/{denominator}"
        # Straight after a count the numerator is said, for `one half` is not 1 1/2.
        names = ("*",) if after_count else ("*", key)
        said = choice(templates[name].format_map(parts) for name in names if name in templates)
        if whole is None:
            return either(key + VALUE, EXPANDED + said)
        mixed = [self._grammar.template("mixed").format(w=f"{whole}{VALUE}", fraction=said)]
        if 100 % denominator == 0 and numerator < denominator:
            digits = f"{100 * numerator // denominator:02}".rstrip("0")
            keys = (f".{digits}", f"{whole}.{digits}")
            mixed += [self._decimals[name].format_map(parts) for name in keys if name in self._decimals]
        return either(f"{whole}+{key}{VALUE}", EXPANDED + choice(mixed))

    def money(self, symbol: str, whole: str, fraction: str, scale: int, amount: str) -> str:
        """Return the pattern of a sum, given the pattern of its amount without the currency."""
        currency, short = self._names.currency(symbol), fraction.rstrip("0")
        if scale == 1 and not short:
            amount = either(amount, self.count(int(whole)))
        said = self._money.format(amount=amount, name=currency.names)
        if scale == 1 and 0 < len(short) <= 2:
            said = either(said, self._said_with_cents(whole, short.ljust(2, "0"), currency))
        return either(f"{symbol}{NAMED}{value_atom(whole, fraction, scale)}", EXPANDED + said)

    def _said_with_cents(self, whole: str, cents: str, currency: Currency) -> str:
        grammar, tenths, hundredths = self._grammar, cents[0], cents[1]
        parts = {
            "w": self.count(int(whole)),
            "bare": self._bare_count(int(whole)),
            "name": currency.names,
            "cents": currency.cents,
            "c": self.count(int(cents)),
            "c1": tenths + VALUE,
            "c2": hundredths + VALUE,
            "tenths": tenths + VALUE if hundredths == "0" else NOTHING,
        }
        said = [grammar.template("money_and_cents").format_map(parts)]
        if not int(whole):
            said.append(grammar.template("cents_alone").format_map(parts))
        elif grammar["bare_prices"]:
            # Prices are often said bare: "two sixty nine a share".
            said.append(UNGROUPABLE + one_by_one(whole + cents))
        return either(*said)

    def clock(self, hour: int, minute: int, second: int | None = None) -> str:
        templates, grammar = self._grammar.templates("clock"), self._grammar

        def said_hour(number: int) -> str:
            forms = [f"{number}{VALUE}", grammar.templates("hours").get(str(number), NOTHING)]
            return choice(forms + [self._zero + forms[0]] * (number < 10))

        parts = {
            "h": said_hour(hour),
            "next": choice(map(said_hour, {hour + 1, hour % 12 + 1})),
            "ho": f"{hour}{ORDINAL}",
            "m": (optional(self._zero) if 0 < minute < 10 else "") + f"{minute}{VALUE}",
            "mm": self._zero * (minute < 10) + (f"{minute}{VALUE}" if minute else self._zero),
            "left": f"{60 - minute}{VALUE}",
            "s": f"{second}{VALUE}",
        }
        keys = [] if second else ["*", str(minute), f"{hour}:{minute}"]
        if minute and not second:
            keys.append("late" if minute > 30 else "early")
        keys += ["seconds"] * (second is not None) + ["seconds only"] * (bool(second) and not minute)
        return EXPANDED + choice(templates[key].format_map(parts) for key in keys if key in templates)

    def day(self, day: int) -> str:
        return optional(self._zero) * (day < 10) + either(f"{day}{VALUE}", f"{day}{ORDINAL}")

    def year(self, digits: str) -> str:
        forms = [f"{int(digits)}{VALUE}", UNGROUPABLE + one_by_one(digits)]
        return choice(forms + [f"{int(digits)}{ORDINAL}"] * self._grammar["bare_ordinals"])

    def date(self, day: int, month: int, year: str = "") -> str:
        parts = {"d": self.day(day), "m": f"{month}{VALUE}", "month": any_of(self._names.month_names[month])}
        parts["year"] = self._grammar.template("year").format(y=self.year(year)) if year else ""
        return EXPANDED + self._grammar.template("date").format_map(parts)
