"""Brings a database to this release's schema."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from werdict_store.database import Database, reporting_outages
from werdict_store.disk import require_room_in
from werdict_store.errors import DatabaseUnavailableError, NewerDataError, StoreError

log = logging.getLogger(__name__)

_ADVISORY_LOCK = int.from_bytes(b"werdict")


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", "werdict_migrations:.")
    return config


def known_revisions() -> list[str]:
    """Newest first."""
    return [script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions()]


def revision_of(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def migrate(database: Database) -> None:
    """All or nothing, and safe to run from several processes at once."""
    _upgrade_schema(database)
    _let_file_shrink(database)


def _upgrade_schema(database: Database) -> None:
    config, known = _config(), known_revisions()
    with reporting_outages(), _locked(database) as connection:
        found = revision_of(connection)
        if found == known[0]:
            return
        if found and found not in known:
            raise NewerDataError(
                f"The database has schema {found}, from a later release; this werdict knows up to "
                f"{known[0]}. Nothing was changed. Upgrade werdict, or restore a backup."
            )
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
    log.info("database_migrated", extra={"from": found, "to": known[0]})


def _let_file_shrink(database: Database) -> None:
    """Rewrite a file of release 0.1.0, which cannot give space back. Without room, the next start does."""
    if not database.sqlite_file or not database.disk:
        return
    try:
        with database.only_writer(), reporting_outages(), database.engine.connect() as connection:
            if connection.exec_driver_sql("PRAGMA auto_vacuum").scalar():
                return
            # The copy and the log are each as large as the file.
            require_room_in(database.sqlite_file.parent, 2 * database.sqlite_file.stat().st_size)
            connection.exec_driver_sql("PRAGMA auto_vacuum=INCREMENTAL")
            connection.exec_driver_sql("VACUUM")
    except DatabaseUnavailableError as reason:
        log.warning("rewrite_postponed", extra={"reason": str(reason)})
        return
    database.engine.dispose()
    database.scrub()
    log.info("database_rewritten")


@contextmanager
def _locked(database: Database) -> Iterator[Connection]:
    if database.sqlite_file and database.disk:
        database.disk.drop_ballast_if_full()
        _prepare_file(database.sqlite_file)
    with database.only_writer(), database.engine.begin() as connection:
        if database.sqlite_file:
            # Alembic alters a table by copying and dropping it, which would cascade to its children.
            connection.detach()
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            _require_unicode(connection)
            connection.exec_driver_sql("BEGIN")
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        yield connection


def _require_unicode(connection: Connection) -> None:
    encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    # SQL_ASCII keeps whatever bytes it is given.
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise StoreError(f"The database's encoding is {encoding}. Create one with ENCODING 'UTF8'.")


def _prepare_file(file: Path) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Opening and closing a file that is in use would drop this process's locks on it.
    if not file.exists():
        file.touch(mode=0o600)
    # Of several processes that switch a new file at once, some fail without waiting.
    for tries_left in reversed(range(100)):
        try:
            with closing(sqlite3.connect(file)) as connection:
                # Only a file that is still empty takes this.
                if not connection.execute("PRAGMA page_count").fetchone()[0]:
                    connection.execute("PRAGMA auto_vacuum=INCREMENTAL")
                connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.DatabaseError as fault:
            if fault.sqlite_errorcode != sqlite3.SQLITE_BUSY or not tries_left:
                raise StoreError(f"Cannot open the database {file}: {fault}.") from fault
            time.sleep(0.05)
