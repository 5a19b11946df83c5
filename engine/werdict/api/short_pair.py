"""One short pair under the default options, where setting up a batch would take most of the time."""

import os
from functools import cache, cached_property

import numpy as np
from rapidfuzz.distance import Levenshtein

from werdict.kernels.alignment import align_short_pair
from werdict.kernels.reading_model import AMOUNT, ASKS, CLITIC, CUE, FIGURE, HOST, VARIANT
from werdict.kernels.table import Ops
from werdict.model.alignments import Alignments, Counts, Tokens
from werdict.model.corpus import Corpus, Labels, Transcripts, is_valid_text
from werdict.model.counts import Metrics, Ratio
from werdict.model.options import DEFAULT_OPTIONS, Options, with_language
from werdict.model.provenance import Provenance, fingerprint
from werdict.model.tally import Tally
from werdict.results.result import Result
from werdict.results.saved import pickled_part
from werdict.scoring.pipeline import ScoredPart, score_part
from werdict.text.language_detection import detect_language
from werdict.text.normalizer import Normalizer, normalizer_for
from werdict.text.spoken.readers import reader_of

# Both sides together, so that an id fits in a byte.
_MOST_WORDS = 256
_MOST_CHARACTERS = 2000
_APOSTROPHE = "'"


@cache
def _rules(language: str) -> tuple[Options, Normalizer]:
    options = with_language(DEFAULT_OPTIONS, language)
    return options, normalizer_for(options)


def _may_restyle(options: Options, ref: list[str], hyp: list[str], inserts: bool) -> bool:
    """Whether the usual way could find a window to restyle. It may err only toward yes."""
    # Without figures, number words matter only where there may be too many of them.
    traits_of, alone = reader_of(options).traits, VARIANT | (AMOUNT if inserts else FIGURE)
    for words, others in ((ref, hyp), (hyp, ref)):
        previous, before, starts = "", 0, f" {' '.join(others)}".replace("'", "")
        for word in words:
            traits = traits_of(word)
            if traits & alone or (before & HOST and traits & CLITIC) or (before & ASKS and traits & CUE):
                return True
            if previous and f" {previous.replace(_APOSTROPHE, '')}{word[0]}" in starts:
                return True
            previous, before = word, traits
    return False


class _ShortPair:
    """A Part that holds its alignment, and leaves the rest of a report to a part scored the usual way."""

    size = 1

    def __init__(self, texts: tuple[str, str], words: list[str], split: int, ops: Ops, verify: bool) -> None:
        self._texts, self._words, self._split, self._ops, self._verify = texts, words, split, ops, verify

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return pickled_part(self)

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(Transcripts([self._texts[0]]), Transcripts([self._texts[1]]))

    @cached_property
    def alignments(self) -> Alignments:
        vocabulary, ids = np.unique(np.array(self._words, object), return_inverse=True)
        reference, hypothesis = (
            Tokens(side, np.array([0, len(side)])) for side in np.split(ids.astype(np.int32), [self._split])
        )
        ops = self._ops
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
        return score_part(self.corpus, DEFAULT_OPTIONS, self._verify)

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


def score_short_pair(reference: str, hypothesis: str, verify: bool) -> Result | None:
    """Score a pair, or return None to leave a long or restyled pair, or any fault, to the usual way."""
    text = f"{reference}\0{hypothesis}"
    if len(text) > _MOST_CHARACTERS or not is_valid_text(reference + hypothesis):
        return None
    options, normalizer = _rules(detect_language([reference]) or "en")
    ref, hyp = map(str.split, normalizer.normalize(text).split("\0"))
    for rule in normalizer.context_rules:
        ref, hyp = rule.apply(ref), rule.apply(hyp)
    words, split = ref + hyp, len(ref)
    if len(words) > _MOST_WORDS or "WERDICT_MAX_TOKENS" in os.environ:
        return None
    ids = bytes(map(words.index, words))
    ops, hits, substitutions, deletions, insertions = align_short_pair(ids, split)
    errors = substitutions + deletions + insertions
    if errors and _may_restyle(options, ref, hyp, insertions > 0):
        return None
    if verify and errors != Levenshtein.distance(ids[:split], ids[split:]):
        return None
    part = _ShortPair((reference, hypothesis), words, split, ops, verify)
    result = Result(options, (part,), part.provenance)
    result.metrics = Metrics(hits, substitutions, deletions, insertions, 1, int(errors > 0))
    return result
