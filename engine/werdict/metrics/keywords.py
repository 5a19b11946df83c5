"""How well the words and phrases that matter most were recognized."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from math import fsum
from typing import Any, NamedTuple

import numpy as np

from werdict.metrics.base import LivePart, Measurement, Metric
from werdict.metrics.detection import detection_quotients, detection_score, worst_first
from werdict.model.alignments import DELETION, INSERTION, Alignments, Tokens
from werdict.model.counts import Ratio, ratio
from werdict.model.edits import Edits
from werdict.model.listed_order import in_listed_order
from werdict.model.options import Options
from werdict.model.ragged import Floats, Indexes, Mask, concatenated_ranges, item_rows, row_sums
from werdict.model.schemas.analysis import KeywordScore
from werdict.model.tally import Tally
from werdict.text.normalizer import normalizer_for
from werdict.text.phrase_lists import Phrases, as_tokens, job_phrases
from werdict.text.phrases import find_phrases
from werdict.text.scripts import join_words

Keywords = Collection[str] | Mapping[str, float]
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
    token_weights: Floats


class _KeywordTable:
    """The keywords that a part may hold. Spellings that normalize alike are one term."""

    def __init__(self, vocabulary: list[str], own: Sequence[tuple[int, Keywords]], options: Options) -> None:
        self._terms: dict[tuple[int, ...], int] = {}
        # Other ways to write a term.
        self._styles: dict[tuple[int, ...], int] = {}
        self._weights: dict[tuple[int, int], float] = {}
        shared = _weighted(options.keywords)
        texts = list(shared)
        listed = job_phrases(texts, options)
        for place, phrase in listed.within(vocabulary).items():
            self._add(_EVERY_ROW, phrase, shared[texts[place]])
        texts = list(dict.fromkeys(text for _, keywords in own for text in keywords))
        phrases = {texts[place]: ids for place, ids in Phrases(texts, options).within(vocabulary).items()}
        for row, keywords in own:
            for text in keywords:
                if text in phrases:
                    self._add(row, phrases[text], self._own_weight(keywords, text, phrases[text]))
        self.names = [" ".join(vocabulary[token] for token in phrase) for phrase in self._terms]
        if shared and options.traits.restyles:
            self._add_other_styles(listed, list(shared.values()), vocabulary, options)

    def _add_other_styles(
        self, listed: Phrases, weights: list[float], vocabulary: list[str], options: Options
    ) -> None:
        """Let the job's keywords be found in the style of the references. A listed form stays itself."""
        # Here, so that reading a stored analysis does not load numba.
        from werdict.text.spoken.phrase_styles import other_styles

        terms = {name: term for term, name in enumerate(self.names)}
        for place, name, phrase in other_styles(listed, options, vocabulary):
            if (_EVERY_ROW, self._terms.get(phrase, -1)) not in self._weights:
                term = terms.setdefault(name, len(terms))
                self._styles.setdefault(phrase, term)
                self._weights[_EVERY_ROW, term] = max(
                    weights[place], self._weights.get((_EVERY_ROW, term), _PLAIN)
                )
        self.names = list(terms)

    def _own_weight(self, keywords: Keywords, text: str, phrase: tuple[int, ...]) -> float:
        if isinstance(keywords, Mapping):
            return float(keywords[text])
        return self._weights.get((_EVERY_ROW, self._terms.get(phrase, -1)), 1.0)

    def _add(self, row: int, phrase: tuple[int, ...], weight: float) -> None:
        key = row, self._terms.setdefault(phrase, len(self._terms))
        self._weights[key] = max(weight, self._weights.get(key, _PLAIN))

    def find(self, side: Tokens) -> _Occurrences:
        phrases = self._terms | self._styles
        matches = find_phrases(side, as_tokens(list(phrases)), overlapping=True)
        matches = matches._replace(phrases=np.array(list(phrases.values()), np.int64)[matches.phrases])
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


def _hits(alignments: Alignments, edits: Edits, ref: _Occurrences, hyp: _Occurrences) -> Mask:
    """Mark the reference's occurrences that the hypothesis has in the same steps, with no error."""
    ref_steps, hyp_steps = (np.flatnonzero(alignments.ops != absent) for absent in (INSERTION, DELETION))
    firsts, lasts = ref_steps[ref.starts], ref_steps[ref.ends - 1]
    whole = np.searchsorted(edits.steps, firsts) == np.searchsorted(edits.steps, lasts, "right")
    size = len(alignments.ops)
    in_both = np.isin(ref.terms * size + firsts, hyp.terms * size + hyp_steps[hyp.starts])
    hits: Mask = whole & in_both
    return hits


def _by_weight(weights: Floats) -> dict[str, int]:
    """Count the tokens of each weight, because a sum of floats would depend on how the job was cut."""
    levels, counts = np.unique(weights, return_counts=True)
    return dict(zip(map(repr, levels.tolist()), counts.tolist(), strict=True))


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


def _quotients(counts: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Return each output's numerator and denominator, from a job's counts or from arrays of them."""
    return {
        "b_wer": (counts["keyword_errors"], counts["keyword_words"]),
        "u_wer": (counts["other_errors"], counts["other_words"]),
        **detection_quotients(counts, "keyword_"),
    }


class KeywordMetrics(Metric):
    # Keywords that cover a text many times over show only when they are looked for.
    may_refuse = True

    def measure(self, part: LivePart) -> Measurement:
        by_word, corpus = part.in_unit("word"), part.corpus
        # Another speaker's word must not break a phrase.
        alignments = in_listed_order(by_word.alignments)
        edits = by_word.edits if alignments is by_word.alignments else Edits(alignments)
        sides = (corpus.reference.keywords or (), corpus.hypothesis.keywords or ())
        own = [(row, keywords) for side in sides for row, keywords in enumerate(side) if keywords]
        terms = _KeywordTable(alignments.vocabulary, own, part.options)
        ref, hyp = terms.find(alignments.reference), terms.find(alignments.hypothesis)
        hits = _hits(alignments, edits, ref, hyp)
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
        weights, offsets = np.where(plain, 1, ref.token_weights), alignments.reference.offsets
        counts = {
            name: np.bincount(rows, minlength=part.size)
            for name, rows in {
                "reference_count": ref.rows,
                "hypothesis_count": hyp.rows,
                "hits": ref.rows[hits],
                "keyword_errors": edits.rows[on_keywords],
                "other_errors": edits.rows[~on_keywords],
            }.items()
        } | {"keyword_words": row_sums(~plain, offsets), "other_words": row_sums(plain, offsets)}
        ratios = {name: Ratio(*terms) for name, terms in _quotients(counts).items()}
        weighted_words = np.bincount(item_rows(offsets), weights, part.size)
        ratios["weighted_wer"] = Ratio(np.bincount(edits.rows, costs, part.size), weighted_words)
        totals: Tally = {name: int(column.sum()) for name, column in counts.items()}
        totals |= {"words_by_weight": _by_weight(weights), "errors_by_weight": _by_weight(costs)}
        return Measurement(totals, ratios, _by_term(terms.names, ref, hyp, ref.terms[hits]))

    def values(self, totals: Tally) -> dict[str, float | None]:
        errors, words = (
            fsum(float(weight) * count for weight, count in totals[name].items())
            for name in ("errors_by_weight", "words_by_weight")
        )
        return {name: ratio(*terms) for name, terms in _quotients(totals).items()} | {
            "weighted_wer": ratio(errors, words)
        }

    def warnings(self, totals: Tally) -> Iterator[str]:
        if not totals["reference_count"]:
            yield "No keyword occurs in the references, so keyword recall and B-WER are undefined."

    def entries(self, analysis: Tally) -> list[KeywordScore]:
        return [
            {"keyword": join_words(name.split(" ")), **detection_score(analysis[name])}
            for name in worst_first(analysis)
        ]

    def absent_entries(self, analysis: Tally, options: Options) -> Iterator[KeywordScore]:
        seen, normalizer = set(analysis), normalizer_for(options)
        nothing = detection_score({"reference_count": 0, "hypothesis_count": 0, "hits": 0})
        for keyword in options.keywords:
            words = normalizer.words(keyword) or [keyword]
            if (name := " ".join(words)) not in seen:
                seen.add(name)
                yield {"keyword": join_words(words), **nothing}
