"""What the restyling kernels ask of the text rules: each word's traits, and each snippet's readings."""

import re
from functools import cached_property, lru_cache
from itertools import repeat

import numpy as np

from werdict.kernels.reading_model import FACING_WORDS, FIGURE, HARMLESS, NEGATION, NUMBER, PREFIX, REFERENCE
from werdict.kernels.snippets import LONGEST_WORD
from werdict.kernels.windows import Traits
from werdict.model.languages import language_of, primary_language, writes_decimal_comma
from werdict.model.options import Options
from werdict.text.spoken.amounts import Amounts
from werdict.text.spoken.figures import HAS_FIGURES
from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.number_words import NumberWords
from werdict.text.spoken.patterns import AS_SPACING, PUNCTUATION, VALUE, Reading, as_records
from werdict.text.spoken.spelled import SpelledFinder, roman_numerals
from werdict.text.spoken.words import Variants

_REMEMBERED_WORDS, _REMEMBERED_SNIPPETS = 200_000, 50_000
_CONTROL = re.compile(r"[\0-\x1f]")
_NUMBER = re.compile(r"[0-9]+(?:[.,:/][0-9]+)*")
_PLAIN_FIGURES = re.compile(r"-?[$€£]?[0-9][0-9.,]{0,30}%?")
_LATIN = re.compile("[a-z]")
_AMOUNT = ord("#")


def _lower(text: str) -> str:
    """Lower the case without moving any byte."""
    lowered = text.lower()
    return (
        lowered
        if text.isascii() or (len(lowered), len(lowered.encode())) == (len(text), len(text.encode()))
        else text
    )


class CompoundReader:
    """For `merge_compounds`: words may be joined, unless that changes a number or a negation."""

    def __init__(self, language: str, decimal_comma: bool) -> None:
        self._grammar, self._decimal_comma = Grammar(language), decimal_comma
        self.free_spacing: bool = self._grammar["free_spacing"]
        self._guards = dict.fromkeys(self._grammar.words("negating_prefixes"), PREFIX)
        self.negations = frozenset(self._grammar.fold(language_of(language).negations).split())
        self._guards |= dict.fromkeys(self.negations, NEGATION)
        for word in self._grammar.words("harmless_joins"):
            self._guards[word] = self._guards.get(word, 0) | HARMLESS
        # Every job asks about the same few words and amounts.
        self.traits = lru_cache(_REMEMBERED_WORDS)(self._traits)
        self.records = lru_cache(_REMEMBERED_SNIPPETS)(self._records)

    def traits_of(self, words: list[str]) -> Traits:
        """Return the traits of each word, except those of glue."""
        return np.fromiter(map(self.traits, words), np.uint16, len(words))

    def glue_of(self, words: list[str]) -> Traits:
        """Return each word's traits as glue. They are apart from the others, since they load CLDR's units."""
        return np.zeros(len(words), np.uint16)

    def _traits(self, word: str) -> int:
        if _PLAIN_FIGURES.fullmatch(word):
            return FIGURE
        if len(word) > LONGEST_WORD // 4 or _CONTROL.search(word):
            return 0
        plain = _lower(word).rstrip(PUNCTUATION)
        traits = NEGATION if plain.endswith("n't") else self._guards.get(plain, 0)
        return traits | FIGURE * bool(HAS_FIGURES.search(word)) | self._style_traits(plain)

    def _style_traits(self, word: str) -> int:
        return 0

    def _records(self, snippet: bytes) -> bytes:
        text = snippet[2:].decode()
        return as_records(text, self._readings(text, snippet[0], snippet[1] == _AMOUNT))

    def _readings(self, text: str, side: int, is_amount: bool) -> list[Reading]:
        return [(*number.span(), number[0] + VALUE, AS_SPACING) for number in _NUMBER.finditer(text)]


class SpokenReader(CompoundReader):
    """For `spoken`: every way of writing the same speech. CLDR is loaded when it is first needed."""

    def __init__(self, language: str, decimal_comma: bool) -> None:
        super().__init__(language, decimal_comma)
        grammar = self._grammar
        self._variants, self._number_words = Variants(grammar), grammar.words("number_words")
        self._mixes_english: bool = grammar["mixes_english"]
        # Like figures, these are read as part of an amount even where both sides have the number in words.
        self._short_forms = grammar.words("common_units").union(roman_numerals(grammar))
        self._notable = self._short_forms.union(self._guards, self._number_words)

    @cached_property
    def _english(self) -> Variants:
        return Variants(Grammar("en"))

    @cached_property
    def _numbers(self) -> NumberWords:
        return NumberWords(self._grammar)

    @cached_property
    def _finder(self) -> SpelledFinder:
        return SpelledFinder(self._grammar, self._numbers)

    @cached_property
    def amounts(self) -> Amounts:
        return Amounts(self._grammar, self._numbers, self._finder, self._decimal_comma)

    def traits_of(self, words: list[str]) -> Traits:
        # Few words of plain lower-case letters have any traits, and those are quickly picked out.
        notable = self._variants.candidates(words).union(
            self._notable.intersection(words),
            [word for word in words if not (word.isalpha() and word.islower())],
            () if self._number_words else self._finder.candidates(words),
            filter(str.isascii, words) if self._mixes_english else (),
        )
        traits = dict(zip(notable, map(self.traits, notable), strict=True))
        return np.fromiter(map(traits.get, words, repeat(0)), np.uint16, len(words))

    def glue_of(self, words: list[str]) -> Traits:
        plain = self._grammar.simplify(" ".join(words).lower()).split(" ")
        traits = map(self.amounts.glue.get, map(str.rstrip, plain, repeat(PUNCTUATION)), repeat(0))
        return np.fromiter(traits, np.uint16, len(words))

    def usual_spelling(self, word: str) -> str:
        """Return the one spelling and script that a word shares with its other ones."""
        return self._variants_for(word).usual_spelling(word)

    def _variants_for(self, text: str) -> Variants:
        return (
            self._english
            if self._mixes_english and text.isascii() and _LATIN.search(text)
            else self._variants
        )

    def _style_traits(self, word: str) -> int:
        traits = self._variants_for(word).traits(word) | FIGURE * (word in self._short_forms)
        if self._number_words:
            return traits | NUMBER * (word.removesuffix("'s").partition("-")[0] in self._number_words)
        return traits | self._finder.traits(self._grammar.simplify(word))

    def _readings(self, text: str, side: int, is_amount: bool) -> list[Reading]:
        plain = _lower(text)
        if is_amount:
            return self.amounts.readings(
                self._grammar.simplify(plain), side != REFERENCE, side == FACING_WORDS
            )
        return self._variants_for(plain).readings(text, plain.rstrip(PUNCTUATION), side != REFERENCE)


@lru_cache(32)
def _reader(tag: str, restyles: bool) -> CompoundReader:
    return (SpokenReader if restyles else CompoundReader)(
        primary_language(tag) or "en", writes_decimal_comma(tag)
    )


def reader_of(options: Options) -> CompoundReader:
    """Return the reader for a job's language and normalizer."""
    return _reader(options.language or "en", options.traits.restyles)
