"""Wires an API process together and runs it until it is told to stop."""

import logging
import os
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

import click

from werdict_cli.server.api_processes import supervise
from werdict_cli.server.local import advertising
from werdict_cli.server.welcome import welcome
from werdict_store.backend import Backend
from werdict_store.database import Database
from werdict_store.dispatch import Dispatcher
from werdict_store.settings import Settings
from werdict_store.waiter import Waiter

log = logging.getLogger(__name__)


def run_server(settings: Settings, database: Database, host: str, port: int) -> None:
    if settings.api_processes > 1 and not settings.broker_url:
        raise click.ClickException(
            "Several API processes need a cluster. Set WERDICT_BROKER_URL, or use one."
        )
    listener = _listen(host, port)
    address = _address(host, listener.getsockname()[1])
    stop, drained = _stop_on_signal(), True
    with ExitStack() as stack:

        def announce() -> None:
            # A server must start on a full disk too.
            with suppress(OSError):
                stack.enter_context(advertising(settings.data_dir, address))
            welcome(settings, database, address)
            log.info("serving", extra={"address": address, "database": database.describe()})

        if settings.api_processes > 1:
            supervise(_serve, settings, listener, stop, announce)
        else:
            drained = _serve(settings, database, listener, stop, announce)
    log.info("stopped")
    if not drained:
        # Python would wait for the requests that have outlasted the drain.
        os._exit(0)


def _serve(
    settings: Settings,
    database: Database,
    listener: socket.socket,
    stop: threading.Event,
    on_ready: Callable[[], None],
) -> bool:
    backend = Backend(settings, database, _dispatcher(settings, database), Waiter(database))
    with backend.running():
        # Only now, so that embedded workers warm up meanwhile.
        from werdict_service.gateway.server import serve

        return serve(backend, listener, stop, on_ready)


def _dispatcher(settings: Settings, database: Database) -> Dispatcher:
    if settings.broker_url:
        from werdict_worker.broker import Broker

        return Broker(settings.broker_url)
    from werdict_worker.embedded import EmbeddedQueue

    return EmbeddedQueue(settings, database)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as fault:
        raise click.ClickException(
            f"Cannot listen on {host}, port {port}: {fault.strerror}. Choose another --port or --host."
        ) from None


def _address(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _stop_on_signal() -> threading.Event:
    stop = threading.Event()

    def on_signal(number: int, _: object) -> None:
        stop.set()
        # A second signal ends the process at once, which is as safe as any crash.
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    return stop
