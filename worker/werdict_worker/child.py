"""A scoring process. It takes part ids from a pipe and sends messages back."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

PRELOAD = "werdict_worker.preload"


class _PipePublisher:
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def publish(self, part_ids: Sequence[int]) -> None:
        self._pipe.send(("publish", part_ids))

    def announce(self, work_id: str) -> None:
        self._pipe.send(("announce", work_id))


def ignore_stop_signals() -> None:
    """Leave it to the parent when to stop, since Ctrl-C reaches the whole process group."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def score_parts(pipe: Connection, settings_values: dict[str, Any]) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # The API has one core at most, and every team waits for it.
    if hasattr(os, "nice"):
        os.nice(5)
    # When memory runs out, Linux should end a scoring process rather than the API or the database.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")

    # In a spawned process these take a second, which must not pass before the steps above.
    import_module(PRELOAD)
    from werdict_store.database import Database
    from werdict_store.logs import configure_logging
    from werdict_store.settings import Settings
    from werdict_worker.runner import Runner

    settings = Settings(**settings_values)
    configure_logging(settings)
    runner = Runner(settings, Database(settings), _PipePublisher(pipe))
    with suppress(EOFError, ConnectionError):
        pipe.send(("ready", None))
        while True:
            runner.run(pipe.recv(), lambda held: pipe.send(("claimed", held)))
            pipe.send(("idle", None))
