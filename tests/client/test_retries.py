import io
import json
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from tests.client.relay import LOSE_REPLY, STALL, Relay
from werdict_client import (
    APIError,
    Client,
    ConnectionFailedError,
    JobFailedError,
    WaitTimeoutError,
    transport,
)


@pytest.fixture
def relay(embedded):
    with Relay(embedded.url) as relay:
        yield relay


@pytest.fixture
def relayed(relay, key):
    with Client(relay.url, key) as client:
        yield client


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    clock = SimpleNamespace(sleep=taken.append, monotonic=time.monotonic, time=time.time)
    monkeypatch.setattr(transport, "time", clock)
    return taken


def as_reply(job, **changes):
    return 200, {}, json.dumps(job | changes).encode()


def test_a_lost_reply_makes_no_second_job(relay, relayed, client):
    relay.faults += [LOSE_REPLY, (503, {}, b""), LOSE_REPLY]
    job = relayed.score(io.BytesIO(b"a b c\nd\n"), io.BytesIO(b"a c\nd\n"))
    assert job["result"]["metrics"]["error_rate"] == 0.25
    assert [found["id"] for found in client.jobs(team=job["team"])] == [job["id"]]
    assert len({headers["Idempotency-Key"] for _, _, headers in relay.requests[:4]}) == 1

    relay.faults.append(LOSE_REPLY)
    again = relayed.rescore(job["id"], options={"unit": "character"})
    relay.faults.append(LOSE_REPLY)
    relayed.delete(job["id"])
    assert [found["id"] for found in client.jobs(team=again["team"])] == [again["id"]]


def test_a_key_is_never_made_twice(relay, relayed, client):
    relay.faults.append(LOSE_REPLY)
    with pytest.raises(ConnectionFailedError):
        relayed.create_key()
    assert len(list(client.keys())) == 2


def test_retry_after_is_honoured_as_seconds_or_as_a_date(relay, relayed, pauses):
    later = formatdate(time.time() + 200, usegmt=True)
    relay.faults += [(429, {"Retry-After": "7"}, b""), (503, {"Retry-After": later}, b"")]
    relayed.me()
    assert pauses[0] == 7
    assert 100 < pauses[1] <= 200


def test_retries_back_off_and_end(relay, relayed, pauses):
    relay.faults += [(502, {}, b"<html>Bad gateway</html>")] * 9
    with pytest.raises(APIError) as refusal:
        relayed.me()
    assert (refusal.value.status, refusal.value.code, len(relay.requests)) == (502, "unexpected_reply", 5)
    assert pauses == sorted(pauses)


@pytest.mark.parametrize(
    "fault", [(429, {"Retry-After": "86400"}, b""), (200, {}, b"<html>"), (404, {}, b"[]")]
)
def test_what_a_retry_would_not_mend_is_raised_at_once(fault, relay, relayed):
    relay.faults.append(fault)
    with pytest.raises(APIError):
        relayed.me()
    assert len(relay.requests) == 1


def test_the_key_follows_neither_a_redirect_nor_a_proxy_variable(embedded, relay, key, monkeypatch):
    with Relay(embedded.url) as other:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        relay.faults.append((307, {"Location": f"{other.url}/v1/me"}, b""))
        with Client(relay.url, key) as client, pytest.raises(APIError, match="pointing to"):
            client.me()
        assert other.requests == []


def test_a_silent_server_times_out(relay, key):
    relay.faults += [STALL, STALL]
    with Client(relay.url, key, timeout=0.05, retries=1) as client, pytest.raises(ConnectionFailedError):
        client.me()


def test_a_download_that_is_cut_short_raises(relay, relayed):
    relay.faults.append((200, {"Content-Length": 100}, b"id,reference"))
    with pytest.raises(ConnectionFailedError):
        list(relayed.export("any"))


def test_waiting_reports_progress_and_outlasts_an_outage(relay, relayed, client):
    job, seen = client.score("a b", "a c"), []
    relay.faults += [as_reply(job, status="running", progress=0.5), *[(503, {}, b"")] * 8]
    assert relayed.wait(job["id"], on_progress=lambda job: seen.append(job["progress"])) == job
    assert seen == [0.5, 1]


def test_waiting_raises_for_a_job_that_fails_or_does_not_end(relay, relayed, client):
    job = client.score("a b", "a c")
    error = {"code": "crashed", "detail": "It crashed.", "remedy": "Try again."}
    relay.faults += [as_reply(job, status="queued"), as_reply(job, status="failed", error=error)]
    with pytest.raises(WaitTimeoutError, match=job["id"]):
        relayed.wait(job["id"], timeout=0)
    with pytest.raises(JobFailedError, match="It crashed") as failure:
        relayed.wait(job["id"])
    assert failure.value.job["error"] == error


def test_a_pending_gate_is_asked_again_and_never_returned(relay, relayed, client):
    job = client.score("a b", "a c")
    pending = as_reply(client.gate(job["id"], max_error_rate=1), passed=False, pending=True)
    relay.faults.append(pending)
    assert relayed.gate(job["id"], max_error_rate="50%")["passed"]
    relay.faults.append(pending)
    with pytest.raises(WaitTimeoutError):
        relayed.gate(job["id"], max_error_rate=1, timeout=0)
