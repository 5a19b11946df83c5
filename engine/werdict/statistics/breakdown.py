"""What got better and worse: utterances, words and slices."""

from contextlib import suppress
from typing import Any, cast

import numpy as np

from werdict.analysis.grouping import Grouping, group, slice_keys
from werdict.analysis.measures import rates_by_slice
from werdict.errors import InputError
from werdict.model.ragged import Integers
from werdict.model.schemas.comparison import (
    ChangedSlice,
    ChangedUtterance,
    ChangedWord,
    ComparisonResult,
    Direction,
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
_WAYS: tuple[Direction, ...] = ("better", "worse")
_ALL = slice(None)


def _ordered(gains: Integers, change: Direction) -> Integers:
    """Return the places that changed one way, the largest change first, and the earlier of equal ones."""
    wanted = {"better": gains > 0, "worse": gains < 0, "unchanged": gains == 0, "any": gains != 0}[change]
    places = np.flatnonzero(wanted)
    return places[np.argsort(gains[places] * (-1 if change == "better" else 1), kind="stable")]


def changed_utterances(
    matched: Matched, change: Direction = "any", window: slice = _ALL
) -> tuple[list[ChangedUtterance], int]:
    """Return some of the utterances that changed one way, and how many did. `any` has the worst first."""
    before, after = matched.errors
    rows = _ordered(before - after, change)
    return [
        {
            "id": matched.labels.ids[row],
            "baseline_row": row,
            "candidate_row": int(matched.candidate_rows[row]),
            "reference_length": int(matched.lengths[0][row]),
            "baseline_errors": int(before[row]),
            "candidate_errors": int(after[row]),
        }
        for row in rows[window].tolist()
    ], len(rows)


def changed_words(
    matched: Matched, change: Direction = "any", window: slice = _ALL
) -> tuple[list[ChangedWord], int]:
    """Return some of the words that changed one way, and how many did.

    A word that is `unchanged` has as many errors as before, and at least one.
    """
    words = matched.vocabulary
    before, after = (np.bincount(edits.tokens, minlength=len(words)) for edits in matched.edits)
    occurrences = np.maximum(*(np.bincount(tokens, minlength=len(words)) for tokens in matched.references))
    # Ids follow how the jobs were cut into parts, so ties go by spelling.
    wanted = (before > 0) & (before == after) if change == "unchanged" else before != after
    spelled = np.array(sorted(np.flatnonzero(wanted).tolist(), key=words.__getitem__), np.int64)
    chosen = spelled[_ordered((before - after)[spelled], change)]
    return [
        {
            "word": words[word],
            "occurrences": int(occurrences[word]),
            "baseline_errors": int(before[word]),
            "candidate_errors": int(after[word]),
        }
        for word in chosen[window].tolist()
    ], len(chosen)


def changed_slices(matched: Matched, by: str, window: slice = _ALL) -> tuple[list[ChangedSlice], int]:
    """Return some slices by a key, and their number. Numbers rise; other values have the worst first."""
    matched = matched.rows_for(by)
    grouping = group(matched.labels, matched.lengths[0], by)
    if not matched.measures or matched.measures[0].splits_recordings(grouping):
        detail = f"The comparison's metric cannot be sliced by {by[:80]!r}."
        raise InputError("invalid_metric", detail, "Choose a key that its result lists.", field="by")
    old, new = (side.values(grouping.codes) for side in matched.measures)
    gains = np.nan_to_num(matched.output.sign * (old - new))
    order = np.arange(len(gains)) if grouping.ordered else np.argsort(gains, kind="stable")
    return _describe_slices(matched, grouping, order[window]), len(order)


def utterance_changes(matched: Matched) -> UtteranceChanges:
    (improved, better), (worsened, worse) = (changed_utterances(matched, way, slice(LISTED)) for way in _WAYS)
    return {
        "better": better,
        "worse": worse,
        "unchanged": len(matched.candidate_rows) - better - worse,
        "most_improved": improved,
        "most_worsened": worsened,
    }


def word_changes(matched: Matched) -> WordChanges:
    (improved, better), (worsened, worse) = (changed_words(matched, way, slice(LISTED)) for way in _WAYS)
    return {"better": better, "worse": worse, "most_improved": improved, "most_worsened": worsened}


def with_every_change(comparison: ComparisonResult, matched: Matched, table: str | None) -> ComparisonResult:
    """Return a comparison in which one table, `utterances`, `words` or `slices`, is no longer cut."""
    whole: dict[str, Any] = dict(comparison)
    if table == "slices":
        whole[table] = [each | {"items": changed_slices(matched, each["by"])[0]} for each in whole[table]]
    elif table in ("utterances", "words"):
        listed = changed_utterances if table == "utterances" else changed_words
        whole[table] = whole[table] | {
            "most_improved": listed(matched, "better")[0],
            "most_worsened": listed(matched, "worse")[0],
        }
    return cast(ComparisonResult, whole)


def slice_changes(matched: Matched) -> list[SliceChanges]:
    """Return the changes by each key that gives several slices of the metric, up to a limit."""
    if not matched.measures:
        return []
    found: list[SliceChanges] = []
    keys = slice_keys(matched.labels)
    for key in keys if "speaker" in keys else ["speaker", *keys]:
        # The utterances may name no speakers, and some metrics are not counted for each.
        with suppress(InputError):
            rows = matched.rows_for(key)
            grouping = group(rows.labels, rows.lengths[0], key)
            if len(grouping.values) > 1 and not rows.measures[0].splits_recordings(grouping):
                found.append(_changes_by(key, grouping, rows))
        if len(found) == SLICE_KEYS:
            break
    return found


def _changes_by(key: str, grouping: Grouping, matched: Matched) -> SliceChanges:
    (codes, values, ordered), (old, new), sign = grouping, matched.measures, matched.output.sign
    # By counts and not by rate, or the list would hold only the smallest slices.
    moved = abs(np.bincount(codes, new.numerators) - np.bincount(codes, old.numerators))
    listed = np.sort(np.argsort(-moved, kind="stable")[: 2 * LISTED])
    items = _describe_slices(matched, grouping, listed)
    if not ordered:
        items.sort(key=lambda item: sign * (item["difference"] or 0))
    return {"by": key, "total": len(values), "items": items}


def _describe_slices(matched: Matched, grouping: Grouping, listed: Integers) -> list[ChangedSlice]:
    (codes, values, _), (old, new), sign = grouping, matched.measures, matched.output.sign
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
    return [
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
