"""Several references for one utterance: each is aligned and verified, and the closest counts."""

from dataclasses import replace

import numpy as np

from werdict.alignment.aligner import Aligner
from werdict.alignment.plain import Scored
from werdict.model.alignments import HIT, Tokens
from werdict.model.corpus import Transcripts
from werdict.model.counts import errors_of
from werdict.model.ragged import RowNamer, among, item_rows, offsets_of, take_alignments, take_tokens


def align_closest(
    aligner: Aligner, references: Transcripts, hypothesis: Tokens, name_row: RowNamer
) -> Scored:
    """Align with each reference and keep the closest: fewest errors, then most hits, then the first."""
    choices = [
        [first, *(others or ())]
        for first, others in zip(references.texts, references.alternatives or (), strict=True)
    ]
    offsets = offsets_of(np.array([*map(len, choices)]))
    rows = item_rows(offsets)
    name_choice = among(rows, name_row)
    tokens = aligner.read([text for texts in choices for text in texts], "reference", references, name_choice)
    alignments, minimum = aligner.align(tokens, take_tokens(hypothesis, rows), name_choice)
    closest = np.lexsort((-alignments.counts[:, HIT], errors_of(alignments.counts), rows))[offsets[:-1]]
    chosen = replace(take_alignments(alignments, closest), chosen=(closest - offsets[:-1]).astype(np.int32))
    return Scored(chosen, None if minimum is None else np.minimum.reduceat(minimum, offsets[:-1]))
