"""What any release has stored opens, whole, in this one."""

import gzip
import json

import pytest
from sqlalchemy import select

from tests.harness.backends import running_backend
from tests.harness.processes import wait_until
from tests.store.jobs import get
from tests.store.make_stored_sample import CURRENT, SAMPLES, contents, expected_file
from werdict_migrations.backup import restore
from werdict_store.models import Job

each_sample = pytest.mark.parametrize(
    "sample", sorted(SAMPLES.glob("*.sqlite.gz")), ids=lambda path: path.name
)


def known_part(found, expected):
    """What was found, without the keys that later releases have added."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: known_part(value, expected[key]) for key, value in found.items() if key in expected}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(known_part, found, expected))
    return found


def assert_holds(database, sample):
    expected = json.loads(gzip.decompress(expected_file(sample).read_bytes()))
    for job in expected["jobs"]:
        # This explains the analysis in the words of the release that shows it. Nothing of it is stored.
        job.get("analysis", {}).pop("kinds_note", None)
    assert known_part(contents(database), expected) == expected


def test_the_current_format_has_a_sample():
    assert CURRENT.exists(), "Run: python -m tests.store.make_stored_sample"


@each_sample
def test_an_old_database_opens_and_its_queued_job_is_scored(tmp_path, sample):
    (tmp_path / "werdict.sqlite").write_bytes(gzip.decompress(sample.read_bytes()))
    with running_backend(tmp_path, scoring=False, repairing=False) as backend:
        assert_holds(backend.database, sample)
        with backend.database.read() as session:
            queued = session.scalars(select(Job.id).filter_by(status="queued")).one()
    with running_backend(tmp_path) as backend:
        assert wait_until(lambda: get(backend, queued).result, "it is scored")["metrics"]["errors"] == 1


@each_sample
def test_an_old_backup_restores(backend, tmp_path, sample):
    (tmp_path / "backup").write_bytes(gzip.decompress(sample.read_bytes()))
    restore(backend.database, tmp_path / "backup")
    assert_holds(backend.database, sample)
