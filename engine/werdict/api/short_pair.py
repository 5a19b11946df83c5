"""One short pair by word, under plain options, where setting up a batch would take most of the time."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from werdict.alignment.restyling import choose_changes
from werdict.kernels.interning import PADDING
from werdict.kernels.restyling import KIND
from werdict.kernels.short_pair import MOST_WORDS, PairCounts, Restyling, align_short_pair
from werdict.kernels.table import Ops
from werdict.kernels.windows import HAS_AMOUNTS
from werdict.model.alignments import Alignments, Tokens
from werdict.model.corpus import is_valid_text
from werdict.model.environment import environment_limits
from werdict.model.options import DEFAULT_OPTIONS, Options, with_language
from werdict.text.boundaries import boundary_classes
from werdict.text.language_detection import language_to_use
from werdict.text.normalizer import Normalizer, normalizer_for
from werdict.text.rules import TextOptions
from werdict.text.spoken.readers import CompoundReader, reader_of

_MOST_CHARACTERS = 2000
# The options that do no more than choose the words. Any other must have its default.
PLAIN_OPTIONS = {*TextOptions._fields, "replacements", "merge_compounds", "domain"}
_MOST_RULES, _REMEMBERED_WORDS = 16, 30_000
_CLASSES = boundary_classes()


class _WordTraits(dict[str, str]):
    """Each word's traits as two characters of 7 bits, with the eighth bit set if a context rule involves it.

    A dict answers more quickly than an `lru_cache`, and strings are joined more quickly than bytes.
    """

    def __init__(self, normalizer: Normalizer, reader: CompoundReader | None) -> None:
        self._rules, self._reader = normalizer.context_rules, reader

    def __missing__(self, word: str) -> str:
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        high, low = divmod(self._reader.traits(word) if self._reader else 0, 128)
        is_involved = any(rule.involves(word) for rule in self._rules)
        found = self[word] = chr(low + 128 * is_involved) + chr(high)
        return found


_traits_under = lru_cache(_MOST_RULES)(_WordTraits)


class _Rules(NamedTuple):
    # Kept, so that no other object gets its id.
    given: Options
    options: Options
    normalizer: Normalizer
    # None unless the hypothesis may be restyled.
    reader: CompoundReader | None
    # None if no rule asks for any.
    traits: Callable[[str], str] | None


class Aligned(NamedTuple):
    """A short pair's hits, substitutions, deletions and insertions, and what they came from."""

    counts: PairCounts
    options: Options
    # Of both sides, end to end. None if the hypothesis was restyled.
    words: list[str] | None
    # None if all are hits.
    ops: Ops | None

    def alignments(self) -> Alignments | None:
        (hits, substitutions, deletions, _), words = self.counts, self.words
        if words is None:
            return None
        vocabulary, ids = np.unique(np.array(words, object), return_inverse=True)
        reference, hypothesis = (
            Tokens(side, np.array([0, len(side)]))
            for side in np.split(ids.astype(np.int32), [hits + substitutions + deletions])
        )
        ops = np.zeros(hits, np.uint8) if self.ops is None else self.ops
        offsets, counts = np.array([0, len(ops)]), np.array([self.counts], np.int32)
        return Alignments(vocabulary.tolist(), reference, hypothesis, ops, offsets, counts)


# By the id of the given options, with the language if that had to be detected.
_known: dict[int | tuple[int, str], _Rules] = {}


def _rules_for(given: Options, reference: str) -> _Rules | None:
    """Return what these options do to a pair, or None if they ask for more than words and their alignment."""
    for name in given.model_fields_set - PLAIN_OPTIONS:
        if getattr(given, name) != getattr(DEFAULT_OPTIONS, name):
            return None
    language = language_to_use(given, [reference])
    if rules := _known.get(key := (id(given), language) if language else id(given)):
        return rules
    options = with_language(given, language) if language else given
    normalizer, reader = normalizer_for(options), reader_of(options) if options.restyles else None
    if len(_known) >= _MOST_RULES:
        _known.clear()
    traits = _traits_under(normalizer, reader).__getitem__ if reader or normalizer.context_rules else None
    rules = _known[key] = _Rules(given, options, normalizer, reader, traits)
    return rules


def _normalized(rules: _Rules, reference: str, hypothesis: str) -> tuple[list[str], list[str], bytes]:
    """Return the words of each side, and the traits of all of them if the sides differ."""
    normalizer, traits_of = rules.normalizer, rules.traits
    if normalizer.rewrite:
        reference, hypothesis = normalizer.rewrite(reference), normalizer.rewrite(hypothesis)
    reference, hypothesis = normalizer.normalize(f"{reference}\0{hypothesis}").split("\0")
    ref = reference.split()
    hyp = ref if reference == hypothesis else hypothesis.split()
    if not traits_of:
        return ref, hyp, b""
    traits = "".join(map(traits_of, ref if hyp is ref else ref + hyp))
    if not traits.isascii():
        for rule in normalizer.context_rules:
            ref, hyp = rule.apply(ref), rule.apply(hyp)
        traits = "".join(map(traits_of, ref + hyp))
    return ref, hyp, traits.encode("latin-1") if rules.reader else b""


def _align(ref: list[str], hyp: list[str], traits: bytes) -> tuple[Ops, PairCounts, Restyling | None]:
    return align_short_pair(f"{' '.join(ref)}\0{' '.join(hyp)}\0{PADDING}".encode(), traits, _CLASSES)


def _restyle(reader: CompoundReader, words: list[str], found: Restyling) -> list[str] | None:
    """Return both sides' words with the hypothesis in the reference's style, or None if it is so already."""
    windows, ids, spellings, starts, traits = found
    if any(windows[:, HAS_AMOUNTS].tolist()):
        traits |= reader.glue_of(list(dict.fromkeys(words)))
    table, changes = choose_changes(reader, windows, ids, ids, spellings, starts, traits)
    if not changes:
        return None
    restyled = words.copy()
    for (start, stop), change in zip(table[::-1, :KIND].tolist(), reversed(changes), strict=True):
        restyled[start:stop] = change.split()
    return restyled


def align_pair(reference: str, hypothesis: str, given: Options, verify: bool) -> Aligned | None:
    """Align a pair, or return None to leave a long one, other options or any fault to the usual way."""
    if not (type(reference) is type(hypothesis) is str):
        return None
    both, limits = reference + hypothesis, environment_limits()
    if not len(both) <= _MOST_CHARACTERS <= limits.max_word_length or limits.max_tokens < MOST_WORDS:
        return None
    if not is_valid_text(both) or not (rules := _known.get(id(given)) or _rules_for(given, reference)):
        return None
    ref, hyp, traits = _normalized(rules, reference, hypothesis)
    if len(words := ref + hyp) > MOST_WORDS:
        return None
    if ref == hyp:
        return Aligned((len(ref), 0, 0, 0), rules.options, words, None)
    ops, counts, found = _align(ref, hyp, traits)
    if restyled := found and rules.reader and _restyle(rules.reader, words, found):
        if len(restyled) > MOST_WORDS:
            return None
        hyp = restyled[len(ref) :]
        ops, counts, _ = _align(ref, hyp, b"")
    hits, substitutions, deletions, insertions = counts
    if verify and (
        substitutions + deletions + insertions != Levenshtein.distance(ref, hyp)
        or hits + substitutions + deletions != len(ref)
        or hits + substitutions + insertions != len(hyp)
    ):
        return None
    return Aligned(counts, rules.options, None if restyled else words, ops)
