"""Timing, and the table of times."""

import gc
import math
import time
from contextlib import suppress
from functools import cache

import psutil

from benchmarks.timing import children_time

INTERFACES = ("library", "command", "http", "pages")
# Quick work is run again, so that loading a library or a template is not what gets timed.
_MOST_RUNS, _ENOUGH_SECONDS = 3, 0.4
_CELL = 14


class Table:
    """A row a feature, with a cell for each input and interface: its time, and that over plain scoring's.

    The third input is ten times the second, and the last cell is the most that an interface's time grew.
    """

    def __init__(self, deployment, interfaces, on_cpu, matching):
        self._deployment, self._on_cpu, self._matching = deployment, on_cpu, matching
        self.interfaces = interfaces
        self._title, self._inputs, self._plain_ways = None, {}, None
        self._plain_times = cache(self._times)

    def once(self, work, on_cpu=None):
        """Seconds on the clock, or else the CPU time of every process that takes part."""
        if not (self._on_cpu if on_cpu is None else on_cpu):
            start = time.perf_counter()
            work()
            return time.perf_counter() - start
        server = self._server_seconds()
        start = time.process_time() + children_time()
        work()
        here = time.process_time() + children_time() - start
        return here + self._server_seconds() - server

    def _server_seconds(self):
        """Return the CPU time of the servers' processes, from their clocks, which are finer than psutil's."""
        deployment = self._deployment
        tops = [deployment.api, *deployment.workers, *(server.process for server in deployment.servers)]
        seconds = 0.0
        for process in (each for top in tops for each in top.family()):
            with suppress(OSError, psutil.NoSuchProcess):
                # Linux's id for a process's CPU clock, and then the time of its children that have ended.
                seconds += time.clock_gettime(~process.pid << 3 | 2) + sum(process.cpu_times()[2:4])
        return seconds

    def begin(self, title, inputs, plain):
        """`plain` gives the row that the others are divided by. Sections that pass the same one share it."""
        self._title, self._inputs, self._plain_ways = title, inputs, plain

    def wants(self, name):
        return any(word in name for word in self._matching or [""])

    def row(self, name, ways):
        """`ways(input)` maps each interface that offers the feature to what prepares one run of it."""
        if not self.wants(name):
            return
        if self._title:
            width = _CELL * len(self.interfaces)
            labels = " |".join(f"{label:^{width}}" for label in self._inputs)
            print(f"\n{self._title:26}{labels} | Growth")
            names = "".join(f"{interface:>{_CELL}}" for interface in self.interfaces)
            print(f"{'':26}" + " |".join([names] * len(self._inputs)))
            self._title = None
            self._print("plain scoring", self._plain_times(self._plain_ways))
        self._print(name, self._times(ways))

    def _times(self, ways):
        times = {}
        for place, (label, given) in enumerate(self._inputs.items()):
            # The first runs also compile kernels and fill the caches of readings.
            enough = math.inf if not place or ways is self._plain_ways else _ENOUGH_SECONDS
            offered = ways(given)
            # The inputs that are kept here would slow every collection in the library's turn.
            gc.collect()
            gc.freeze()
            for interface in filter(offered.__contains__, self.interfaces):
                runs = [self.once(offered[interface]())]
                most = 1 if interface == "command" else _MOST_RUNS
                while len(runs) < most and sum(runs) < enough:
                    runs.append(self.once(offered[interface]()))
                times[label, interface] = min(runs)
        return times

    def _print(self, name, times):
        plain, (large, tenfold) = self._plain_times(self._plain_ways), list(self._inputs)[1:3]

        def cell(key):
            return f"{times[key] * 1000:.0f} {times[key] / plain[key]:5.2f}x" if key in times else "-"

        growth = [times[tenfold, way] / times[large, way] for way in self.interfaces if (large, way) in times]
        if growth:
            groups = (
                "".join(f"{cell((label, way)):>{_CELL}}" for way in self.interfaces) for label in self._inputs
            )
            print(f"{name:26}{' |'.join(groups)} | {max(growth):5.1f}x", flush=True)
