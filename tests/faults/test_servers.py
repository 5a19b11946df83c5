"""Redis, PostgreSQL and the disk fail under a running service."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial

import psutil
import psycopg
import pytest

from tests.faults.scenes import PAIR, HeldJob, assert_right, assert_working, query
from tests.harness.deployments import ended, submit
from tests.harness.processes import wait_until
from werdict_worker.broker import QUEUE, Broker


@pytest.fixture
def service(sabotaged_cluster):
    return sabotaged_cluster.start()


@pytest.fixture
def redis(servers):
    return servers[1]


@contextmanager
def backlog(service, client, redis):
    """Both workers are busy and more jobs are in Redis. Afterwards all must end, and workers go on."""
    held = [HeldJob(service, client) for _ in range(2)]
    queued = [submit(client, **PAIR)["id"] for _ in range(12)]
    wait_until(lambda: redis.client.llen(QUEUE), "messages are in Redis")
    yield held, queued
    for job in held:
        job.finish()
    for job_id in queued:
        assert_right(client, job_id)
    assert_working(client)
    assert service.workers[0].running


def assert_unavailable(reply):
    assert reply.status_code == 503, reply.text
    assert int(reply.headers["Retry-After"]) > 0


def test_redis_is_flushed(service, client, redis):
    with backlog(service, client, redis):
        redis.client.flushall()


def test_redis_is_killed_and_still_down_at_submit(service, client, redis):
    with backlog(service, client, redis) as (held, queued):
        redis.crash()
        try:
            queued.append(submit(client, **PAIR)["id"])
            # No announcement can come, so this is the poll's doing.
            held[0].finish()
        finally:
            redis.start()


def test_redis_is_frozen_until_the_worker_has_given_up_on_it(service, client, redis):
    with backlog(service, client, redis) as (held, queued):
        redis.process.signal_all(signal.SIGSTOP)
        try:
            queued.append(submit(client, **PAIR)["id"])
            for job in held:
                job.finish()
            # Longer than the worker's socket timeout.
            time.sleep(7)
        finally:
            redis.process.signal_all(signal.SIGCONT)


def test_every_message_is_doubled(service, client, redis):
    with backlog(service, client, redis) as (_, queued):
        first, last = (query(service, f"SELECT {end}(id) FROM parts") for end in ("min", "max"))
        # For parts that are running, published, waiting, long done and not yet there.
        Broker(redis.url).publish([*range(first - 2, last + 2)] * 2)
    log = service.workers[0].output().splitlines()
    assert max(sum(job_id in line and '"done"' in line for line in log) for job_id in queued) == 1


def test_postgresql_crashes_and_the_api_answers_503_meanwhile(service, client, servers):
    postgres, redis = servers
    with backlog(service, client, redis) as (held, queued):
        postgres.crash()
        try:
            assert_unavailable(client.post("/v1/jobs", json=PAIR))
            assert_unavailable(client.get(f"/v1/jobs/{queued[0]}"))
            assert_unavailable(client.get("/readyz"))
            assert client.get("/healthz").status_code == 200
            held[0].let_go()
            service.workers[0].wait_for_output("database_unavailable")
        finally:
            postgres.start()
        assert client.get("/readyz").status_code == 200


@pytest.mark.parametrize("moment", ["idle", "in a statement"])
def test_postgresql_freezes_and_the_api_answers_503_meanwhile(service, client, servers, moment):
    postgres, job = servers[0], HeldJob(service, client)
    with psycopg.connect(service.env["WERDICT_DATABASE_URL"]) as locker, ThreadPoolExecutor(20) as pool:
        ask = partial(client.get, "/v1/jobs", timeout=20)
        replies = []
        if moment == "in a statement":
            locker.execute("LOCK TABLE api_keys")
            replies.append(pool.submit(ask))
            # A statement that is only slow is left alone.
            assert not wait(replies, 2.5).done
        # Each of its processes has a group of its own.
        family = postgres.process.family()
        try:
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            replies += [pool.submit(ask) for _ in range(18)]
            assert client.get("/healthz", timeout=2).status_code == 200
            for reply in replies:
                assert_unavailable(reply.result())
            assert_unavailable(client.get("/readyz", timeout=20))
        finally:
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.resume()
    wait_until(lambda: client.get("/readyz").is_success, "it is ready again")
    job.finish()


def test_postgresql_reports_a_full_disk(service, client, servers):
    postgres, url = servers[0], service.env["WERDICT_DATABASE_URL"]
    job = HeldJob(service, client)
    postgres.execute(
        "CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';"
        "CREATE TRIGGER no_space BEFORE INSERT ON blocks EXECUTE FUNCTION no_space()",
        url,
    )
    try:
        assert_unavailable(client.post("/v1/jobs", json=PAIR))
        job.let_go()
        service.workers[0].wait_for_output("disk_full")
    finally:
        postgres.execute("DROP FUNCTION no_space CASCADE", url)
    job.finish()


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux's prlimit")
def test_no_file_can_grow_under_sqlite(sabotaged_embedded):
    service = sabotaged_embedded.start()
    client = service.client()
    earlier = assert_right(client, submit(client, **PAIR)["id"])
    job = HeldJob(service, client)
    jobs = query(service, "SELECT count(*) FROM jobs")

    def limit_files(size):
        for process in service.api.family():
            process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    limit_files(0)
    try:
        job.let_go()
        assert_unavailable(client.post("/v1/jobs", json=PAIR))
        # Too large to be received in memory.
        assert_unavailable(client.post("/v1/jobs", json={"reference": "a " * 400_000, "hypothesis": "a"}))
        assert ended(client, earlier["id"]) == earlier
    finally:
        limit_files(psutil.RLIM_INFINITY)
    job.finish()
    assert query(service, "SELECT count(*) FROM jobs") == jobs
    assert query(service, "PRAGMA integrity_check") == "ok"
