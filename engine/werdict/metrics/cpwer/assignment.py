"""Align every pair of speakers, and take the matching with the fewest errors."""

from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from werdict.alignment.token_limits import too_many_tokens
from werdict.metrics.base import LivePart
from werdict.metrics.cpwer.grouping import Recording, speaker_text
from werdict.metrics.cpwer.report import COUNTS
from werdict.metrics.matching import best_columns, can_be_bettered
from werdict.model.alignments import HIT, Tokens
from werdict.model.corpus import Segment
from werdict.model.ragged import Indexes, RowNamer, among, offsets_of, take_tokens

# Words aligned at a time. A speaker's are repeated for each speaker of the other side.
_BATCH = 1_000_000
# A pair whose shorter speaker has this many words is aligned only if a matching takes it.
_LONG = 300


def _read(part: LivePart, side: str, recordings: list[Recording]) -> tuple[Tokens, list[int], RowNamer]:
    """Tokenize each speaker's words, after an empty row for nobody, and find each recording's first row."""
    groups: list[dict[str, list[Segment]]] = [getattr(recording, side) for recording in recordings]
    texts = ["", *(speaker_text(turns) for group in groups for turns in group.values())]
    names = ["", *(f"{one.name}, speaker {name}" for one in recordings for name in getattr(one, side))]
    tokens = part.aligner.read(texts, side, getattr(part.corpus, side), names.__getitem__)
    starts = list(accumulate(map(len, groups), initial=1))
    lengths, limits = np.diff(tokens.offsets[starts]), part.aligner.limits
    if lengths.max() > limits.max_tokens:
        raise too_many_tokens(side, f"recording {recordings[lengths.argmax()].name!r}", lengths.max(), limits)
    return tokens, starts, names.__getitem__


class _Pairs:
    """Every pair of a reference speaker and a hypothesis speaker of the same recording, with their counts.

    Most long pairs have little in common. Until a matching takes one, it has counts that it cannot better.
    """

    def __init__(self, part: LivePart, recordings: list[Recording]) -> None:
        self._part = part
        self._ref, ref_starts, self._name_ref = _read(part, "reference", recordings)
        self._hyp, hyp_starts, self._name_hyp = _read(part, "hypothesis", recordings)
        grids = [
            ([*range(*rows), 0], [*range(*columns), 0])
            for rows, columns in zip(pairwise(ref_starts), pairwise(hyp_starts), strict=True)
        ]
        self._pairs = np.array(
            [(row, column) for rows, columns in grids for row in rows for column in columns]
        )
        firsts = accumulate((len(rows) * len(columns) for rows, columns in grids), initial=0)
        # Each recording's pairs, as a table whose last row and column are nobody's.
        self.grids = [
            np.arange(*span).reshape(len(rows), -1)
            for span, (rows, _) in zip(pairwise(firsts), grids, strict=True)
        ]
        self._lengths = (
            np.diff(self._ref.offsets)[self._pairs[:, 0]],
            np.diff(self._hyp.offsets)[self._pairs[:, 1]],
        )
        self.counts = np.zeros((len(self._pairs), len(COUNTS)), np.int32)
        options, has_marks = part.options, min(self._ref.ids.min(initial=0), self._hyp.ids.min(initial=0)) < 0
        # Otherwise the words' distance is no lower bound: restyling, for one, can mend any share of it.
        is_plain = options.unit == "word" and not (
            has_marks or options.restyles or options.fragments or options.imitates_sclite
        )
        self.is_aligned = (np.minimum(*self._lengths) < _LONG) | (not is_plain)
        self.align(np.flatnonzero(self.is_aligned))
        for pair in np.flatnonzero(~self.is_aligned).tolist():
            said, heard = self._ref.row(self._pairs[pair, 0]), self._hyp.row(self._pairs[pair, 1])
            self.counts[pair, : HIT + 2] = len(said), Levenshtein.distance(said.tolist(), heard.tolist())

    def _name(self, pair: int) -> str:
        return self._name_ref(self._pairs[pair, 0]) or self._name_hyp(self._pairs[pair, 1])

    def align(self, chosen: Indexes) -> None:
        sizes = offsets_of(self._lengths[0][chosen] + self._lengths[1][chosen])[:-1]
        for batch in np.split(chosen, np.flatnonzero(np.diff(sizes // _BATCH)) + 1):
            sides = (
                take_tokens(self._ref, self._pairs[batch, 0]),
                take_tokens(self._hyp, self._pairs[batch, 1]),
            )
            self.counts[batch] = self._part.aligner.align(*sides, among(batch, self._name)).alignments.counts
        self.is_aligned[chosen] = True


def _match(recording: Recording, grid: Indexes, pairs: _Pairs, verify: bool) -> dict[str, Any]:
    size = max(len(recording.reference), len(recording.hypothesis))
    places = np.arange(size)
    grid = grid[np.ix_(np.minimum(places, len(grid) - 1), np.minimum(places, grid.shape[1] - 1))]
    ref, hyp = ([*side, *[None] * (size - len(side))] for side in (recording.reference, recording.hypothesis))
    # Of the matchings with the fewest errors, one with the most hits, and then with the most equal names.
    renamed = np.array([[one != other for other in hyp] for one in ref], np.int64).reshape(size, size)
    while True:
        counts = pairs.counts[grid]
        hits, errors = counts[..., HIT].astype(np.int64), counts[..., HIT + 1 :].sum(axis=-1, dtype=np.int64)
        costs = (errors * (hits.max(initial=0) * size + 1) - hits) * (size + 1) + renamed
        columns = best_columns(costs) if size > 1 else places
        chosen = grid[places, columns]
        if pairs.is_aligned[chosen].all():
            break
        pairs.align(chosen[~pairs.is_aligned[chosen]])
    if verify and can_be_bettered(errors, columns):
        from werdict.alignment.verification import disagreement

        raise disagreement(f"The speakers' matching in {recording.name!r}", errors[places, columns].sum())
    matching = [
        {"reference": ref[row], "hypothesis": hyp[column], "counts": counts[row, column].tolist()}
        for row, column in enumerate(columns.tolist())
    ]
    return {
        "recording": recording.name,
        "counts": counts[places, columns].sum(axis=0).tolist(),
        "matching": matching,
    }


def match_speakers(part: LivePart, recordings: list[Recording]) -> list[dict[str, Any]]:
    """Return each recording's best matching. It and its alignments are verified if the part is."""
    pairs = _Pairs(part, recordings)
    return [
        _match(one, grid, pairs, part.verified) for one, grid in zip(recordings, pairs.grids, strict=True)
    ]
