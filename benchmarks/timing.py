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


def best_clock_and_cpu(work: Callable[[], object], seconds: float = 0.6) -> tuple[float, float]:
    """The least time by the clock, and the least CPU time of all threads, of as many runs as fit."""
    runs: list[tuple[float, float]] = []
    while sum(clock for clock, _ in runs) < seconds:
        gc.collect()
        clock, cpu = time.perf_counter(), time.process_time()
        work()
        runs.append((time.perf_counter() - clock, time.process_time() - cpu))
    clocks, cpus = zip(*runs, strict=True)
    return min(clocks), min(cpus)


def children_time() -> float:
    """The CPU time of the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
