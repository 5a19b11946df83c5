"""Find phrases in sequences of tokens, in time that does not depend on how the phrases overlap."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from werdict.errors import LimitError
from werdict.model.alignments import Tokens

_NONE = -1
# Matches may cover the text this many times over, and this many tokens more, which bounds time and memory.
_MAX_COVER = 8
_SPARE_TOKENS = 1_000_000


class PhraseMatcher:
    """An Aho-Corasick automaton that reads backwards, and so knows the longest phrase that starts anywhere.

    Tokens may be ids or words. A phrase is known by its position; of equal ones the first is reported,
    and an empty one is never found.
    """

    def __init__(self, phrases: Iterable[Sequence[Hashable]]) -> None:
        self.lengths: list[int] = []
        self._moves: list[dict[Hashable, int]] = [{}]
        self._longest = [_NONE]
        for index, phrase in enumerate(phrases):
            self.lengths.append(len(phrase))
            state = 0
            for token in reversed(phrase):
                state = self._moves[state].setdefault(token, len(self._moves))
                if state == len(self._moves):
                    self._moves.append({})
                    self._longest.append(_NONE)
            if state and self._longest[state] == _NONE:
                self._longest[state] = index
        self._fallbacks = [0] * len(self._moves)
        # For each phrase, the longest other one that it starts with.
        self._shorter = [_NONE] * len(self.lengths)
        self._link()

    def _link(self) -> None:
        queue = list(self._moves[0].values())
        for parent in queue:
            for token, state in self._moves[parent].items():
                self._fallbacks[state] = fallback = self._step(self._fallbacks[parent], token)
                if self._longest[state] == _NONE:
                    self._longest[state] = self._longest[fallback]
                else:
                    self._shorter[self._longest[state]] = self._longest[fallback]
                queue.append(state)

    def _step(self, state: int, token: Hashable) -> int:
        while state and token not in self._moves[state]:
            state = self._fallbacks[state]
        return self._moves[state].get(token, 0)

    def find(self, tokens: Sequence[Hashable], overlapping: bool = False) -> Iterator[tuple[int, int]]:
        """Yield the start and phrase of each match, in order: leftmost and longest, or else every one."""
        found, state = [], 0
        for start in range(len(tokens) - 1, -1, -1):
            state = self._step(state, tokens[start])
            if self._longest[state] != _NONE:
                found.append((start, self._longest[state]))
        free = 0
        for start, phrase in reversed(found):
            if overlapping:
                while phrase != _NONE:
                    yield start, phrase
                    phrase = self._shorter[phrase]
            elif start >= free:
                yield start, phrase
                free = start + self.lengths[phrase]


class Matches(NamedTuple):
    """One entry a match, in order. Match `i` is `tokens.ids[starts[i]:ends[i]]`."""

    rows: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    phrases: NDArray[np.int64]


def runs_of(chosen: NDArray[np.bool_], tokens: Tokens) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the starts and ends of the longest runs of chosen tokens that stay within a row."""
    continues = np.zeros(len(chosen) + 1, np.bool_)
    continues[1:-1] = chosen[1:] & chosen[:-1]
    continues[tokens.offsets] = False
    return np.flatnonzero(chosen & ~continues[:-1]), np.flatnonzero(chosen & ~continues[1:]) + 1


def find_phrases(tokens: Tokens, phrases: Tokens, overlapping: bool = False) -> Matches:
    """Match a batch against phrases from the same tokenizer. No match crosses from one row to the next."""
    matcher = PhraseMatcher(phrases.row(index).tolist() for index in range(len(phrases.offsets) - 1))
    # Only tokens that are in some phrase are read, with a gap after each run of them.
    chosen = np.isin(tokens.ids, phrases.ids)
    positions = np.flatnonzero(chosen)
    gaps = np.searchsorted(positions, runs_of(chosen, tokens)[1])
    read = np.insert(tokens.ids[positions], gaps, _NONE).tolist()
    most = _MAX_COVER * len(tokens.ids) + _SPARE_TOKENS
    matches = islice(matcher.find(read, overlapping), most + 1)
    found = np.fromiter(chain.from_iterable(matches), np.int64).reshape(-1, 2)
    starts, indexes = np.insert(positions, gaps, 0)[found[:, 0]], found[:, 1]
    lengths = np.diff(phrases.offsets)[indexes]
    if lengths.sum() > most:
        detail = f"The keywords overlap so much that they cover the text more than {_MAX_COVER} times."
        remedy = "Leave out keywords that repeat a word or that contain each other."
        raise LimitError("keyword_overlap", detail, remedy, field="options.keywords")
    rows = np.searchsorted(tokens.offsets, starts, "right") - 1
    return Matches(rows, starts, starts + lengths, indexes)
