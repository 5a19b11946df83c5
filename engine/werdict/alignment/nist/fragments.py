"""Which tokens a fragment matches: `th-` any that starts with th, and `-ing` any that ends with ing."""

from bisect import bisect_left, bisect_right

import numpy as np
from numpy.typing import NDArray

from werdict.kernels.lattice_model import ACTIVE, BACKWARD_RANK, FORWARD_RANK, FROM, ORDER, UNTIL
from werdict.model.alignments import Ids
from werdict.model.options import Options
from werdict.model.ragged import distinct


def fragment_order(token: str, options: Options) -> int:
    """Return the sort order in which a fragment's matches stand together, or 0 for any other token."""
    if len(token) < 2:
        return 0
    # sclite takes any hyphen for a break. Elsewhere -5 is a number, and must not match 15.
    anywhere = options.traits.follows_sclite
    if token[0] == "-" and (anywhere or token[1].isalpha()):
        return BACKWARD_RANK
    if token[-1] == "-" and (anywhere or not (token[-2].isdigit() or token[-2] == "-")):
        return FORWARD_RANK
    return 0


def may_hold_fragment(words: list[str], options: Options) -> NDArray[np.bool_]:
    if options.unit == "character":
        return np.array([options.keep_ascii_words and "-" in word for word in words], np.bool_)
    return np.array(["-" in word and fragment_order(word, options) > 0 for word in words], np.bool_)


def fragment_table(vocabulary: list[str], codes: Ids, options: Options) -> Ids:
    """Return the kernels' table of fragments. It has a row for every code, filled in for those in use."""
    table = np.zeros((len(vocabulary), 2, ACTIVE + 1), np.int32)
    used = distinct(codes[codes >= 0] >> 1) if options.fragments else []
    orders = {token: fragment_order(vocabulary[token], options) for token in used if "-" in vocabulary[token]}
    for order in set(orders.values()) - {0}:
        spelled = {token: vocabulary[token][:: 1 if order == FORWARD_RANK else -1] for token in used}
        ranked = sorted(used, key=spelled.__getitem__)
        table[ranked, :, order] = np.arange(len(ranked))[:, None]
        spellings = [spelled[token] for token in ranked]
        for token in (token for token, its_order in orders.items() if its_order == order):
            stem = spelled[token][:-1]
            until = bisect_right(spellings, stem, key=lambda spelling: spelling[: len(stem)])
            table[token][:, [ORDER, FROM, UNTIL, ACTIVE]] = order, bisect_left(spellings, stem), until, 1
            if options.traits.follows_sclite and (order == BACKWARD_RANK or options.unit == "character"):
                # sclite overlooks these in parentheses, unless the other token is a fragment too.
                table[token, 1, ACTIVE] = 0
    return table.reshape(-1, ACTIVE + 1)
