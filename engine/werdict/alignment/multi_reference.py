"""Several references for one utterance: each is aligned and verified, and the closest counts."""

from dataclasses import replace

import numpy as np

from werdict.alignment.aligner import Aligner
from werdict.alignment.overlap.interleave import Side, align_interleaved
from werdict.alignment.plain import Scored
from werdict.model.alignments import HIT
from werdict.model.corpus import Segment, Transcripts
from werdict.model.counts import errors_of
from werdict.model.ragged import RowNamer, among, item_rows, offsets_of, take_alignments, take_tokens
from werdict.model.tally import Tally


def align_closest(
    aligner: Aligner,
    references: Transcripts,
    turns: dict[int, list[Segment]],
    hypothesis: Side,
    name_row: RowNamer,
) -> tuple[Scored, Tally]:
    """Align with each reference and keep the closest: fewest errors, then most hits, then the first.

    `turns` are those of the first reference, in the rows where its speakers overlap.
    """
    choices = [
        [first, *(others or ())]
        for first, others in zip(references.texts, references.alternatives or (), strict=True)
    ]
    offsets = offsets_of(np.array([*map(len, choices)]))
    rows = item_rows(offsets)
    name_choice = among(rows, name_row)
    tokens = aligner.read([text for texts in choices for text in texts], "reference", references, name_choice)
    said, heard = (
        {int(offsets[row]): own for row, own in side.items()} for side in (turns, hypothesis.turns)
    )
    repeated = hypothesis._replace(tokens=take_tokens(hypothesis.tokens, rows), turns=heard)
    (alignments, minimum), overlap = align_interleaved(
        aligner, Side("reference", references, tokens, said), repeated, name_choice
    )
    closest = np.lexsort((-alignments.counts[:, HIT], errors_of(alignments.counts), rows))[offsets[:-1]]
    chosen = replace(take_alignments(alignments, closest), chosen=(closest - offsets[:-1]).astype(np.int32))
    return Scored(chosen, None if minimum is None else np.minimum.reduceat(minimum, offsets[:-1])), overlap
