"""The names of units, currencies and months: CLDR's, through Babel, and those that a language's data adds."""

import re
from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.patterns import NAMED, any_of, choice, compiled

_PUNCTUATION = re.compile(r"[.\-/()'\s]+")
_PLAIN = re.compile(r"[^\0-\x1f{}|]*")


class Unit(NamedTuple):
    # What all of its symbols have in common, and the pattern of the names that follow a number.
    atom: str
    names: str
    # What stands before and after the number, for names such as 百分之.
    frames: list[tuple[str, str]]
    usual_name: str


class Currency(NamedTuple):
    names: str
    cents: str
    usual_name: str


def _cldr(locale: str) -> Any:
    from babel import localedata

    data: Any = localedata.exists(locale) and localedata.load(locale)
    return localedata.LocaleDataDict(data) if data else None


class Names:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._locales = list(filter(None, map(_cldr, grammar["locales"] or [grammar.language])))
        self._english = _cldr("en")
        # The words that can belong to an amount.
        self.words: set[str] = set()
        self.unit_ids: dict[str, list[str]] = defaultdict(list)
        self.currency_codes: dict[str, list[str]] = defaultdict(list)
        # Each month's full names, and the month of each full or short name.
        self.month_names: dict[int, list[str]] = defaultdict(list)
        self.months: dict[str, int] = {}
        self._own_units, self._own_currencies = grammar.table("units"), grammar.table("currencies")
        self._learn_units()
        self._learn_currencies()
        self._learn_months()
        self.unit, self.currency = cache(self._unit), cache(self._currency)
        # The words after which a number is a measure.
        self.measures = {word for symbol in (*self.unit_ids, *self.currency_codes) for word in symbol.split()}
        self.measures |= self.words
        self.words |= self.measures | set(self.months)
        # For writing an amount in figures: the symbol of each name.
        self.symbols = {
            name: sign for sign, names in reversed(self._own_currencies.items()) for name in names
        }
        self.symbols |= {name: "%" for name in self._unit_names("%") if "{0}" not in name}

    def _plain(self, text: str) -> str:
        return " ".join(_PUNCTUATION.split(self._grammar.fold(text))).strip()

    def _learn_units(self) -> None:
        symbols, names = [], []
        for locale in (self._english, *self._locales):
            for unit, widths in locale["unit_patterns"].items():
                symbols += [(form, unit) for form in widths.get("short", {}).values()]
                if locale is not self._english:
                    names += widths.get("long", {}).values()
        # One call, since the letter rules are far quicker on one long text.
        forms = self._plain("\0".join([form for form, _ in symbols]).replace("{0}", "")).split("\0")
        for form, (_, unit) in zip(forms, symbols, strict=True):
            if (symbol := form.strip()) and unit not in self.unit_ids[symbol]:
                self.unit_ids[symbol].append(unit)
        for symbol, (unit,) in self._grammar.table("unit_symbols").items():
            self.unit_ids[symbol].append(unit)
        self.unit_ids = {**{symbol: [] for symbol in self._own_units}, **self.unit_ids}
        names += [name for own in self._own_units.values() for name in own]
        self.words.update(self._plain(" ".join(names).replace("{0}", " ")).split())

    def _unit_names(self, symbol: str) -> list[str]:
        names = list(self._own_units.get(symbol, ()))
        for unit in self.unit_ids[symbol]:
            for locale in self._locales:
                forms = locale["unit_patterns"].get(unit, {}).get("long", {})
                found = [self._plain(forms[plural]) for plural in sorted(forms, key="other".__ne__)]
                names += [form.removeprefix("{0}").strip() for form in found if "{0}" in form]
        return [name for name in names if name and _PLAIN.fullmatch(name.replace("{0}", ""))]

    def _unit(self, symbol: str) -> Unit:
        names = self._unit_names(symbol)
        after = [name for name in names if "{0}" not in name]
        frames = [
            name.replace(" ", "").partition("{0}")[::2] for name in dict.fromkeys(names) if "{0}" in name
        ]
        atom = choice(f"{NAMED}{unit}{NAMED}" for unit in self.unit_ids[symbol])
        return Unit(atom, any_of(after), frames, after[0] if after else symbol)

    def _learn_currencies(self) -> None:
        for locale in (self._english, *self._locales):
            signs = {**{code: code for code in locale["currency_names"]}, **locale["currency_symbols"]}
            forms = self._plain("\0".join(signs.values())).split("\0")
            for form, code in zip(forms, signs, strict=True):
                for symbol in {form.strip(), code.lower()}:
                    if code not in self.currency_codes[symbol]:
                        self.currency_codes[symbol].append(code)
        for symbol, code in self._grammar["currency_symbols"].items():
            self.currency_codes[symbol].append(code)
        self.currency_codes = {**{symbol: [] for symbol in self._own_currencies}, **self.currency_codes}
        for word in ("", *self._grammar.words("not_currencies")):
            self.currency_codes.pop(word, None)
        self.words.update(
            word for own in self._own_currencies.values() for name in own for word in name.split()
        )

    def _currency(self, symbol: str) -> Currency:
        names = list(self._own_currencies.get(symbol, ()))
        for code in self.currency_codes[symbol]:
            for locale in self._locales:
                # The noun stands first in "dólar canadiense", and last in "Canadian dollar".
                one, other = (locale["currency_names"].get(key, key).split()[0] for key in ("CAD", "AUD"))
                noun = 0 if one == other else -1
                forms = [
                    *locale["currency_names_plural"].get(code, {}).values(),
                    locale["currency_names"].get(code),
                ]
                for name in filter(_PLAIN.fullmatch, map(self._plain, filter(None, forms))):
                    names += [name, name.split()[noun]]
            names.append(code.lower())
            names += self._own_currencies.get(self._english["currency_symbols"].get(code, "").lower(), ())
        cents = self._grammar["cents"]
        return Currency(any_of(names), compiled(self._grammar.fold(cents.get(symbol, cents["*"]))), names[0])

    def _learn_months(self) -> None:
        for locale in self._locales:
            for context in ("format", "stand-alone"):
                for width in ("abbreviated", "wide"):
                    for month, written in locale["months"][context][width].items():
                        if not re.search("[0-9]", name := self._plain(written)):
                            self.months[name] = self.months[name[:3] if width != "wide" else name] = month
                            self.month_names[month] += [name] * (width == "wide")
