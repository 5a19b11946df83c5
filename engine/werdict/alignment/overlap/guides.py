"""Find roughly where a hypothesis has each word of the reference, so that the search need look only there."""

import numpy as np

from werdict.alignment.plain import align
from werdict.kernels.anchors import anchor_words
from werdict.kernels.interleaving import LANES, TRACKS, Words
from werdict.model.alignments import DELETION, INSERTION, Ids, Offsets, Tokens
from werdict.model.ragged import Integers, Mask

# A word is looked for this many columns from where it is expected.
_REACH = 320
# The rarest words are aligned first: so many, or one in so many if that is more.
_FEWEST_LANDMARKS, _LANDMARK_SPACING = 2_000, 10


def padded(values: Ids) -> Ids:
    """Return a hypothesis as the kernels take it, so that column `n` holds the `n`th word."""
    spaced = np.full(len(values) + 1 + LANES, -2, np.int32)
    spaced[1 : 1 + len(values)] = values
    return spaced


def follow(reference: Ids, hypothesis: Ids, rule: str = "minimal") -> tuple[Ids, Mask]:
    """Align two texts. Return the column at which each reference word ends, and whether it has a partner."""
    said, heard = (Tokens(side, np.array([0, len(side)])) for side in (reference, hypothesis))
    size = max(reference.max(initial=0), hypothesis.max(initial=0)) + 1
    ops = align([""] * size, said, heard, rule).ops
    return np.cumsum(ops != DELETION, dtype=np.int32)[ops != INSERTION], ops[ops != INSERTION] != DELETION


def _expected_columns(words: Ids, hypothesis: Ids) -> Integers:
    """Align the rare words, and place the others between them."""
    size = max(words.max(), hypothesis.max()) + 1
    uses, other_uses = (np.bincount(side, minlength=size) for side in (words, hypothesis))
    shared = np.flatnonzero((uses > 0) & (other_uses > 0))
    shared = shared[np.argsort((uses + other_uses)[shared], kind="stable")]
    wanted, is_rare = max(_FEWEST_LANDMARKS, len(words) // _LANDMARK_SPACING), np.zeros(size, bool)
    is_rare[shared[: np.searchsorted(np.cumsum(uses[shared]), wanted) + 1]] = True
    said, heard = np.flatnonzero(is_rare[words]), np.flatnonzero(is_rare[hypothesis])
    columns, paired = follow(words[said], hypothesis[heard])
    said, heard = said[paired], heard[columns[paired] - 1]
    hits = words[said] == hypothesis[heard]
    levels, places = [-1, *said[hits], len(words)], [0, *heard[hits] + 1, len(hypothesis)]
    expected: Integers = np.interp(np.arange(len(words)), levels, places).astype(np.int64)
    return expected


def find_anchors(words: Words, offsets: Offsets, hypothesis: Ids) -> tuple[Integers, Mask]:
    """Return each word's likely column, and whether a run of its turn's words was found there."""
    expected, lengths = _expected_columns(words.ids, hypothesis), np.diff(offsets)
    found = anchor_words(words.ids, offsets, padded(hypothesis), expected, _REACH)
    # A long turn may be spread among the others in any way, so its speaker is also looked for alone.
    longest = np.argsort(-lengths)[: min(np.count_nonzero(lengths > _REACH // 2), TRACKS)]
    for speaker in np.unique(words.speakers[offsets[longest]]):
        expected[words.speakers == speaker] = _expected_columns(
            words.ids[words.speakers == speaker], hypothesis
        )
    if len(longest):
        alone = anchor_words(words.ids, offsets, padded(hypothesis), expected, _REACH)
        found = max(found, alone, key=lambda anchors: np.count_nonzero(anchors[1]))
    return found[0].clip(max=len(hypothesis)), found[1]
