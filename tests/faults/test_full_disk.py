"""SQLite on a small file system of its own, which really fills."""

import base64
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest

from tests.faults.scenes import PAIR, assert_right, assert_working, query
from tests.harness.backends import running_backend
from tests.harness.deployments import deployed, ended, submit
from tests.harness.processes import wait_until
from tests.store.jobs import add_job, get
from werdict_store.retention import remove_expired

MEBIBYTE = 1024 * 1024


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    if not shutil.which("mount") or subprocess.call(
        ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder]
    ):
        pytest.skip("this user may not mount a file system")
    yield folder
    subprocess.check_call(["umount", "--lazy", folder])


def free(disk):
    return shutil.disk_usage(disk).free


def fill(disk):
    """As another program would, to the last byte."""
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        for _ in range(64):
            file.write(bytes(MEBIBYTE))
        file.write(bytes(MEBIBYTE))
    assert free(disk) == 0


def bulky_job(mebibytes):
    """Its metadata does not compress, and takes no time to score."""
    noise = random.Random(0).randbytes
    rows = range(mebibytes * 1400)
    return {
        "utterances": [PAIR | {"metadata": {"noise": base64.b64encode(noise(750)).decode()}} for _ in rows]
    }


def assert_full(reply):
    assert (reply.status_code, reply.json()["code"]) == (503, "disk_full")


def test_jobs_are_refused_before_the_disk_is_full_and_deleting_gives_the_space_back(tmp_path, disk):
    with deployed(tmp_path, workers=1, data_dir=disk / "data") as service:
        client, job, jobs, at_first = service.client(), bulky_job(3), [], free(disk)
        while (reply := client.post("/v1/jobs?wait=60", json=job)).is_success:
            assert reply.json()["status"] == "succeeded"
            jobs.append(reply.json()["id"])
        assert_full(reply)
        assert len(jobs) > 5 and free(disk) > 8 * MEBIBYTE
        for job_id in jobs:
            assert client.delete(f"/v1/jobs/{job_id}").status_code == 204
        assert free(disk) > at_first - MEBIBYTE


@pytest.mark.parametrize("restarting", [False, True])
def test_a_disk_that_another_program_filled_can_be_read_and_freed(tmp_path, disk, restarting):
    with deployed(tmp_path, workers=1, data_dir=disk / "data") as service:
        client = service.client()
        small = assert_right(client, submit(client, **PAIR)["id"])
        # Far larger than the ballast, which is 4 MiB on this disk.
        large = ended(client, submit(client, **bulky_job(10))["id"])
        if restarting:
            assert service.api.stop() == 0
        fill(disk)
        service.start()
        assert_full(client.get("/readyz"))
        assert_full(client.post("/v1/jobs", json=PAIR))
        assert ended(client, small["id"]) == small
        assert client.get(f"/v1/jobs/{large['id']}/utterances?limit=1").status_code == 200

        assert client.delete(f"/v1/jobs/{large['id']}").status_code == 204
        assert free(disk) > 9 * MEBIBYTE
        assert client.get("/readyz").status_code == 200
        assert_working(client)
        (disk / "filler").unlink()
        wait_until((disk / "data" / "werdict.sqlite-ballast").exists, "the ballast is back")
        assert query(service, "PRAGMA integrity_check") == "ok"


def test_retention_works_on_a_full_disk(disk):
    with running_backend(disk, scoring=False, repairing=False, retention_days=1e-9) as backend:
        backend.database.disk.restore_ballast()
        job_id = add_job(backend)
        backend.dispatcher.run_pending()
        fill(disk)
        remove_expired(backend.database, backend.settings)
        assert get(backend, job_id) is None


def test_a_file_of_the_first_release_is_rewritten_so_that_it_can_shrink(tmp_path):
    with running_backend(tmp_path, scoring=False, repairing=False) as backend:
        job_id = add_job(backend)
    with closing(sqlite3.connect(tmp_path / "werdict.sqlite")) as connection:
        connection.executescript("PRAGMA auto_vacuum=NONE; VACUUM")
        assert connection.execute("PRAGMA auto_vacuum").fetchone() == (0,)
    with running_backend(tmp_path, scoring=False, repairing=False) as backend:
        assert get(backend, job_id)
        with backend.database.read() as session:
            assert session.connection().exec_driver_sql("PRAGMA auto_vacuum").scalar() == 2
