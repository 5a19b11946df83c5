"""Align token ids under the project's tie rule."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from werdict.kernels.alignment import MEMORY_BUDGET, MINIMAL_GAP_COST, SCLITE_GAP_COST, align_batch
from werdict.model.alignments import Alignments, Tokens

GAP_COSTS = {"minimal": MINIMAL_GAP_COST, "sclite": SCLITE_GAP_COST}


class Scored(NamedTuple):
    alignments: Alignments
    # Under sclite's costs: the fewest errors that each utterance could have had.
    minimum: NDArray[np.int64] | None = None


def align(vocabulary: list[str], reference: Tokens, hypothesis: Tokens, rule: str = "minimal") -> Alignments:
    ops, op_offsets, counts = align_batch(
        *reference, *hypothesis, len(vocabulary), GAP_COSTS[rule], MEMORY_BUDGET
    )
    return Alignments(vocabulary, reference, hypothesis, ops, op_offsets, counts)
