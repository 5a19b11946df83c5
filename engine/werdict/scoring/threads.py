"""Spread the parts of one job over the cores. The kernels release the GIL, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from threading import Thread
from typing import TypeVar

from werdict.errors import InputError

_Item = TypeVar("_Item")
_Outcome = TypeVar("_Outcome")
# Reading Python's strings holds the GIL, so more threads than this would only wait for each other.
_MOST_THREADS = 4


def thread_count() -> int:
    """Return WERDICT_CORES, or else as many threads as this process has cores and use for."""
    if not (given := os.environ.get("WERDICT_CORES")):
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, _MOST_THREADS)
    if not given.isdecimal() or int(given) < 1:
        detail = f"{given!r:.40} is not a number of cores."
        raise InputError("invalid_option", detail, "Give 1 or more, or unset it.", field="WERDICT_CORES")
    return int(given)


def share_out(
    work: Callable[[Iterable[_Item]], Iterable[_Outcome]], items: Sequence[_Item]
) -> list[_Outcome]:
    """Return `list(work(items))`, or raise the fault that it would, with each thread taking some items.

    `work` yields one outcome for each item before it takes the next. The threads end with the call, so a
    later fork has no pool to inherit.
    """
    if len(items) < 2 or (threads := min(thread_count(), len(items))) == 1:
        return list(work(items))
    waiting = enumerate(items)
    outcomes: dict[int, _Outcome] = {}
    faults: dict[int, BaseException] = {}

    def run() -> None:
        place = -1

        def taken() -> Iterator[_Item]:
            nonlocal place
            for place, item in waiting:  # noqa: B007
                yield item

        try:
            for outcome in work(taken()):
                outcomes[place] = outcome
        except BaseException as fault:
            faults[place if isinstance(fault, Exception) else -1] = fault
            deque(waiting, maxlen=0)

    helpers = [Thread(target=run, name="werdict") for _ in range(threads - 1)]
    for helper in helpers:
        helper.start()
    run()
    for helper in helpers:
        helper.join()
    if faults:
        raise faults[min(faults)]
    return [outcomes[place] for place in range(len(items))]
