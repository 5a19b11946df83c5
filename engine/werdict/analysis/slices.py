"""Counts, rates and intervals for the utterances that share a speaker, a length or a metadata value."""

from dataclasses import replace
from typing import cast

import numpy as np

from werdict.analysis.grouping import group
from werdict.analysis.measures import measure
from werdict.analysis.speakers import sliced
from werdict.model.counts import SMALL_SAMPLE, Metrics, errors_and_lengths
from werdict.model.metric_specs import CORE_OUTPUTS, require_output
from werdict.model.part import Parts
from werdict.model.ragged import Floats, Mask
from werdict.model.schemas.analysis import Gap, Slice, Slices
from werdict.model.schemas.result import MetricsDict
from werdict.uncertainty.jackknife import plain


def slices(result: Parts, by: str, start: int, limit: int | None, metric: str = "error_rate") -> Slices:
    result, output = sliced(result, by), require_output(metric)
    # WIP and WIL follow from a slice's counts, but have no interval.
    from_counts = metric in CORE_OUTPUTS and not output.is_ratio
    counted = measure(result, "error_rate" if from_counts else metric)
    errors, lengths = errors_and_lengths(result.counts)
    codes, values, ordered = grouping = group(result.labels, lengths, by)
    counted.require_sliceable(grouping, by)
    # One row a slice, as Metrics takes them.
    columns = (*result.counts.T, None, errors > 0)
    table = np.column_stack([np.bincount(codes, column) for column in columns]).astype(np.int64)

    def metrics_of(place: int) -> Metrics:
        return replace(Metrics(*table[place].tolist()), unit=result.options.unit)

    rates = counted.values(codes)
    if from_counts:
        rates = np.array([getattr(metrics_of(place), metric) for place in range(len(values))], float)
    small = np.bincount(codes, counted.denominators) < SMALL_SAMPLE
    badness = output.sign * rates
    order = np.arange(len(values)) if ordered else np.lexsort((-badness, small))
    page = order[start:][:limit]
    # The slices of other pages are lumped together and dropped.
    places = np.full(len(values), len(page))
    places[page] = np.arange(len(page))
    estimates = counted.estimates(result.labels, places[codes], len(page) + 1)[:-1]
    items: list[Slice] = [
        {
            "value": values[place],
            "utterances": int(table[place, 4]),
            "metrics": cast(MetricsDict, {**metrics_of(place).to_dict(), metric: rate}),
            "interval": None if from_counts else estimate["interval"],
            "sampling": estimate["sampling"],
            "small": bool(small[place]),
        }
        for place, rate, estimate in zip(page.tolist(), plain(rates[page]), estimates, strict=True)
    ]
    gap = _gap(values, badness, small)
    return {"by": by, "metric": metric, "items": items, "total": len(values), "gap": gap}


def _gap(values: list[str | None], badness: Floats, small: Mask) -> Gap | None:
    """Find the best and the worst slice. Small ones owe that to luck, so they count only if alone."""
    rated = ~np.isnan(badness) & np.array([value is not None for value in values])
    places = np.flatnonzero(rated & ~small if np.count_nonzero(rated & ~small) > 1 else rated)
    if len(places) < 2:
        return None
    best, worst = places[np.argsort(badness[places], kind="stable")[[0, -1]]].tolist()
    return {
        "best": str(values[best]),
        "worst": str(values[worst]),
        "difference": float(badness[worst] - badness[best]),
        "small": bool(small[best] or small[worst]),
    }
