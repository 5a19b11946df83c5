"""Systems ranked on one dataset or by their mean over several, with those that may tie with the best."""

from collections.abc import Iterable, Iterator, Sequence
from math import fsum, hypot
from typing import TYPE_CHECKING

import numpy as np

from werdict.analysis.measures import Measure, counts_errors, measure_if_counted
from werdict.model.corpus import Labels
from werdict.model.metric_specs import require_output
from werdict.model.schemas.comparison import Standing
from werdict.statistics.comparability import ComparisonKey, require_comparable
from werdict.statistics.differences import Differences, differences, holm, mean_differences
from werdict.statistics.paired import Matched, definition, matching_rows, require_alike, shared_labels
from werdict.uncertainty.clusters import Clusters
from werdict.uncertainty.jackknife import SIGNIFICANCE, Sample, Stack, StandardErrors, plain

if TYPE_CHECKING:
    from werdict.results.result import Result

# So many units are compared at once, which keeps the arrays within a processor's cache.
_STACKED_UNITS = 30_000
UNRANKED: Standing = {
    "rank": None,
    "value": None,
    "difference": None,
    "p_value": None,
    "tied_with_best": False,
}


class _Dataset:
    """Some systems' results on the same references, reduced to their values and their counts by unit."""

    def __init__(self, results: Iterable["Result"], metric: str) -> None:
        self.metric = metric
        self.values: list[float | None] = []
        # Kept only for a lone utterance, which is cut into stretches by its alignment.
        self._lone: list[Result] = []
        measures: list[Measure | None] = []
        # Labels are large, so only one copy of them is kept. All counts go in its order of rows.
        labels: Labels | None = None
        terms = None
        for result in results:
            own_terms = ComparisonKey(result.signature, result.fingerprint, vars(result.options))
            defined = definition(result, metric)
            terms = terms or (own_terms, defined)
            require_comparable(terms[0], own_terms)
            require_alike(terms[1], defined, metric)
            counted, own = measure_if_counted(result, metric), result.sampling_labels
            if labels is None or own == labels:
                labels = own
            else:
                rows = matching_rows(labels.ids, own.ids)
                labels, counted = shared_labels(labels, own, rows), counted and counted.take(rows)
            measures.append(counted)
            self.values.append(counted.value if counted else result.value(metric))
            if result.size == 1 and counts_errors(metric, result.options.unit):
                self._lone.append(result)
        self._samples: list[Sample | None] = [None] * len(measures)
        if labels and (first := next(filter(None, measures), None)):
            units = Clusters(first.sources(labels))
            self._samples = [counted and counted.sample(units) for counted in measures]

    def behind(self, best: int) -> Differences:
        """Return how each system differs from one of them, with NaN where that cannot be tested."""
        table = np.full((5, len(self.values)), np.nan)
        for places, before, after in self._pairs(best):
            rises, spread, noise, correction = differences(before, after)
            table[:, places] = np.broadcast_arrays(rises, *spread, noise, correction)
        return Differences(table[0], StandardErrors(table[1], table[2]), table[3], table[4])

    def _pairs(self, best: int) -> Iterator[tuple[list[int], Sample, Sample]]:
        for place, result in enumerate(self._lone):
            before, after = Matched(self._lone[best], result, self.metric).sample_whole()[0]
            yield [place], before, after
        counted = {place: sample for place, sample in enumerate(self._samples) if sample}
        if self._lone or best not in counted:
            return
        places, step = list(counted), max(1, _STACKED_UNITS // len(counted[best].errors))
        for start in range(0, len(places), step):
            some = places[start : start + step]
            yield some, Stack.of([counted[best]]), Stack.of([counted[place] for place in some])


def rank(results: Iterable["Result"], metric: str = "error_rate") -> list[Standing]:
    """Return each result's standing, in the order given. Equal values share a rank; undefined have none."""
    return rank_by_mean([results], metric)


def rank_by_mean(datasets: Iterable[Iterable["Result"]], metric: str = "error_rate") -> list[Standing]:
    """Rank systems by the plain mean of their values. Each dataset lists the same systems in one order."""
    sign = require_output(metric).sign
    tables = [_Dataset(results, metric) for results in datasets]
    values = [mean(own) for own in zip(*(table.values for table in tables), strict=True)]
    known = {index: value for index, value in enumerate(values) if value is not None}
    standings = [UNRANKED.copy() for _ in values]
    if not known:
        return standings
    best = min(known, key=lambda index: sign * known[index])
    p_values = plain(mean_differences([table.behind(best) for table in tables]).p_values())
    corrected = holm({index: p for index in known if index != best and (p := p_values[index]) is not None})
    for index, value in known.items():
        # Too few units leave a tie open. A metric that has no test at all does not.
        may_tie = value == known[best] or require_output(metric).is_ratio
        standings[index] = {
            "rank": 1 + sum(sign * other < sign * value for other in known.values()),
            "value": value,
            "difference": value - known[best],
            "p_value": corrected.get(index),
            "tied_with_best": may_tie and corrected.get(index, 1) >= SIGNIFICANCE,
        }
    return standings


def mean(values: Sequence[float | None]) -> float | None:
    """Return the plain mean, or None if a value is lacking."""
    return None if not values or None in values else fsum(filter(None, values)) / len(values)


def mean_interval(
    values: Sequence[float | None], intervals: Sequence[Sequence[float] | None]
) -> list[float] | None:
    """Return the interval of the plain mean of independent values, or None if one of them has none.

    On each side the margins add as standard errors do, which keeps the lopsided shape of the intervals.
    """
    margins = [
        (value - interval[0], interval[1] - value)
        for value, interval in zip(values, intervals, strict=True)
        if value is not None and interval
    ]
    if (centre := mean(values)) is None or len(margins) < len(values):
        return None
    below, above = (hypot(*side) / len(values) for side in zip(*margins, strict=True))
    return [centre - below, centre + above]
