"""Short texts under a job's rules, to be looked for among a part's words."""

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise, repeat

import numpy as np

from werdict.model.alignments import Tokens
from werdict.model.options import Options
from werdict.model.ragged import distinct, rows_of
from werdict.model.stored_options import load_options

ABSENT = -1
_NOT_TEXT_RULES = {"keywords", "vocabulary", "concepts"}


class Phrases:
    """Tokenized phrases. They have their own tokenizer, so that they add nothing to a stored part."""

    def __init__(self, texts: Sequence[str], options: Options) -> None:
        # Here, so that reading a stored analysis does not load numba.
        from werdict.text.tokenizer import Tokenizer

        tokenizer = Tokenizer(options)
        self.tokens = tokenizer.words(list(texts))
        self._vocabulary = tokenizer.word_vocabulary

    @cached_property
    def ids(self) -> dict[str, int]:
        """Return the id of each word that occurs in a phrase."""
        return {self._vocabulary[token]: token for token in distinct(self.tokens.ids)}

    def words(self) -> list[list[str]]:
        """Return the words of each phrase."""
        words = [self._vocabulary[token] for token in self.tokens.ids.tolist()]
        return [words[start:end] for start, end in pairwise(self.tokens.offsets.tolist())]

    def translated(self, vocabulary: list[str]) -> Tokens:
        """Return the phrases in another vocabulary's ids, with ABSENT for the words that it lacks."""
        theirs = np.full(len(self._vocabulary) + 1, ABSENT, np.int32)
        ours = np.fromiter(map(self.ids.get, vocabulary, repeat(ABSENT)), np.intp, len(vocabulary))
        theirs[ours] = np.arange(len(vocabulary))
        return Tokens(theirs[self.tokens.ids], self.tokens.offsets)

    def within(self, vocabulary: list[str]) -> dict[int, tuple[int, ...]]:
        """Return, by index, each phrase whose words are all in another vocabulary, in that one's ids."""
        tokens = self.translated(vocabulary)
        possible = np.diff(tokens.offsets) > 0
        possible[rows_of(np.flatnonzero(tokens.ids == ABSENT), tokens.offsets)] = False
        return {place: tuple(tokens.row(place).tolist()) for place in np.flatnonzero(possible).tolist()}


def job_phrases(texts: Sequence[str], options: Options) -> Phrases:
    """Tokenize a list from the options, with a cache: it may be long, and is the same for every part."""
    return _remembered(tuple(texts), options.model_dump_json(exclude=_NOT_TEXT_RULES))


@lru_cache(maxsize=3)
def _remembered(texts: tuple[str, ...], rules: str) -> Phrases:
    return Phrases(texts, load_options(json.loads(rules)))


def as_tokens(phrases: Sequence[Sequence[int]]) -> Tokens:
    ids = np.array([token for phrase in phrases for token in phrase], np.int32)
    return Tokens(ids, np.cumsum([0, *map(len, phrases)], dtype=np.int64))
