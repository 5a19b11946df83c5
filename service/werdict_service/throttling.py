"""What keeps one caller from using up an API process."""

import ctypes
import math
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from werdict_service.problems import Problem


class RequestRates:
    """A token bucket for each team, holding a minute's allowance."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets: dict[int, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def count(self, team_id: int) -> None:
        per_second = self._per_minute / 60
        with self._lock:
            now = monotonic()
            tokens, counted = self._buckets.get(team_id, (self._per_minute, now))
            tokens = min(self._per_minute, tokens + (now - counted) * per_second)
            if tokens >= 1:
                self._buckets[team_id] = (tokens - 1, now)
                return
        raise Problem(
            429,
            "rate_limited",
            f"Your team has passed its limit of {self._per_minute:,} requests a minute.",
            "Poll with ?wait=, or ask the operator to raise WERDICT_MAX_REQUESTS_PER_MINUTE.",
            retry_after=math.ceil((1 - tokens) / per_second),
        )


def _return_freed_memory() -> None:
    """glibc keeps what one thread freed for that thread, so uploads that take turns would still add up."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class MemoryBudget:
    """Lets large inputs into memory in turn, while their sizes fit the budget together."""

    # Even one of these on every thread is harmless, and a one-pair job never queues behind a corpus.
    NEGLIGIBLE_BYTES = 1024 * 1024
    WORTH_TIDYING_BYTES = 32 * 1024 * 1024
    # Each waiting upload holds a thread.
    MAX_WAITING = 8

    def __init__(self, size: int, patience: float = 60) -> None:
        self._size = size
        self._free = size
        self._patience = patience
        self._waiting: deque[object] = deque()
        self._changed = threading.Condition()

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        """Input larger than the whole budget is let in alone."""
        share = 0 if size <= self.NEGLIGIBLE_BYTES else min(size, self._size)
        if share:
            self._take(share)
        if share > self.WORTH_TIDYING_BYTES:
            _return_freed_memory()
        try:
            yield
        finally:
            if share:
                with self._changed:
                    self._free += share
                    self._changed.notify_all()

    def _take(self, share: int) -> None:
        ticket = object()
        with self._changed:
            if len(self._waiting) < self.MAX_WAITING:
                self._waiting.append(ticket)
                admitted = self._changed.wait_for(
                    lambda: self._waiting[0] is ticket and self._free >= share, self._patience
                )
                self._waiting.remove(ticket)
                self._changed.notify_all()
                if admitted:
                    self._free -= share
                    return
        raise Problem(
            429,
            "too_busy",
            "Other large requests are using all the memory that is set aside for them.",
            "Send it again shortly, or ask the operator to raise WERDICT_MAX_UPLOAD_BYTES_IN_MEMORY.",
            retry_after=5,
        )
