"""A change in a metric, and the verdict on it, as sentences."""

from __future__ import annotations

from collections.abc import Iterator

from werdict.model.formatting import (
    FEW_UNITS,
    change_in,
    counted_units,
    difference,
    figure,
    metric_noun,
    percent,
    too_few,
)
from werdict.model.metric_specs import require_output
from werdict.model.schemas.comparison import Change, Verdict

_OPENINGS: dict[Verdict, str] = {
    "better": "The candidate is better",
    "worse": "The candidate is worse",
    "inconclusive": "The comparison is inconclusive",
}


def sampling_warnings(change: Change) -> Iterator[str]:
    if change["interval"] and change["sampling"]["units"] < FEW_UNITS:
        yield f"With only {counted_units(change['sampling'])}, even a large change can be inconclusive."
    if change["sampling"]["unit"] == "stretch":
        yield "The stretches all come from one utterance, so the verdict holds for that recording only."


def summarize(
    verdict: Verdict, change: Change, before: float | None, after: float | None, metric: str = "error_rate"
) -> str:
    """Return a comparison's verdict and its grounds as one sentence."""
    cause = "references are empty, so the " if metric == "error_rate" and before is None else ""
    return f"{_OPENINGS[verdict]}: the {cause}{movement(change, before, after, metric)}."


def movement(change: Change, before: float | None, after: float | None, metric: str) -> str:
    """Say how a metric moved and how surely, as in "error rate rose from ... (95% interval ...)"."""
    noun, output = metric_noun(metric), require_output(metric)
    if before is None or after is None:
        return f"{noun} is undefined"
    old, new = figure(before, metric), figure(after, metric)
    moved = (
        f"stayed at {old}"
        if before == after
        else f"{'fell' if after < before else 'rose'} from {old} to {new}"
    )
    if before > 0 and before != after:
        share = abs(after - before) / before
        size = f"{share:.0%}" if 0.095 <= share < 0.995 or share >= 1 else percent(share)
        moved += f", a relative {'reduction' if after < before else 'increase'} of {size}"
    interval, sampling = change["interval"], change["sampling"]
    if not output.is_ratio:
        return f"{noun} {moved}, but this metric has no interval"
    if interval is None:
        return f"{noun} {moved}, but a single {sampling['unit']} with reference text gives no interval"
    if too_few(interval, sampling, metric) and interval[0] <= 0 <= interval[1]:
        return f"{noun} {moved}, but {counted_units(sampling)} are too few for a useful interval"
    bounds = f"{difference(interval[0], metric)} to {change_in(interval[1], metric)}"
    return f"{noun} {moved} (95% interval {bounds}, from {counted_units(sampling)})"
