"""The raw spelling behind each normalized word."""

from collections.abc import Iterator

from rapidfuzz.distance import Indel

from werdict.options import Options
from werdict.text.normalizer import Normalizer, normalizer_for
from werdict.text.tags import TAG


def raw_spellings(text: str, options: Options) -> list[tuple[str, str]] | None:
    """Each normalized word with its raw spelling, or None where the rules do not work token by token.

    A word that a replacement or a dictionary made is its own spelling.
    """
    normalizer = normalizer_for(options)
    if normalizer.rewrite:
        return None
    tokens = list(_raw_tokens(text, normalizer))
    normalized = normalizer.normalize("\0".join([*tokens, ""])).split("\0")[:-1]
    pairs = [pair for token, words in zip(tokens, normalized, strict=True) for pair in _share(token, words)]
    words, separate = normalizer.words(text), [word for word, _ in pairs]
    if words == separate:
        return pairs
    revised = list(zip(words, words, strict=True))
    for block in Indel.opcodes(separate, words).as_matching_blocks():
        revised[block.b : block.b + block.size] = pairs[block.a : block.a + block.size]
    return revised


def _raw_tokens(text: str, normalizer: Normalizer) -> Iterator[str]:
    for index, stretch in enumerate(TAG.split(text) if normalizer.reads_tags else [text]):
        yield from [stretch] if index % 2 else stretch.split()


def _share(token: str, normalized: str) -> Iterator[tuple[str, str]]:
    """Where a token makes several words, each gets its own letters of it."""
    words = normalized.split()
    if len(words) == 1:
        yield words[0], token
        return
    lowered, done = token.lower(), 0
    for word in words:
        # Only nearby, or a long token that folding changed throughout would take quadratic time.
        start = lowered.find(word.lower(), done, done + len(word) + 64) if len(lowered) == len(token) else -1
        if start >= 0:
            done = start + len(word)
        yield word, token[start:done] if start >= 0 else word
