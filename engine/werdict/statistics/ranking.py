"""Many results on the same references, ranked, with those that cannot be told apart from the best."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from werdict.model.corpus import Labels
from werdict.model.counts import errors_and_lengths
from werdict.model.ragged import Integers
from werdict.model.schemas.comparison import Standing
from werdict.model.schemas.result import Sampling
from werdict.statistics.comparability import ComparisonKey, require_comparable
from werdict.statistics.differences import changes
from werdict.statistics.paired import Matched, matching_rows, sample_units, shared_labels
from werdict.uncertainty.clusters import Clusters, Sources
from werdict.uncertainty.jackknife import SIGNIFICANCE, Sample

if TYPE_CHECKING:
    from werdict.results.result import Result


class _Entry(NamedTuple):
    rate: float | None
    errors: Integers
    lengths: Integers
    # Kept only for a lone utterance, which is cut into stretches by its alignment.
    result: "Result | None"


def rank(results: Iterable["Result"]) -> list[Standing]:
    """Return each result's standing, in the order given. Equal rates share a rank; undefined have none."""
    entries, labels = _read(results)
    rates = {index: entry.rate for index, entry in enumerate(entries) if entry.rate is not None}
    standings: list[Standing] = [
        {"rank": None, "difference": None, "p_value": None, "tied_with_best": False} for _ in entries
    ]
    if not rates or labels is None:
        return standings
    best, units, p_values = min(rates, key=rates.__getitem__), Clusters(Sources(labels)), {}
    for index in rates.keys() - {best}:
        (before, after), sampling = _sample(entries[best], entries[index], units)
        if (p_value := changes(before, after, [sampling])[0]["p_value"]) is not None:
            p_values[index] = p_value
    corrected = _holm(p_values)
    for index, rate in rates.items():
        standings[index] = {
            "rank": 1 + sum(other < rate for other in rates.values()),
            "difference": rate - rates[best],
            "p_value": corrected.get(index),
            "tied_with_best": corrected.get(index, 1) >= SIGNIFICANCE,
        }
    return standings


def _read(results: Iterable["Result"]) -> tuple[list[_Entry], Labels | None]:
    """Counts in the first result's order of rows. Labels are large, so only one copy of them is kept."""
    entries, labels, terms = [], None, None
    for result in results:
        terms = terms or ComparisonKey.of(result)
        require_comparable(terms, ComparisonKey.of(result))
        own = Labels(result.labels.ids, result.labels.speakers, result.labels.recordings, {})
        rows = matching_rows((labels or own).ids, own.ids)
        labels = shared_labels(labels or own, own, rows)
        errors, lengths = errors_and_lengths(result.counts.take(rows, axis=0))
        entries.append(_Entry(result.metrics.error_rate, errors, lengths, result if len(rows) == 1 else None))
    return entries, labels


def _sample(best: _Entry, other: _Entry, units: Clusters) -> tuple[list[Sample], Sampling]:
    if best.result and other.result:
        return Matched(best.result, other.result).sample_whole()
    return [sample_units(units, entry.errors, entry.lengths) for entry in (best, other)], units.samplings()[0]


def _holm(p_values: dict[int, float]) -> dict[int, float]:
    """Holm's correction, so that adding systems does not make it likelier to set the true best apart."""
    corrected, highest = {}, 0.0
    for place, index in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = corrected[index] = max(highest, min(1.0, p_values[index] * (len(p_values) - place)))
    return corrected
