"""Wires an API process together and runs it until it is told to stop."""

import gc
import logging
import signal
import socket
import threading
import time
from typing import Any

import click
from waitress import create_server, wasyncore

from werdict_cli.server.local import advertising
from werdict_cli.server.welcome import welcome
from werdict_store.backend import Backend
from werdict_store.database import Database
from werdict_store.dispatch import Dispatcher
from werdict_store.settings import Settings
from werdict_store.waiter import Waiter

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.1


def run_server(settings: Settings, database: Database, host: str, port: int) -> None:
    listener = _listen(host, port)
    address = _address(host, listener.getsockname()[1])
    backend = Backend(settings, database, _dispatcher(settings, database), Waiter(database))
    stop = _stop_on_signal()
    with backend.running():
        # Only now, so that embedded workers warm up meanwhile.
        from werdict_service.api.early_refusal import ProblemChannel
        from werdict_service.app import create_app

        connections: dict[int, Any] = {}
        server = create_server(create_app(backend), connections, sockets=[listener], **_adjustments(settings))
        server.channel_class = ProblemChannel
        gc.freeze()
        with advertising(settings.data_dir, address):
            welcome(settings, database, address)
            log.info("serving", extra={"address": address, "database": database.describe()})
            while not stop.is_set():
                _turn(connections)
        log.info("draining")
        server.del_channel()
        listener.close()
        backend.waiter.close()
        deadline = time.monotonic() + settings.drain_seconds
        while any(map(_is_busy, server.active_channels.values())) and time.monotonic() < deadline:
            _turn(connections)
        server.task_dispatcher.shutdown(timeout=_TICK_SECONDS)
        wasyncore.close_all(connections)
    log.info("stopped")


def _dispatcher(settings: Settings, database: Database) -> Dispatcher:
    if settings.broker_url:
        from werdict_worker.broker import Broker

        return Broker(settings.broker_url)
    from werdict_worker.pool import EmbeddedPool

    return EmbeddedPool(settings, database)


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


def _adjustments(settings: Settings) -> dict[str, Any]:
    # Waitress warns whenever a request has to wait for a thread.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    adjustments = {
        "threads": settings.threads,
        "connection_limit": 500,
        "ident": "werdict",
        "recv_bytes": 256 * 1024,
        # Waitress refuses a body that reaches this size.
        "max_request_body_size": settings.max_request_bytes + 1,
    }
    if settings.trusted_proxy:
        headers = "x-forwarded-for x-forwarded-host x-forwarded-proto"
        return adjustments | {"trusted_proxy": settings.trusted_proxy, "trusted_proxy_headers": headers}
    return adjustments


def _stop_on_signal() -> threading.Event:
    stop = threading.Event()

    def on_signal(number: int, _: object) -> None:
        stop.set()
        # A second signal ends the process at once, which is as safe as any crash.
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    return stop


def _turn(connections: dict[int, Any]) -> None:
    wasyncore.loop(_TICK_SECONDS, use_poll=True, map=connections, count=1)


def _is_busy(channel: Any) -> bool:
    """Whether a connection is in the middle of a request or a reply."""
    return bool(channel.request or channel.requests or channel.total_outbufs_len)
