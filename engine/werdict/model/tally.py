"""Figures that add across the parts of a job."""

from collections.abc import Iterable
from typing import Any

# Plain JSON, because tallies are stored. Numbers add, lists join, and mappings merge by key.
Tally = dict[str, Any]


def add_tallies(tallies: Iterable[Tally]) -> Tally:
    total: Tally = {}
    for tally in tallies:
        _add_into(total, tally)
    return total


def _add_into(total: Tally, tally: Tally) -> None:
    for key, value in tally.items():
        if isinstance(value, dict):
            _add_into(total.setdefault(key, {}), value)
        elif isinstance(value, list):
            total.setdefault(key, []).extend(value)
        else:
            total[key] = total.get(key, 0) + value
