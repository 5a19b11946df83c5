"""A thread that does one thing again and again."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from werdict_store.errors import DatabaseUnavailableError

log = logging.getLogger(__name__)


@contextmanager
def run_every(name: str, action: Callable[[], object], seconds: float) -> Iterator[None]:
    """Run `action` after every pause of `seconds`, whatever it raises, until the block ends."""
    stopped = threading.Event()

    def repeat() -> None:
        while not stopped.wait(seconds):
            try:
                action()
            except DatabaseUnavailableError as outage:
                log.warning("database_unavailable", extra={"task": name, "reason": str(outage)})
            except Exception:
                log.exception("task_failed", extra={"task": name})

    threading.Thread(target=repeat, name=name, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
