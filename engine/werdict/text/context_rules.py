"""Rules that change normalized words in view of their neighbours."""

from collections.abc import Callable
from typing import NamedTuple


class ContextRule(NamedTuple):
    """A rule whose `revise` gets each longest run of involved words, so that the rest is skipped in bulk."""

    involves: Callable[[str], object]
    revise: Callable[[list[str]], list[str]]
    # How many more words a run takes in on each side.
    reach: int = 0
    # Involved words whose neighbours matter only if one is involved too. This makes for fewer distinct runs.
    standalone: frozenset[str] = frozenset()

    def apply(self, words: list[str]) -> list[str]:
        if not any(map(self.involves, words)):
            return words
        runs: list[list[int]] = []
        for index, word in enumerate(words):
            if self.involves(word):
                start, end = max(index - self.reach, 0), index + 1 + self.reach
                if runs and runs[-1][1] >= start:
                    runs[-1][1] = end
                else:
                    runs.append([start, end])
        revised, done = [], 0
        for start, end in runs:
            revised += words[done:start] + self.revise(words[start:end])
            done = end
        return revised + words[done:]
