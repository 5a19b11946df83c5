"""werdict's own processes die, freeze and stop, in both set-ups."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse

import pytest

from tests.faults.scenes import PAIR, HeldJob, assert_right, assert_working, half_sent, query, sabotaged
from tests.harness.deployments import Deployment, ended, submit
from tests.harness.processes import is_alive, wait_until
from werdict_store.connections import sqlite_turn


def scorer(service):
    """The process whose children score."""
    return service.api if service.embedded else service.workers[0]


def discarded(service, job_id):
    return any(job_id in line and '"discarded"' in line for line in scorer(service).output().splitlines())


def test_a_pool_child_is_killed_in_mid_job(service, client):
    job = HeldJob(service, client, large=True)
    job.holder.kill()
    job.finish()
    assert len(job.holders()) > 1


def test_everything_is_killed_in_mid_job_and_mid_upload(service, client):
    earlier = assert_right(client, submit(client, **PAIR)["id"])
    job = HeldJob(service, client, large=True)
    jobs = query(service, "SELECT count(*) FROM jobs")
    with half_sent(service, json.dumps(PAIR).encode()):
        for process in (service.api, *service.workers):
            process.kill()
    service.start()
    job.finish()
    assert ended(client, earlier["id"]) == earlier
    assert query(service, "SELECT count(*) FROM jobs") == jobs


def test_only_the_parent_is_killed_and_leaves_no_orphan(service, client):
    job = HeldJob(service, client)
    family = scorer(service).family()
    scorer(service).stop(signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, family)), "its children end")
    service.start()
    job.finish()


def test_the_fork_server_is_killed_and_then_a_child(service, client):
    job = HeldJob(service, client)
    job.holder.parent().kill()
    job.holder.kill()
    job.finish()
    assert_working(client)
    # Later tests look for the scoring processes among its descendants.
    scorer(service).kill()


def test_workers_finish_a_job_while_the_api_is_dead(sabotaged_cluster):
    service = sabotaged_cluster.start()
    job = HeldJob(service, service.client(), large=True)
    service.api.kill()
    job.let_go()
    wait_until(lambda: query(service, f"SELECT finished_at FROM jobs WHERE id = '{job.id}'"), "the job ends")
    service.start()
    job.finish()


def test_a_worker_paused_past_its_lease_changes_nothing_when_resumed(service, client):
    job = HeldJob(service, client)
    freeze_outside_a_transaction(service, job.holder)
    try:
        finished = job.finish()
    finally:
        job.holder.resume()
    wait_until(lambda: discarded(service, job.id), "the late result is refused")
    assert ended(client, job.id) == finished


def freeze_outside_a_transaction(service, process):
    """A process that is frozen inside one holds SQLite's only write lock until it thaws."""
    if not service.embedded:
        return process.suspend()
    with sqlite_turn(service.data_dir / "werdict.sqlite", time.monotonic() + 60):
        process.suspend()


def test_a_part_that_outlasts_its_lease_keeps_it(service, client):
    job = HeldJob(service, client)
    lease_end = f"SELECT deadline FROM parts WHERE job_id = '{job.id}'"
    first = query(service, lease_end)
    wait_until(lambda: query(service, lease_end) > first + 2, "a whole lease has passed")
    job.finish()


@pytest.mark.parametrize("action", ["cancel", "delete"])
def test_a_job_is_withdrawn_while_its_last_part_is_in_hand(service, client, action):
    job = HeldJob(service, client, large=True)
    path = f"/v1/jobs/{job.id}"
    assert (client.post(f"{path}/cancel") if action == "cancel" else client.delete(path)).is_success
    job.let_go()
    wait_until(lambda: discarded(service, job.id), "the late result is refused")
    if action == "cancel":
        assert (ended(client, job.id)["status"], ended(client, job.id)["result"]) == ("cancelled", None)
    else:
        assert client.get(path).status_code == 404
        assert query(service, f"SELECT count(*) FROM blocks WHERE job_id = '{job.id}'") == 0


def test_cancel_and_delete_race_with_the_commit(service, client):
    def race(number):
        job_id = submit(client, **PAIR)["id"]
        time.sleep(number % 10 / 1000)
        if number % 2:
            assert client.delete(f"/v1/jobs/{job_id}").status_code == 204
            assert client.get(f"/v1/jobs/{job_id}").status_code == 404
            return
        reply = client.post(f"/v1/jobs/{job_id}/cancel")
        if reply.is_success and reply.json()["status"] == "cancelled":
            assert ended(client, job_id) == reply.json()
        else:
            assert reply.status_code < 500
            assert_right(client, job_id)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(race, range(80)))
    assert query(service, "SELECT count(*) FROM blocks WHERE job_id NOT IN (SELECT id FROM jobs)") == 0
    assert query(service, "SELECT count(*) FROM parts") == 0


def test_sigterm_drains(service, client):
    job = HeldJob(service, client)
    body = json.dumps(PAIR).encode()
    processes = [service.api, *service.workers]
    family = [member for process in processes for member in process.family()]
    with half_sent(service, body) as upload:
        for process in processes:
            process.popen.terminate()
        service.api.wait_for_output('"draining"')
        upload.sendall(body[len(body) // 2 :])
        reply = HTTPResponse(upload)
        reply.begin()
        assert reply.status == 202
        late = json.load(reply)["id"]
    job.let_go()
    assert [process.popen.wait(120) for process in processes] == [0] * len(processes)
    wait_until(lambda: not any(map(is_alive, family)), "every child has ended")
    assert query(service, f"SELECT status FROM jobs WHERE id = '{job.id}'") == "succeeded"
    service.start()
    assert_right(client, late)


def test_a_part_that_always_crashes_or_hangs_fails_its_job_and_no_other(tmp_path, own_servers):
    with sabotaged(tmp_path, *own_servers, max_attempts=2, part_seconds=2) as service:
        client = service.client()
        doomed = [
            submit(client, reference="a", hypothesis=order) for order in ("CRASH", f"HOLD {tmp_path}/never")
        ]
        others = [submit(client, **PAIR) for _ in range(5)]
        for job, cause in zip(doomed, ("was killed", "WERDICT_PART_SECONDS"), strict=True):
            failed = ended(client, job["id"])
            assert (failed["status"], failed["error"]["code"]) == ("failed", "attempts_exhausted")
            assert "started 2 times" in failed["error"]["detail"] and cause in failed["error"]["detail"]
        for job in others:
            assert_right(client, job["id"])
        assert_working(client)


def test_a_part_that_is_killed_for_its_memory_is_tried_twice_and_says_so(service, client):
    error = ended(client, submit(client, reference="a", hypothesis="STARVE")["id"])["error"]
    assert error["code"] == "out_of_memory" and "SECONDS" not in error["detail"]
    assert (service.folder / "vmstat").read_text() == "oom_kill 2\n"


def test_several_migrations_at_once(tmp_path, database_url):
    with Deployment(tmp_path, database_url=database_url) as service:
        migrations = [service.process(f"migrate-{number}", "migrate").start() for number in range(3)]
        assert [process.popen.wait(120) for process in migrations] == [0] * 3, [
            p.output() for p in migrations
        ]
        assert query(service, "SELECT count(*) FROM counters") == 1
