"""Two forms of a text as one, with what was removed and what was added."""

from typing import Literal

import regex
from rapidfuzz.distance import Indel

Piece = tuple[Literal["same", "removed", "added"], str]

_TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\w'’]+|\s+|.", regex.DOTALL)
# Characters of unchanged text that are shown on each side of a change.
_CONTEXT = 80


def marked_changes(before: str | None, after: str | None) -> list[Piece]:
    old, new = _TOKEN.findall(before or ""), _TOKEN.findall(after or "")
    pieces: list[Piece] = []
    done_old = done_new = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        same = "".join(old[block.a : block.a + block.size])
        # A lone space between two changes belongs to them.
        if same.isspace() and block.a > done_old and block.a + block.size < len(old):
            continue
        pieces += [("removed", "".join(old[done_old : block.a])), ("added", "".join(new[done_new : block.b]))]
        pieces.append(
            ("same", same if len(same) <= 3 * _CONTEXT else f"{same[:_CONTEXT]} … {same[-_CONTEXT:]}")
        )
        done_old, done_new = block.a + block.size, block.b + block.size
    return [piece for piece in pieces if piece[1]]
