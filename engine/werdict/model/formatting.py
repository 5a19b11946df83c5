"""Format figures and users' text for people to read."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from werdict.model.metric_specs import require_output

# Commands that only talk to a server must not wait for NumPy.
if TYPE_CHECKING:
    from werdict.model.schemas.result import Sampling

# These would move the cursor, start a line or turn the text round.
CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# With fewer units of sampling, an interval or a test says little.
FEW_UNITS = 5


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
    specification = require_output(metric).format
    return format(value, specification) if specification else percent(value)


def metric_noun(metric: str) -> str:
    """Return a metric's title as it stands inside a sentence."""
    title = require_output(metric).title
    return title[0].lower() + title[1:] if title.split()[0][1:].islower() else title


def difference(value: float, metric: str) -> str:
    """Write a change in a metric with its sign: in points, unless the metric has a format of its own."""
    specification = require_output(metric).format
    return format(value, f"{'+' if value else ''}{specification}") if specification else points(value)


def change_in(value: float, metric: str) -> str:
    """Write a change in a metric with its unit."""
    return difference(value, metric) + ("" if require_output(metric).format else " points")


def points(difference: float) -> str:
    return f"{'+' if difference > 0 else ''}{_hundredths(difference)}"


def _hundredths(fraction: float) -> str:
    # A value that is not zero must not read as zero: a verdict can turn on it.
    return f"{100 * fraction:.2f}" if abs(fraction) >= 5e-5 or not fraction else f"{100 * fraction:.1g}"


def amount(value: float) -> str:
    """Write a speed or a price."""
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def counted_unit(result: Mapping[str, Any]) -> str:
    """Return what a result counts. In a script without spaces, its words are mostly single characters."""
    return "word" if "wer" in result["metrics"] and not result.get("mostly_characters") else "character"


def rate_name(unit: str) -> str:
    return "WER" if unit == "word" else "CER"


def metric_title(metric: str, result: Mapping[str, Any]) -> str:
    """Return a metric's name beside a result's own error rate, which may be called CER too."""
    if metric == "error_rate":
        return rate_name(counted_unit(result))
    is_second_cer = metric == "cer" and result.get("mostly_characters")
    return "Spelled-out CER" if is_second_cer else require_output(metric).title


def counted_units(sampling: Sampling) -> str:
    unit = sampling["unit"]
    return counted(sampling["units"], unit, "stretches" if unit == "stretch" else None)


def too_few(interval: Sequence[float] | None, sampling: Sampling | None, metric: str = "error_rate") -> bool:
    """Whether an interval is too wide to be worth showing: 100 points, or 20 from a handful of units."""
    widest = 0.2 if sampling and sampling["units"] < FEW_UNITS else 1
    return bool(interval and interval[1] - interval[0] > widest * require_output(metric).scale)


def too_few_units(sampling: Sampling | None) -> str:
    """Return what stands in the place of such an interval."""
    return f"too few {counted_units(sampling).partition(' ')[2] if sampling else 'units'}"


def merged_warnings(systems: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """List the warnings that all systems share once, and the others under their system's name."""
    named = list(systems)
    shared = [note for _, notes in named[:1] for note in notes if all(note in own for _, own in named)]
    return [*shared, *(f"{name}: {note}" for name, notes in named for note in notes if note not in shared)]


def run_name(run: Mapping[str, Any]) -> str:
    """Return what a leaderboard's row is called in a message."""
    return str(run["system"] or run["name"] or run["job"])


def board_warnings(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    return merged_warnings((run_name(row), row["warnings"]) for row in rows)
