"""Transactions on SQLite or PostgreSQL."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, exc, make_url
from sqlalchemy.orm import Session

from werdict_store.connections import (
    BUSY_SECONDS,
    LOCKED,
    empty_sqlite_log,
    lock_sqlite,
    postgresql_engine,
    sqlite_engine,
    sqlite_turn,
)
from werdict_store.errors import DatabaseUnavailableError
from werdict_store.settings import Settings

log = logging.getLogger(__name__)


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
        self.engine = (
            sqlite_engine(url) if self.sqlite_file else postgresql_engine(url, settings.lease_seconds)
        )
        self._sqlite_writer = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """On PostgreSQL each statement sees the latest commits, so it takes no transaction."""
        with self._session() as session:
            if self.sqlite_file:
                session.connection().exec_driver_sql("BEGIN")
            yield session

    @contextmanager
    def snapshot(self) -> Iterator[Session]:
        """A read, however long, that sees one moment throughout."""
        with self.read() as session:
            if not self.sqlite_file:
                session.connection().exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ")
                session.connection().exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield session

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Session]:
        """Commits if the block ends without an exception. Never nest two.

        Unless it is `durable`, the commit does not wait for the disk, so a power cut may undo it.
        """
        if self.sqlite_file:
            deadline = time.monotonic() + BUSY_SECONDS
            with self.only_writer(), self._session() as session:
                lock_sqlite(session.connection(), deadline, durable)
                yield session
        else:
            with self._session() as session:
                begin = "BEGIN" if durable else "BEGIN; SET LOCAL synchronous_commit = off"
                session.connection().exec_driver_sql(begin)
                yield session

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with reporting_outages(), Session(self.engine, expire_on_commit=False) as session, session.begin():
            yield session

    @contextmanager
    def only_writer(self) -> Iterator[None]:
        """SQLite takes one writer at a time, and only one thread of a process need poll for its turn."""
        if not self.sqlite_file:
            yield
            return
        deadline = time.monotonic() + BUSY_SECONDS
        if not self._sqlite_writer.acquire(timeout=BUSY_SECONDS):
            raise DatabaseUnavailableError(LOCKED)
        try:
            with sqlite_turn(self.sqlite_file, deadline):
                yield
        finally:
            self._sqlite_writer.release()

    def scrub(self) -> None:
        """Call after committing a deletion: SQLite's write-ahead log still holds the old pages."""
        if self.sqlite_file:
            with self.only_writer(), reporting_outages(), self.engine.connect() as connection:
                if not empty_sqlite_log(connection):
                    log.warning("scrub_postponed")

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
