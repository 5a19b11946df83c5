"""Which words are names, numbers, fillers and negations."""

from collections.abc import Sequence
from functools import cache
from itertools import repeat
from typing import NamedTuple, get_args

import numpy as np

from werdict.analysis.proper_nouns import name_positions
from werdict.model.alignments import Alignments
from werdict.model.edits import Edits
from werdict.model.languages import fillers_of, language_of, languages_with
from werdict.model.options import Options
from werdict.model.ragged import Indexes, Mask, distinct
from werdict.model.schemas.analysis import WordKind
from werdict.model.tally import Tally
from werdict.text.numerals import NUMBER_WORDS, has_digit

KINDS: tuple[WordKind, ...] = get_args(WordKind)
NAME, _NUMBER, _FILLER, _NEGATION, _OTHER = range(len(KINDS))

_PUNCTUATION = '.,;:?!…"“”()'


@cache
def _listed(language: str) -> dict[str, int]:
    return {
        **dict.fromkeys(NUMBER_WORDS if language == "en" else (), _NUMBER),
        **dict.fromkeys(fillers_of(language), _FILLER),
        **dict.fromkeys(language_of(language).negations.split(), _NEGATION),
    }


def _word_kinds(vocabulary: list[str], language: str) -> Indexes:
    listed, size = _listed(language), len(vocabulary)
    # Case and punctuation may have been kept.
    words = vocabulary if (whole := "".join(vocabulary)) == whole.lower() else [*map(str.lower, vocabulary)]
    kinds = np.fromiter(map(listed.get, words, repeat(_OTHER)), np.intp, size)
    for token in np.flatnonzero(~np.fromiter(map(str.isalpha, words), bool, size)).tolist():
        word = words[token].strip(_PUNCTUATION)
        if language == "en" and word.endswith(("n't", "n’t")):
            kinds[token] = _NEGATION
        else:
            kinds[token] = _NUMBER if has_digit(word) else listed.get(word, _OTHER)
    return kinds


class Kinds(NamedTuple):
    """The kinds of a batch's words, as places in KINDS."""

    # Of each entry of the vocabulary, wherever it is not a name.
    of_token: Indexes
    # Places in `alignments.reference.ids`.
    names: Indexes
    # For each error, whether it falls on one of those.
    on_name: Mask

    def of_errors(self, edits: Edits) -> Indexes:
        return np.where(self.on_name, NAME, self.of_token[edits.tokens])


def find_kinds(texts: Sequence[str], alignments: Alignments, edits: Edits, options: Options) -> Kinds:
    """Find each word's kind, given the raw references. An insertion has the kind of the inserted word."""
    if options.unit == "word":
        of_token = _word_kinds(alignments.vocabulary, options.primary_language or "en")
        names = name_positions([*texts], alignments, options)
        names = names[of_token[alignments.reference.ids[names]] == _OTHER]
    else:
        of_token, names = np.full(len(alignments.vocabulary), _OTHER), np.zeros(0, np.intp)
    is_name = np.zeros(len(alignments.reference.ids) + 1, bool)
    is_name[names] = True
    return Kinds(of_token, names, is_name[edits.reference_positions] & ~edits.inserted)


def kind_tally(kinds: Kinds, edits: Edits) -> Tally:
    """List the utterances with an error on each kind of word. The counts are in the tally of words."""
    blamed = kinds.of_errors(edits)
    return {kind: {"rows": distinct(edits.rows[blamed == code])} for code, kind in enumerate(KINDS)}


def kinds_note(options: Options) -> str:
    if options.unit != "word":
        return "Kinds of word are found only when words are scored."
    return (
        "These kinds are heuristics. Names go by capitals inside a sentence of the raw reference, so none "
        "are found in text of one case, in scripts without case, or in German. Numbers are words with a "
        "digit, and English number words. Fillers and negations come from short lists for the job's "
        "language, or for English if it has none. Negations are known in "
        f"{', '.join(languages_with('negations'))}."
    )
