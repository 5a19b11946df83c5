"""Connections to each kind of database. On both, a transaction begins only with an explicit BEGIN."""

import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc
from sqlalchemy.pool import ConnectionPoolEntry

from werdict_store.errors import DatabaseUnavailableError

BUSY_SECONDS = 30
LOCKED = "The database is not available: database is locked"

_SQLITE_PRAGMAS = [
    "synchronous=FULL",
    "foreign_keys=ON",
    # Overwrites what is deleted, which would otherwise stay in the file's free pages.
    "secure_delete=ON",
    "journal_size_limit=67108864",
]
# A connection that worked this recently is not tried before use, which saves a busy server a round trip.
_TRUSTED_SECONDS = 0.1
# The number of that format in PostgreSQL's protocol.
_BINARY_FORMAT = 1


def _engine(url: URL, **connect_args: Any) -> Engine:
    return create_engine(
        url,
        connect_args=connect_args,
        # Parameters hold transcripts and key hashes, and exceptions are logged.
        hide_parameters=True,
        json_serializer=lambda value: orjson.dumps(value).decode(),
        json_deserializer=orjson.loads,
        pool_size=16,
        max_overflow=0,
        pool_timeout=BUSY_SECONDS,
        pool_use_lifo=True,
    )


def sqlite_engine(url: URL) -> Engine:
    engine = _engine(url, timeout=BUSY_SECONDS, isolation_level=None)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine


@contextmanager
def sqlite_turn(file: Path, deadline: float) -> Iterator[None]:
    """Keep other processes from writing until a commit, and the checkpoint that may follow it, are over.

    SQLite checkpoints outside its write lock. Before 3.51.3, a commit that meets one can damage the database.
    """
    if sys.platform == "win32":
        yield
        return
    import fcntl

    # Not the database's own file: closing any descriptor of that would drop SQLite's locks.
    descriptor = os.open(f"{file}-turn", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise DatabaseUnavailableError(LOCKED) from None
                time.sleep(0.0005)
        yield
    finally:
        os.close(descriptor)


def lock_sqlite(connection: Connection, deadline: float, durable: bool) -> None:
    """Begin a write. Taking the lock only at the first change could fail without waiting.

    SQLite's own waiting backs off to 100 ms between tries, which would starve workers beside a busy API.
    """
    synchronous = "FULL" if durable else "NORMAL"
    while True:
        try:
            with _waiting_at_most(connection, 0.001) as driver:
                driver.executescript(f"PRAGMA synchronous={synchronous}; BEGIN IMMEDIATE")
            return
        except sqlite3.OperationalError as fault:
            if not fault.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise DatabaseUnavailableError(f"The database is not available: {fault}") from fault


def empty_sqlite_log(connection: Connection) -> bool:
    """False if a long reader, such as a backup, still needs it. Waiting for one blocks all writers."""
    with _waiting_at_most(connection, 2):
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]


@contextmanager
def _waiting_at_most(connection: Connection, seconds: float) -> Iterator[sqlite3.Connection]:
    driver: Any = connection.connection.driver_connection
    driver.execute(f"PRAGMA busy_timeout={int(seconds * 1000)}")
    try:
        yield driver
    finally:
        driver.execute(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}")


def postgresql_engine(url: URL, lease_seconds: float) -> Engine:
    engine = _engine(
        url, autocommit=True, client_encoding="utf8", connect_timeout=3, tcp_user_timeout=BUSY_SECONDS * 1000
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # A process frozen inside a transaction would keep its row locks for ever.
        connection.execute(f"SET idle_in_transaction_session_timeout = {int(max(lease_seconds, 10) * 1000)}")

    @event.listens_for(engine, "do_execute")
    def ask_for_bytes(cursor: Any, _statement: str, _parameters: object, context: Any) -> None:
        # As text, a block comes in hexadecimal: twice the bytes, and slow to write and to read.
        # SQLAlchemy has no option for psycopg's binary format, so it is set on the cursor.
        if context is not None and context.execution_options.get("fetches_blocks"):
            cursor.format = _BINARY_FORMAT

    @event.listens_for(engine, "checkin")
    def note_use(_: object, entry: ConnectionPoolEntry) -> None:
        entry.info["used"] = time.monotonic()

    @event.listens_for(engine, "checkout")
    def replace_if_dead(connection: Any, entry: ConnectionPoolEntry, _: object) -> None:
        if "used" in entry.info and time.monotonic() - entry.info["used"] > _TRUSTED_SECONDS:
            try:
                connection.execute("")
            except engine.dialect.loaded_dbapi.Error as fault:
                raise exc.InvalidatePoolError from fault

    return engine
