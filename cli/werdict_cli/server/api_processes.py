"""Several API processes of a cluster on one port, each replaced if it dies."""

import logging
import multiprocessing
import os
import socket
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory
from typing import Any

from werdict_store.database import Database
from werdict_store.logs import configure_logging
from werdict_store.settings import Settings
from werdict_worker.child import ignore_stop_signals

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.1

Serve = Callable[[Settings, Database, socket.socket, threading.Event, Callable[[], None]], bool]


def supervise(
    serve: Serve,
    settings: Settings,
    listener: socket.socket,
    stop: threading.Event,
    on_ready: Callable[[], None],
) -> None:
    """Run `serve` in each process until `stop` is set. A process drains once its pipe is closed."""
    spawn = multiprocessing.get_context("spawn")
    children: dict[Connection, BaseProcess] = {}
    started = 0
    with TemporaryDirectory(prefix="werdict-metrics-") as metrics:
        # Through this folder, each process reports the requests of all.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics
        try:
            while not stop.is_set():
                while len(children) < settings.api_processes:
                    pipe, theirs = spawn.Pipe()
                    with theirs:
                        child = spawn.Process(
                            target=_run, args=(serve, settings.model_dump(), listener, theirs)
                        )
                        child.start()
                    children[pipe] = child
                heard = wait(list(children), _TICK_SECONDS)
                for pipe in [pipe for pipe in children if pipe in heard]:
                    try:
                        pipe.recv()
                    except (EOFError, OSError):
                        dead = children.pop(pipe)
                        pipe.close()
                        dead.join()
                        log.warning("api_replaced", extra={"pid": dead.pid, "exit_code": dead.exitcode})
                        continue
                    started += 1
                    if started == settings.api_processes:
                        on_ready()
        finally:
            listener.close()
            for pipe in children:
                pipe.close()
            for process in children.values():
                process.join()


def _run(serve: Serve, settings_values: dict[str, Any], listener: socket.socket, pipe: Connection) -> None:
    ignore_stop_signals()
    stop = threading.Event()

    def stop_when_told() -> None:
        with suppress(EOFError, OSError):
            pipe.recv()
        stop.set()

    def report_ready() -> None:
        with suppress(OSError):
            pipe.send("ready")

    threading.Thread(target=stop_when_told, daemon=True).start()
    settings = Settings(**settings_values)
    configure_logging(settings)
    with closing(Database(settings)) as database:
        serve(settings, database, listener, stop, report_ready)
    # Python would wait for any request that has outlasted the drain.
    os._exit(0)
