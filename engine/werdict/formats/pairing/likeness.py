"""How alike two texts are, whatever their case, spacing and punctuation."""

import re

from rapidfuzz.distance import Levenshtein

_NOT_LETTERS = re.compile(r"[\W_]+")
# The time to compare two texts grows with the square of their length.
_MOST_LETTERS = 20_000


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.casefold())


def likeness(first: str, second: str) -> float:
    """Return 1 for equal letters, and about 0.2 for unrelated texts in one language."""
    lengths = sorted((len(first), len(second)))
    alike = Levenshtein.normalized_similarity(first[:_MOST_LETTERS], second[:_MOST_LETTERS])
    return min(alike, lengths[0] / lengths[1]) if lengths[1] else 1.0
