"""Where two forms of one text agree, such as its words with and without fillers."""

from collections.abc import Hashable, Sequence

from rapidfuzz.distance import Indel, Levenshtein, MatchingBlock

# Pairs of tokens. Indel finds the most matches, but always takes time for every pair.
_MOST_PAIRS = 10_000**2


def common_stretches(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[MatchingBlock]:
    """Return the stretches that both have, in order, and then an empty one at their ends."""
    if len(first) * len(second) <= _MOST_PAIRS:
        return Indel.opcodes(first, second).as_matching_blocks()
    return Levenshtein.opcodes(first, second, score_hint=1).as_matching_blocks()
