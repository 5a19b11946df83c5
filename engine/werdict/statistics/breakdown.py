"""What got better and worse: utterances, words and slices."""

from itertools import islice

import numpy as np

from werdict.analysis.grouping import Grouping, group, slice_keys
from werdict.analysis.measures import rates_by_slice
from werdict.model.ragged import Integers
from werdict.model.schemas.comparison import (
    ChangedSlice,
    ChangedUtterance,
    ChangedWord,
    SliceChanges,
    UtteranceChanges,
    WordChanges,
)
from werdict.statistics.differences import changes
from werdict.statistics.paired import Matched
from werdict.uncertainty.clusters import Clusters
from werdict.uncertainty.jackknife import plain

# How many of the most improved, and of the most worsened, are kept.
LISTED = 50
SLICE_KEYS = 20


def _largest(gains: Integers) -> list[int]:
    """Return the places of the largest positive values, the earlier of equal ones first."""
    places = np.flatnonzero(gains > 0)
    largest: list[int] = places[np.argsort(-gains[places], kind="stable")[:LISTED]].tolist()
    return largest


def utterance_changes(matched: Matched) -> UtteranceChanges:
    before, after = matched.errors

    def describe(row: int) -> ChangedUtterance:
        return {
            "id": matched.labels.ids[row],
            "baseline_row": row,
            "candidate_row": int(matched.candidate_rows[row]),
            "reference_length": int(matched.lengths[0][row]),
            "baseline_errors": int(before[row]),
            "candidate_errors": int(after[row]),
        }

    return {
        "better": int((after < before).sum()),
        "worse": int((after > before).sum()),
        "unchanged": int((after == before).sum()),
        "most_improved": [describe(row) for row in _largest(before - after)],
        "most_worsened": [describe(row) for row in _largest(after - before)],
    }


def word_changes(matched: Matched) -> WordChanges:
    words = matched.vocabulary
    before, after = (np.bincount(edits.tokens, minlength=len(words)) for edits in matched.edits)
    occurrences = np.maximum(*(np.bincount(tokens, minlength=len(words)) for tokens in matched.references))
    # Ids follow how the jobs were cut into parts, so ties go by spelling.
    changed = np.array(sorted(np.flatnonzero(before != after).tolist(), key=words.__getitem__), np.int64)
    gains = (before - after)[changed]

    def describe(word: int) -> ChangedWord:
        return {
            "word": words[word],
            "occurrences": int(occurrences[word]),
            "baseline_errors": int(before[word]),
            "candidate_errors": int(after[word]),
        }

    return {
        "better": int((gains > 0).sum()),
        "worse": int((gains < 0).sum()),
        "most_improved": [describe(changed[place]) for place in _largest(gains)],
        "most_worsened": [describe(changed[place]) for place in _largest(-gains)],
    }


def slice_changes(matched: Matched) -> list[SliceChanges]:
    """By every key that parts the utterances and that the metric can be sliced by, up to a limit."""
    if not matched.measures:
        return []
    lengths = matched.lengths[0]
    groupings = ((key, group(matched.labels, lengths, key)) for key in slice_keys(matched.labels))
    parting = (
        (key, grouping)
        for key, grouping in groupings
        if len(grouping.values) > 1 and not matched.measures[0].splits_recordings(grouping)
    )
    return [_changes_by(key, grouping, matched) for key, grouping in islice(parting, SLICE_KEYS)]


def _changes_by(key: str, grouping: Grouping, matched: Matched) -> SliceChanges:
    (codes, values, ordered), (old, new), sign = grouping, matched.measures, matched.output.sign
    # By counts and not by rate, or the list would hold only the smallest slices.
    moved = abs(np.bincount(codes, new.numerators) - np.bincount(codes, old.numerators))
    listed = np.sort(np.argsort(-moved, kind="stable")[: 2 * LISTED])
    # The others are lumped together and dropped.
    places = np.full(len(values), len(listed))
    places[listed] = np.arange(len(listed))
    units = Clusters(matched.sources, places[codes], len(listed) + 1)
    before, after = matched.sample(units)
    found = changes(before, after, units.samplings(), sign)
    utterances, lengths = np.bincount(codes), np.bincount(codes, matched.lengths[0])
    old_values, new_values = (plain(side.values(codes)[listed]) for side in (old, new))
    old_rates, new_rates = (
        plain(rates_by_slice(codes, errors, words)[listed])
        for errors, words in zip(matched.errors, matched.lengths, strict=True)
    )
    items: list[ChangedSlice] = [
        {
            "value": values[code],
            "utterances": int(utterances[code]),
            "reference_length": int(lengths[code]),
            "baseline_value": old_values[place],
            "candidate_value": new_values[place],
            "baseline_error_rate": old_rates[place],
            "candidate_error_rate": new_rates[place],
            **found[place],
        }
        for place, code in enumerate(listed.tolist())
    ]
    if not ordered:
        items.sort(key=lambda item: sign * (item["difference"] or 0))
    return {"by": key, "total": len(values), "items": items}
