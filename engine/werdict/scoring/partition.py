"""Cut a corpus into parts of similar cost."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from werdict.metrics.registry import requested_metrics
from werdict.model.corpus import Corpus
from werdict.model.options import Options
from werdict.model.turns import is_shared_by_time, overlapping_groups, recording_names

# Costs are in characters of plain text scored by word. A part takes a worker some tens of milliseconds.
PART_COST = 4_000_000
_FEW_PARTS = 4
_UTTERANCE_COST = 50
# Pairs of characters that cost as much to align as one character costs to read.
_TABLE_CELLS = {"word": 100_000, "character": 5_000}
_DICTIONARY_COST = 15


def _slowdown(corpus: Corpus, options: Options) -> int:
    rules = options.traits.cost + _DICTIONARY_COST * (options.segmenter == "dictionary")
    marked_up = corpus.reference.markup or corpus.hypothesis.markup or options.glm is not None
    extras = sum(spec.cost for spec in requested_metrics(corpus, options))
    return 1 + (options.unit == "character") + rules + 10 * marked_up + extras


def _allowed_cuts(recordings: list[str] | list[int]) -> NDArray[np.intp]:
    """Return the rows before which every recording is either finished or not begun."""
    last_rows = {recording: row for row, recording in enumerate(recordings)}
    reach = [last_rows[recording] for recording in recordings]
    return np.flatnonzero(np.maximum.accumulate(reach) == np.arange(len(reach))) + 1


def cut(corpus: Corpus, options: Options, part_cost: int = PART_COST, *, stored: bool = False) -> list[range]:
    """Return the contiguous rows of each part. A recording that is scored by speaker stays in one.

    Each `stored` part has a vocabulary and a transaction of its own, so a large job gets parts twice as long.
    """
    if len(corpus) == 1:
        return [range(1)]
    reference, hypothesis = corpus.reference.lengths, corpus.hypothesis.lengths
    costs = (reference + hypothesis + _UTTERANCE_COST) * _slowdown(corpus, options)
    costs += reference * hypothesis // _TABLE_CELLS[options.unit]
    if alternatives := corpus.reference.alternatives:
        costs *= [1 + len(others or ()) for others in alternatives]
    running = np.cumsum(costs)
    parts = min(-(-int(running[-1]) // part_cost), 4 * len(corpus))
    if stored and parts > _FEW_PARTS:
        # An even number keeps two workers busy to the end.
        parts = max(_FEW_PARTS, 2 * round(parts / 4))
    ends = np.searchsorted(running, np.linspace(0, running[-1], parts + 1)[1:-1]) + 1
    if is_shared_by_time(corpus) and (groups := overlapping_groups(corpus.reference)):
        # Turns that overlap share out their words, so they stay together too.
        leaders = {row: group[0] for group in groups for row in group}
        allowed = _allowed_cuts([leaders.get(row, row) for row in range(len(corpus))])
        ends = allowed[np.searchsorted(allowed, ends)]
    if any(spec.by_recording for spec in requested_metrics(corpus, options)):
        allowed = _allowed_cuts(recording_names(corpus))
        ends = allowed[np.searchsorted(allowed, ends)]
    return [range(start, end) for start, end in pairwise(sorted({0, *ends.tolist(), len(corpus)}))]
