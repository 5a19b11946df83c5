"""Connection pools, and SQLite's locks. On either database, only an explicit BEGIN starts a transaction."""

import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import URL, Connection, Engine, create_engine, event

from werdict_store.errors import DatabaseUnavailableError

BUSY_SECONDS = 30
LOCKED = "The database is not available: database is locked"

_SQLITE_PRAGMAS = [
    "synchronous=FULL",
    "foreign_keys=ON",
    "journal_size_limit=67108864",
]


def new_engine(url: URL, **connect_args: Any) -> Engine:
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
    engine = new_engine(url, timeout=BUSY_SECONDS, isolation_level=None)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        # Deleted text must not stay in free pages. Overwriting them takes as much room in the log as they
        # hold, so in a file that can shrink they are left for `Database.scrub` to cut off.
        shrinks = connection.execute("PRAGMA auto_vacuum").fetchone()[0]
        connection.execute(f"PRAGMA secure_delete={'FAST' if shrinks else 'ON'}")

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
    """Empty the write-ahead log, or return False if a long reader, such as a backup, still needs it."""
    with _waiting_at_most(connection, 2):
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]


def shrink_sqlite_file(connection: Connection, most_bytes: int) -> bool:
    """Cut some free pages off the file, moving others into their place. Return False if there were none."""
    shrinks, free_pages, page_size = (
        connection.exec_driver_sql(f"PRAGMA {name}").scalar_one()
        for name in ("auto_vacuum", "freelist_count", "page_size")
    )
    if shrinks and free_pages:
        # Only a script runs this pragma to its end.
        with _waiting_at_most(connection, 2) as driver:
            driver.executescript(f"PRAGMA incremental_vacuum({max(1, most_bytes // page_size)})")
    return bool(shrinks and free_pages)


@contextmanager
def _waiting_at_most(connection: Connection, seconds: float) -> Iterator[sqlite3.Connection]:
    driver: Any = connection.connection.driver_connection
    driver.execute(f"PRAGMA busy_timeout={int(seconds * 1000)}")
    try:
        yield driver
    finally:
        driver.execute(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}")
