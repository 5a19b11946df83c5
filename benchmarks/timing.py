"""The clocks that the benchmarks share."""

import gc
import resource
import time
from collections.abc import Callable


def cpu_time(work: Callable[[], object]) -> float:
    """Of this process, without the time that it takes to free what the work returns."""
    gc.collect()
    start = time.process_time()
    _kept = work()
    return time.process_time() - start


def best_time(work: Callable[[], object], seconds: float = 1.5) -> float:
    """The least CPU time of as many runs as fit, and at least two of anything under five seconds."""
    times: list[float] = []
    while sum(times) < seconds or (len(times) < 2 and times[0] < 5):
        gc.collect()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def children_time() -> float:
    """The CPU time of the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
