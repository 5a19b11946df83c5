"""What the restyling kernels ask of the text rules: each word's traits, and each snippet's readings."""

import re
from functools import cached_property, lru_cache

from werdict.kernels import reading_model
from werdict.kernels.reading_model import CUE, FIGURE, HARMLESS, NEGATION, NUMBER, PREFIX
from werdict.kernels.windows import LONGEST_WORD
from werdict.model.languages import language_of, primary_language, writes_decimal_comma
from werdict.model.options import Options
from werdict.text.spoken.amounts import HAS_FIGURES, Amounts
from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.patterns import VALUE, Reading, as_records
from werdict.text.spoken.words import Variants

_REMEMBERED_WORDS, _REMEMBERED_SNIPPETS = 200_000, 50_000
_CONTROL = re.compile(r"[\0-\x1f]")
_NUMBER = re.compile(r"[0-9]+(?:[.,:/][0-9]+)*")
_PUNCTUATION = '.,;:?!…")'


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
        self._negations = frozenset(self._grammar.fold(language_of(language).negations).split())
        # These are asked about the same few words and amounts by every job.
        self.traits = lru_cache(_REMEMBERED_WORDS)(self._traits)
        self.is_glue = lru_cache(_REMEMBERED_WORDS)(self._is_glue)
        self.records = lru_cache(_REMEMBERED_SNIPPETS)(self._records)

    @cached_property
    def _guards(self) -> dict[str, int]:
        guards = dict.fromkeys(self._grammar.words("negating_prefixes"), PREFIX)
        guards |= dict.fromkeys(self._negations, NEGATION)
        return guards | {
            word: guards.get(word, 0) | HARMLESS for word in self._grammar.words("harmless_joins")
        }

    def _is_glue(self, word: str) -> bool:
        return False

    def _traits(self, word: str) -> int:
        if len(word) > LONGEST_WORD // 4 or _CONTROL.search(word):
            return 0
        plain = _lower(word).rstrip(_PUNCTUATION)
        traits = NEGATION if plain.endswith("n't") else self._guards.get(plain, 0)
        return traits | FIGURE * bool(HAS_FIGURES.search(word)) | self._other_traits(plain)

    def _other_traits(self, word: str) -> int:
        return 0

    def _records(self, snippet: bytes) -> bytes:
        text = snippet[2:].decode()
        return as_records(text, self._readings(text, snippet[0], snippet[1] == ord("#")))

    def _readings(self, text: str, side: int, is_amount: bool) -> list[Reading]:
        return [Reading(*number.span(), number[0] + VALUE, "spacing") for number in _NUMBER.finditer(text)]


class SpokenReader(CompoundReader):
    """For `spoken`: every way of writing the same speech."""

    def __init__(self, language: str, decimal_comma: bool) -> None:
        super().__init__(language, decimal_comma)
        self._variants, self._amounts = Variants(self._grammar), Amounts(self._grammar)
        self._number_words = self._grammar.words("number_words")
        self._notable = self._variants.notable.union(self._guards, self._amounts.roman, self._number_words)

    def _traits(self, word: str) -> int:
        # Nearly all of a new vocabulary ends here, where a language lists its number words.
        is_plain = self._number_words and word.isalpha() and word.isascii() and word.islower()
        if is_plain and word not in self._notable and not self._variants.may_respell(word):
            return CUE if self._variants.is_cue(word) else 0
        return super()._traits(word)

    def _is_glue(self, word: str) -> bool:
        return self._grammar.simplify(_lower(word)).rstrip(_PUNCTUATION) in self._amounts.glue

    def _other_traits(self, word: str) -> int:
        is_number = word and self._amounts.is_number_word(self._grammar.simplify(word))
        return self._variants.traits(word) | FIGURE * (word in self._amounts.roman) | NUMBER * bool(is_number)

    def _readings(self, text: str, side: int, is_amount: bool) -> list[Reading]:
        rewrites, plain = side != reading_model.REFERENCE, _lower(text)
        if not is_amount:
            return list(self._variants.readings(text, plain.rstrip(_PUNCTUATION), rewrites))
        into_words = side == reading_model.FACING_WORDS
        return self._amounts.readings(
            self._grammar.simplify(plain), self._decimal_comma, rewrites, into_words
        )


@lru_cache(32)
def _reader(tag: str, restyles: bool) -> CompoundReader:
    return (SpokenReader if restyles else CompoundReader)(
        primary_language(tag) or "en", writes_decimal_comma(tag)
    )


def reader_of(options: Options) -> CompoundReader:
    return _reader(options.language or "en", options.traits.restyles)
