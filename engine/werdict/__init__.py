"""Exact, verified and fast word error rates."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from werdict.errors import InputError, VerificationError
    from werdict.library import score
    from werdict.metrics import Metrics
    from werdict.options import Options
    from werdict.result import Result

__all__ = ["InputError", "Metrics", "Options", "Result", "VerificationError", "score"]

_HOMES = {
    "InputError": "errors",
    "Metrics": "metrics",
    "Options": "options",
    "Result": "result",
    "VerificationError": "errors",
    "score": "library",
}


def __getattr__(name: str) -> Any:
    # On first use, because numba takes most of a second to load and many commands never score.
    if name not in _HOMES:
        raise AttributeError(f"module 'werdict' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"werdict.{_HOMES[name]}"), name)
    return value
