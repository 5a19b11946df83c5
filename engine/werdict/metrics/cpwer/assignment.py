"""Align every pair of speakers, and take the matching with the fewest errors."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from werdict.alignment.token_limits import too_many_tokens
from werdict.metrics.base import LivePart
from werdict.metrics.cpwer.grouping import Recording, speaker_text
from werdict.metrics.cpwer.report import COUNTS
from werdict.metrics.matching import best_columns, can_be_bettered
from werdict.model.alignments import HIT, Counts, Tokens
from werdict.model.corpus import Segment
from werdict.model.ragged import RowNamer, among, offsets_of, take_tokens

# Words aligned at a time. A speaker's are repeated for each speaker of the other side.
_BATCH = 1_000_000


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


def _count_pairs(part: LivePart, recordings: list[Recording]) -> Iterator[Counts]:
    """Yield each recording's counts for every pair of speakers. The last row and column are nobody's."""
    ref, ref_starts, name_ref = _read(part, "reference", recordings)
    hyp, hyp_starts, name_hyp = _read(part, "hypothesis", recordings)
    grids = [
        ([*range(*rows), 0], [*range(*columns), 0])
        for rows, columns in zip(pairwise(ref_starts), pairwise(hyp_starts), strict=True)
    ]
    pairs = np.array([(row, column) for rows, columns in grids for row in rows for column in columns])
    sizes = offsets_of(np.diff(ref.offsets)[pairs[:, 0]] + np.diff(hyp.offsets)[pairs[:, 1]])[:-1]

    def name_pair(pair: int) -> str:
        return name_ref(pairs[pair, 0]) or name_hyp(pairs[pair, 1])

    counts = np.empty((len(pairs), len(COUNTS)), np.int32)
    for batch in np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(sizes // _BATCH)) + 1):
        sides = take_tokens(ref, pairs[batch, 0]), take_tokens(hyp, pairs[batch, 1])
        counts[batch] = part.aligner.align(*sides, among(batch, name_pair)).alignments.counts
    start = 0
    for rows, columns in grids:
        yield counts[start : start + len(rows) * len(columns)].reshape(len(rows), len(columns), len(COUNTS))
        start += len(rows) * len(columns)


def _match(recording: Recording, pairs: Counts, verify: bool) -> dict[str, Any]:
    size = max(len(recording.reference), len(recording.hypothesis))
    places = np.arange(size)
    counts = pairs[np.ix_(np.minimum(places, len(pairs) - 1), np.minimum(places, pairs.shape[1] - 1))]
    hits, errors = counts[..., HIT].astype(np.int64), counts[..., HIT + 1 :].sum(axis=-1, dtype=np.int64)
    ref, hyp = ([*side, *[None] * (size - len(side))] for side in (recording.reference, recording.hypothesis))
    # Of the matchings with the fewest errors, one with the most hits, and then with the most equal names.
    renamed = np.array([[one != other for other in hyp] for one in ref], np.int64).reshape(size, size)
    costs = (errors * (hits.max(initial=0) * size + 1) - hits) * (size + 1) + renamed
    columns = best_columns(costs) if size > 1 else places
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
    grids = _count_pairs(part, recordings)
    return [_match(one, grid, part.verified) for one, grid in zip(recordings, grids, strict=True)]
