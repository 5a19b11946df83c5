"""The raw spelling behind each normalized word."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from werdict.model.common_stretches import common_stretches
from werdict.model.options import Options
from werdict.text.normalizer import Normalizer, normalizer_for
from werdict.text.tags import TAG

_REMEMBERED_WORDS = 100_000
_Spelled = list[tuple[str, str]]


class Speller:
    """Finds the raw spelling of normalized words, with a cache, since an export asks for all of a job's."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._known: dict[str, _Spelled] = {}
        self._size = 0

    def __reduce__(self) -> tuple[type, tuple[Options]]:
        return Speller, (self.options,)

    @cached_property
    def _normalizer(self) -> Normalizer:
        return normalizer_for(self.options)

    def spellings(self, text: str, words: list[str]) -> list[str] | None:
        """Return the raw spelling of each word, or None if the rules do not give these words one by one.

        A word that a replacement or a dictionary made is its own spelling.
        """
        if self._normalizer.rewrite:
            return None
        pairs = self._spell(_raw_tokens(text, self._normalizer))
        separate, spellings = [word for word, _ in pairs], [raw for _, raw in pairs]
        if separate == words:
            return spellings
        if self._normalizer.words(text) != words:
            return None
        revised = list(words)
        for block in common_stretches(separate, words):
            revised[block.b : block.b + block.size] = spellings[block.a : block.a + block.size]
        return revised

    def _spell(self, tokens: list[str]) -> _Spelled:
        if self._size > _REMEMBERED_WORDS:
            self._known, self._size = {}, 0
        known = self._known
        if new := list(set(tokens).difference(known)):
            normalized = self._normalizer.normalize("\0".join([*new, ""])).split("\0")[:-1]
            for token, words in zip(new, normalized, strict=True):
                known[token] = list(_share(token, words))
                self._size += len(known[token]) or 1
        return list(chain.from_iterable(map(known.__getitem__, tokens)))


def _raw_tokens(text: str, normalizer: Normalizer) -> list[str]:
    if not normalizer.reads_tags or ("[" not in text and "<" not in text):
        return text.split()
    stretches = enumerate(TAG.split(text))
    return [token for index, stretch in stretches for token in ([stretch] if index % 2 else stretch.split())]


def _share(token: str, normalized: str) -> Iterator[tuple[str, str]]:
    """Yield each word that a raw token gives, with the letters of the token that it came from."""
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
