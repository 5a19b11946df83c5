"""Connections to PostgreSQL, directly or through a pooler."""

import os
import re
import time
from typing import Any

from psycopg import OperationalError, ProgrammingError, pq
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import URL, Engine, event, exc
from sqlalchemy.pool import ConnectionPoolEntry

from werdict_store.connections import BUSY_SECONDS, new_engine
from werdict_store.watchdog import answers, ask

_CONNECT_SECONDS = 3
# A connection that worked this recently is not tried before use, which saves a busy server a round trip.
_TRUSTED_SECONDS = 0.1
_RUNS_BEFORE_PREPARING = 2


def connection_parameters(url: str) -> dict[str, Any]:
    """Read a URL as libpq does, so that it may name several hosts. Raise ValueError for a bad one."""
    try:
        given = conninfo_to_dict(url.replace("postgresql+psycopg://", "postgresql://", 1))
    except ProgrammingError:
        raise ValueError from None
    if not re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
        raise ValueError
    defaults = {
        "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT") or _CONNECT_SECONDS,
        "tcp_user_timeout": BUSY_SECONDS * 1000,
    }
    # In transaction mode, a pooler would run a prepared statement where it was never prepared.
    return defaults | given | {"client_encoding": "utf8", "autocommit": True, "prepare_threshold": None}


def postgresql_engine(parameters: dict[str, Any]) -> Engine:
    engine = new_engine(URL.create("postgresql+psycopg"), **parameters)

    # Parsing and planning are most of what a small job costs PostgreSQL.
    @event.listens_for(engine, "connect")
    def prepare_unless_pooled(connection: Any, _: object) -> None:
        # A pooler makes up the process id that it gives its clients.
        reply = ask(connection, b"SELECT pg_backend_pid()")
        if reply is None:
            connection.close()
            raise OperationalError("it does not answer")
        if reply.get_value(0, 0) == b"%d" % connection.info.backend_pid:
            connection.prepare_threshold = _RUNS_BEFORE_PREPARING

    @event.listens_for(engine, "do_execute")
    def ask_for_bytes(cursor: Any, _statement: str, _parameters: object, context: Any) -> None:
        # As text, a block comes in hexadecimal: twice the bytes, and slow to write and to read.
        # SQLAlchemy has no option for psycopg's binary format, so it is set on the cursor.
        if context is not None and context.execution_options.get("fetches_blocks"):
            cursor.format = pq.Format.BINARY

    @event.listens_for(engine, "checkin")
    def note_use(_: object, entry: ConnectionPoolEntry) -> None:
        entry.info["used"] = time.monotonic()

    # SQLAlchemy's own `pool_pre_ping` would wait for a frozen server without end.
    @event.listens_for(engine, "checkout")
    def replace_if_dead(connection: Any, entry: ConnectionPoolEntry, _: object) -> None:
        idle = "used" in entry.info and time.monotonic() - entry.info["used"] > _TRUSTED_SECONDS
        if idle and not answers(connection):
            raise exc.InvalidatePoolError

    return engine
