"""METEOR: the mean of nltk's score for each utterance."""

from importlib.metadata import version

import Stemmer
from nltk.translate.meteor_score import single_meteor_score

from werdict.model.tally import Tally

_NORWEGIAN = {"nb": "no", "nn": "no"}
# Scores are added as integers, because a sum of floats would depend on how the job was cut.
_SCALE = 10**12


class _Matching:
    """Stands in for nltk's stemmer and for WordNet, whose data may or may not be installed."""

    def __init__(self, language: str) -> None:
        try:
            self.stem = Stemmer.Stemmer(_NORWEGIAN.get(language, language)).stemWord
            self.label = f"exact+stem|stemmer:snowball-{language}-{version('PyStemmer')}"
        except KeyError:
            # Snowball has no stemmer for this language.
            self.stem, self.label = str, "exact"

    def synsets(self, word: str) -> list[object]:
        return []


def meteor_tally(references: list[list[str]], hypotheses: list[list[str]], language: str | None) -> Tally:
    matching = _Matching(language or "en")
    scores = [
        single_meteor_score(reference, hypothesis, preprocess=str, stemmer=matching, wordnet=matching)
        for reference, hypothesis in zip(references, hypotheses, strict=True)
        if reference or hypothesis
    ]
    return {
        "signature": {f"matching:{matching.label}|synonyms:no|nltk:{version('nltk')}": len(references)},
        "sum": sum(round(score * _SCALE) for score in scores),
        "scale": _SCALE * len(scores),
    }
