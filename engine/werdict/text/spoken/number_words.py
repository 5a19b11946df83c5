"""Read number words in any language that CLDR can spell numbers in.

CLDR spells the numbers below 100, the hundreds and the powers of ten, in every gender and case. Those are the
morphemes, and one arithmetic puts them together, with or without spaces.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from werdict.text.spoken.grammar import Grammar

_POWERS = [10**exponent for exponent in (2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 15, 16, 18, 20, 21)]
_FIGURES = re.compile(r"[1-9][0-9]{0,3}(?![0-9]|[.,:/][0-9])")
_SILENT = str.maketrans("-\u2011,", "   ", "\xad\u200b")
# The key under which a node of the trie lists the morphemes that end there.
_ENDS = ""
_MOST_STEPS = 400


class Morpheme(NamedTuple):
    value: int
    is_ordinal: bool = False
    # Whether it multiplies what precedes it.
    is_scale: bool = False
    # What it has beyond the number, as the `s` of `eighties`.
    tail: str = ""


# The last stands on a path for a connector that follows a power of ten.
_CONNECTOR, _ARTICLE, _SCALE_CONNECTOR = Morpheme(-1), Morpheme(-2), Morpheme(-3)


class Number(NamedTuple):
    end: int
    value: int
    is_ordinal: bool
    has_figures: bool
    tail: str


# A term is a value, and the bound on what may be added after it.
_Terms = tuple[tuple[int, int], ...]


def _extended(terms: _Terms, morpheme: Morpheme) -> _Terms | None:
    """Return the terms with one more morpheme, or None if no number goes on like that."""
    value, room = morpheme.value, 0
    if morpheme.is_scale:
        factor, room = 0, value
        while terms and terms[-1][0] <= value and terms[-1][1] < value:
            factor, terms = factor + terms[-1][0], terms[:-1]
        value *= factor or 1
    elif value >= 100:
        room = 10 ** (len(str(value)) - 1)
    return (*terms, (value, room)) if not terms or 0 < value < terms[-1][1] else None


class NumberWords:
    def __init__(self, grammar: Grammar) -> None:
        from unicode_rbnf import RbnfEngine

        self._grammar, self._clipped = grammar, grammar["clipped_numbers"]
        self._trie: dict[str, Any] = {}
        # The words that CLDR writes numbers with, and the cardinal names of each power of ten.
        self.pieces: set[str] = set()
        self.scales: dict[int, list[str]] = {}
        self._respellings = [
            (re.compile(grammar.fold(old)), grammar.fold(new)) for old, new in grammar["respellings"]
        ]
        names = grammar["number_rules"] or [grammar.language]
        self._engines = [
            RbnfEngine.for_language(n) for n in names if n in RbnfEngine.get_supported_languages()
        ]
        for connector in grammar.phrases("connectors"):
            self._add(connector, _CONNECTOR)
        for article in grammar.phrases("article"):
            self._add(article, _ARTICLE)
        for key, is_ordinal in (("cardinals", False), ("ordinals", True)):
            for word, (entry,) in grammar.table(key).items():
                value, tail = int(entry.rstrip("s")), entry.lstrip("0123456789")
                self._add(word, Morpheme(value, is_ordinal, value in _POWERS, tail))
        self._learn_cldr()
        self.pieces -= {*grammar.phrases("connectors"), *grammar.phrases("article")} - set(self.spell(1))

    def _spell(self, engine: Any, rules: str, number: int | str) -> str:
        from unicode_rbnf.engine import RbnfError

        try:
            text = "".join(engine.iter_format_number(number, ruleset_name=rules))
        except (RbnfError, RecursionError):
            return ""
        return " ".join(self._grammar.fold(text.translate(_SILENT)).split())

    def _in_letters(self, engine: Any, rules: str, number: int | str) -> str:
        """Return a number's words, or nothing where CLDR falls back on figures."""
        text = self._spell(engine, rules, number)
        return "" if re.search("[0-9]", text) else text

    def spell(self, number: int | str, rules: str = "spellout-numbering") -> list[str]:
        """Return a number's words under one of CLDR's rule sets, or none."""
        return self._spell(self._engines[0], rules, number).split() if self._engines else []

    def words_beside_seven(self, figures: str) -> list[str]:
        """Return what CLDR says for the sign or mark in figures whose digits are all 7."""
        found = []
        for engine in self._engines:
            for name in engine.rulesets:
                if "spellout-cardinal" in name and (seven := self._in_letters(engine, name, 7)):
                    found.append(self._in_letters(engine, name, figures).replace(seven, "").strip())
        return [words for words in dict.fromkeys(found) if words and not self._values(words)]

    def _learn_cldr(self) -> None:
        rule_sets = [
            (engine, name, "ordinal" in name)
            for engine in self._engines
            for name, rules in engine.rulesets.items()
            if name.startswith("spellout")
            and not rules.is_private
            and not name.endswith(("year", "days", "latn"))
        ]
        for engine, name, is_ordinal in rule_sets:
            for number in range(100):
                self._add(self._in_letters(engine, name, number), Morpheme(number, is_ordinal))
        # Cardinals come first, since ordinals are built on them.
        for engine, name, is_ordinal in sorted(rule_sets, key=lambda rule_set: rule_set[2]):
            spell = partial(self._in_letters, engine, name)
            for power in _POWERS:
                for factor in range(1, 10) if power <= 1000 else (1, 2, 5):
                    self._learn_multiple(spell(factor * power), factor, power, is_ordinal)
                if power <= 1000 and not is_ordinal:
                    self._learn_joint(spell, power)

    def _values(self, text: str) -> set[tuple[int, bool]]:
        return {(one.value, one.is_ordinal) for one in self.read(text, 0) if one.end == len(text)}

    def _learn_multiple(self, text: str, factor: int, power: int, is_ordinal: bool) -> None:
        if not text or any(ordinal == is_ordinal for _, ordinal in self._values(text)):
            return
        # What follows the factor is the name of the power.
        ends = [one.end for one in self.read(text, 0) if one.value == factor and not one.is_ordinal]
        if ends and max(ends) < len(text):
            spaced = [end for end in ends if text[end] == " "]
            self._add(text[max(spaced or ends) :].strip(), Morpheme(power, is_ordinal, True))
        else:
            self._add(text, Morpheme(factor * power, is_ordinal, factor == 1))

    def _learn_joint(self, spell: Callable[[int], str], power: int) -> None:
        """Learn the form that a hundred or a thousand takes before more digits, and the word between them."""
        for factor in range(1, 10):
            text, rest = spell(factor * power + 17), spell(17)
            if rest and text.endswith(rest) and not self._values(text):
                head = text.removesuffix(rest).strip()
                known = [one.end for one in self.read(head, 0) if one.value == factor * power]
                if known:
                    self._add(head[max(known) :].strip(), _CONNECTOR)
                else:
                    self._learn_multiple(head, factor, power, False)

    def _add(self, text: str, morpheme: Morpheme) -> None:
        forms = {text} - {""}
        for old, new in self._respellings:
            forms |= {old.sub(new, form) for form in forms}
        for form in sorted(forms):
            self.pieces.update(form.split())
            node = self._trie
            for character in form.replace(" ", ""):
                node = node.setdefault(character, {})
            if morpheme not in node.setdefault(_ENDS, []):
                node[_ENDS].append(morpheme)
                if morpheme.is_scale and not (morpheme.is_ordinal or morpheme.tail):
                    self.scales.setdefault(morpheme.value, []).append(form)

    def morphemes(self, text: str, start: int) -> Iterator[tuple[int, Morpheme]]:
        """Yield each morpheme that starts here, with its end."""
        node: Any = self._trie
        for place in range(start, len(text)):
            if (character := text[place]) not in " -":
                if (node := node.get(character)) is None:
                    return
                for morpheme in node.get(_ENDS, ()):
                    yield place + 1, morpheme

    def read(self, text: str, start: int) -> list[Number]:
        """Return every number that starts here, the shorter ones too. Figures may stand for its parts."""
        found: list[Number] = []
        # Where a path has reached, its terms, its last morpheme, and whether it has figures.
        paths: list[tuple[int, _Terms, Morpheme | None, bool]] = [(start, (), None, False)]
        for _ in range(_MOST_STEPS):
            if not paths:
                break
            place, terms, last, had_figures = paths.pop()
            figures = _FIGURES.match(text, place + text.startswith(" ", place))
            # `2 million 500` is one number, but `100 5` is two.
            if figures and had_figures and not (last and (last.is_scale or last is _SCALE_CONNECTOR)):
                continue
            steps = [(figures.end(), Morpheme(int(figures[0])))] if figures else self.morphemes(text, place)
            for end, morpheme in steps:
                if morpheme.value < 0:
                    if morpheme is _ARTICLE and not terms:
                        paths.append((end, ((1, 0),), morpheme, False))
                    elif morpheme is _CONNECTOR and terms and terms[-1][1]:
                        joint = _SCALE_CONNECTOR if last and last.is_scale else morpheme
                        paths.append((end, terms, joint, had_figures))
                    continue
                if last and last.is_ordinal and (morpheme.is_scale or not morpheme.is_ordinal):
                    continue
                if (longer := _extended(terms, morpheme)) is None:
                    continue
                value, has_figures = sum([term for term, _ in longer]), had_figures or figures is not None
                if self._clipped and last and last.is_scale and morpheme.value < 10:
                    # 一百五 is 150.
                    value += morpheme.value * (last.value // 10 - 1)
                found.append(Number(end, value, morpheme.is_ordinal, has_figures, morpheme.tail))
                if value and not morpheme.tail:
                    paths.append((end, longer, morpheme, has_figures))
        return list(dict.fromkeys(found))
