"""BLEU and chrF. Counts of n-grams add, so each part takes its own, and sacrebleu scores their sum."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU, MAX_NGRAM_ORDER
from sacrebleu.metrics.chrf import CHRF

from werdict.model.alignments import Alignments, Tokens
from werdict.model.ragged import concatenated_ranges, distinct, encode, offsets_of
from werdict.model.tally import Tally

NgramMetric = Literal["bleu", "chrf"]
_Integers = NDArray[np.int64]
_BLEU_ORDERS = range(1, MAX_NGRAM_ORDER + 1)
_CHRF_ORDERS = range(1, CHRF.CHAR_ORDER + 1)


@cache
def _scorer(name: NgramMetric) -> Metric:
    # It has no signature until it has seen how many references an utterance has.
    return (BLEU if name == "bleu" else CHRF)(references=[[""]])


def _statistic_names(name: NgramMetric) -> list[str]:
    """In sacrebleu's order."""
    if name == "chrf":
        figures = ("hypothesis", "reference", "matches")
        return [f"{figure}_{order}" for order in _CHRF_ORDERS for figure in figures]
    by_order = [f"{figure}_{order}" for figure in ("matches", "hypothesis") for order in _BLEU_ORDERS]
    return ["hypothesis_length", "reference_length", *by_order]


def _split(alignments: Alignments, split: Callable[[str], Iterable[str]]) -> Tokens:
    """The references and then the hypotheses, with each word split into the metric's own tokens."""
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
    """For each order, how many n-grams the two sides of the same utterance have in common."""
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


def _in_common(first: _Integers, second: _Integers) -> int:
    """A value counts as often as both hold it."""
    if not len(first):
        return 0
    (values, counts), (others, other_counts) = (
        np.unique(side, return_counts=True) for side in (first, second)
    )
    places = np.searchsorted(values, others).clip(max=len(values) - 1)
    return int(np.minimum(counts[places], other_counts)[values[places] == others].sum())


def _bleu_statistics(alignments: Alignments) -> list[int]:
    # No rule of sacrebleu's tokenizer looks across a space.
    both = _split(alignments, lambda word: _scorer("bleu")._preprocess_segment(word).split())
    ref, hyp = np.diff(both.offsets).reshape(2, -1)
    totals = [int((hyp - order + 1).clip(0).sum()) for order in _BLEU_ORDERS]
    return [int(hyp.sum()), int(ref.sum()), *_matches(both, _BLEU_ORDERS), *totals]


def _chrf_statistics(alignments: Alignments) -> list[int]:
    both = _split(alignments, lambda word: "".join(word.split()))
    statistics = []
    for order, matches in zip(_CHRF_ORDERS, _matches(both, _CHRF_ORDERS), strict=True):
        ref, hyp = (np.diff(both.offsets).reshape(2, -1) - order + 1).clip(0)
        # sacrebleu counts a hypothesis's n-grams only where the reference has one of that order.
        statistics += [int(hyp[ref > 0].sum()), int(ref.sum()), matches]
    return statistics


def ngram_tally(name: NgramMetric, alignments: Alignments) -> Tally:
    """Of alignments by word."""
    statistics = (_bleu_statistics if name == "bleu" else _chrf_statistics)(alignments)
    return {
        "signature": {str(_scorer(name).get_signature()): len(alignments)},
        **dict(zip(_statistic_names(name), statistics, strict=True)),
    }


def ngram_score(name: NgramMetric, tally: Tally) -> float | None:
    """From 0 to 100, which rounding would let a perfect BLEU pass."""
    if not tally["reference_length" if name == "bleu" else "reference_1"]:
        return None
    score: float = (
        _scorer(name)._compute_score_from_stats([tally[key] for key in _statistic_names(name)]).score
    )
    return min(score, 100.0)
