"""Format figures, verdicts and users' text for people to read."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from werdict.model.metric_specs import OUTPUTS

# Commands that only talk to a server must not wait for NumPy.
if TYPE_CHECKING:
    from werdict.model.schemas.comparison import Change, Verdict
    from werdict.model.schemas.result import Sampling

# These would move the cursor, start a line or turn the text round.
CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_OPENINGS: dict[Verdict, str] = {
    "better": "The candidate is better",
    "worse": "The candidate is worse",
    "inconclusive": "The comparison is inconclusive",
}


def printable(text: str) -> str:
    return text if text.isprintable() else CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def display_width(text: str) -> int:
    """Return how many cells of a terminal the text takes."""
    if text.isascii():
        return len(text)
    spacing = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in spacing)


def percent(rate: float) -> str:
    return f"{_hundredths(rate)}%"


def figure(value: float, metric: str) -> str:
    """Write a metric's value as the table of metrics says."""
    specification = OUTPUTS[metric].format
    return format(value, specification) if specification else percent(value)


def points(difference: float) -> str:
    return f"{'+' if difference > 0 else ''}{_hundredths(difference)}"


def _hundredths(fraction: float) -> str:
    # A value that is not zero must not read as zero: a verdict can turn on it.
    return f"{100 * fraction:.2f}" if abs(fraction) >= 5e-5 or not fraction else f"{100 * fraction:.1g}"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def counted_units(sampling: Sampling) -> str:
    unit = sampling["unit"]
    return counted(sampling["units"], unit, "stretches" if unit == "stretch" else None)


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


def merged_warnings(systems: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """List the warnings that all systems share once, and the others under their system's name."""
    named = list(systems)
    shared = [note for _, notes in named[:1] for note in notes if all(note in own for _, own in named)]
    return [*shared, *(f"{name}: {note}" for name, notes in named for note in notes if note not in shared)]
