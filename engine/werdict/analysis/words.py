"""Errors by word, and the words that are taken for one another."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from werdict.analysis.word_classes import KINDS, NAME, Kinds
from werdict.model.alignments import SUBSTITUTION, Alignments
from werdict.model.counts import ratio
from werdict.model.edits import Edits
from werdict.model.ragged import Indexes
from werdict.model.schemas.analysis import KindErrors, MissedWord, Substitution, WordAccuracy, WordCount
from werdict.model.tally import Tally

_COLUMNS = ("count", "substitutions", "deletions", "insertions")
_MOST_HEARD_AS = 3


def word_tally(alignments: Alignments, edits: Edits, kinds: Kinds) -> Tally:
    """Tally the errors as columns, with an entry for each word and kind. `pairs` holds places in them."""
    vocabulary, reference = alignments.vocabulary, alignments.reference.ids
    # A word may be a name in one utterance and not in the next, so its uses as one get a second id.
    words, size = len(vocabulary), 2 * len(vocabulary)
    as_name = np.bincount(reference[kinds.names], minlength=words)
    uses = np.concatenate([np.bincount(reference, minlength=words) - as_name, as_name])
    blamed = edits.tokens + words * kinds.on_name
    table = np.vstack([uses, edits.by_operation(blamed, size)])
    substituted = edits.ops == SUBSTITUTION
    ref, hyp = blamed[substituted], edits.hypothesis[substituted]
    used = table.sum(axis=0) > 0
    used[hyp] = True
    places = np.cumsum(used) - 1
    pairs, counts = np.unique(places[ref] * size + places[hyp], return_counts=True)
    return {
        "text": [vocabulary[token] for token in (np.flatnonzero(used) % words).tolist()],
        "kind": np.concatenate([kinds.of_token, np.full(words, NAME)])[used].tolist(),
        **dict(zip(_COLUMNS, table[:, used].tolist(), strict=True)),
        "pairs": {
            "reference": (pairs // size).tolist(),
            "hypothesis": (pairs % size).tolist(),
            "count": counts.tolist(),
        },
    }


def _added(keys: Indexes, counts: Indexes | list[int]) -> tuple[Indexes, Indexes]:
    """Return the distinct keys in order, and the total of each."""
    distinct, same = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(same, counts).astype(np.intp)


def _ranked(listed: list[str]) -> tuple[list[str], Indexes]:
    """Return the distinct words in order, and each listed word's place among them."""
    first_seen: dict[str, int] = {}
    firsts = np.fromiter(map(first_seen.setdefault, listed, range(len(listed))), np.intp, len(listed))
    words, places = sorted(first_seen), np.zeros(len(listed), np.intp)
    places[[first_seen[word] for word in words]] = np.arange(len(words))
    return words, places[firsts]


def _largest(values: Indexes, limit: int | None) -> list[int]:
    present = np.flatnonzero(values)
    places: list[int] = present[np.argsort(-values[present], kind="stable")][:limit].tolist()
    return places


class WordTable:
    """The word tallies of a job, added up. Words are sorted, so that ties do not depend on the parts."""

    def __init__(self, tallies: Sequence[Tally]) -> None:
        self._words, all_places = _ranked(list(chain.from_iterable(tally["text"] for tally in tallies)))
        ends = np.cumsum([len(tally["text"]) for tally in tallies])
        size = len(self._words)
        by_kind = np.zeros((len(_COLUMNS), len(KINDS) * size), np.intp)
        pairs, counts = [], []
        for tally, places in zip(tallies, np.split(all_places, ends[:-1]), strict=True):
            entries = np.array(tally["kind"], np.intp) * size + places
            for totals, column in zip(by_kind, _COLUMNS, strict=True):
                np.add.at(totals, entries, np.array(tally[column], np.intp))
            ref, hyp = tally["pairs"]["reference"], tally["pairs"]["hypothesis"]
            pairs.append(entries[ref] * size + places[hyp])
            counts += tally["pairs"]["count"]
        self._by_kind = by_kind.reshape(len(_COLUMNS), len(KINDS), size)
        self._table = self._by_kind.sum(axis=1)
        # A pair's key is the kind, the word that was said and the one that was heard, as digits of base size.
        self._pairs, self._pair_counts = _added(np.concatenate(pairs), counts)

    def substitutions(self, limit: int | None) -> list[Substitution]:
        pairs, counts = _added(self._pairs % len(self._words) ** 2, self._pair_counts)
        found: list[Substitution] = []
        for place in _largest(counts, limit):
            ref, hyp = (self._words[word] for word in divmod(pairs[place], len(self._words)))
            found.append({"reference": ref, "hypothesis": hyp, "count": int(counts[place])})
        return found

    def count_where(self, test: Callable[[str], object]) -> int:
        """Count the references' words that pass a test."""
        return int(self._table[0] @ np.fromiter(map(bool, map(test, self._words)), bool, len(self._words)))

    def deletions(self, limit: int | None) -> list[WordCount]:
        return self._commonest(self._table[_COLUMNS.index("deletions")], limit)

    def insertions(self, limit: int | None) -> list[WordCount]:
        return self._commonest(self._table[_COLUMNS.index("insertions")], limit)

    def never_right(self, limit: int | None) -> list[WordCount]:
        count, substitutions, deletions, _ = self._table
        return self._commonest(count * (count == substitutions + deletions), limit)

    def accuracies(self, limit: int | None) -> list[WordAccuracy]:
        """List each word's accuracy, those with the most errors first."""
        errors = self._table[1:].sum(axis=0)
        # The empty token stands for an optional word that was left out.
        listed = self._table.any(axis=0) & np.fromiter(map(bool, self._words), bool, len(self._words))
        return self._accuracies(self._table, _largest((errors + 1) * listed, limit))

    def kinds(self, limit: int | None) -> list[KindErrors]:
        return [
            {
                "kind": kind,
                "reference_length": count,
                "substitutions": substitutions,
                "deletions": deletions,
                "insertions": insertions,
                "errors": substitutions + deletions + insertions,
                "error_rate": ratio(substitutions + deletions + insertions, count),
                "words": self._most_missed(KINDS.index(kind), limit),
            }
            for kind, (count, substitutions, deletions, insertions) in zip(
                KINDS, self._by_kind.sum(axis=2).T.tolist(), strict=True
            )
        ]

    def _most_missed(self, kind: int, limit: int | None) -> list[MissedWord]:
        table, size = self._by_kind[:, kind], len(self._words)
        places = _largest(table[1:].sum(axis=0), limit)
        heard_as: dict[int, list[WordCount]] = {place: [] for place in places}
        pairs = np.flatnonzero(np.isin(self._pairs // size - kind * size, places))
        pairs = pairs[_largest(self._pair_counts[pairs], None)]
        for key, count in zip(self._pairs[pairs].tolist(), self._pair_counts[pairs].tolist(), strict=True):
            heard_as[key // size % size].append({"word": self._words[key % size], "count": count})
        return [
            {**entry, "heard_as": heard_as[place][:_MOST_HEARD_AS]}
            for place, entry in zip(places, self._accuracies(table, places), strict=True)
        ]

    def _accuracies(self, table: Indexes, places: list[int]) -> list[WordAccuracy]:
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
                places, table.T[places].tolist(), strict=True
            )
        ]

    def _commonest(self, counts: Indexes, limit: int | None) -> list[WordCount]:
        return [
            {"word": self._words[place], "count": int(counts[place])} for place in _largest(counts, limit)
        ]
