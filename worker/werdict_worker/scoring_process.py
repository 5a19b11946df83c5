"""The parent's handle on one scoring process."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from werdict_store.settings import Settings
from werdict_store.transitions import Claim
from werdict_worker.child import PRELOAD, score_parts

log = logging.getLogger(__name__)

# A fork server's children start warm, in milliseconds. Elsewhere, system libraries do not survive a fork.
START_METHOD = "forkserver" if sys.platform == "linux" else "spawn"

# Starting a process reads the exit status of those that have ended, and only one thread may do that.
_reaping = threading.Lock()

KillReason = Literal["withdrawn", "overran", "spare", "stopping"]


@dataclass
class Task:
    """A part in a process's hands."""

    oom_kills_before: int
    handed: float = field(default_factory=time.monotonic)
    claim: Claim | None = None


class ScoringProcess:
    """A scoring process. It can be handed a part before it has started."""

    def __init__(self, settings: Settings) -> None:
        # The fork server would otherwise import from the current folder first.
        os.environ["PYTHONSAFEPATH"] = "1"
        context: Any = multiprocessing.get_context(START_METHOD)
        if START_METHOD == "forkserver":
            context.set_forkserver_preload([PRELOAD])
        self._pipe, self._theirs = context.Pipe()
        self._process = context.Process(
            target=score_parts, args=(self._theirs, settings.model_dump()), daemon=True
        )
        self._ended = False
        self.task: Task | None = None
        self.idle_since = 0.0
        self.killed_for: KillReason | None = None
        self.exit_code: int | None = None

    @property
    def pid(self) -> int | None:
        pid: int | None = self._process.pid
        return pid

    def hand(self, part_id: int, task: Task) -> None:
        self.task = task
        # If it has just died, this is only a lost message.
        with suppress(OSError):
            self._pipe.send(part_id)

    def kill(self, reason: KillReason) -> None:
        self.killed_for = reason
        # Not `Process.kill`, which takes a child for dead once its fork server is.
        if self.pid and not self._ended:
            with suppress(ProcessLookupError):
                os.kill(self.pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    def messages(self) -> Iterator[tuple[str, Any]]:
        """Start the process, and yield what it sends until it ends."""
        with self._pipe:
            try:
                with _reaping, self._theirs:
                    self._process.start()
            except (OSError, EOFError):
                log.exception("worker_not_started")
                return
            if self.killed_for:
                self.kill(self.killed_for)
            with suppress(EOFError, OSError):
                while True:
                    yield self._pipe.recv()
            self._ended = True
        with _reaping:
            self._process.join()
            self.exit_code = self._process.exitcode
