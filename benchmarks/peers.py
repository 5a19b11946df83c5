"""Each scorer as a function from two lists of texts to the total number of errors."""

from collections.abc import Callable
from functools import partial

import edlib
import fastwer
import jiwer
import kaldialign
import werpy
import werx
from rapidfuzz.distance import Levenshtein
from whisper_normalizer.english import EnglishTextNormalizer

import werdict

Scorer = Callable[[list[str], list[str]], int]


def _werdict(references: list[str], hypotheses: list[str], **options: object) -> int:
    return werdict.score(references, hypotheses, **options).metrics.errors


def _jiwer(references: list[str], hypotheses: list[str], unit: str) -> int:
    output = (jiwer.process_words if unit == "word" else jiwer.process_characters)(references, hypotheses)
    return output.substitutions + output.deletions + output.insertions


def _rapidfuzz(references: list[str], hypotheses: list[str], unit: str, hint: int | None) -> int:
    pairs = zip(references, hypotheses, strict=True)
    if unit == "word":
        return sum(
            len(Levenshtein.editops(said.split(), heard.split(), score_hint=hint)) for said, heard in pairs
        )
    return sum(len(Levenshtein.editops(said, heard, score_hint=hint)) for said, heard in pairs)


def _edlib(references: list[str], hypotheses: list[str]) -> int:
    pairs = zip(references, hypotheses, strict=True)
    return sum(edlib.align(said, heard, task="path")["editDistance"] for said, heard in pairs)


def _from_rate(rate: Callable[[list[str], list[str]], float], length: int) -> Scorer:
    return lambda references, hypotheses: round(rate(references, hypotheses) * length)


def _fastwer(references: list[str], hypotheses: list[str], unit: str) -> float:
    return fastwer.score(hypotheses, references, char_level=unit == "character") / 100


def _kaldialign(references: list[str], hypotheses: list[str]) -> int:
    pairs = zip(references, hypotheses, strict=True)
    return sum(
        kaldialign.edit_distance(said.split(), heard.split())["total"] for said, heard in pairs if said
    )


def _after_whisper(scorer: Scorer) -> Scorer:
    normalize = EnglishTextNormalizer()
    return lambda *sides: scorer(*(list(map(normalize, texts)) for texts in sides))


def pipelines() -> dict[str, Scorer]:
    """The ways from raw text to a rate that people run. Their rules differ, and so do their totals."""
    return {
        "werdict": _werdict,
        "whisper, jiwer": _after_whisper(partial(_jiwer, unit="word")),
        "whisper, kaldialign": _after_whisper(_kaldialign),
    }


def scorers(unit: str, reference_length: int, cells: int) -> dict[str, Scorer]:
    """The peers that can do this work. `cells` is the size of the largest pair's table."""
    chosen: dict[str, Scorer] = {
        "werdict": partial(_werdict, unit=unit, verify=False, normalizer="standard"),
        "werdict, verified": partial(_werdict, unit=unit, normalizer="standard"),
        "none, unverified": partial(_werdict, unit=unit, verify=False, normalizer="none"),
        "jiwer": partial(_jiwer, unit=unit),
        "rapidfuzz": partial(_rapidfuzz, unit=unit, hint=None),
        "rapidfuzz, hinted": partial(_rapidfuzz, unit=unit, hint=1),
    }
    # edlib takes at most 256 distinct tokens, so it cannot score words.
    if unit == "character":
        chosen["edlib"] = _edlib
    # These fill the whole table, which takes minutes and gigabytes beyond this size.
    if cells < 3e8:
        chosen["fastwer"] = _from_rate(partial(_fastwer, unit=unit), reference_length)
        if unit == "word":
            chosen["werx"] = _from_rate(werx.wer, reference_length)
            chosen["werpy"] = _from_rate(werpy.wer, reference_length)
    return chosen
