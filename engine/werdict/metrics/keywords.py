"""How well the words and phrases that matter most were recognized."""

from collections.abc import Collection, Mapping, Sequence
from math import fsum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from werdict.model.alignments import DELETION, INSERTION, Alignments, Tokens
from werdict.model.counts import ratio
from werdict.model.edits import Edits
from werdict.model.options import Options
from werdict.model.ragged import Indexes, concatenated_ranges
from werdict.model.schemas.analysis import KeywordScore
from werdict.model.tally import Tally
from werdict.text.phrase_lists import Phrases, as_tokens, job_phrases
from werdict.text.phrases import find_phrases

Keywords = Collection[str] | Mapping[str, float]
_Weights = NDArray[np.float64]
_EVERY_ROW = -1
# The weight of a token that is in no keyword, while it must be told from a keyword's.
_PLAIN = 0.0


def _weighted(keywords: Keywords) -> Mapping[str, float]:
    return keywords if isinstance(keywords, Mapping) else dict.fromkeys(keywords, 1.0)


class _Occurrences(NamedTuple):
    rows: Indexes
    starts: Indexes
    ends: Indexes
    terms: Indexes
    # For each token of the side, the weight of the heaviest keyword that it is in.
    token_weights: _Weights


class _Terms:
    """The keywords that a part may hold. Spellings that normalize alike are one term."""

    def __init__(self, vocabulary: list[str], own: Sequence[tuple[int, Keywords]], options: Options) -> None:
        self._terms: dict[tuple[int, ...], int] = {}
        self._weights: dict[tuple[int, int], float] = {}
        shared = _weighted(options.keywords)
        texts = list(shared)
        for place, phrase in job_phrases(texts, options).within(vocabulary).items():
            self._add(_EVERY_ROW, phrase, shared[texts[place]])
        texts = list(dict.fromkeys(text for _, keywords in own for text in keywords))
        phrases = {texts[place]: ids for place, ids in Phrases(texts, options).within(vocabulary).items()}
        for row, keywords in own:
            for text in keywords:
                if text in phrases:
                    self._add(row, phrases[text], self._own_weight(keywords, text, phrases[text]))
        self.names = [" ".join(vocabulary[token] for token in phrase) for phrase in self._terms]

    def _own_weight(self, keywords: Keywords, text: str, phrase: tuple[int, ...]) -> float:
        if isinstance(keywords, Mapping):
            return float(keywords[text])
        return self._weights.get((_EVERY_ROW, self._terms.get(phrase, -1)), 1.0)

    def _add(self, row: int, phrase: tuple[int, ...], weight: float) -> None:
        key = row, self._terms.setdefault(phrase, len(self._terms))
        self._weights[key] = max(weight, self._weights.get(key, _PLAIN))

    def find(self, side: Tokens) -> _Occurrences:
        matches = find_phrases(side, as_tokens(list(self._terms)), overlapping=True)
        weights = np.array(
            [
                self._weights.get((row, term)) or self._weights.get((_EVERY_ROW, term), _PLAIN)
                for row, term in zip(matches.rows.tolist(), matches.phrases.tolist(), strict=True)
            ]
        )
        listed = weights != _PLAIN
        rows, starts, ends, terms = (column[listed] for column in matches)
        token_weights = np.full(len(side.ids), _PLAIN)
        np.maximum.at(
            token_weights,
            concatenated_ranges(starts, ends - starts),
            np.repeat(weights[listed], ends - starts),
        )
        return _Occurrences(rows, starts, ends, terms, token_weights)


def _hit_terms(alignments: Alignments, edits: Edits, ref: _Occurrences, hyp: _Occurrences) -> Indexes:
    """The term of each occurrence that both sides have in the same steps, with no error among them."""
    ref_steps, hyp_steps = (np.flatnonzero(alignments.ops != absent) for absent in (INSERTION, DELETION))
    firsts, lasts = ref_steps[ref.starts], ref_steps[ref.ends - 1]
    whole = np.searchsorted(edits.steps, firsts) == np.searchsorted(edits.steps, lasts, "right")
    size = len(alignments.ops)
    in_both = np.isin(ref.terms * size + firsts, hyp.terms * size + hyp_steps[hyp.starts])
    terms: Indexes = ref.terms[whole & in_both]
    return terms


def _by_weight(weights: _Weights) -> dict[str, int]:
    """Counts, because a sum of floats would depend on how the job was cut."""
    levels, counts = np.unique(weights, return_counts=True)
    return dict(zip(map(repr, levels.tolist()), counts.tolist(), strict=True))


def keyword_tallies(
    alignments: Alignments, edits: Edits, own: Sequence[tuple[int, Keywords]], options: Options
) -> tuple[Tally, Tally]:
    """The totals, and the figures for each term. `own` holds rows with their own keywords."""
    terms = _Terms(alignments.vocabulary, own, options)
    ref, hyp = terms.find(alignments.reference), terms.find(alignments.hypothesis)
    hits = _hit_terms(alignments, edits, ref, hyp)
    # One more entry, for the errors that have no token on that side.
    ref_weights = np.append(ref.token_weights, _PLAIN)[
        np.where(edits.inserted, -1, edits.reference_positions)
    ]
    hyp_weights = np.append(hyp.token_weights, _PLAIN)[
        np.where(edits.deleted, -1, edits.hypothesis_positions)
    ]
    on_keywords = np.where(edits.inserted, hyp_weights, ref_weights) != _PLAIN
    costs = np.maximum(
        np.where(ref_weights == _PLAIN, ~edits.inserted, ref_weights),
        np.where(hyp_weights == _PLAIN, ~edits.deleted, hyp_weights),
    )
    plain = ref.token_weights == _PLAIN
    totals = {
        "reference_count": len(ref.terms),
        "hypothesis_count": len(hyp.terms),
        "hits": len(hits),
        "keyword_words": int(np.count_nonzero(~plain)),
        "keyword_errors": int(np.count_nonzero(on_keywords)),
        "other_words": int(np.count_nonzero(plain)),
        "other_errors": int(np.count_nonzero(~on_keywords)),
        "words_by_weight": _by_weight(np.where(plain, 1, ref.token_weights)),
        "errors_by_weight": _by_weight(costs),
    }
    return totals, _by_term(terms.names, ref, hyp, hits)


def _by_term(names: list[str], ref: _Occurrences, hyp: _Occurrences, hits: Indexes) -> Tally:
    rows: dict[int, set[int]] = {}
    for side in (ref, hyp):
        for term, row in zip(side.terms.tolist(), side.rows.tolist(), strict=True):
            rows.setdefault(term, set()).add(row)
    counts = [np.bincount(terms, minlength=len(names)).tolist() for terms in (ref.terms, hyp.terms, hits)]
    return {
        names[term]: {
            "reference_count": counts[0][term],
            "hypothesis_count": counts[1][term],
            "hits": counts[2][term],
            "rows": sorted(found),
        }
        for term, found in rows.items()
    }


def _score(keyword: str, tally: Tally) -> KeywordScore:
    ref, hyp, hits = tally["reference_count"], tally["hypothesis_count"], tally["hits"]
    return {
        "keyword": keyword,
        "reference_count": ref,
        "hypothesis_count": hyp,
        "hits": hits,
        "recall": ratio(hits, ref),
        "precision": ratio(hits, hyp),
        "f1": ratio(2 * hits, ref + hyp),
    }


def keyword_metrics(totals: Tally) -> dict[str, float | None]:
    errors, words = (
        fsum(float(weight) * count for weight, count in totals[name].items())
        for name in ("errors_by_weight", "words_by_weight")
    )
    overall = _score("", totals)
    return {
        "b_wer": ratio(totals["keyword_errors"], totals["keyword_words"]),
        "u_wer": ratio(totals["other_errors"], totals["other_words"]),
        "weighted_wer": ratio(errors, words),
        "keyword_recall": overall["recall"],
        "keyword_precision": overall["precision"],
        "keyword_f1": overall["f1"],
    }


def keyword_scores(tally: Tally) -> list[KeywordScore]:
    """Those with the most misses and false alarms first."""
    return sorted(
        (_score(keyword, found) for keyword, found in tally.items()),
        key=lambda one: (2 * one["hits"] - one["reference_count"] - one["hypothesis_count"], one["keyword"]),
    )
