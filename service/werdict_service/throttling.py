"""What keeps one team from using up an API process."""

import ctypes
import math
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic

from werdict_service.problems import Problem

# The team whose request is in hand.
current_team: ContextVar[int] = ContextVar("current_team", default=0)
# The server runs only a few of a team's requests at once. This lets the next one start, and is called by a
# request that goes on to wait or to do long work, both of which have shares of their own.
step_aside_by: ContextVar[Callable[[], object]] = ContextVar("step_aside_by", default=lambda: None)


class RequestRates:
    """A token bucket for each team, holding a minute's allowance."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets: dict[int, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def count(self, team_id: int) -> None:
        """Count a request, and charge whatever it goes on to use to this team."""
        current_team.set(team_id)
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
    """Have glibc give back what other threads freed, or uploads that take turns would add up."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class WaitingRoom:
    """Counts each team's requests that are held open for `?wait=`."""

    def __init__(self, places_a_team: int) -> None:
        self._places = places_a_team
        self._taken: Counter[int] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def place(self) -> Iterator[bool]:
        """Yield whether the team had a place left."""
        team = current_team.get()
        with self._lock:
            found = self._taken[team] < self._places
            self._taken[team] += found
        try:
            if found:
                step_aside_by.get()()
            yield found
        finally:
            with self._lock:
                self._taken[team] -= found


@dataclass(eq=False)
class _Charge:
    team: int
    size: int
    is_oversize: bool


class MemoryBudget:
    """Lets large inputs into memory in turn. A team may hold half, so it always leaves room for another."""

    # Even one of these on every thread is harmless, and a one-pair job never queues behind a corpus.
    NEGLIGIBLE_BYTES = 256 * 1024
    WORTH_TIDYING_BYTES = 8 * 1024 * 1024
    # For each team. Each waiting request holds a thread.
    MAX_WAITING = 32

    def __init__(self, size: int, holders_a_team: int = 2, patience: float = 60) -> None:
        """More than a few holders would only take the GIL from other teams."""
        self._size, self._share = size, size // 2
        self._holders_a_team = holders_a_team
        self._patience = patience
        self._held: list[_Charge] = []
        self._waiting: list[_Charge] = []
        self._changed = threading.Condition()

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        """Wait for room for an input, and hold it. One past a team's share takes all of that share.

        Only one such input is in memory at a time.
        """
        if size <= self.NEGLIGIBLE_BYTES:
            yield
            return
        charge = _Charge(current_team.get(), min(size, self._share), size > self._share)
        step_aside_by.get()()
        self._take(charge)
        try:
            if size > self.WORTH_TIDYING_BYTES:
                _return_freed_memory()
            yield
        finally:
            with self._changed:
                self._held.remove(charge)
                self._changed.notify_all()

    def _take(self, charge: _Charge) -> None:
        with self._changed:
            if sum(other.team == charge.team for other in self._waiting) < self.MAX_WAITING:
                self._waiting.append(charge)
                admitted = self._changed.wait_for(lambda: self._next() is charge, self._patience)
                self._waiting.remove(charge)
                self._changed.notify_all()
                if admitted:
                    self._held.append(charge)
                    # Teams take turns: the rest of this one's line goes behind the others.
                    self._waiting.sort(key=lambda other: other.team == charge.team)
                    return
        raise Problem(
            429,
            "too_busy",
            "Other large requests are using all the memory that your team may have.",
            "Send it again shortly, or ask the operator to raise WERDICT_MAX_UPLOAD_BYTES_IN_MEMORY.",
            retry_after=5,
        )

    def _next(self) -> _Charge | None:
        """Return the request to let in now: of each team's first, the earliest that its share allows."""
        firsts: dict[int, _Charge] = {}
        for charge in self._waiting:
            firsts.setdefault(charge.team, charge)
        for charge in firsts.values():
            own = [held.size for held in self._held if held.team == charge.team]
            if len(own) >= self._holders_a_team or sum(own) + charge.size > self._share:
                continue
            if not (charge.is_oversize and any(held.is_oversize for held in self._held)):
                return charge if sum(held.size for held in self._held) + charge.size <= self._size else None
        return None
