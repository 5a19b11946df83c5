"""METEOR: the mean of nltk's score for each utterance."""

from importlib.metadata import version
from importlib.util import find_spec
from itertools import pairwise

import numpy as np

from werdict.errors import MissingExtraError
from werdict.metrics.base import LivePart, Measurement, Metric
from werdict.model.alignments import Tokens
from werdict.model.corpus import Corpus
from werdict.model.counts import Ratio, ratio
from werdict.model.languages import language_of
from werdict.model.limits import Limits
from werdict.model.options import Options
from werdict.model.tally import Tally

# Scores are added as integers, because a sum of floats would depend on how the job was cut.
_SCALE = 10**12


class _Matching:
    """Stands in for nltk's stemmer and for WordNet, whose data may or may not be installed."""

    def __init__(self, language: str) -> None:
        import Stemmer

        try:
            self.stem = Stemmer.Stemmer(language_of(language).stemmer or language).stemWord
            self.label = f"exact+stem|stemmer:snowball-{language}-{version('PyStemmer')}"
        except KeyError:
            # Snowball has no stemmer for this language.
            self.stem, self.label = str, "exact"

    def synsets(self, word: str) -> list[object]:
        return []


def _words(vocabulary: list[str], side: Tokens) -> list[list[str]]:
    words = list(map(vocabulary.__getitem__, side.ids.tolist()))
    return [list(filter(None, words[start:end])) for start, end in pairwise(side.offsets.tolist())]


def _require_extra() -> None:
    if not (find_spec("nltk") and find_spec("Stemmer")):
        raise MissingExtraError("meteor", "METEOR", "options.extra_metrics")


class Meteor(Metric):
    """METEOR. Its libraries are imported late, because a stored score must open without the extra."""

    def validate(self, corpus: Corpus, options: Options, limits: Limits) -> None:
        _require_extra()

    def measure(self, part: LivePart) -> Measurement:
        # A worker may lack what the API has.
        _require_extra()
        from nltk.translate.meteor_score import single_meteor_score

        alignments = part.in_unit("word").alignments
        matching = _Matching(part.options.primary_language or "en")
        sides = (
            _words(alignments.vocabulary, side) for side in (alignments.reference, alignments.hypothesis)
        )
        scores, counted = np.zeros((2, part.size))
        for row, (ref, hyp) in enumerate(zip(*sides, strict=True)):
            if ref or hyp:
                scores[row] = single_meteor_score(
                    ref, hyp, preprocess=str, stemmer=matching, wordnet=matching
                )
                counted[row] = 1
        totals = {
            "signature": {f"matching:{matching.label}|synonyms:no|nltk:{version('nltk')}": part.size},
            "sum": sum(round(score * _SCALE) for score in scores.tolist()),
            "scale": _SCALE * int(counted.sum()),
        }
        return Measurement(totals, {"meteor": Ratio(scores, counted)})

    def values(self, totals: Tally) -> dict[str, float | None]:
        return {"meteor": ratio(totals["sum"], totals["scale"])}
