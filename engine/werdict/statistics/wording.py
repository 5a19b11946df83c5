"""Figures and verdicts as sentences."""

from __future__ import annotations

from typing import TYPE_CHECKING

# Commands that only talk to a server must not wait for NumPy.
if TYPE_CHECKING:
    from werdict.statistics.sampling import Sampling
    from werdict.statistics.shapes import Change, Verdict

_OPENINGS: dict[Verdict, str] = {
    "better": "The candidate is better",
    "worse": "The candidate is worse",
    "inconclusive": "The comparison is inconclusive",
}


def percent(rate: float) -> str:
    return f"{_hundredths(rate)}%"


def points(difference: float) -> str:
    return f"{'+' if difference > 0 else ''}{_hundredths(difference)}"


def _hundredths(fraction: float) -> str:
    # A value that is not zero must not read as zero: a verdict can turn on it.
    return f"{100 * fraction:.2f}" if abs(fraction) >= 5e-5 or not fraction else f"{100 * fraction:.1g}"


def counted_units(sampling: Sampling) -> str:
    unit, units = sampling["unit"], sampling["units"]
    return f"{units:,} {unit}{'' if units == 1 else 'es' if unit == 'stretch' else 's'}"


def summarize(verdict: Verdict, change: Change, before: float | None, after: float | None) -> str:
    if before is None or after is None:
        return f"{_OPENINGS[verdict]}: the references are empty, so the error rate is undefined."
    if before == after:
        movement = f"stayed at {percent(before)}"
    else:
        movement = f"{'fell' if after < before else 'rose'} from {percent(before)} to {percent(after)}"
    if before and before != after:
        share = abs(after - before) / before
        size = f"{share:.0%}" if 0.095 <= share < 0.995 or share >= 1 else percent(share)
        movement += f", a relative {'reduction' if after < before else 'increase'} of {size}"
    if change["interval"] is None:
        evidence = f", but a single {change['sampling']['unit']} with reference text gives no interval"
    else:
        low, high = map(points, change["interval"])
        evidence = f" (95% interval {low} to {high} points, from {counted_units(change['sampling'])})"
    return f"{_OPENINGS[verdict]}: the error rate {movement}{evidence}."
