"""The few figures of a part, beyond its counts, that a job's report needs."""

from typing import TYPE_CHECKING

import numpy as np

from werdict.alignments import Alignments
from werdict.analysis.arrays import runs
from werdict.analysis.mistakes import NO_TOKEN, Mistakes
from werdict.extras.figures import extra_totals
from werdict.extras.terms import score_terms
from werdict.tally import Tally
from werdict.text.numerals import has_digit, is_number_part
from werdict.text.scripts import UNSPACED
from werdict.text.tags import TAG

if TYPE_CHECKING:
    from werdict.scoring import ScoredPart


def _number_style_places(alignments: Alignments) -> int:
    """The runs of errors that have digits on one side and number words on the other."""
    mistakes = Mistakes(alignments)
    sides = np.stack([mistakes.reference, mistakes.hypothesis])
    # The last entry is for NO_TOKEN.
    digits, spelled = np.zeros((2, len(alignments.vocabulary) + 1), bool)
    tokens = np.flatnonzero(np.bincount(sides[sides != NO_TOKEN]))
    words = [alignments.vocabulary[token] for token in tokens.tolist()]
    digits[tokens] = [not word.isalpha() and has_digit(word) for word in words]
    if not digits.any():
        return 0
    spelled[tokens] = list(map(is_number_part, words))
    firsts = np.searchsorted(mistakes.steps, runs(mistakes.steps, mistakes.rows)[0])
    in_digits, in_words = (
        np.logical_or.reduceat(marks[sides], firsts, axis=1) for marks in (digits, spelled)
    )
    return int(np.count_nonzero((in_digits & in_words[::-1]).any(axis=0)))


def part_totals(part: "ScoredPart") -> Tally:
    # Parts may share a vocabulary, so the two `has_` figures say only whether the job has any.
    words, normalizer = "\0".join(part.lexicon.word_vocabulary), part.lexicon.normalizer
    return {
        "verified": part.size if part.verified else 0,
        "missing": sum(part.corpus.missing or ()),
        "has_tags": int(normalizer.reads_tags and TAG.search(words) is not None),
        "has_unspaced_script": int(not words.isascii() and UNSPACED.search(words) is not None),
        "number_style_places": _number_style_places(part.alignments) if part.options.unit == "word" else 0,
        **extra_totals(part),
        **score_terms(part).totals,
    }
