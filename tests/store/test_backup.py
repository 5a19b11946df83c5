import pytest
from sqlalchemy import event, select

from tests.harness.backends import running_backend
from tests.store.jobs import add_job, count, get
from tests.store.make_stored_sample import contents, fill
from werdict_migrations.backup import back_up, restore
from werdict_store.errors import StoreError
from werdict_store.models import Base, Block, Job


@pytest.fixture(params=["sqlite", "postgresql"])
def target(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    with running_backend(tmp_path / "target", url, scoring=False, repairing=False) as running:
        yield running


def rows(backend):
    with backend.database.read() as session:
        tables = Base.metadata.sorted_tables
        return [session.execute(select(table).order_by(*table.primary_key)).all() for table in tables]


def test_a_backup_of_either_database_restores_into_either(backend, target, tmp_path):
    fill(backend)
    assert back_up(backend.database, tmp_path / "backup") == 4
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0
    assert restore(target.database, tmp_path / "backup") == 4
    assert rows(target) == rows(backend)
    assert contents(target.database) == contents(backend.database)
    # New rows are numbered after the restored ones.
    job_id = add_job(target, team="new")
    target.dispatcher.run_pending()
    assert get(target, job_id).status == "succeeded"


def test_a_backup_is_of_one_moment(backend, tmp_path):
    add_job(backend)
    blocks = count(backend, Block)

    @event.listens_for(backend.database.engine, "before_cursor_execute")
    def submit_meanwhile(connection, cursor, statement, *_):
        if statement.endswith("FROM blocks"):
            add_job(backend)

    back_up(backend.database, tmp_path / "backup")
    assert count(backend, Job) == 2
    with running_backend(tmp_path / "target", scoring=False, repairing=False) as target:
        restore(target.database, tmp_path / "backup")
        assert (count(target, Job), count(target, Block)) == (1, blocks)


def test_nothing_is_ever_overwritten(backend, tmp_path):
    add_job(backend)
    back_up(backend.database, tmp_path / "backup")
    with pytest.raises(StoreError, match="never replaces"):
        back_up(backend.database, tmp_path / "backup")
    with pytest.raises(StoreError, match="not empty"):
        restore(backend.database, tmp_path / "backup")


@pytest.mark.parametrize("kept", [0, 0.5, None], ids=["empty", "cut short", "another file"])
def test_a_damaged_backup_is_refused(backend, tmp_path, kept):
    file = tmp_path / "backup"
    back_up(backend.database, file)
    whole = file.read_bytes()
    file.write_bytes(b"notes" * 999 if kept is None else whole[: int(len(whole) * kept)])
    with pytest.raises(StoreError, match="damaged"):
        restore(backend.database, file)
