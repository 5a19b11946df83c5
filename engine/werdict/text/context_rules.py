"""Rules that change normalized words in view of their neighbours."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple


class ContextRule(NamedTuple):
    """A rule whose `revise` gets each longest run of involved words, so that the rest is skipped in bulk."""

    involves: Callable[[str], object]
    revise: Callable[[list[str]], list[str]]

    def apply(self, words: list[str]) -> list[str]:
        revised: list[str] = []
        for involved, group in groupby(words, lambda word: bool(self.involves(word))):
            run = list(group)
            revised += self.revise(run) if involved else run
        return revised
