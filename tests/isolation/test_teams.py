"""Whatever one team does, its neighbour is served."""

import json
import select
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import IncompleteRead

import psutil
import pytest
from redis import Redis

from tests.faults.scenes import PAIR, query
from tests.harness import hogs
from tests.harness.deployments import ended, submit
from tests.harness.measuring import PeakMemory
from tests.harness.processes import is_alive, wait_until
from werdict_worker.broker import QUEUE, Broker

MEGABYTE = 1_000_000


def assert_served(client):
    assert client.get("/healthz").status_code == 200
    job = submit(client, wait=20, **PAIR)
    assert (job["status"], job["result"]["metrics"]["errors"]) == ("succeeded", 1)


def running_parts(service):
    return query(service, "SELECT count(*) FROM parts WHERE state = 'running'")


def aligning(service):
    """The scoring processes that are at work."""
    scorer = service.api if service.embedded else service.workers[0]
    children = [child for server in scorer.family()[0].children() for child in server.children()]
    return [child for child in children if is_computing(child)]


def is_computing(process):
    try:
        return process.cpu_percent(0.1) > 5
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def slow_jobs(service, hog):
    """One more than there are workers, each of which would take minutes."""
    pair = hogs.slow_pair(300_000)
    jobs = [submit(hog, **pair)["id"] for _ in range(3)]
    wait_until(lambda: running_parts(service) == 2, "the team has every worker")
    yield jobs
    for job in jobs:
        hog.delete(f"/v1/jobs/{job}")


def test_long_parts_hold_up_no_other_team_and_end_when_withdrawn(service, hog, neighbour, slow_jobs):
    assert_served(neighbour)
    assert submit(neighbour, wait=20, **hogs.long_calls(3))["status"] == "succeeded"
    statuses = [hog.get(f"/v1/jobs/{job}").json()["status"] for job in slow_jobs]
    assert statuses == ["running", "running", "queued"]
    processes = wait_until(lambda: len(found := aligning(service)) == 2 and found, "both cores are used", 20)

    assert hog.post(f"/v1/jobs/{slow_jobs[0]}/cancel").is_success
    assert hog.delete(f"/v1/jobs/{slow_jobs[1]}").is_success
    wait_until(lambda: not any(map(is_alive, processes)), "their processes end", 10)
    wait_until(lambda: hog.get(f"/v1/jobs/{slow_jobs[2]}").json()["status"] == "running", "the next starts")
    assert_served(hog)


@pytest.mark.parametrize("service", ["cluster"], indirect=True)
def test_a_doubled_message_that_cannot_start_is_passed_on_only_once(service, slow_jobs):
    url, part = (
        service.env["WERDICT_BROKER_URL"],
        query(service, "SELECT id FROM parts WHERE state = 'published'"),
    )
    Broker(url).publish([part] * 10)
    wait_until(lambda: Redis.from_url(url).llen(QUEUE) == 1, "the doubles are gone", 20)


def test_each_team_has_a_share_of_the_waiters(service, hog, neighbour, slow_jobs):
    with ExitStack() as stack:
        path = f"/v1/jobs/{slow_jobs[2]}?wait=60"
        polls = [stack.enter_context(hogs.begin_request(service, "GET", path, hog.key)) for _ in range(200)]
        wait_until(lambda: len(select.select(polls, [], [], 0)[0]) == 200 - 72, "those over it are answered")
        assert_served(neighbour)


def test_exports_that_nobody_reads_are_dropped_and_never_look_whole(service, hog, neighbour):
    job = ended(hog, submit(hog, **hogs.long_calls(30))["id"])
    path = f"/v1/jobs/{job['id']}/export?format=jsonl"
    with ExitStack() as stack, PeakMemory(service) as memory:
        exports = [stack.enter_context(hogs.begin_request(service, "GET", path, hog.key)) for _ in range(96)]
        replies = (hogs.reply_on(export) for export in exports)
        first = next(reply for reply in replies if reply.status == 200)
        assert_served(neighbour)
        service.api.wait_for_output("download_dropped", 8)
        with pytest.raises((IncompleteRead, ConnectionResetError)):
            first.read()
    assert memory.growth < 300 * MEGABYTE
    whole = wait_until(lambda: (reply := hog.get(path)).is_success and reply, "the team's share is free")
    assert len(whole.text.splitlines()) == 30


def test_small_zips_are_charged_for_what_they_hold(hog, neighbour):
    job, files = submit(neighbour, wait=60, **hogs.long_calls(10)), hogs.zips(3_000)
    with ThreadPoolExecutor(10) as pool:
        uploads = [pool.submit(hog.post, "/v1/jobs", files=files) for _ in range(20)]
        while not all(upload.done() for upload in uploads):
            page = neighbour.get(f"/v1/jobs/{job['id']}/utterances?limit=10&alignment_limit=10")
            assert page.status_code == 200
    assert {upload.result().status_code for upload in uploads} == {202}


def test_many_pages_of_long_calls_stay_within_the_budget(service, hog, neighbour):
    job = ended(hog, submit(hog, **hogs.long_calls(30))["id"])
    with ThreadPoolExecutor(24) as pool, PeakMemory(service) as memory:
        path = f"/v1/jobs/{job['id']}/utterances?limit=110"
        statuses = pool.map(lambda _: hog.get(path).status_code, range(24))
        assert_served(neighbour)
        assert set(statuses) == {200}
    assert memory.growth < 256 * MEGABYTE


def test_a_list_carries_summaries_and_a_job_its_recordings(hog, neighbour):
    job = hog.post("/v1/jobs?wait=60", **hogs.meetings(200)).json()
    assert len(job["result"]["speakers"].pop("recordings")) == 200
    listing = neighbour.get("/v1/jobs", params={"team": job["team"]})
    assert listing.json()["items"][0]["result"] == job["result"]
    assert len(listing.content) < 5_000
    changed = hog.patch(f"/v1/jobs/{job['id']}", json={"visibility": "team"}).json()
    assert len(changed["result"]["speakers"]["recordings"]) == 200


def test_an_endless_word_is_refused_but_text_without_spaces_is_not(hog):
    reply = hog.post("/v1/jobs", json={"reference": "a b", "hypothesis": "a " + "b" * 20_000_000})
    assert (reply.status_code, reply.json()["code"]) == (422, "word_too_long")
    text = "語音" * 60_000
    job = submit(hog, wait=60, reference=text, hypothesis=text, options={"unit": "character"})
    assert job["result"]["metrics"]["hits"] == 120_000


@pytest.mark.parametrize("length", [20, 500 * MEGABYTE])
@pytest.mark.parametrize(("key", "code"), [(None, "missing_key"), ("wdk_unknown", "invalid_key")])
def test_a_caller_without_a_key_is_refused_after_the_headers(service, key, code, length):
    with hogs.begin_request(service, "POST", "/v1/jobs", key, length) as connection:
        reply = hogs.reply_on(connection)
        assert (reply.status, json.load(reply)["code"]) == (401, code)


def test_anyone_may_post_to_the_sign_in_form_but_only_a_little(service):
    with hogs.begin_request(service, "POST", "/sign-in", length=500 * MEGABYTE) as connection:
        assert hogs.reply_on(connection).status in (400, 413)


def test_idle_connections_and_stalled_uploads_starve_nobody(service, hog, neighbour):
    with ExitStack() as stack:
        for number in range(600):
            stack.enter_context(hogs.connect(service)).sendall(b"GET /healthz HT" * (number % 2))
        uploads = [
            stack.enter_context(hogs.begin_request(service, "POST", "/v1/jobs", hog.key, 100))
            for _ in range(100)
        ]
        assert_served(neighbour)
        assert_served(hog)
        assert json.load(hogs.reply_on(uploads[0]))["code"] == "request_timeout"
