"""BLEU and chrF. Counts of n-grams add, so each part takes its own, and sacrebleu scores their sum."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np
from sacrebleu.metrics.bleu import BLEU, MAX_NGRAM_ORDER
from sacrebleu.metrics.chrf import CHRF

from werdict.metrics.base import LivePart, Measurement, Metric
from werdict.model.alignments import Alignments, Tokens
from werdict.model.ragged import Integers, concatenated_ranges, distinct, encode, offsets_of
from werdict.model.tally import Tally

_BLEU_ORDERS = range(1, MAX_NGRAM_ORDER + 1)
_CHRF_ORDERS = range(1, CHRF.CHAR_ORDER + 1)


def _split(alignments: Alignments, split: Callable[[str], Iterable[str]]) -> Tokens:
    """Return the references and then the hypotheses, with each word split into the metric's own tokens."""
    reference, hypothesis = alignments.reference, alignments.hypothesis
    words = np.concatenate([reference.ids, hypothesis.ids])
    used = distinct(words)
    pieces = [list(split(alignments.vocabulary[word])) for word in used]
    every = list(chain.from_iterable(pieces))
    sizes = np.zeros(len(alignments.vocabulary), np.int64)
    sizes[used] = list(map(len, pieces))
    ids = encode(every, list(set(every))).astype(np.int32)[
        concatenated_ranges(offsets_of(sizes)[words], sizes[words])
    ]
    first_words = np.append(reference.offsets, hypothesis.offsets[1:] + len(reference.ids))
    return Tokens(ids, offsets_of(sizes[words])[first_words])


def _matches(both: Tokens, orders: range) -> Iterator[int]:
    """Yield, for each order, how many n-grams the two sides of the same utterance have in common."""
    lengths, base = np.diff(both.offsets), int(both.ids.max(initial=0)) + 1
    utterances = len(lengths) // 2
    # An n-gram's key has its utterance and then its tokens as digits.
    keys = np.repeat(np.arange(len(lengths)) % utterances, lengths)
    ids = np.append(both.ids, np.zeros(len(orders), np.int32))
    room = np.repeat(both.offsets[1:], lengths) - np.arange(len(keys))
    ref, hyp = slice(both.offsets[utterances]), slice(both.offsets[utterances], None)
    for order in orders:
        if (int(keys.max(initial=0)) + 1) * base > np.iinfo(np.int64).max:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * base + ids[order - 1 :][: len(keys)]
        yield _in_common(*(keys[side][room[side] >= order] for side in (ref, hyp)))


def _in_common(first: Integers, second: Integers) -> int:
    """Return the size of the intersection of two multisets."""
    if not len(first):
        return 0
    (values, counts), (others, other_counts) = (
        np.unique(side, return_counts=True) for side in (first, second)
    )
    places = np.searchsorted(values, others).clip(max=len(values) - 1)
    return int(np.minimum(counts[places], other_counts)[values[places] == others].sum())


class _NgramMetric(Metric):
    name: str
    # A scorer has no signature until it has seen how many references an utterance has.
    scorer: BLEU | CHRF
    # In sacrebleu's order.
    statistic_names: tuple[str, ...]
    length_name: str

    def statistics(self, alignments: Alignments) -> list[int]:
        raise NotImplementedError

    def measure(self, part: LivePart) -> Measurement:
        statistics = zip(self.statistic_names, self.statistics(part.in_unit("word").alignments), strict=True)
        return Measurement({"signature": {str(self.scorer.get_signature()): part.size}, **dict(statistics)})

    def values(self, totals: Tally) -> dict[str, float | None]:
        if not totals[self.length_name]:
            return {self.name: None}
        # Its public calls take only text. pyproject.toml bounds the version for this one.
        score = self.scorer._compute_score_from_stats([totals[name] for name in self.statistic_names]).score
        # Rounding would let a perfect BLEU pass 100.
        return {self.name: min(score, 100.0)}


class Bleu(_NgramMetric):
    name, length_name = "bleu", "reference_length"
    scorer: BLEU = BLEU(references=[[""]])
    statistic_names = (
        "hypothesis_length",
        "reference_length",
        *(f"{figure}_{order}" for figure in ("matches", "hypothesis") for order in _BLEU_ORDERS),
    )

    def statistics(self, alignments: Alignments) -> list[int]:
        # No rule of sacrebleu's tokenizer looks across a space.
        both = _split(alignments, lambda word: self.scorer.tokenizer(word).split())
        ref, hyp = np.diff(both.offsets).reshape(2, -1)
        totals = [int((hyp - order + 1).clip(0).sum()) for order in _BLEU_ORDERS]
        return [int(hyp.sum()), int(ref.sum()), *_matches(both, _BLEU_ORDERS), *totals]

    def warnings(self, totals: Tally) -> Iterator[str]:
        if not totals["hypothesis_4"]:
            yield "No hypothesis has four words, so BLEU is 0 however good they are."


class Chrf(_NgramMetric):
    name, length_name = "chrf", "reference_1"
    scorer = CHRF(references=[[""]])
    statistic_names = tuple(
        f"{figure}_{order}" for order in _CHRF_ORDERS for figure in ("hypothesis", "reference", "matches")
    )

    def statistics(self, alignments: Alignments) -> list[int]:
        both = _split(alignments, lambda word: "".join(word.split()))
        statistics = []
        for order, matches in zip(_CHRF_ORDERS, _matches(both, _CHRF_ORDERS), strict=True):
            ref, hyp = (np.diff(both.offsets).reshape(2, -1) - order + 1).clip(0)
            # sacrebleu counts a hypothesis's n-grams only where the reference has one of that order.
            statistics += [int(hyp[ref > 0].sum()), int(ref.sum()), matches]
        return statistics
