"""Align token ids under the project's tie rule."""

from werdict.alignments import Alignments, Tokens
from werdict.kernels.alignment import MEMORY_BUDGET, MINIMAL_GAP_COST, SCLITE_GAP_COST, align_batch

GAP_COSTS = {"minimal": MINIMAL_GAP_COST, "sclite": SCLITE_GAP_COST}


def align(vocabulary: list[str], reference: Tokens, hypothesis: Tokens, rule: str = "minimal") -> Alignments:
    ops, op_offsets, counts = align_batch(
        *reference, *hypothesis, len(vocabulary), GAP_COSTS[rule], MEMORY_BUDGET
    )
    return Alignments(vocabulary, reference, hypothesis, ops, op_offsets, counts)
