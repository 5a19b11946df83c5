"""Pausing Python's collector of reference cycles, which many small tuples set off for nothing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the collector. Each full collection walks every object, which slows long inputs."""
    # Only whoever will enable it again disables it, or two threads could leave it off.
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
