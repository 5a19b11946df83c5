"""Transactions on SQLite or PostgreSQL."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import URL, Engine, create_engine, event, exc, make_url
from sqlalchemy.orm import Session

from werdict_store.errors import DatabaseUnavailableError
from werdict_store.settings import Settings

log = logging.getLogger(__name__)

_BUSY_SECONDS = 30
_SQLITE_PRAGMAS = [
    "synchronous=FULL",
    "foreign_keys=ON",
    # Overwrites what is deleted, which would otherwise stay in the file's free pages.
    "secure_delete=ON",
    "journal_size_limit=67108864",
]


def database_url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.data_dir / "werdict.sqlite"))
    url = make_url(settings.database_url)
    return url if url.drivername == "sqlite" else url.set(drivername="postgresql+psycopg")


class Database:
    """One process's connections. Objects stay readable after their transaction ends."""

    def __init__(self, settings: Settings) -> None:
        url = database_url(settings)
        self.sqlite_file = Path(url.database or "") if url.drivername == "sqlite" else None
        self.engine = _sqlite_engine(url) if self.sqlite_file else _postgresql_engine(url, settings)
        # SQLite makes a waiting writer sleep and poll; a lock hands over at once.
        self._one_writer: AbstractContextManager[object] = (
            threading.Lock() if self.sqlite_file else nullcontext()
        )

    def read(self) -> AbstractContextManager[Session]:
        return self._transaction("BEGIN")

    @contextmanager
    def snapshot(self) -> Iterator[Session]:
        """A read, however long, that sees one moment throughout."""
        with self.read() as session:
            if not self.sqlite_file:
                session.connection().exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                session.connection().exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Commits if the block ends without an exception. Never nest two."""
        # A transaction that reads first and asks for SQLite's lock later fails without waiting.
        with self._one_writer, self._transaction("BEGIN IMMEDIATE") as session:
            yield session

    @contextmanager
    def _transaction(self, sqlite_begin: str) -> Iterator[Session]:
        with reporting_outages(), Session(self.engine, expire_on_commit=False) as session, session.begin():
            if self.sqlite_file:
                session.connection().exec_driver_sql(sqlite_begin)
            yield session

    def scrub(self) -> None:
        """Call after committing a deletion: SQLite's write-ahead log still holds the old pages."""
        if self.sqlite_file:
            with self._one_writer, reporting_outages(), self.engine.connect() as connection:
                if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                    log.warning("scrub_blocked_by_reader")

    def describe(self) -> str:
        """Its kind and version, known once it has been used."""
        dialect = self.engine.dialect
        return f"{dialect.name} {'.'.join(map(str, dialect.server_version_info or ()))}"

    def close(self) -> None:
        self.engine.dispose()


@contextmanager
def reporting_outages() -> Iterator[None]:
    try:
        yield
    except exc.TimeoutError as fault:
        raise DatabaseUnavailableError("Every database connection is busy.") from fault
    except exc.DBAPIError as fault:
        if isinstance(fault, exc.OperationalError | exc.InterfaceError) or fault.connection_invalidated:
            reason = str(fault.orig).partition("\n")[0]
            raise DatabaseUnavailableError(f"The database is not available: {reason}") from fault
        raise


def _engine(url: URL, **arguments: Any) -> Engine:
    return create_engine(
        url,
        # Parameters hold transcripts and key hashes, and exceptions are logged.
        hide_parameters=True,
        json_serializer=lambda value: orjson.dumps(value).decode(),
        json_deserializer=orjson.loads,
        pool_size=16,
        max_overflow=0,
        pool_timeout=_BUSY_SECONDS,
        pool_use_lifo=True,
        **arguments,
    )


def _sqlite_engine(url: URL) -> Engine:
    engine = _engine(url, connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql_engine(url: URL, settings: Settings) -> Engine:
    engine = _engine(url, pool_pre_ping=True, connect_args={"connect_timeout": 3, "tcp_user_timeout": 30_000})

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # A process frozen inside a transaction would keep its row locks for ever.
        milliseconds = int(max(settings.lease_seconds, 10) * 1000)
        connection.execute(f"SET idle_in_transaction_session_timeout = {milliseconds}")
        connection.commit()

    return engine
