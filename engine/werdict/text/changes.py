"""Two forms of a text as one, with what was removed and what was added."""

from typing import Literal

import regex

from werdict.model.common_stretches import common_stretches
from werdict.text.scripts import UNSPACED_CLASS

Piece = tuple[Literal["same", "removed", "added"], str]

_TOKEN = regex.compile(
    rf"{UNSPACED_CLASS}\p{{M}}*|[[\w'’]--{UNSPACED_CLASS}]+|\s+|.", regex.DOTALL | regex.V1
)
# Tokens of unchanged text that are shown on each side of a change. A space is a token too.
_CONTEXT = 24


def marked_changes(before: str | None, after: str | None) -> list[Piece]:
    """Return the removed and added pieces in order, with the unchanged text that is near them."""
    old, new = _TOKEN.findall(before or ""), _TOKEN.findall(after or "")
    pieces: list[Piece] = []
    done_old = done_new = 0
    for block in common_stretches(old, new):
        same = "".join(old[block.a : block.a + block.size])
        # A lone space between two changes belongs to them.
        if same.isspace() and block.a > done_old and block.a + block.size < len(old):
            continue
        pieces += [("removed", "".join(old[done_old : block.a])), ("added", "".join(new[done_new : block.b]))]
        if block.size > 3 * _CONTEXT:
            kept = old[block.a : block.a + block.size]
            follows_change = block.a or block.b
            precedes_change = block.a + block.size < len(old) or block.b + block.size < len(new)
            head = kept[:_CONTEXT] if follows_change or not precedes_change else []
            tail = kept[-_CONTEXT:] if precedes_change else []
            same = "".join([*head, " " * bool(head), "…", " " * bool(tail), *tail])
        pieces.append(("same", same))
        done_old, done_new = block.a + block.size, block.b + block.size
    return [piece for piece in pieces if piece[1]]
