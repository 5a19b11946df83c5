"""Where the tokens of an alignment stand in the raw text that they came from."""

from functools import cached_property
from itertools import accumulate, chain

import numpy as np
import regex

from werdict.model.common_stretches import common_stretches
from werdict.model.options import Options
from werdict.model.ragged import Indexes, offsets_of
from werdict.text.normalizer import normalizer_for
from werdict.text.tags import TAG

Span = tuple[int, int]

_REMEMBERED_CHUNKS = 100_000
# Punctuation that is no part of the word beside it. Signs that are spoken, such as % and &, are.
_WORD_IN_CHUNK = regex.compile(r"[[^\p{P}][%&#@]](?:.*[[^\p{P}][%&#@]])?", regex.VERSION1)
# The last entry stands for every higher code point, of which none is a space.
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])


class TokenFinder:
    """Finds tokens under one set of rules. It remembers the chunks between spaces that it has met."""

    def __init__(self, options: Options) -> None:
        self._options, self._normalizer = options, normalizer_for(options)
        self._tokens: dict[str, list[str]] = {}

    def chunks(self, text: str) -> list[str]:
        return self._with_tags_whole(text).split()

    def _with_tags_whole(self, text: str) -> str:
        if self._normalizer.reads_tags and ("[" in text or "<" in text):
            return str(TAG.sub(lambda tag: regex.sub(r"\s", "_", tag[0]), text))
        return text

    def find(self, text: str, tokens: list[str]) -> "TokenPlaces":
        text = self._with_tags_whole(text)
        chunks = text.split()
        if len(self._tokens) > _REMEMBERED_CHUNKS:
            self._tokens = {}
        if new := list(set(chunks).difference(self._tokens)):
            self._tokens.update(zip(new, self._normalized(new), strict=True))
        return TokenPlaces(text, chunks, list(map(self._tokens.__getitem__, chunks)), tokens)

    def _normalized(self, chunks: list[str]) -> list[list[str]]:
        normalizer = self._normalizer
        if normalizer.rewrite or self._options.segmenter == "dictionary":
            words = list(map(normalizer.words, chunks))
        else:
            words = list(map(str.split, normalizer.normalize("\0".join([*chunks, ""])).split("\0")[:-1]))
        return [list(" ".join(each)) for each in words] if self._options.unit == "character" else words


class TokenPlaces:
    """The places of one text's tokens. A token that a rule made of several chunks has none."""

    def __init__(self, text: str, chunks: list[str], by_chunk: list[list[str]], tokens: list[str]) -> None:
        self._text, self._chunks, self._by_chunk = text, chunks, by_chunk
        self._firsts = offsets_of(np.fromiter(map(len, by_chunk), np.int64, len(by_chunk)))
        found = list(chain.from_iterable(by_chunk))
        self._found = np.arange(len(tokens)) if found == tokens else matching_places(tokens, found)
        # For each token, the chunk that it lies in, or -1.
        self.chunk_of = np.searchsorted(self._firsts, self._found, "right") - 1
        self._spans: dict[int, list[Span]] = {}

    @cached_property
    def _starts(self) -> Indexes:
        codes = np.frombuffer(self._text.encode("utf-32-le"), np.uint32)
        filled = ~_IS_SPACE[np.minimum(codes, len(_IS_SPACE) - 1)]
        return np.flatnonzero(filled & ~np.append(False, filled[:-1]))

    def span(self, token: int) -> Span | None:
        """Return the characters that spell a token, without the punctuation around them."""
        if not 0 <= token < len(self._found) or (chunk := int(self.chunk_of[token])) < 0:
            return None
        if chunk not in self._spans:
            self._spans[chunk] = _spans_in(self._chunks[chunk], self._by_chunk[chunk])
        start, end = self._spans[chunk][self._found[token] - self._firsts[chunk]]
        offset = int(self._starts[chunk])
        return offset + start, offset + end


def matching_places(tokens: list[str] | list[int], others: list[str] | list[int]) -> Indexes:
    """Return each token's place among the others, or -1 where they lack it."""
    places = np.full(len(tokens), -1)
    for block in common_stretches(tokens, others):
        places[block.a : block.a + block.size] = np.arange(block.b, block.b + block.size)
    return places


def _spans_in(chunk: str, tokens: list[str]) -> list[Span]:
    """Return where each token stands in a chunk. One that was respelt gets all between its neighbours."""
    lowered = "".join(letter.lower()[0] for letter in chunk).replace("’", "'")
    exact: list[Span | None] = []
    done = 0
    for token in tokens:
        # Only nearby, or a long chunk that the rules changed throughout would take quadratic time.
        start = lowered.find(token.lower(), done, done + len(token) + 8)
        if found := start >= 0 and not any(
            map(str.isalnum, lowered[done:start] if exact[-1:] != [None] else "")
        ):
            done = start + len(token)
        exact.append((start, done) if found else None)
    spans, limit = [], len(chunk)
    ends = list(accumulate((span[1] if span else 0 for span in exact), max))
    for span, floor in zip(reversed(exact), reversed(ends), strict=True):
        if span:
            limit = span[0]
        elif word := _WORD_IN_CHUNK.search(chunk, floor, limit):
            span = word.span()
        spans.append(span or (floor, limit))
    return spans[::-1]
