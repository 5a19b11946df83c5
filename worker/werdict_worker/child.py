"""A scoring process of the embedded pool. It takes part ids from a pipe and sends messages back."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any


class _PipePublisher:
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def publish(self, part_ids: Sequence[int]) -> None:
        self._pipe.send(("publish", part_ids))

    def announce(self, work_id: str) -> None:
        self._pipe.send(("announce", work_id))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def score_parts(pipe: Connection, settings_values: dict[str, Any]) -> None:
    # Ctrl-C reaches the whole process group, but it is the parent that decides when to stop.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()

    # These take a second to import, which must not pass before the two steps above.
    from werdict.scoring.pipeline import warm_up
    from werdict_store.database import Database
    from werdict_store.logs import configure_logging
    from werdict_store.settings import Settings
    from werdict_worker.runner import Runner

    settings = Settings(**settings_values)
    configure_logging(settings)
    runner = Runner(settings, Database(settings), _PipePublisher(pipe))
    warm_up()
    gc.freeze()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(("idle", None))
            runner.run(pipe.recv())
