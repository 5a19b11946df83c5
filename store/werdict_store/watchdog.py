"""Notices a PostgreSQL server that has stopped answering, as when it is frozen.

Its machine still acknowledges every packet, so no timeout of TCP or of the server ends the wait. A limit on
statements would end slow ones too. So when a transaction takes long, a new connection tests the server.
"""

import os
import selectors
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import psycopg
from sqlalchemy.orm import Session

from werdict_store.errors import DatabaseUnavailableError

_SILENCE_SECONDS = 2
_OVERDUE_SECONDS = 1
_CHECK_SECONDS = 0.25
_RECOVERY_SECONDS = 0.1


def ask(connection: psycopg.Connection[Any], query: bytes) -> psycopg.pq.abc.PGresult | None:
    """Return an idle connection's reply to a query, or None if none comes in time."""
    driver, last = connection.pgconn, None
    with suppress(psycopg.Error, OSError), selectors.DefaultSelector() as selector:
        selector.register(driver.socket, selectors.EVENT_READ)
        driver.send_query(query)
        while True:
            while driver.is_busy():
                if not selector.select(_SILENCE_SECONDS):
                    return None
                driver.consume_input()
            if (reply := driver.get_result()) is None:
                return last
            if reply.status == psycopg.pq.ExecStatus.FATAL_ERROR:
                return None
            last = reply
    return None


def answers(connection: psycopg.Connection[Any]) -> bool:
    return ask(connection, b"") is not None


class Watchdog:
    def __init__(self, parameters: dict[str, Any]) -> None:
        self._parameters = parameters
        self._lock = threading.Lock()
        self._began: dict[Session, float] = {}
        self._connections: dict[Session, Any] = {}
        self._answering, self._closed = threading.Event(), threading.Event()
        self._answering.set()
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    @contextmanager
    def watching(self, session: Session) -> Iterator[None]:
        """Connect a session, and cut it off if the server falls silent. While it is, fail at once."""
        if not self._answering.wait(_RECOVERY_SECONDS):
            raise DatabaseUnavailableError("The database is not available: it does not answer.")
        with self._lock:
            self._began[session] = time.monotonic()
        try:
            with session.begin():
                self._connections[session] = session.connection().connection.driver_connection
                yield
        finally:
            with self._lock:
                del self._began[session]
                self._connections.pop(session, None)

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(_CHECK_SECONDS if self._answering.is_set() else 0):
            if not self._overdue() and self._answering.is_set():
                continue
            if self._is_silent():
                self._answering.clear()
                self._cut(None)
                continue
            self._answering.set()
            # Of several hosts, another may have answered for the one that is stuck.
            if "," in self._parameters.get("host", ""):
                for host, port in set(self._overdue().values()) - {None}:  # type: ignore[misc]
                    if self._is_silent(host=host, port=port):
                        self._cut((host, port))
            self._closed.wait(_OVERDUE_SECONDS)

    def _overdue(self) -> dict[Session, tuple[str, int] | None]:
        """Return the sessions that take long, each with its server if it has reached one."""
        limit = time.monotonic() - _OVERDUE_SECONDS
        with self._lock:
            return {
                session: _server_of(self._connections.get(session))
                for session, began in self._began.items()
                if began < limit
            }

    def _is_silent(self, **server: Any) -> bool:
        """A refusal is an answer, as from a server that has no connection left."""
        started = time.monotonic()
        with suppress(psycopg.Error), closing(psycopg.connect(**self._parameters | server)) as connection:
            if answers(connection):
                return False
        return time.monotonic() - started >= _SILENCE_SECONDS

    def _cut(self, server: tuple[str, int] | None) -> None:
        with self._lock:
            for connection in list(self._connections.values()):
                if server in (None, _server_of(connection)):
                    with (
                        suppress(psycopg.Error, OSError),
                        socket.socket(fileno=os.dup(connection.fileno())) as end,
                    ):
                        end.shutdown(socket.SHUT_RDWR)


def _server_of(connection: Any) -> tuple[str, int] | None:
    with suppress(psycopg.Error):
        return (connection.info.host, connection.info.port) if connection else None
    return None
