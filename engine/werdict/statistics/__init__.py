"""Comparisons, rankings, gates and suspects: whatever takes several results."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from werdict.statistics.comparison import compare

__all__ = ["compare"]


def __getattr__(name: str) -> Any:
    # On first use: the command reads a gate's rules from here, and should not wait for SciPy.
    if name not in __all__:
        raise AttributeError(f"module 'werdict.statistics' has no attribute {name!r}")
    from werdict.statistics.comparison import compare

    return compare
