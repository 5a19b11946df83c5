"""Python's collector of reference cycles, which our many small tuples set off for nothing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Each full collection walks every object, which makes long inputs dearer than their size."""
    # Only whoever will enable it again disables it, or two threads could leave it off.
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
