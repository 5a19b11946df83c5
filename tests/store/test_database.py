import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import text

from tests.harness.backends import running_backend
from tests.harness.proxies import PgBouncer
from tests.store.jobs import add_job, count, get
from werdict_store.database import Database
from werdict_store.errors import DatabaseUnavailableError, StoreError
from werdict_store.models import Team
from werdict_store.retention import remove_expired
from werdict_store.settings import Settings


@pytest.mark.parametrize("durable", [True, False])
def test_a_write_that_raises_leaves_nothing(backend, durable):
    with pytest.raises(KeyError), backend.database.write(durable=durable) as session:
        session.add(Team(name="asr"))
        session.flush()
        raise KeyError
    assert count(backend, Team) == 0


def test_a_write_waits_for_the_disk_even_after_one_that_did_not(backend):
    on_sqlite = bool(backend.database.sqlite_file)
    setting = text("PRAGMA synchronous" if on_sqlite else "SHOW synchronous_commit")
    # Often enough that psycopg would begin to prepare the statements.
    for _ in range(8):
        with backend.database.write(durable=False) as session:
            assert session.scalar(setting) == (1 if on_sqlite else "off")
        with backend.database.write() as session:
            assert session.scalar(setting) == (2 if on_sqlite else "on")


def test_statements_are_prepared_only_where_no_pooler_stands_between(postgres):
    def prepared(url):
        with closing(Database(Settings(database_url=url))) as database, database.read() as session:
            return [session.scalar(text("SELECT count(*) FROM pg_prepared_statements")) for _ in range(8)][-1]

    assert prepared(postgres.new_database()) > 0
    with PgBouncer(postgres) as pooler:
        assert prepared(pooler.new_database()) == 0


def test_a_lock_that_is_never_freed_is_an_outage_not_a_hang(tmp_path, monkeypatch):
    monkeypatch.setattr("werdict_store.database.BUSY_SECONDS", 0.05)
    with running_backend(tmp_path, scoring=False, repairing=False) as backend:
        with closing(sqlite3.connect(backend.database.sqlite_file)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(DatabaseUnavailableError, match="locked"), backend.database.write():
                pass
        with backend.database.write() as session:
            session.add(Team(name="asr"))
        assert count(backend, Team) == 1


def test_any_text_survives_in_the_database_that_initdb_makes_without_a_locale(tmp_path, postgres):
    with running_backend(tmp_path, postgres.new_database("SQL_ASCII"), scoring=False) as backend:
        job = get(backend, add_job(backend, team="語音", keywords=["café"]))
        assert (job.team.name, job.options["keywords"]) == ("語音", ["café"])


def test_a_database_that_cannot_hold_every_script_is_refused(tmp_path, postgres):
    with (
        pytest.raises(StoreError, match="LATIN1"),
        running_backend(tmp_path, postgres.new_database("LATIN1")),
    ):
        pass


def test_a_backup_in_progress_only_postpones_a_scrub(tmp_path):
    log = tmp_path / "werdict.sqlite-wal"
    with running_backend(tmp_path, scoring=False, repairing=False) as backend:
        with backend.database.snapshot() as session:
            session.execute(text("SELECT count(*) FROM jobs"))
            add_job(backend)
            backend.database.scrub()
            assert log.stat().st_size
        remove_expired(backend.database, backend.settings)
        assert not log.stat().st_size


def test_nobody_commits_or_checkpoints_while_another_may_be_checkpointing(tmp_path, monkeypatch):
    monkeypatch.setattr("werdict_store.database.BUSY_SECONDS", 0.05)
    with (
        running_backend(tmp_path, scoring=False, repairing=False) as backend,
        closing(Database(backend.settings)) as other,
    ):
        # As just after a commit: SQLite's own write lock is free.
        with other.only_writer():
            with pytest.raises(DatabaseUnavailableError, match="locked"), backend.database.write():
                pass
            with pytest.raises(DatabaseUnavailableError, match="locked"):
                backend.database.scrub()
        add_job(backend)
