"""Runs the HTTP server until it is told to stop, and then drains it."""

import asyncio
import gc
import logging
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from aiohttp import web

from werdict_service.app import create_app
from werdict_service.gateway.handler import Handler
from werdict_store.backend import Backend

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.05
# Longer than proxies keep a connection, so that it is they who close it.
_IDLE_SECONDS = 120
_LONGEST_LINE = 64 * 1024
_OPEN_FILES = 65_536
# A small request gives up the GIL some hundred times, and waits this long for it behind each busy thread.
_SWITCH_SECONDS = 0.0005


def serve(
    backend: Backend, listener: socket.socket, stop: threading.Event, on_ready: Callable[[], None]
) -> bool:
    """Return whether every request in hand ended in time."""
    _allow_many_connections()
    sys.setswitchinterval(_SWITCH_SECONDS)
    return asyncio.run(_serve(backend, listener, stop, on_ready))


async def _serve(
    backend: Backend, listener: socket.socket, stop: threading.Event, on_ready: Callable[[], None]
) -> bool:
    handler = Handler(create_app(backend))
    server = web.Server(
        handler,
        access_log=None,
        # The application unpacks bodies, within its limits.
        auto_decompress=False,
        keepalive_timeout=_IDLE_SECONDS,
        max_line_size=_LONGEST_LINE,
        max_field_size=_LONGEST_LINE,
        max_headers=100,
    )
    runner = web.ServerRunner(server, shutdown_timeout=_TICK_SECONDS)
    await runner.setup()
    site = web.SockSite(runner, listener, backlog=socket.SOMAXCONN)
    gc.freeze()
    await site.start()
    on_ready()
    while not stop.is_set():
        await asyncio.sleep(_TICK_SECONDS)
    await site.stop()
    handler.draining = True
    log.info("draining")
    backend.waiter.close()
    # aiohttp's own drain stops reading, which would cut off the uploads in hand.
    deadline = time.monotonic() + backend.settings.drain_seconds
    while handler.in_hand and time.monotonic() < deadline:
        await asyncio.sleep(_TICK_SECONDS)
    drained = not handler.in_hand
    await runner.cleanup()
    return drained


def _allow_many_connections() -> None:
    """Each takes a file descriptor, and the usual limit of 1,024 is soon reached by idle ones."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
