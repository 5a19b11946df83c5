"""Backups. One is a werdict database in an SQLite file, whichever database it was taken from."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, select
from sqlalchemy.exc import DatabaseError

from werdict_migrations.upgrade import known_revisions, migrate, revision_of
from werdict_store.database import Database
from werdict_store.errors import StoreError
from werdict_store.models import Base, Counter, Job, Team
from werdict_store.settings import Settings


def back_up(database: Database, file: Path) -> int:
    """Copy one consistent moment of the database, and return the number of jobs."""
    if file.exists():
        raise StoreError(f"{file} exists. Choose a new name: a backup never replaces a file.")
    if not file.parent.is_dir():
        raise StoreError(f"There is no folder {file.parent}. Make it first.")
    if database.sqlite_file and not database.sqlite_file.exists():
        raise StoreError(f"There is no database at {database.sqlite_file}. Check WERDICT_DATA_DIR.")
    with _scratch_file(file.parent) as unfinished:
        with closing(_open(unfinished)) as copy, database.snapshot() as source:
            if revision_of(source.connection()) != known_revisions()[0]:
                raise StoreError(
                    "The database is not of this release. Back it up with the release that runs on it."
                )
            migrate(copy)
            with copy.write() as target:
                jobs = _copy(source.connection(), target.connection())
            copy.scrub()
        unfinished.rename(file)
    return jobs


def restore(database: Database, file: Path) -> int:
    """Fill an empty database from a backup of this or any earlier release, all or nothing."""
    with _scratch_file(database.sqlite_file and database.sqlite_file.parent) as upgraded:
        shutil.copyfile(file, upgraded)
        with closing(_open(upgraded)) as copy:
            _require_backup(copy, file)
            migrate(copy)
            with copy.read() as source, database.write() as target:
                if target.scalar(select(Team.id).limit(1)):
                    raise StoreError("The database is not empty. Restore into a new database or data folder.")
                return _copy(source.connection(), target.connection())


@contextmanager
def _scratch_file(near: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=".werdict-", dir=near) as folder:
        yield Path(folder) / "werdict.sqlite"


def _open(file: Path) -> Database:
    return Database(Settings(data_dir=file.parent, database_url=None))


def _require_backup(copy: Database, file: Path) -> None:
    with suppress(DatabaseError), copy.read() as session:
        connection = session.connection()
        if connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok" and revision_of(connection):
            return
    raise StoreError(f"{file} is damaged, or is not a file that `werdict admin backup` wrote.")


def _copy(source: Connection, target: Connection) -> int:
    target.execute(delete(Counter))
    for table in Base.metadata.sorted_tables:
        columns = [column for column in table.columns if not column.computed]
        rows = source.execute(select(*columns).execution_options(yield_per=100))
        for batch in rows.mappings().partitions():
            target.execute(insert(table), list(map(dict, batch)))
        if target.dialect.name == "postgresql" and (numbered := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, numbered.name)
            target.execute(select(func.setval(sequence, func.max(numbered))))
    return target.execute(select(func.count()).select_from(Job)).scalar_one()
