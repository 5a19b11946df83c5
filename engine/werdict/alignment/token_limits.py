"""Refuse an utterance that has too many tokens to align."""

import numpy as np

from werdict.errors import LimitError
from werdict.kernels.lattice_model import MAX_LATTICE_TOKENS
from werdict.model.alignments import Offsets
from werdict.model.limits import Limits
from werdict.model.ragged import RowNamer


def too_many_tokens(side: str, subject: str, tokens: int, limits: Limits, marked: bool = False) -> LimitError:
    limit = f"{limits.max_tokens:,} (WERDICT_MAX_TOKENS)"
    if marked and limits.max_tokens > MAX_LATTICE_TOKENS:
        limit = f"{MAX_LATTICE_TOKENS:,} for one with alternations, optional words or fragments"
    return LimitError(
        "too_many_tokens",
        f"The {side} of {subject} has {tokens:,} tokens or more, over the limit of {limit}.",
        "Split it into shorter ones.",
        field=side,
    )


def token_limit(limits: Limits, marked: bool) -> int:
    return min(limits.max_tokens, MAX_LATTICE_TOKENS) if marked else limits.max_tokens


def check_token_limit(
    side: str, offsets: Offsets, limits: Limits, name_row: RowNamer, marked: bool = False
) -> None:
    limit = token_limit(limits, marked)
    if offsets[-1] > limit and (lengths := np.diff(offsets)).max() > limit:
        subject = f"utterance {name_row(int(lengths.argmax()))!r}"
        raise too_many_tokens(side, subject, int(lengths.max()), limits, marked)
