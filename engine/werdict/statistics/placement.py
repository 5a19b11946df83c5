"""Where a job's errors lie in its references, read from its alignments."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from werdict.alignments import Alignments, Ids, Tokens
from werdict.analysis.arrays import spread
from werdict.analysis.mistakes import Mistakes
from werdict.parts import Part
from werdict.statistics.sampling import Integers


class PlacedErrors(NamedTuple):
    """One value an error, in the order of the job's rows and of each alignment."""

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
        """The errors, and all reference tokens end to end."""
        found, references, first_row = [], [], 0
        for part in parts:
            alignments = part.alignments
            mistakes = locate(alignments)
            ids = self._translate(alignments.vocabulary, alignments.reference.ids, mistakes.tokens)
            found.append(mistakes._replace(rows=mistakes.rows + first_row, tokens=ids[mistakes.tokens]))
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
    mistakes = Mistakes(alignments)
    said = mistakes.reference_positions + mistakes.inserted
    positions = said - alignments.reference.offsets[mistakes.rows]
    return PlacedErrors(mistakes.rows, positions, mistakes.inserted, mistakes.tokens)


def starts_of(lengths: Integers) -> Integers:
    """Where each of some sequences begins when they lie end to end, and where the last one ends."""
    return np.append(0, np.cumsum(lengths))


def take_rows(tokens: Tokens, rows: Integers) -> Tokens:
    lengths = np.diff(tokens.offsets)[rows]
    return Tokens(tokens.ids[spread(tokens.offsets[rows], lengths)], starts_of(lengths))
