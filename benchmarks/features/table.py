"""Timing, and the table of times."""

import gc
import time

from benchmarks.timing import children_time
from tests.harness.measuring import cpu_seconds

INTERFACES = ("library", "command", "http", "pages")
# The small input is run several times, so that loading a library or a template is not what gets timed.
_SMALL_RUNS = 3


class Table:
    """A row a feature, with a cell for each input and interface: its time, and that over plain scoring's."""

    def __init__(self, deployment, interfaces, on_cpu, matching):
        self._deployment, self._on_cpu, self._matching = deployment, on_cpu, matching
        self.interfaces = interfaces
        self._inputs, self._plain_ways, self._plain = {}, None, {}

    def once(self, work, on_cpu=None):
        """Seconds on the clock, or else the CPU time of every process that takes part."""
        if not (self._on_cpu if on_cpu is None else on_cpu):
            start = time.perf_counter()
            work()
            return time.perf_counter() - start
        server = cpu_seconds(self._deployment).total()
        start = time.process_time() + children_time()
        work()
        here = time.process_time() + children_time() - start
        return here + cpu_seconds(self._deployment).total() - server

    def begin(self, title, inputs, plain):
        """`plain` gives the row that the others are divided by. Sections that pass the same one share it."""
        width = 14 * len(self.interfaces)
        print(f"\n{title:26}" + " |".join(f"{name:^{width}}" for name in inputs).rstrip())
        print(f"{'':26}" + " |".join("".join(f"{name:>14}" for name in self.interfaces) for _ in inputs))
        self._inputs = inputs
        if plain is not self._plain_ways:
            self._plain_ways, self._plain = plain, self._times(plain, large_runs=2)
        self._print("plain scoring", self._plain)

    def row(self, name, ways):
        """`ways(input)` maps each interface that offers the feature to what prepares one run of it."""
        if any(word in name for word in self._matching or [""]):
            self._print(name, self._times(ways))

    def _times(self, ways, large_runs=1):
        times = {}
        for place, (label, given) in enumerate(self._inputs.items()):
            offered = ways(given)
            # The inputs that are kept here would slow every collection in the library's turn.
            gc.collect()
            gc.freeze()
            for interface in filter(offered.__contains__, self.interfaces):
                runs = 1 if interface == "command" else large_runs if place else _SMALL_RUNS
                times[label, interface] = min(self.once(offered[interface]()) for _ in range(runs))
        return times

    def _print(self, name, times):
        def cell(key):
            return f"{times[key] * 1000:.0f} {times[key] / self._plain[key]:5.2f}x" if key in times else "-"

        groups = ("".join(f"{cell((label, way)):>14}" for way in self.interfaces) for label in self._inputs)
        print(f"{name:26}" + " |".join(groups), flush=True)
