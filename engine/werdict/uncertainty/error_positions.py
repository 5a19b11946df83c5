"""Where a job's errors lie in its references, read from its alignments."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from werdict.model.alignments import Alignments, Ids
from werdict.model.edits import Edits
from werdict.model.listed_order import in_listed_order
from werdict.model.part import Part
from werdict.model.ragged import Integers


class PlacedErrors(NamedTuple):
    """A job's errors as columns, in the order of its rows and of each alignment."""

    rows: Integers
    # How many of the utterance's reference tokens come before it.
    positions: Integers
    inserted: NDArray[np.bool_]
    # The inserted token, or else the reference's.
    tokens: Ids


class Reader:
    """Reads jobs into one vocabulary, since every part of every job numbers its tokens in its own way."""

    def __init__(self) -> None:
        self._ids: defaultdict[str, int] = defaultdict(count().__next__)

    @property
    def vocabulary(self) -> list[str]:
        return list(self._ids)

    def read(self, parts: Sequence[Part]) -> tuple[PlacedErrors, Ids]:
        """Return the errors, and all reference tokens end to end."""
        found, references, first_row = [], [], 0
        for part in parts:
            alignments = in_listed_order(part.alignments)
            edits = locate(alignments)
            ids = self._translate(alignments.vocabulary, alignments.reference.ids, edits.tokens)
            found.append(edits._replace(rows=edits.rows + first_row, tokens=ids[edits.tokens]))
            references.append(ids.take(alignments.reference.ids))
            first_row += part.size
        return PlacedErrors(*map(np.concatenate, zip(*found, strict=True))), np.concatenate(references)

    def _translate(self, vocabulary: list[str], *tokens: Ids) -> Ids:
        # Parts may share a vocabulary that is far larger than what each uses.
        ids = np.zeros(len(vocabulary), np.int32)
        for some in tokens:
            ids[some] = 1
        used = np.flatnonzero(ids)
        ids[used] = list(map(self._ids.__getitem__, map(vocabulary.__getitem__, used.tolist())))
        return ids


def locate(alignments: Alignments) -> PlacedErrors:
    edits = Edits(in_listed_order(alignments))
    ref = edits.reference_positions + edits.inserted
    positions = ref - alignments.reference.offsets[edits.rows]
    return PlacedErrors(edits.rows, positions, edits.inserted, edits.tokens)
