"""Errors by word, and the words that are taken for one another."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from werdict.alignments import SUBSTITUTION, Alignments
from werdict.analysis.arrays import Indexes, encode
from werdict.analysis.mistakes import Mistakes
from werdict.analysis.replies import Substitution, WordAccuracy, WordCount
from werdict.metrics import ratio
from werdict.tally import Tally

_COLUMNS = ("count", "substitutions", "deletions", "insertions")


def word_tally(alignments: Alignments, mistakes: Mistakes) -> Tally:
    """Columns, with an entry for each word. The two sides of `pairs` are places in them."""
    size = len(alignments.vocabulary)
    table = np.vstack(
        [np.bincount(alignments.reference.ids, minlength=size), mistakes.by_operation(mistakes.tokens, size)]
    )
    substituted = mistakes.ops == SUBSTITUTION
    said, heard = mistakes.reference[substituted], mistakes.hypothesis[substituted]
    used = table.sum(axis=0) > 0
    used[heard] = True
    places = np.cumsum(used) - 1
    pairs, counts = np.unique(places[said] * size + places[heard], return_counts=True)
    return {
        "text": [alignments.vocabulary[token] for token in np.flatnonzero(used).tolist()],
        **dict(zip(_COLUMNS, table[:, used].tolist(), strict=True)),
        "pairs": {
            "reference": (pairs // size).tolist(),
            "hypothesis": (pairs % size).tolist(),
            "count": counts.tolist(),
        },
    }


def _largest(values: Indexes, limit: int | None) -> list[int]:
    present = np.flatnonzero(values)
    places: list[int] = present[np.argsort(-values[present], kind="stable")][:limit].tolist()
    return places


class WordTable:
    """The word tallies of a job, added up. Words are sorted, so that ties do not depend on the parts."""

    def __init__(self, tallies: Sequence[Tally]) -> None:
        listed = list(chain.from_iterable(tally["text"] for tally in tallies))
        self._words = sorted(set(listed))
        ends = np.cumsum([len(tally["text"]) for tally in tallies])
        self._table = np.zeros((len(_COLUMNS), len(self._words)), np.intp)
        pairs, counts = [], []
        for tally, places in zip(tallies, np.split(encode(listed, self._words), ends[:-1]), strict=True):
            self._table[:, places] += np.array([tally[column] for column in _COLUMNS], np.intp)
            said, heard = places[tally["pairs"]["reference"]], places[tally["pairs"]["hypothesis"]]
            pairs.append(said * len(self._words) + heard)
            counts += tally["pairs"]["count"]
        self._pairs, same = np.unique(np.concatenate(pairs), return_inverse=True)
        self._pair_counts = np.bincount(same, counts).astype(np.intp)

    def substitutions(self, limit: int | None) -> list[Substitution]:
        found: list[Substitution] = []
        for place in _largest(self._pair_counts, limit):
            said, heard = (self._words[word] for word in divmod(self._pairs[place], len(self._words)))
            found.append({"reference": said, "hypothesis": heard, "count": int(self._pair_counts[place])})
        return found

    def deletions(self, limit: int | None) -> list[WordCount]:
        return self._commonest(self._table[_COLUMNS.index("deletions")], limit)

    def insertions(self, limit: int | None) -> list[WordCount]:
        return self._commonest(self._table[_COLUMNS.index("insertions")], limit)

    def never_right(self, limit: int | None) -> list[WordCount]:
        count, substitutions, deletions, _ = self._table
        return self._commonest(count * (count == substitutions + deletions), limit)

    def accuracies(self, limit: int | None) -> list[WordAccuracy]:
        """The words with the most errors first."""
        errors = self._table[1:].sum(axis=0)
        # The empty token stands for an optional word that was left out.
        listed = self._table.any(axis=0) & np.fromiter(map(bool, self._words), bool, len(self._words))
        places = _largest((errors + 1) * listed, limit)
        return [
            {
                "word": self._words[place],
                "count": count,
                "hits": count - substitutions - deletions,
                "substitutions": substitutions,
                "deletions": deletions,
                "insertions": insertions,
                "accuracy": ratio(count - substitutions - deletions, count),
            }
            for place, (count, substitutions, deletions, insertions) in zip(
                places, self._table.T[places].tolist(), strict=True
            )
        ]

    def _commonest(self, counts: Indexes, limit: int | None) -> list[WordCount]:
        return [
            {"word": self._words[place], "count": int(counts[place])} for place in _largest(counts, limit)
        ]
