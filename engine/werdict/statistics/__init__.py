"""Intervals, comparisons, rankings and the gate."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from werdict.statistics.comparison import compare

__all__ = ["compare"]


def __getattr__(name: str) -> Any:
    # On first use: every job needs an interval, and none should wait for scipy.stats to load.
    if name not in __all__:
        raise AttributeError(f"module 'werdict.statistics' has no attribute {name!r}")
    from werdict.statistics.comparison import compare

    return compare
