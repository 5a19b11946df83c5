import gzip
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect, text
from sqlalchemy.exc import IntegrityError

from tests.harness.backends import running_backend
from tests.store.jobs import get
from tests.store.make_stored_sample import SAMPLES
from werdict_migrations.upgrade import migrate
from werdict_store.errors import NewerDataError
from werdict_store.models import Base, Block


def described(connection):
    """What Alembic's comparison leaves out: conditions of indexes, computed columns and primary keys."""
    inspector = inspect(connection)
    return {
        table: (
            sorted((column["name"], str(column.get("computed"))) for column in inspector.get_columns(table)),
            inspector.get_pk_constraint(table),
            sorted(
                (index["name"], [str(option) for option in index.get("dialect_options", {}).values()])
                for index in inspector.get_indexes(table)
            ),
        )
        for table in Base.metadata.tables
    }


def test_the_migrations_equal_the_models(backend):
    with backend.database.write() as session:
        connection = session.connection()
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
        migrated = described(connection)
        Base.metadata.drop_all(connection)
        Base.metadata.create_all(connection)
        assert migrated == described(connection)


def test_an_older_program_refuses_a_newer_database(backend):
    with backend.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(NewerDataError, match=r"schema 9999, from a later release.*Upgrade werdict"):
        migrate(backend.database)


def test_foreign_keys_hold_after_a_migration(backend):
    with pytest.raises(IntegrityError), backend.database.write() as session:
        session.add(Block(job_id="none", position=0, name="counts", data=b""))


def test_the_rescores_of_the_first_release_take_their_originals_place_in_time(tmp_path):
    file = tmp_path / "werdict.sqlite"
    file.write_bytes(gzip.decompress((SAMPLES / "schema-0001-blocks-1.sqlite.gz").read_bytes()))
    with closing(sqlite3.connect(file)) as old, old:
        first, second, third, last = (
            row[0] for row in old.execute("SELECT id FROM jobs ORDER BY created_at")
        )
        old.executemany(
            "UPDATE jobs SET rescored_from = ? WHERE id = ?",
            [(first, second), (second, third), ("gone", last)],
        )
    with running_backend(tmp_path, scoring=False, repairing=False) as backend:
        jobs = [get(backend, job_id) for job_id in (first, second, third, last)]
    expected = [(first, jobs[0].created_at)] * 3 + [("gone", jobs[3].created_at)]
    assert [(job.run_id, job.run_at) for job in jobs] == expected
