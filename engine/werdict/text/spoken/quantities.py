"""The patterns of values: what a decimal, a fraction, a sum of money, a time or a date may be said as."""

from decimal import Decimal
from functools import cached_property

from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.names import Names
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
    whole, fraction = plain_decimal(whole, fraction, scale)
    return f"{whole}.{fraction}{VALUE}" if fraction else whole + VALUE


class Quantities:
    def __init__(self, grammar: Grammar, numbers: NumberWords, names: Names) -> None:
        self._grammar, self._numbers, self._names = grammar, numbers, names
        self._article = any_of(grammar.phrases("article"))
        self._zero = any_of([f"0{VALUE}", *grammar.phrases("zero_digit")])
        self._point = any_of(self.point_words)
        self._scales = {scale: any_of(words) for scale, words in numbers.scales.items()}

    @cached_property
    def point_words(self) -> list[str]:
        """The words for the decimal mark: the language's own, or else CLDR's."""
        return self._grammar.phrases("point") or self._numbers.words_beside_seven("7.7")

    @cached_property
    def minus_words(self) -> list[str]:
        return self._grammar.phrases("minus") or self._numbers.words_beside_seven("-7")

    def count(self, number: int) -> str:
        """Return the pattern of a count, where 1 may be an article and 120 may be `one twenty`."""
        if 100 <= number < 10_000:
            return either(f"{number}{VALUE}", UNGROUPABLE + one_by_one(str(number)))
        return either(f"1{VALUE}", self._article) if number == 1 else f"{number}{VALUE}"

    def _parts(self, whole: int, numerator: int, denominator: int) -> dict[str, str]:
        return {
            "w": self.count(whole),
            "next": f"{whole + 1}{VALUE}",
            "n": self.count(numerator),
            "d": f"{denominator}{VALUE}",
            "o": f"{denominator}{ORDINAL}",
            "name": self._grammar.templates("denominators").get(str(denominator), NOTHING),
        }

    def _said_decimal(self, whole: str, fraction: str) -> list[str]:
        said, short = [], fraction.rstrip("0")
        before = self.count(int(whole)) if whole.strip("0") else optional(self._zero)
        digits = [UNGROUPABLE + one_by_one(form) for form in (fraction, short) if form]
        # After any zeros, the digits may be said as one number.
        zeros = f"0{DIGIT}" * (len(fraction) - len(fraction.lstrip("0")))
        digits += [zeros + form.lstrip("0") + VALUE for form in (fraction, short) if short]
        said.append(before + self._point + choice(digits))
        if templates := self._grammar.templates("decimals"):
            for key in ("*", f".{short}", f"{int(whole)}.{short}"):
                if key in templates:
                    parts = self._parts(int(whole), int(fraction), 10 ** len(fraction))
                    said.append(templates[key].format_map(parts))
        return said

    def number(self, whole: str, fraction: str = "") -> str:
        """Return the pattern of a value in figures."""
        said = self._said_decimal(whole, fraction) if fraction else []
        if len(whole) > 2 and whole[-1] == "0" and not fraction:
            said += self._said_with_scales(whole)
        atom = value_atom(whole, fraction)
        return either(atom, EXPANDED + choice(said)) if said else atom

    def _said_with_scales(self, whole: str) -> list[str]:
        """Return the ways to say 1,500,000 with a scale: 1.5 million, or a million and a half."""
        said, scaled = [], self._grammar.templates("scaled")
        for scale, name in self._scales.items():
            if scale <= 4 * int(whole) < 40_000 * scale:
                head, _, rest = f"{Decimal(whole) / scale:f}".partition(".")
                special = [key for key in (f".{rest}", f"{head}.{rest}") if key in scaled]
                if 0 < len(rest) <= 3 and (len(whole) > 4 or rest in ("25", "5", "75")):
                    said.append(choice(self._said_decimal(head, rest)) + name)
                said += [scaled[key].format(w=self.count(int(head)), scale=name) for key in special]
        return said

    def scaled(self, whole: str, fraction: str, scale: int) -> str:
        """Return the pattern of figures that the name of a power of ten follows."""
        name = self._scales.get(scale, NOTHING)
        value = plain_decimal(whole, fraction, scale)
        said = [(self.number(whole, fraction) if fraction else self.count(int(whole))) + name]
        special = self._grammar.templates("scaled")
        keys = (f".{fraction}", f"{whole}.{fraction}")
        said += [special[key].format(w=self.count(int(whole)), scale=name) for key in keys if key in special]
        return either(value_atom(*value), EXPANDED + choice(said))

    def fraction(self, numerator: int, denominator: int, whole: int | None = None) -> str:
        templates, parts = (
            self._grammar.templates("fractions"),
            self._parts(whole or 0, numerator, denominator),
        )
        key = f"{numerator}/{denominator}"
        said = choice(templates[name].format_map(parts) for name in ("*", key) if name in templates)
        if whole is None:
            return either(key + VALUE, EXPANDED + said)
        mixed = [self._grammar.template("mixed").format(w=f"{whole}{VALUE}", fraction=said)]
        if 100 % denominator == 0 and numerator < denominator:
            decimals, digits = (
                self._grammar.templates("decimals"),
                f"{100 * numerator // denominator:02}".rstrip("0"),
            )
            mixed += [
                decimals[name].format_map(parts)
                for name in (f".{digits}", f"{whole}.{digits}")
                if name in decimals
            ]
        return either(f"{whole}+{key}{VALUE}", EXPANDED + choice(mixed))

    def money(self, symbol: str, whole: str, fraction: str, scale: int) -> str:
        currency, short = self._names.currency(symbol), fraction.rstrip("0")
        if scale > 1:
            amount = self.scaled(whole, fraction, scale)
        else:
            amount = either(self.number(whole, fraction), NOTHING if short else self.count(int(whole)))
        said = [self._grammar.template("money").format(amount=amount, name=currency.names)]
        if scale == 1 and 0 < len(short) <= 2:
            parts = {"w": self.count(int(whole)), "name": currency.names, "cents": currency.cents}
            parts["c"] = self.count(int(short.ljust(2, "0")))
            said.append(self._grammar.template("money_and_cents").format_map(parts))
            if int(whole) and self._grammar["bare_prices"]:
                # Prices are often said bare: "two sixty nine a share".
                said.append(UNGROUPABLE + one_by_one(whole + short.ljust(2, "0")))
            if not int(whole):
                said.append(parts["c"] + currency.cents)
        return either(f"{symbol}{NAMED}{value_atom(whole, fraction, scale)}", EXPANDED + choice(said))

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
        keys = (
            [] if second else ["*", str(minute)] + ["late"] * (minute > 30) + ["early"] * (0 < minute <= 30)
        )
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
