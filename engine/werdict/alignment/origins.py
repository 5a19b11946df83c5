"""Follow tokens from one form of a text to another, such as from its turns to its restyled whole."""

import numpy as np

from werdict.model.alignments import DELETION, INSERTION, SUBSTITUTION, Tokens
from werdict.model.ragged import Indexes, item_rows


def origins(source: Tokens, target: Tokens) -> Indexes:
    """Return the source's token for each of the target's, or -1 where the source's row is empty.

    A token that the source lacks goes with a substitution that follows it, or else with the token before it.
    """
    if np.array_equal(source.offsets, target.offsets) and np.array_equal(source.ids, target.ids):
        return np.arange(len(target.ids))
    # Only here, because reading a stored result must not load the kernels.
    from werdict.alignment.plain import align

    # Marks have negative ids.
    lowest = min(source.ids.min(initial=0), target.ids.min(initial=0))
    sides = [Tokens(side.ids - lowest, side.offsets) for side in (source, target)]
    ops = align([""] * (max(side.ids.max(initial=0) for side in sides) + 1), sides[0], sides[1]).ops
    in_source, in_target = ops != INSERTION, ops != DELETION
    taken = np.cumsum(in_source)[in_target]
    joins_next = ~in_source[in_target] & np.append(ops[in_source] == SUBSTITUTION, False)[taken]
    rows = item_rows(target.offsets)
    first, last = source.offsets[rows], source.offsets[rows + 1] - 1
    return np.where(last < first, -1, np.clip(taken - 1 + joins_next, first, last))
