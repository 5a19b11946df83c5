"""The names of units, currencies and months: CLDR's, through Babel, and those that a language's data adds."""

import re
from collections import defaultdict
from functools import cache, cached_property
from typing import Any, NamedTuple

from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.patterns import NAMED, any_of, choice, compiled, either, optional

_PUNCTUATION = re.compile(r"[.\-/()'\s]+")
_PLAIN = re.compile(r"[^\0-\x1f{}|]*")
_CALENDAR_UNITS = {f"duration-{name}" for name in ("day", "week", "month", "year", "century")}


class Unit(NamedTuple):
    # What all of its symbols have in common, and the pattern of the names that follow a number.
    atom: str
    names: str
    # What stands before and after the number, for names such as 百分之.
    frames: list[tuple[str, str]]
    usual_name: str
    # The pattern of its names after a slash, such as "per hour".
    rate: str


class Currency(NamedTuple):
    names: str
    cents: str
    usual_name: str


def _cldr(locale: str) -> Any:
    """Return Babel's data for a locale with its aliases unresolved, or None. Resolving them all is slow."""
    from babel import localedata

    return localedata.load(locale) if localedata.exists(locale) else None


def _unit_forms(locale: Any, unit: str, width: str) -> dict[str, str]:
    """Return a unit's patterns by plural form, less those that it takes from another width."""
    widths = locale["unit_patterns"].get(unit)
    forms = widths.get(width) if isinstance(widths, dict) else None
    return forms[1] if isinstance(forms, tuple) else forms if isinstance(forms, dict) else {}


class Names:
    """The symbols and names of a language's units, currencies and months."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._locales = list(filter(None, map(_cldr, grammar["locales"] or [grammar.language])))
        self._english = _cldr("en")
        self._with_english = [self._english, *(one for one in self._locales if one is not self._english)]
        # CLDR's units and currencies by their symbols, and its units by their names.
        self.unit_ids: dict[str, list[str]] = defaultdict(list)
        self.currency_codes: dict[str, list[str]] = defaultdict(list)
        self._named_units: dict[str, str] = {}
        # Each month's full names, and the month of each full or short name.
        self.month_names: dict[int, list[str]] = defaultdict(list)
        self.months: dict[str, int] = dict(grammar["short_months"])
        self._own_units, self._own_currencies = grammar.table("units"), grammar.table("currencies")
        self._own_units.setdefault("%", []).extend(grammar.table("symbols").get("%", ()))
        self._learn_units()
        self._learn_currencies()
        self._learn_months()
        self.unit, self.currency = cache(self._unit), cache(self._currency)
        # For writing an amount in figures: the symbol of each name.
        self.symbols = {
            name: sign for sign, names in reversed(self._own_currencies.items()) for name in names
        }
        self.symbols |= {name: "%" for name in self._unit_names("%") if "{0}" not in name}
        # The words after which a number is a measure.
        self.measures = set(" ".join([*self.unit_ids, *self.currency_codes, *self.symbols]).split())
        names = [*self._named_units, *(name for own in self._own_units.values() for name in own)]
        self.measures.update(name.partition(" ")[0] for name in names)
        self.measures -= grammar.words("not_measures")

    def _plain(self, text: str) -> str:
        return " ".join(_PUNCTUATION.split(self._grammar.fold(text))).strip()

    def _plain_patterns(self, locales: list[Any], width: str) -> list[tuple[str, str]]:
        """Return what each unit's patterns have besides the number, each with the unit's id."""
        found = {
            (form, unit): None
            for locale in locales
            for unit in locale["unit_patterns"]
            for form in _unit_forms(locale, unit, width).values()
        }
        # One call, since the letter rules are far quicker on one long text.
        forms = self._plain("\0".join([form for form, _ in found]).replace("{0}", "")).split("\0")
        return [(form.strip(), unit) for form, (_, unit) in zip(forms, found, strict=True) if form.strip()]

    def _learn_units(self) -> None:
        symbols = self._plain_patterns(self._with_english, "short")
        symbols += [(symbol, unit) for symbol, (unit,) in self._grammar.table("unit_symbols").items()]
        for symbol, unit in dict.fromkeys(symbols):
            if unit not in self._grammar.words("rare_units"):
                self.unit_ids[symbol].append(unit)
        for symbol, units in self.unit_ids.items():
            # CLDR also has `m` for months and `л` for years, but people mean metres and litres.
            self.unit_ids[symbol] = [unit for unit in units if unit not in _CALENDAR_UNITS] or units
        self.unit_ids = {**{symbol: [] for symbol in self._own_units}, **self.unit_ids}
        self._named_units = dict(self._plain_patterns(self._locales, "long"))

    def _cldr_names(self, unit: str, as_rate: bool = False) -> list[str]:
        """Return a unit's names, the plural first. Those that stand around a number have `{0}` for it."""
        names = []
        for locale in self._locales:
            forms = _unit_forms(locale, unit, "short") | _unit_forms(locale, unit, "long")
            plurals = (
                ["per"] * ("per" in forms)
                if as_rate
                else sorted(forms.keys() - {"per"}, key=lambda plural: (plural != "other", plural))
            )
            found = [self._plain(forms[plural]) for plural in plurals]
            names += [form.removeprefix("{0}").strip() for form in found if "{0}" in form]
        return [name for name in names if name and _PLAIN.fullmatch(name.replace("{0}", ""))]

    def _unit_names(self, symbol: str) -> list[str]:
        from_cldr = [name for unit in self.unit_ids[symbol] for name in self._cldr_names(unit)]
        return [*self._own_units.get(symbol, ()), *from_cldr]

    @cached_property
    def common_units(self) -> dict[str, list[str]]:
        """For each symbol and name of the common units, all of that unit's."""
        found: dict[str, list[str]] = {}
        for symbol in sorted(self._grammar.words("common_units") & self.unit_ids.keys()):
            forms = [symbol, *(name for name in dict.fromkeys(self._unit_names(symbol)) if "{0}" not in name)]
            found |= dict.fromkeys(forms, forms)
        return found

    def is_abbreviation(self, word: str) -> bool:
        """Whether this is a unit's symbol, and not a whole name such as `days`, which is said as written."""
        units = self.unit_ids.get(word)
        return units is not None and (len(word) == 1 or self._named_units.get(word) not in units)

    def same_unit(self, word: str) -> str:
        """Return the pattern of every name of the unit with this symbol or name, or "" if it is no unit."""
        if word in self.unit_ids:
            return any_of([word, self.unit(word).names])
        unit = self._named_units.get(word)
        return any_of(name for name in self._cldr_names(unit) if "{0}" not in name) if unit else ""

    def _unit(self, symbol: str) -> Unit:
        names = self._unit_names(symbol)
        after = [name for name in names if "{0}" not in name]
        frames = [
            name.replace(" ", "").partition("{0}")[::2] for name in dict.fromkeys(names) if "{0}" in name
        ]
        atom = choice(f"{NAMED}{unit}{NAMED}" for unit in self.unit_ids[symbol])
        rates = [name for unit in self.unit_ids[symbol] for name in self._cldr_names(unit, as_rate=True)]
        rate = either(
            self._grammar.template("per") + any_of(after), any_of(name for name in rates if "{0}" not in name)
        )
        endings = self._grammar.phrases("unit_endings")
        inflected = any_of(after) + (optional(any_of(endings)) if endings else "")
        return Unit(atom, inflected, frames, after[0] if after else symbol, rate)

    def _learn_currencies(self) -> None:
        for locale in self._with_english:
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
        from babel.localedata import LocaleDataDict

        for locale in self._locales:
            for context in ("format", "stand-alone"):
                for width in ("abbreviated", "wide"):
                    for month, written in LocaleDataDict(locale)["months"][context][width].items():
                        if not re.search("[0-9]", name := self._plain(written)):
                            self.months[name] = self.months[name[:3] if width != "wide" else name] = month
                            self.month_names[month] += [name] * (width == "wide")
