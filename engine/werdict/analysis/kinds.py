"""Errors by kind of word."""

from collections.abc import Sequence
from functools import cache
from itertools import repeat
from typing import get_args

import numpy as np

from werdict.alignments import Alignments
from werdict.analysis.arrays import Indexes, distinct
from werdict.analysis.mistakes import Mistakes
from werdict.analysis.names import name_positions
from werdict.analysis.query import WordKind
from werdict.analysis.replies import KindErrors
from werdict.metrics import ratio
from werdict.options import Options
from werdict.tally import Tally
from werdict.text.fillers import fillers_of
from werdict.text.numerals import NUMBER_WORDS, has_digit

KINDS: tuple[WordKind, ...] = get_args(WordKind)
_NAME, _NUMBER, _FILLER, _NEGATION, _OTHER = range(len(KINDS))

NEGATIONS = {
    "de": "nicht nichts nein nie niemals niemand nirgends kein keine keinem keinen keiner keines ohne weder",
    "en": "no not never none nobody nothing nowhere neither nor cannot without",
    "es": "no nunca jamás nada nadie ni ningún ninguna ninguno sin tampoco",
    "fr": "non ne pas jamais rien aucun aucune ni sans",
    "it": "no non mai niente nulla nessun nessuna nessuno né senza",
    "nl": "nee niet niets niks geen nooit niemand nergens noch zonder",
    "pt": "não nunca jamais nada ninguém nem nenhum nenhuma sem",
    "ru": "нет не ни никогда ничего никто нигде нельзя без",
    "zh": "不 没 沒 没有 沒有 不是 无 無 未",
}
_PUNCTUATION = '.,;:?!…"“”()'


@cache
def _listed(language: str) -> dict[str, int]:
    return {
        **dict.fromkeys(NUMBER_WORDS if language == "en" else (), _NUMBER),
        **dict.fromkeys(fillers_of(language), _FILLER),
        **dict.fromkeys(NEGATIONS.get(language, "").split(), _NEGATION),
    }


def _word_kinds(vocabulary: list[str], language: str) -> Indexes:
    # Case and punctuation may have been kept.
    words = list(map(str.strip, map(str.lower, vocabulary), repeat(_PUNCTUATION)))
    kinds = np.fromiter(map(_listed(language).get, words, repeat(_OTHER)), np.intp, len(words))
    for token in np.flatnonzero(~np.fromiter(map(str.isalpha, words), bool, len(words))).tolist():
        if language == "en" and words[token].endswith(("n't", "n’t")):
            kinds[token] = _NEGATION
        elif has_digit(words[token]):
            kinds[token] = _NUMBER
    return kinds


def kind_tally(texts: list[str], alignments: Alignments, mistakes: Mistakes, options: Options) -> Tally:
    """`texts` are the raw references. An insertion is put down to the kind of the inserted word."""
    reference = alignments.reference.ids
    kinds = _word_kinds(alignments.vocabulary, options.primary_language or "en")
    names = name_positions(texts, alignments, options)
    names = names[kinds[reference[names]] == _OTHER]
    bases = np.bincount(kinds, np.bincount(reference, minlength=len(kinds)), len(KINDS)).astype(int)
    bases[[_NAME, _OTHER]] += len(names), -len(names)
    blamed = kinds[mistakes.tokens]
    blamed[np.isin(mistakes.reference_positions, names) & ~mistakes.inserted] = _NAME
    substitutions, deletions, insertions = mistakes.by_operation(blamed, len(KINDS)).tolist()
    return {
        kind: {
            "count": int(bases[code]),
            "substitutions": substitutions[code],
            "deletions": deletions[code],
            "insertions": insertions[code],
            "rows": distinct(mistakes.rows[blamed == code]),
        }
        for code, kind in enumerate(KINDS)
    }


def kind_errors(tallies: Sequence[Tally]) -> list[KindErrors]:
    listed: list[KindErrors] = []
    for kind in KINDS:
        count, substitutions, deletions, insertions = (
            sum(tally[kind][figure] for tally in tallies)
            for figure in ("count", "substitutions", "deletions", "insertions")
        )
        errors = substitutions + deletions + insertions
        listed.append(
            {
                "kind": kind,
                "reference_length": count,
                "substitutions": substitutions,
                "deletions": deletions,
                "insertions": insertions,
                "errors": errors,
                "error_rate": ratio(errors, count),
            }
        )
    return listed


def kinds_note(options: Options) -> str:
    if options.unit != "word":
        return "Kinds of word are found only when words are scored."
    return (
        "These kinds are heuristics. Names go by capitals inside a sentence of the raw reference, so none "
        "are found in text of one case, in scripts without case, or in German. Numbers are words with a "
        "digit, and English number words. Fillers and negations come from short lists for "
        f"{', '.join(NEGATIONS)}, chosen by the language option; without it, English is assumed."
    )
