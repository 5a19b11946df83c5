"""Restyle a hypothesis for the search for an order, which compares words only as they are written.

The search breaks up or misplaces a phrase that the hypothesis writes in another style, and in that order the
phrase could not be forgiven. So each turn's wrong words alone are compared with what was heard nearby.
"""

import numpy as np

from werdict.alignment.overlap.ordering import Speech, hits_of
from werdict.alignment.plain import align
from werdict.alignment.restyling import Restyler
from werdict.kernels.interleaving import Found, Words
from werdict.kernels.restyling import FACING_START, START, STOP
from werdict.kernels.spans import splice
from werdict.model.alignments import Tokens
from werdict.model.ragged import Indexes, Mask, concatenated_ranges, item_rows, offsets_of, take_tokens

# Words. A phrase is looked for this far on each side, and further if no hit of its turn holds it in place.
_NEAR, _FAR = 8, 32


def _doubtful_runs(speech: Speech, path: Found, is_hit: Mask) -> Tokens:
    """Return each run of a turn's wrong words and their neighbours, where another turn is near."""
    turns, levels = item_rows(speech.offsets), np.argsort(path.order)
    overlaps = np.append(speech.starts[1:] < speech.ends[:-1], False)
    overlaps[1:] |= speech.starts[1:] < np.maximum.accumulate(speech.ends)[:-1]
    is_wrong, goes_on = ~is_hit[levels] & overlaps[turns], np.diff(turns) == 0
    is_taken = is_wrong.copy()
    is_taken[1:] |= is_wrong[:-1] & goes_on
    is_taken[:-1] |= is_wrong[1:] & goes_on
    words = np.flatnonzero(is_taken)
    firsts = np.flatnonzero((np.diff(words, prepend=-2) > 1) | (np.diff(turns[words], prepend=-1) > 0))
    runs = Tokens(words.astype(np.int32), np.append(firsts, len(words)))
    changes_so_far = np.pad(np.cumsum(np.diff(turns[path.order], prepend=0) != 0), _NEAR, "edge")
    before, after = levels[words[firsts]], levels[words[runs.offsets[1:] - 1]] + 2 * _NEAR
    return take_tokens(runs, np.flatnonzero(changes_so_far[before] != changes_so_far[after]))


def restyled_by_turn(
    restyler: Restyler, vocabulary: list[str], speech: Speech, hypothesis: Words, path: Found
) -> tuple[Words, Indexes] | None:
    """Return the restyled hypothesis and the reference's words around the changes, or None if it has none."""
    is_hit = hits_of(path, speech, hypothesis)
    if not len((runs := _doubtful_runs(speech, path, is_hit)).ids):
        return None
    levels, firsts = np.argsort(path.order)[runs.ids], runs.offsets[:-1]
    reach = np.where(np.logical_or.reduceat(is_hit[levels], firsts), _NEAR, _FAR)
    starts = np.maximum(path.columns[levels[firsts]] - 1 - reach, 0)
    lengths = np.minimum(path.columns[levels[runs.offsets[1:] - 1]] + reach, len(hypothesis.ids)) - starts
    nearby = concatenated_ranges(starts, lengths)
    said = runs._replace(ids=speech.words.ids[runs.ids])
    heard = Tokens(hypothesis.ids[nearby], offsets_of(lengths))
    if not (changes := restyler.changes(align(vocabulary, said, heard))):
        return None
    spans = np.column_stack([nearby[changes.table[:, START]], nearby[changes.table[:, STOP] - 1] + 1])
    is_wrong, is_free = np.ones((2, len(hypothesis.ids)), bool)
    is_wrong[path.columns[is_hit] - 1] = False
    chosen = []
    # Where two turns ask for the same words, a match comes before a rewrite, and a long one before a short.
    for change in np.lexsort((spans[:, START] - spans[:, STOP], changes.table[:, FACING_START] >= 0)):
        span = slice(*spans[change])
        if is_free[span].all() and is_wrong[span].any():
            is_free[span] = False
            chosen.append(change)
    if not chosen:
        return None
    kept = np.array(chosen)[np.argsort(spans[chosen, START])]
    spans, words = spans[kept], take_tokens(changes.words, kept)
    speakers = np.repeat(hypothesis.speakers[spans[:, START]], np.diff(words.offsets))
    whole = np.array([0, len(hypothesis.ids)])
    ids, speakers = (
        splice(old, whole, spans, new, words.offsets)[0]
        for old, new in zip(hypothesis, (words.ids, speakers), strict=True)
    )
    changed_runs = item_rows(heard.offsets)[changes.table[kept, START]]
    return Words(ids, speakers), take_tokens(runs, changed_runs).ids.astype(np.intp)
