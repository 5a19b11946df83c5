"""Transactions on SQLite or PostgreSQL."""

import logging
import sqlite3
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
    shrink_sqlite_file,
    sqlite_engine,
    sqlite_turn,
)
from werdict_store.disk import Disk
from werdict_store.errors import DatabaseUnavailableError, DiskFullError
from werdict_store.settings import Settings

log = logging.getLogger(__name__)

# So little that other writers hardly wait.
_SHRINK_STEP_BYTES = 4 * 1024 * 1024
_POSTGRESQL_DISK_FULL = "53100"


class Database:
    """One process's connections. Objects stay readable after their transaction ends."""

    def __init__(self, settings: Settings) -> None:
        self.sqlite_file: Path | None = None
        self.disk: Disk | None = None
        self._sqlite_writer = threading.Lock()
        self._watchdog = None
        url = settings.database_url
        if url and not url.startswith("sqlite"):
            # An embedded server need not wait for psycopg.
            from werdict_store.postgresql import connection_parameters, postgresql_engine
            from werdict_store.watchdog import Watchdog

            parameters = connection_parameters(url)
            self.engine, self._watchdog = postgresql_engine(parameters), Watchdog(parameters)
        else:
            self.sqlite_file = (
                Path(make_url(url).database or "") if url else settings.data_dir / "werdict.sqlite"
            )
            self.disk = Disk(self.sqlite_file)
            self.engine = sqlite_engine(URL.create("sqlite", database=str(self.sqlite_file)))
        # A process frozen inside a transaction would keep its row locks for ever.
        idle_milliseconds = int(max(settings.lease_seconds, 10) * 1000)
        self._begin = f"BEGIN; SET LOCAL idle_in_transaction_session_timeout = {idle_milliseconds}"

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Open a session for reading. On PostgreSQL each statement sees the latest commits."""
        with self._session() as session:
            if self.sqlite_file:
                session.connection().exec_driver_sql("BEGIN")
            yield session

    @contextmanager
    def snapshot(self) -> Iterator[Session]:
        """Open a session for reading that sees one moment throughout, however long it lasts."""
        with self.read() as session:
            if not self.sqlite_file:
                session.connection().exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ")
                session.connection().exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield session

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Session]:
        """Open a transaction, which commits if the block ends without an exception. Never nest two.

        Unless it is `durable`, the commit does not wait for the disk, so a power cut may undo it.
        """
        if self.sqlite_file:
            deadline = time.monotonic() + BUSY_SECONDS
            with self.only_writer(), self._session() as session:
                session.info["disk"] = self.disk
                lock_sqlite(session.connection(), deadline, durable)
                yield session
        else:
            with self._session() as session:
                begin = self._begin if durable else f"{self._begin}; SET LOCAL synchronous_commit = off"
                session.connection().exec_driver_sql(begin)
                yield session

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with (
            reporting_outages(),
            Session(self.engine, expire_on_commit=False) as session,
            self._watchdog.watching(session) if self._watchdog else session.begin(),
        ):
            yield session

    @contextmanager
    def only_writer(self) -> Iterator[None]:
        """Wait for the turn to write to SQLite, so that only one thread of a process polls for its lock."""
        if not self.sqlite_file or not self.disk:
            yield
            return
        self.disk.drop_ballast_if_full()
        deadline = time.monotonic() + BUSY_SECONDS
        if not self._sqlite_writer.acquire(timeout=BUSY_SECONDS):
            raise DatabaseUnavailableError(LOCKED)
        try:
            with sqlite_turn(self.sqlite_file, deadline):
                yield
        finally:
            self._sqlite_writer.release()

    def scrub(self) -> None:
        """Take the pages of deleted data out of SQLite's file and its log. Call it after the commit.

        It goes in steps, since each takes as much room in the log as it frees in the file.
        """
        try:
            while self.disk and self._scrub_some(min(_SHRINK_STEP_BYTES, self.disk.free() // 4)):
                # Other processes poll for their turn.
                time.sleep(0.002)
        except DiskFullError:
            log.warning("scrub_postponed")

    def _scrub_some(self, most_bytes: int) -> bool:
        with self.only_writer(), reporting_outages(), self.engine.connect() as connection:
            if empty_sqlite_log(connection):
                return shrink_sqlite_file(connection, most_bytes)
        log.warning("scrub_postponed")
        return False

    def describe(self) -> str:
        """Return the database's kind and version, which are known once it has been used."""
        dialect = self.engine.dialect
        return f"{dialect.name} {'.'.join(map(str, dialect.server_version_info or ()))}"

    def close(self) -> None:
        self.engine.dispose()
        if self._watchdog:
            self._watchdog.close()


@contextmanager
def reporting_outages() -> Iterator[None]:
    try:
        yield
    except exc.TimeoutError as fault:
        raise DatabaseUnavailableError("Every database connection is busy.") from fault
    except sqlite3.OperationalError as fault:
        raise _outage(fault) from fault
    except exc.DBAPIError as fault:
        if isinstance(fault, exc.OperationalError | exc.InterfaceError) or fault.connection_invalidated:
            raise _outage(fault.orig) from fault
        raise


def _outage(fault: BaseException | None) -> DatabaseUnavailableError:
    is_full = (
        getattr(fault, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or getattr(fault, "sqlstate", None) == _POSTGRESQL_DISK_FULL
    )
    reason = str(fault).partition("\n")[0]
    return (DiskFullError if is_full else DatabaseUnavailableError)(
        f"The database is not available: {reason}"
    )
