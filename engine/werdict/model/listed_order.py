"""Alignments of overlapping speech, put back in the order in which the reference is written."""

from dataclasses import replace

import numpy as np

from werdict.model.alignments import DELETION, INSERTION, Alignments, Tokens
from werdict.model.ragged import Indexes, item_rows


def listed_places(alignments: Alignments) -> Indexes:
    """Return the place that each reference token has in the texts of the batch, end to end."""
    reference = alignments.reference
    if alignments.reference_order is None:
        return np.arange(len(reference.ids))
    return np.repeat(reference.offsets[:-1], np.diff(reference.offsets)) + alignments.reference_order.astype(
        np.intp
    )


def listed_steps(alignments: Alignments) -> Indexes:
    """Return the steps in the order of the reference's text. An insertion stays behind the step before it."""
    takes_token, rows = alignments.ops != INSERTION, item_rows(alignments.op_offsets)
    taken = np.cumsum(takes_token)
    places = np.where(
        taken > alignments.reference.offsets[rows], np.append(-1, listed_places(alignments))[taken], -1
    )
    return np.lexsort((places, rows))


def in_listed_order(alignments: Alignments) -> Alignments:
    """Return the same steps, with the reference's tokens in an order that no hypothesis changes."""
    if alignments.reference_order is None:
        return alignments
    steps = listed_steps(alignments)
    ops, (reference, hypothesis) = alignments.ops[steps], alignments.step_tokens()
    return replace(
        alignments,
        reference=Tokens(reference[steps][ops != INSERTION], alignments.reference.offsets),
        hypothesis=Tokens(hypothesis[steps][ops != DELETION], alignments.hypothesis.offsets),
        ops=ops,
        reference_order=None,
        differences=None,
    )
