"""One short pair by word, under plain options, where setting up a batch would take most of the time."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from werdict.kernels.alignment import align_short_pair
from werdict.kernels.reading_model import AMOUNT, ASKS, CLITIC, CUE, FIGURE, HOST, VARIANT
from werdict.model.alignments import INSERTION, Alignments, Counts, Tokens
from werdict.model.corpus import Corpus, Labels, Transcripts, is_valid_text
from werdict.model.counts import Metrics, Ratio
from werdict.model.options import DEFAULT_OPTIONS, Options, with_language
from werdict.model.provenance import Provenance, fingerprint
from werdict.model.tally import Tally
from werdict.results.saved import pickled_part
from werdict.scoring.pipeline import ScoredPart, score_part
from werdict.text.language_detection import language_to_use
from werdict.text.normalizer import Normalizer, normalizer_for
from werdict.text.rules import TextOptions
from werdict.text.spoken.readers import reader_of

# Both sides together, so that an id fits in a byte.
_MOST_WORDS = 256
_MOST_CHARACTERS = 2000
_APOSTROPHE = "'"
# Restyling reads an alignment of up to this many steps whole, and otherwise its errors and their neighbours.
_WHOLE, _NEIGHBOURS = 8, 1
# The options that do no more than choose the words. Any other must have its default.
_PLAIN = {*TextOptions._fields, "replacements", "merge_compounds", "domain"}
_MOST_RULES = 64


class _Rules(NamedTuple):
    # Kept, so that no other object gets its id.
    given: Options
    options: Options
    normalizer: Normalizer
    # Of each word, where the hypothesis may be restyled.
    traits: Callable[[str], int] | None


# By the id of the given options and the language that was detected.
_known: dict[tuple[int, str | None], _Rules] = {}


def _rules_for(given: Options, reference: str) -> _Rules | None:
    """Return what these options do to a pair, or None if they ask for more than words and their alignment."""
    for name in given.model_fields_set - _PLAIN:
        if getattr(given, name) != getattr(DEFAULT_OPTIONS, name):
            return None
    key = id(given), None if given.language else language_to_use(given, [reference])
    if not (rules := _known.get(key)):
        options = with_language(given, key[1]) if key[1] else given
        traits = reader_of(options).traits if options.restyles else None
        if len(_known) >= _MOST_RULES:
            _known.clear()
        rules = _known[key] = _Rules(given, options, normalizer_for(options), traits)
    return rules


def _may_restyle(traits_of: Callable[[str], int], ref: list[str], hyp: list[str], ops: bytes) -> bool:
    """Whether the usual way could restyle words that hold no figure. It may err only toward yes."""
    if len(ops) > _WHOLE:
        start = max(len(ops) - len(ops.lstrip(b"\0")) - _NEIGHBOURS, 0)
        end = min(len(ops.rstrip(b"\0")) - len(ops) + _NEIGHBOURS, 0) or None
        ref, hyp = ref[start:end], hyp[start:end]
    # Without figures, number words matter only where there may be too many of them.
    alone = VARIANT | AMOUNT * (INSERTION in ops)
    for words, others in ((ref, hyp), (hyp, ref)):
        previous, before, starts = "", 0, f" {' '.join(others)}".replace(_APOSTROPHE, "")
        for word in words:
            traits = traits_of(word)
            if traits & alone or (before & HOST and traits & CLITIC) or (before & ASKS and traits & CUE):
                return True
            if previous and f" {previous.replace(_APOSTROPHE, '')}{word[0]}" in starts:
                return True
            previous, before = word, traits
    return False


@dataclass(eq=False)
class ShortPair:
    """A Part that holds its alignment, and leaves the rest of a report to a part scored the usual way."""

    options: Options
    metrics: Metrics
    _texts: tuple[str, str]
    _words: list[str]
    _ops: bytes
    _verify: bool
    size = 1

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return pickled_part(self)

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(Transcripts([self._texts[0]]), Transcripts([self._texts[1]]))

    @cached_property
    def alignments(self) -> Alignments:
        vocabulary, ids = np.unique(np.array(self._words, object), return_inverse=True)
        reference, hypothesis = (
            Tokens(side, np.array([0, len(side)]))
            for side in np.split(ids.astype(np.int32), [self.metrics.reference_length])
        )
        ops = np.frombuffer(self._ops, np.uint8).copy()
        counts = np.bincount(ops, minlength=4).astype(np.int32)[None]
        return Alignments(vocabulary.tolist(), reference, hypothesis, ops, np.array([0, len(ops)]), counts)

    @property
    def counts(self) -> Counts:
        return self.alignments.counts

    @cached_property
    def labels(self) -> Labels:
        return self.corpus.labels()

    @cached_property
    def _in_full(self) -> ScoredPart:
        return score_part(self.corpus, self.options, self._verify)

    @property
    def totals(self) -> Tally:
        return self._in_full.totals

    @property
    def ratios(self) -> dict[str, Ratio]:
        return self._in_full.ratios

    @property
    def analysis(self) -> Tally:
        return self._in_full.analysis

    def provenance(self) -> Provenance:
        return Provenance(fingerprint(self.corpus.reference))


def score_short_pair(reference: str, hypothesis: str, given: Options, verify: bool) -> ShortPair | None:
    """Score a pair, or return None to leave a long or restyled pair, or any fault, to the usual way."""
    if (
        not (type(reference) is type(hypothesis) is str)
        or len(both := reference + hypothesis) > _MOST_CHARACTERS
    ):
        return None
    if not is_valid_text(both) or not (rules := _rules_for(given, reference)):
        return None
    if "WERDICT_MAX_TOKENS" in os.environ or "WERDICT_MAX_WORD_LENGTH" in os.environ:
        return None
    normalizer, texts = rules.normalizer, (reference, hypothesis)
    joined = "\0".join(map(normalizer.rewrite, texts) if normalizer.rewrite else texts)
    ref, hyp = map(str.split, normalizer.normalize(joined).split("\0"))
    distinct = {*ref, *hyp}
    for rule in normalizer.context_rules:
        if any(map(rule.involves, distinct)):
            ref, hyp = rule.apply(ref), rule.apply(hyp)
            distinct = {*ref, *hyp}
    words, split = ref + hyp, len(ref)
    if len(words) > _MOST_WORDS:
        return None
    if ref == hyp:
        metrics = Metrics(split, 0, 0, 0, 1, 0)
        return ShortPair(rules.options, metrics, texts, words, bytes(split), verify)
    ids = bytes(map(dict(zip(distinct, range(_MOST_WORDS), strict=False)).__getitem__, words))
    steps, hits, substitutions, deletions, insertions = align_short_pair(ids, split)
    ops = steps.tobytes()
    if (traits := rules.traits) and (
        reduce(or_, map(traits, distinct)) & FIGURE or _may_restyle(traits, ref, hyp, ops)
    ):
        return None
    if verify and substitutions + deletions + insertions != Levenshtein.distance(ids[:split], ids[split:]):
        return None
    metrics = Metrics(hits, substitutions, deletions, insertions, 1, 1)
    return ShortPair(rules.options, metrics, texts, words, ops, verify)
