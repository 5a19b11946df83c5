"""Follow tokens from one form of a text to another, such as from its turns to its restyled whole."""

import numpy as np

from werdict.model.alignments import DELETION, INSERTION, SUBSTITUTION, Differences, Tokens
from werdict.model.ragged import Indexes, Mask, item_rows, offsets_of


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


def before_restyling(
    restyled: Tokens, is_empty: Mask, differences: Differences, written: Tokens
) -> tuple[Tokens, Indexes]:
    """Return a hypothesis as it was written, and each restyled token's place in it.

    `written` has a row for each difference, whose new tokens are spread evenly over those of that row.
    """
    # Only here, because reading a stored result must not load the kernels.
    from werdict.kernels.spans import splice

    counted = np.flatnonzero(~is_empty)
    firsts = np.searchsorted(counted, restyled.offsets)[item_rows(differences.offsets)]
    starts, stops = (
        counted[firsts + differences.table[:, 0]],
        counted[firsts + differences.table[:, 1] - 1] + 1,
    )
    lengths, written_lengths = stops - starts, np.diff(written.offsets)
    tokens, growth = np.arange(len(restyled.ids)), offsets_of(written_lengths - lengths)
    places = tokens + growth[np.searchsorted(stops, tokens, "right")]
    owners = item_rows(offsets_of(lengths))
    steps = np.arange(len(owners)) - offsets_of(lengths)[owners]
    places[starts[owners] + steps] += steps * written_lengths[owners] // lengths[owners] - steps
    return Tokens(*splice(*restyled, np.column_stack([starts, stops]), *written)), places
