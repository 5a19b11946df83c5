"""Read number words in any language that CLDR can spell numbers in.

CLDR spells the numbers below 100, the hundreds and the powers of ten, in every gender and case. Those are the
morphemes, and one arithmetic puts them together, with or without spaces.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from werdict.text.spoken.grammar import Grammar

_POWERS = [10**exponent for exponent in (2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 15, 16, 18, 20, 21)]
# A factor, and the power of ten that it multiplies.
_MULTIPLES = [
    (factor, power) for power in _POWERS for factor in (range(1, 10) if power <= 1000 else (1, 2, 5))
]
# What is added to a multiple, to see how CLDR joins the two.
_REST = 17
_FIGURES = re.compile(r" ?([1-9][0-9]{0,3})(?![0-9]|[.,:/][0-9])")
_DIGIT = re.compile("[0-9]")
_SILENT = str.maketrans("-\u2011,", "   ", "\xad\u200b")
# The key under which a node of the trie lists the morphemes that end there.
_ENDS = ""
_MOST_STEPS, _LONGEST_MORPHEME = 400, 80


class Morpheme(NamedTuple):
    value: int
    is_ordinal: bool = False
    # Whether it multiplies what precedes it.
    is_scale: bool = False
    # What it has beyond the number, as the `s` of `eighties`.
    tail: str = ""
    in_figures: bool = False


# The morphemes that start at each place of one text, with their ends, as far as they have been looked up.
Morphemes = dict[int, list[tuple[int, Morpheme]]]

_CONNECTOR, _ARTICLE = Morpheme(-1), Morpheme(-2)
# These stand on a path for no morpheme yet, and for a connector that follows a power of ten.
_START, _SCALE_CONNECTOR = Morpheme(-3), Morpheme(-4)


class Number(NamedTuple):
    """A number that was read from a known start."""

    end: int
    value: int
    is_ordinal: bool
    has_figures: bool
    tail: str


# A term is a value, and the bound on what may be added after it.
_Terms = tuple[tuple[int, int], ...]
_term_value = itemgetter(0)


def _extended(terms: _Terms, value: int, is_scale: bool) -> _Terms | None:
    """Return the terms with one more morpheme, or None if no number goes on like that."""
    room = 0
    if is_scale:
        factor, room = 0, value
        while terms and terms[-1][0] <= value and terms[-1][1] < value:
            factor, terms = factor + terms[-1][0], terms[:-1]
        value *= factor or 1
    elif value >= 100:
        room = 10 ** (len(str(value)) - 1)
    return (*terms, (value, room)) if not terms or 0 < value < terms[-1][1] else None


def _load_engine(language: str) -> Any:
    """Return CLDR's rules for spelling numbers, or None if it has none."""
    from unicode_rbnf import RbnfEngine

    try:
        engine: Any = RbnfEngine.for_language(language)
    except ValueError:
        return None
    iterate = engine.iter_format_number

    @lru_cache(20_000)
    def spell(number: int | str, rules: str) -> tuple[str]:
        return ("".join(iterate(number, rules)),)

    # The engine calls itself for each part of a number, and the same small parts come up in all of them.
    engine.iter_format_number = lambda number, ruleset_name, tolerance=None: spell(number, ruleset_name)
    return engine


class NumberWords:
    """Reads and spells the numbers of one language."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._clipped = grammar, grammar["clipped_numbers"]
        self._trie: dict[str, Any] = {}
        # The words that CLDR writes numbers with, and the cardinal names of each power of ten.
        self.pieces: set[str] = set()
        self.scales: dict[int, list[str]] = {}
        # The first three letters of each morpheme.
        self.beginnings: set[str] = set()
        self._respellings = [
            (re.compile(grammar.fold(old)), grammar.fold(new)) for old, new in grammar["respellings"]
        ]
        languages = (grammar["number_rules"] or [grammar.language]) + ["en"] * grammar["mixes_english"]
        self._engines = list(filter(None, map(_load_engine, languages)))
        for connector in grammar.phrases("connectors"):
            self._add(connector, _CONNECTOR)
        for article in grammar.phrases("article"):
            self._add(article, _ARTICLE)
        for key, is_ordinal in (("cardinals", False), ("ordinals", True)):
            for word, (entry,) in grammar.table(key).items():
                tail = entry.lstrip("0123456789")
                value = int(entry.removesuffix(tail))
                self._add(word, Morpheme(value, is_ordinal, value in _POWERS, tail))
        self._learn_cldr()
        self.pieces -= {*grammar.phrases("connectors"), *grammar.phrases("article")} - set(self.spell(1))

    def _spell(self, engine: Any, rules: str, numbers: Iterable[int | str]) -> list[str]:
        """Return each number's words, or "" where the rules have none."""
        from unicode_rbnf.engine import RbnfError

        texts: list[str] = []
        for number in numbers:
            try:
                texts += engine.iter_format_number(number, rules)
            except (RbnfError, RecursionError):
                texts.append("")
        # One call, since the letter rules are far quicker on one long text.
        folded = self._grammar.fold("\0".join(texts).translate(_SILENT))
        return [" ".join(text.split()) for text in folded.split("\0")]

    def _in_letters(self, engine: Any, rules: str, numbers: list[Any]) -> dict[int | str, str]:
        """Return each number's words, or "" where CLDR falls back on figures."""
        texts = self._spell(engine, rules, numbers)
        return {
            number: "" if _DIGIT.search(text) else text for number, text in zip(numbers, texts, strict=True)
        }

    def spell(self, number: int | str, rules: str = "spellout-numbering") -> list[str]:
        """Return a number's words under one of CLDR's rule sets, or none."""
        return self._spell(self._engines[0], rules, [number])[0].split() if self._engines else []

    def words_for_mark(self, figures: str) -> list[str]:
        """Return what CLDR says for the sign in "-7" or the decimal mark in "7.7"."""
        found = []
        for engine in self._engines:
            for name in engine.rulesets:
                if "spellout-cardinal" in name and (said := self._in_letters(engine, name, [7, figures]))[7]:
                    found.append(said[figures].replace(said[7], "").strip())
        return [words for words in dict.fromkeys(found) if words and not self._values(words)]

    def _learn_cldr(self) -> None:
        """Learn the morphemes from the way that each of CLDR's rule sets spells a sample of numbers."""
        rule_sets = [
            (engine, name, "ordinal" in name)
            for engine in self._engines
            for name, rules in engine.rulesets.items()
            if name.startswith("spellout")
            and not rules.is_private
            and not name.endswith(("year", "days", "latn", "verbose"))
        ]
        small = [
            (text, number, is_ordinal)
            for engine, name, is_ordinal in rule_sets
            for number, text in enumerate(self._in_letters(engine, name, list(range(100))).values())
        ]
        for text, number, is_ordinal in dict.fromkeys(small):
            self._add(text, Morpheme(number, is_ordinal))
        multiples = [factor * power for factor, power in _MULTIPLES]
        joined = [multiple + _REST for multiple in multiples if multiple < 10_000]
        # Genders and cases share most of their forms.
        seen: set[tuple[str, bool]] = set()
        # Cardinals come first, since ordinals are built on them.
        for engine, name, is_ordinal in sorted(rule_sets, key=lambda rule_set: rule_set[2]):
            said = self._in_letters(engine, name, multiples if is_ordinal else [*multiples, *joined, _REST])
            for factor, power in _MULTIPLES:
                if (said[factor * power], is_ordinal) not in seen:
                    seen.add((said[factor * power], is_ordinal))
                    self._learn_multiple(said[factor * power], factor, power, is_ordinal)
                if factor == 9 and not is_ordinal:
                    self._learn_joints(said, power)

    def _values(self, text: str) -> set[tuple[int, bool]]:
        """Return each value that a whole text can be read as so far, and whether it is an ordinal."""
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

    def _learn_joints(self, said: dict[int | str, str], power: int) -> None:
        """Learn the form that a hundred or a thousand takes before more digits, and the word between them."""
        for factor in range(1, 10):
            text, rest = said[factor * power + _REST], said[_REST]
            if rest and text.endswith(rest) and not self._values(text):
                head = text.removesuffix(rest).strip()
                self.pieces.update(head.split())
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
            self.beginnings.add(form.replace(" ", "")[:3])
            node = self._trie
            for character in form.replace(" ", ""):
                node = node.setdefault(character, {})
            if morpheme not in node.setdefault(_ENDS, []):
                node[_ENDS].append(morpheme)
                if morpheme.is_scale and not (morpheme.is_ordinal or morpheme.tail):
                    self.scales.setdefault(morpheme.value, []).append(form)

    def morphemes(self, text: str, start: int) -> list[tuple[int, Morpheme]]:
        """Return each morpheme that starts here, with its end."""
        found, node, end = [], self._trie, start
        for character in text[start : start + _LONGEST_MORPHEME]:
            end += 1
            if character in node:
                node = node[character]
                if _ENDS in node:
                    found += [(end, morpheme) for morpheme in node[_ENDS]]
            elif character not in " -":
                break
        return found

    def read(self, text: str, start: int, known: Morphemes | None = None) -> list[Number]:
        """Return every number that starts here, the shorter ones too. Figures may stand for its parts."""
        found: dict[Number, None] = {}
        known = {} if known is None else known
        # Where a path has reached, its terms, its last morpheme, and whether it has figures.
        paths: list[tuple[int, _Terms, Morpheme, bool]] = [(start, (), _START, False)]
        for _ in range(_MOST_STEPS):
            if not paths:
                break
            place, terms, last, had_figures = paths.pop()
            if (steps := known.get(place)) is None:
                steps = known[place] = self._morphemes_or_figures(text, place)
            for end, morpheme in steps:
                added, is_ordinal, is_scale, tail, in_figures = morpheme
                if added < 0:
                    if morpheme is _ARTICLE and not terms:
                        paths.append((end, ((1, 0),), morpheme, False))
                    elif morpheme is _CONNECTOR and terms and terms[-1][1]:
                        joint = _SCALE_CONNECTOR if last.is_scale else morpheme
                        paths.append((end, terms, joint, had_figures))
                    continue
                # `2 million 500` is one number, but `100 5` is two.
                if in_figures and had_figures and not (last.is_scale or last is _SCALE_CONNECTOR):
                    continue
                if last.is_ordinal and (is_scale or not is_ordinal):
                    continue
                if (longer := _extended(terms, added, is_scale)) is None:
                    continue
                value, has_figures = sum(map(_term_value, longer)), had_figures or in_figures
                if self._clipped and last.is_scale and added < 10:
                    # 一百五 is 150.
                    value += added * (last.value // 10 - 1)
                found[Number(end, value, is_ordinal, has_figures, tail)] = None
                if value and not tail and end < len(text):
                    paths.append((end, longer, morpheme, has_figures))
        return list(found)

    def _morphemes_or_figures(self, text: str, start: int) -> list[tuple[int, Morpheme]]:
        if found := self.morphemes(text, start):
            return found
        figures = _FIGURES.match(text, start)
        return [(figures.end(), Morpheme(int(figures[1]), in_figures=True))] if figures else []
