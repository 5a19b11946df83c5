"""One short pair under the default options, where setting up a batch would take most of the time."""

import os
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Levenshtein

from werdict.kernels.alignment import align_short_pair
from werdict.kernels.table import Ops
from werdict.model.alignments import Alignments, Counts, Tokens
from werdict.model.corpus import Corpus, Labels, Transcripts, is_valid_text
from werdict.model.counts import Metrics, Ratio
from werdict.model.options import DEFAULT_OPTIONS
from werdict.model.provenance import Provenance, fingerprint
from werdict.model.tally import Tally
from werdict.results.result import Result
from werdict.results.saved import pickled_part
from werdict.scoring.pipeline import ScoredPart, score_part
from werdict.text.normalizer import normalizer_for

# Both sides together, so that an id fits in a byte.
_MOST_WORDS = 256
_MOST_CHARACTERS = 2000
_normalize = normalizer_for(DEFAULT_OPTIONS).normalize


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
    """Score a pair, or return None to leave a long pair, bad text or a failed check to the usual way."""
    text = f"{reference}\0{hypothesis}"
    if len(text) > _MOST_CHARACTERS or not is_valid_text(reference + hypothesis):
        return None
    ref, _, hyp = _normalize(text).partition("\0")
    words = ref.split()
    split = len(words)
    words += hyp.split()
    if len(words) > _MOST_WORDS or "WERDICT_MAX_TOKENS" in os.environ:
        return None
    ids = bytes(map(words.index, words))
    ops, hits, substitutions, deletions, insertions = align_short_pair(ids, split)
    errors = substitutions + deletions + insertions
    if verify and errors != Levenshtein.distance(ids[:split], ids[split:]):
        return None
    part = _ShortPair((reference, hypothesis), words, split, ops, verify)
    result = Result(DEFAULT_OPTIONS, (part,), part.provenance)
    result.metrics = Metrics(hits, substitutions, deletions, insertions, 1, int(errors > 0))
    return result
