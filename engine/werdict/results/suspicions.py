"""Signs that a result shows a fault of reading or pairing, and not of recognition.

The counts come first, so the tokens of an ordinary job are never loaded.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from werdict.model.alignments import DELETION, HIT, INSERTION, SUBSTITUTION
from werdict.model.part import Parts
from werdict.model.ragged import Integers, Mask

# A word is about this many characters.
_WORD_CHARACTERS = 5
_LEAST_WORDS = 10
# One side is "about twice" the other from this ratio on, and "throughout" over this share of the reference.
_TWICE, _THROUGHOUT = 1.7, 0.8
# An utterance is unlike its reference from this share of errors on.
_UNLIKE = 0.6
# The search for displaced texts takes the worst run of rows, and looks this far for their references.
_RUN, _REACH, _MOST_TOKENS = 128, 2048, 1_000_000
_NEIGHBOURS = 3
_SAMPLE, _COMPARED_TOKENS = 24, 200


class _Texts(NamedTuple):
    reference: list[str]
    hypothesis: list[str]


def find_suspicions(job: Parts) -> list[str]:
    """Return a sentence for each sign of a fault."""
    hits, substitutions, deletions, insertions = (
        job.counts[:, operation].astype(np.int64) for operation in (HIT, SUBSTITUTION, DELETION, INSERTION)
    )
    reference, hypothesis = hits + substitutions + deletions, hits + substitutions + insertions
    word = _WORD_CHARACTERS if job.options.unit == "character" else 1
    is_unlike = (substitutions + deletions + insertions >= _UNLIKE * np.maximum(reference, hypothesis)) & (
        hypothesis >= 2 * word
    )
    found = [_displaced(job, is_unlike, int(reference.sum() + hypothesis.sum()), word)]
    if reference.sum() >= _LEAST_WORDS * word:
        found += [
            _long_hypothesis(job, reference, hypothesis, word),
            _repeated_reference(job, reference, hits, word),
        ]
    return [f"This looks like a fault in the input, not in recognition: {sign}" for sign in found if sign]


def _tokens(job: Parts, rows: Iterable[int], most: int | None = None) -> dict[int, _Texts]:
    """Return the first tokens of each of the rows."""
    texts = {}
    for row in rows:
        part, own_row = job.locate(row)
        alignments = part.alignments
        sides = (side.row(own_row)[:most] for side in (alignments.reference, alignments.hypothesis))
        texts[row] = _Texts(*([alignments.vocabulary[token] for token in side.tolist()] for side in sides))
    return texts


def _throughout(job: Parts, chosen: Mask, reference: Integers) -> list[_Texts]:
    """Return a sample of the chosen rows if they make up most of the reference, and otherwise none."""
    if reference[chosen].sum() < _THROUGHOUT * reference.sum():
        return []
    return [*_tokens(job, np.flatnonzero(chosen & (reference > 0))[:_SAMPLE].tolist()).values()]


def _long_hypothesis(job: Parts, reference: Integers, hypothesis: Integers, word: int) -> str | None:
    sample = _throughout(job, hypothesis >= _TWICE * reference, reference)
    if not sample or all(_is_loop(texts, word) for texts in sample):
        return None
    return (
        f"the hypothesis is {hypothesis.sum() / reference.sum():.1f} times as long as the reference, "
        "throughout. Check it for repeated text, a second channel or labels, and that the reference is whole."
    )


def _runs(tokens: list[str], length: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[start:] for start in range(length)), strict=False))


def _is_loop(texts: _Texts, word: int) -> bool:
    """Whether a few words fill the surplus, as when a recognizer gets stuck."""
    reference, hypothesis = (_runs(tokens, word) for tokens in texts)
    return len(hypothesis - reference) < 0.4 * len(reference)


def _repeated_reference(job: Parts, reference: Integers, hits: Integers, word: int) -> str | None:
    def is_repeated(texts: _Texts) -> bool:
        triples = _runs(texts.reference, 3 * word)
        once = sum(count == 1 for count in triples.values())
        return (
            len(set(texts.reference)) > 2 and once <= 3 * word - 1 + 0.1 * triples.total() < triples.total()
        )

    sample = _throughout(job, (reference >= _TWICE * hits) & (hits > 0), reference)
    if 2 * sum(map(is_repeated, sample)) <= len(sample):
        return None
    return "the reference holds all its text twice or more. Check it for repeated cues or a second channel."


def _displaced(job: Parts, is_unlike: Mask, tokens: int, word: int) -> str | None:
    """Look for hypotheses that fit another utterance's reference far better than their own."""
    rows = np.flatnonzero(is_unlike)
    if len(rows) < 2:
        return None
    reach = int(np.clip(_MOST_TOKENS * len(is_unlike) // tokens, 16, _REACH))
    run = min(_RUN, reach, len(is_unlike))
    in_run = np.searchsorted(rows, rows + run) - np.arange(len(rows))
    first = int(in_run.argmax())
    if in_run[first] < max(2, run // 10):
        return None
    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    texts = _tokens(job, rows[abs(rows - rows[first]) <= reach].tolist(), _COMPARED_TOKENS * word)
    references = {row: sides.reference for row, sides in texts.items()}
    worst = rows[first : first + in_run[first]]
    sample = worst[:: -(-len(worst) // _SAMPLE)].tolist()
    fits = {}
    for row in sample:
        reference, hypothesis = texts[row]
        least = max(0.5, Levenshtein.normalized_similarity(reference, hypothesis) + 0.35)
        near = {
            other: references[other]
            for other in range(row - _NEIGHBOURS, row + _NEIGHBOURS + 1)
            if other in references
        }
        # Among many references, a short phrase finds its like by chance.
        searches = [(near, least), (references, max(least, 0.7))][: 1 + (len(hypothesis) >= 5 * word)]
        for choices, cutoff in searches:
            if best := process.extractOne(
                hypothesis, choices, scorer=Levenshtein.normalized_similarity, score_cutoff=cutoff
            ):
                fits[row] = best[2]
                break
    if len(set(fits.values())) < 2 or 2 * len(fits) < len(sample):
        return None
    own, other = (job.labels.ids[row][:80] for row in next(iter(fits.items())))
    return (
        f"hypotheses fit other utterances' references far better than their own. "
        f"That of {own!r} fits {other!r}. Check the ids, and look for a missing or surplus line."
    )
