"""Counts, rates and intervals for the utterances that share a speaker, a length or a metadata value."""

from dataclasses import replace

import numpy as np

from werdict.analysis.grouping import group
from werdict.model.counts import SMALL_SAMPLE, Metrics, errors_and_lengths
from werdict.model.part import Parts
from werdict.model.ragged import Floats, Indexes, Mask
from werdict.model.schemas.analysis import Gap, Slice, Slices
from werdict.model.schemas.result import Estimate
from werdict.uncertainty.intervals import estimate_groups


def slices(result: Parts, by: str, start: int, limit: int | None) -> Slices:
    errors, lengths = errors_and_lengths(result.counts)
    codes, values, ordered = group(result.labels, lengths, by)
    # One row a slice, as Metrics takes them.
    columns = (*result.counts.T, None, errors > 0)
    table = np.column_stack([np.bincount(codes, column) for column in columns]).astype(np.int64)
    words = np.bincount(codes, lengths)
    rates = np.bincount(codes, errors) / np.where(words > 0, words, np.nan)
    small = words < SMALL_SAMPLE
    order = np.arange(len(values)) if ordered else np.lexsort((-rates, small))
    page = order[start:][:limit]
    items: list[Slice] = [
        {
            "value": values[place],
            "utterances": int(table[place, 4]),
            "metrics": replace(Metrics(*table[place].tolist()), unit=result.options.unit).to_dict(),
            **estimate,
            "small": bool(small[place]),
        }
        for place, estimate in zip(page.tolist(), _estimates(result, codes, page, len(values)), strict=True)
    ]
    return {"by": by, "items": items, "total": len(values), "gap": _gap(values, rates, small)}


def _estimates(result: Parts, codes: Indexes, page: Indexes, total: int) -> list[Estimate]:
    # The slices of other pages are lumped together and dropped.
    places = np.full(total, len(page))
    places[page] = np.arange(len(page))
    return estimate_groups(result.counts, result.labels, places[codes], len(page) + 1)[:-1]


def _gap(values: list[str | None], rates: Floats, small: Mask) -> Gap | None:
    """Find the best and the worst slice. Small ones owe that to luck, so they count only if alone."""
    rated = ~np.isnan(rates) & np.array([value is not None for value in values])
    places = np.flatnonzero(rated & ~small if np.count_nonzero(rated & ~small) > 1 else rated)
    if len(places) < 2:
        return None
    best, worst = places[np.argsort(rates[places], kind="stable")[[0, -1]]].tolist()
    return {
        "best": str(values[best]),
        "worst": str(values[worst]),
        "difference": float(rates[worst] - rates[best]),
        "small": bool(small[best] or small[worst]),
    }
