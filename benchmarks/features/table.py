"""Timing, and the table of times."""

import gc
import time

from benchmarks.timing import children_time
from tests.harness.measuring import cpu_seconds

INTERFACES = ("library", "command", "http", "pages")
# Quick work is repeated, so that loading a library or a template is not what gets timed.
_SECONDS_TO_FILL = 0.15
_MOST_RUNS = 3


class Table:
    """A row a feature, with a cell for each input and interface: its time, and that over plain scoring's."""

    def __init__(self, deployment, interfaces, on_cpu, matching):
        self._deployment, self._on_cpu, self._matching = deployment, on_cpu, matching
        self.interfaces = interfaces
        self._inputs, self._plain = [], {}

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

    def best(self, prepare, least_runs=1):
        times, start = [], time.perf_counter()
        while len(times) < least_runs or (
            len(times) < _MOST_RUNS and time.perf_counter() - start < _SECONDS_TO_FILL
        ):
            times.append(self.once(prepare()))
        return min(times)

    def begin(self, title, inputs, plain):
        """`plain` gives the row that the others are divided by."""
        width = 14 * len(self.interfaces)
        print(f"\n{title:26}" + " |".join(f"{name:^{width}}" for name in inputs).rstrip())
        print(f"{'':26}" + " |".join("".join(f"{name:>14}" for name in self.interfaces) for _ in inputs))
        self._inputs, self._plain = inputs, {}
        self.row("plain scoring", plain)

    def row(self, name, ways):
        """`ways(input)` maps each interface that offers the feature to what prepares one run of it."""
        if self._plain and not any(word in name for word in self._matching or [""]):
            return
        groups = []
        for place, (label, given) in enumerate(self._inputs.items()):
            offered, cells = ways(given), []
            # The inputs that are kept here would slow every collection in the library's turn.
            gc.collect()
            gc.freeze()
            for interface in self.interfaces:
                if interface not in offered:
                    cells.append(f"{'-':>14}")
                    continue
                warming = not place and interface != "command"
                seconds = self.best(offered[interface], 1 + 2 * warming)
                plain = self._plain.setdefault((label, interface), seconds)
                cells.append(f"{seconds * 1000:.0f} {seconds / plain:5.2f}x".rjust(14))
            gc.unfreeze()
            groups.append("".join(cells))
        print(f"{name:26}" + " |".join(groups), flush=True)
