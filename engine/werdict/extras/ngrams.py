"""BLEU and chrF. sacrebleu reduces each utterance to counts of n-grams, and those add."""

from typing import Literal

from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from werdict.tally import Tally

NgramMetric = Literal["bleu", "chrf"]


def _scorer(name: NgramMetric) -> Metric:
    # `force` only silences a warning about text that looks tokenized.
    return BLEU(force=True) if name == "bleu" else CHRF()


def _statistic_names(name: NgramMetric) -> list[str]:
    """In sacrebleu's order."""
    if name == "chrf":
        orders = range(1, CHRF.CHAR_ORDER + 1)
        return [f"{figure}_{order}" for order in orders for figure in ("hypothesis", "reference", "matches")]
    by_order = [f"{figure}_{order}" for figure in ("matches", "hypothesis") for order in range(1, 5)]
    return ["hypothesis_length", "reference_length", *by_order]


def ngram_tally(name: NgramMetric, references: list[list[str]], hypotheses: list[list[str]]) -> Tally:
    scorer = _scorer(name)
    # An utterance at a time, or sacrebleu would hold the n-grams of them all.
    rows = [
        scorer._extract_corpus_statistics([" ".join(hypothesis)], [[" ".join(reference)]])[0]
        for reference, hypothesis in zip(references, hypotheses, strict=True)
    ]
    return {
        "signature": {str(scorer.get_signature()): len(rows)},
        **dict(zip(_statistic_names(name), map(sum, zip(*rows, strict=True)), strict=True)),
    }


def ngram_score(name: NgramMetric, tally: Tally) -> float | None:
    """From 0 to 100, which rounding would let a perfect BLEU pass."""
    if not tally["reference_length" if name == "bleu" else "reference_1"]:
        return None
    score: float = (
        _scorer(name)._compute_score_from_stats([tally[key] for key in _statistic_names(name)]).score
    )
    return min(score, 100.0)
