"""Exact, verified and fast word error rates."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from werdict.api.accumulator import Accumulator
    from werdict.api.files import score_files
    from werdict.api.rates import cer, normalize, wer
    from werdict.api.score import score
    from werdict.errors import InputError, VerificationError
    from werdict.model.counts import Metrics
    from werdict.model.options import Options
    from werdict.results.result import Result
    from werdict.statistics.comparison import compare

__all__ = [
    "Accumulator",
    "InputError",
    "Metrics",
    "Options",
    "Result",
    "VerificationError",
    "cer",
    "compare",
    "normalize",
    "score",
    "score_files",
    "wer",
]

_HOMES = {
    "Accumulator": "api.accumulator",
    "InputError": "errors",
    "Metrics": "model.counts",
    "Options": "model.options",
    "Result": "results.result",
    "VerificationError": "errors",
    "cer": "api.rates",
    "compare": "statistics.comparison",
    "normalize": "api.rates",
    "score": "api.score",
    "score_files": "api.files",
    "wer": "api.rates",
}


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # On first use, because numba takes most of a second to load and many commands never score.
        if name not in _HOMES:
            raise AttributeError(f"module 'werdict' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"werdict.{_HOMES[name]}"), name)
        return value
