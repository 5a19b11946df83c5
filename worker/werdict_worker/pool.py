"""The scoring processes of one machine, shared among teams. Both set-ups score through this.

A team may use `workers` processes at once. A part that has run for more than a moment no longer counts
against other teams: theirs start beside it, in further processes, and the system shares out the cores.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from werdict_store import fairness
from werdict_store.database import Database
from werdict_store.dispatch import Dispatcher
from werdict_store.errors import DatabaseUnavailableError
from werdict_store.periodic import run_every
from werdict_store.settings import Settings
from werdict_store.transitions import withdrawn
from werdict_worker.deaths import oom_kills, settle
from werdict_worker.scoring_process import ScoringProcess, Task

log = logging.getLogger(__name__)

_MOMENT_SECONDS = 0.1
_WATCH_SECONDS = 0.2
_SPARE_SECONDS = 60
# Large parts in hand for each worker, of all teams together. It bounds the memory.
_MOST_LARGE_PARTS = 3


class Pool:
    def __init__(self, settings: Settings, database: Database, dispatcher: Dispatcher) -> None:
        self._settings = settings
        self._database = database
        self._dispatcher = dispatcher
        self._changed = threading.Condition()
        self._processes: list[ScoringProcess] = []
        self._passed_on: set[int] = set()
        self._oom_kills = oom_kills()
        self._warm = self._stopping = False

    @contextmanager
    def running(self, drain_seconds: float | None) -> Iterator[None]:
        """Run the pool. On leaving, the parts in hand get `drain_seconds` to end, or else all they need."""
        self._watch()
        with run_every("pool", self._watch, _WATCH_SECONDS):
            try:
                yield
            finally:
                self._drain(drain_seconds)

    def wait_for_room(self) -> bool:
        """Wait until a part of some team could start. Return False if the pool is stopping."""
        with self._changed:
            while not self._stopping and (not self._warm or self._counted() >= self._settings.workers):
                self._changed.wait(_MOMENT_SECONDS / 2)
            return not self._stopping

    def take(self, part_id: int) -> None:
        """Start a part or, if its team has no room here, publish it again. Call it from one thread."""
        with self._changed:
            if len(self._tasks()) < self._settings.workers:
                return self._start(part_id)
        try:
            with self._database.read() as session:
                offer = fairness.find_offer(session, part_id)
        except DatabaseUnavailableError:
            # The reconciler sends it again.
            return None
        if offer is None:
            return None
        with self._changed:
            in_hand, workers = len(self._tasks()), self._settings.workers
            crowded = offer.large and in_hand >= _MOST_LARGE_PARTS * workers
            if not crowded and self._counted(offer.team_id) < workers:
                return self._start(part_id)
        # The reconciler may have sent it again just now, and doubles would slow every round.
        if part_id not in (self._dispatcher.pending() or ()):
            self._dispatcher.publish([part_id])
        return self._pause_after_a_round(part_id, in_hand)

    def _pause_after_a_round(self, part_id: int, in_hand: int) -> None:
        """Wait a moment on meeting a part again, which means that nothing queued can start here."""
        if part_id not in self._passed_on:
            self._passed_on.add(part_id)
            return
        self._passed_on.clear()
        with self._changed:
            self._changed.wait_for(lambda: len(self._tasks()) < in_hand, _MOMENT_SECONDS)

    def _tasks(self) -> list[Task]:
        return [process.task for process in self._processes if process.task and not process.killed_for]

    def _counted(self, team_id: int | None = None) -> int:
        """Return how many of the parts in hand count against a team."""
        recently = time.monotonic() - _MOMENT_SECONDS
        return sum(
            not task.claim or task.handed > recently or task.claim.team_id == team_id
            for task in self._tasks()
        )

    def _start(self, part_id: int) -> None:
        if not self._stopping:
            idle = [process for process in self._processes if not (process.task or process.killed_for)]
            process = max(idle, key=lambda process: process.idle_since) if idle else self._add_process()
            process.hand(part_id, Task(self._oom_kills))

    def _add_process(self) -> ScoringProcess:
        self._processes.append(process := ScoringProcess(self._settings))
        threading.Thread(target=self._follow, args=(process,), name="supervisor", daemon=True).start()
        return process

    def _follow(self, process: ScoringProcess) -> None:
        try:
            for kind, value in process.messages():
                if kind == "publish":
                    self._dispatcher.publish(value)
                elif kind == "announce":
                    self._dispatcher.announce(value)
                elif kind == "claimed" and process.task:
                    process.task.claim = value
                else:
                    self._note_idle(process, is_new=kind == "ready")
            if not process.killed_for or process.killed_for == "overran":
                log.warning("worker_replaced", extra={"pid": process.pid, "exit_code": process.exit_code})
            settle(self._settings, self._database, self._dispatcher, process)
        finally:
            with self._changed:
                self._processes.remove(process)
                self._changed.notify_all()

    def _note_idle(self, process: ScoringProcess, is_new: bool) -> None:
        with self._changed:
            process.idle_since, self._warm = time.monotonic(), True
            if not is_new:
                process.task = None
            self._changed.notify_all()
        if is_new:
            log.info("worker_ready", extra={"pid": process.pid})

    def _watch(self) -> None:
        """Keep the number of processes, and end those that have overrun or whose work was withdrawn."""
        now, settings = time.monotonic(), self._settings
        self._oom_kills = oom_kills()
        with self._changed:
            spare = sum(not process.killed_for for process in self._processes) - settings.workers
            for process in (process for process in self._processes if not process.killed_for):
                if process.task and now - process.task.handed > settings.part_seconds:
                    process.kill("overran")
                elif not process.task and spare > 0 and 0 < process.idle_since < now - _SPARE_SECONDS:
                    process.kill("spare")
                    spare -= 1
            for _ in range(0 if self._stopping else -spare):
                self._add_process()
            claims = [
                task.claim for task in self._tasks() if task.claim and now - task.handed > _MOMENT_SECONDS
            ]
        if claims:
            with self._database.read() as session:
                unwanted = withdrawn(session, claims)
            with self._changed:
                for process in self._processes:
                    if process.task and process.task.claim in unwanted:
                        process.kill("withdrawn")

    def _drain(self, seconds: float | None) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._tasks(), seconds)
            for process in self._processes:
                process.kill("stopping")
            # One that has yet to start ends by itself.
            self._changed.wait_for(lambda: not any(process.pid for process in self._processes))
