import errno
import logging

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.service.callers import Caller, outcome
from werdict_service.operations import submissions
from werdict_store.errors import DatabaseUnavailableError
from werdict_store.logs import JsonFormatter

PAIR = {"reference": "swordfish", "hypothesis": "swordfish"}


def logged(caplog):
    return "\n".join(map(JsonFormatter().format, caplog.records))


def test_metrics_show_the_queue_and_the_requests(start):
    service = start(scoring=False)
    team = service.new_team()

    def samples():
        text = team.send("GET", "/metrics").text
        assert team.name not in text
        families = text_string_to_metric_families(text)
        return {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}

    team.call("POST", "/v1/jobs", PAIR, 202)
    queued = samples()
    assert (
        queued["werdict_queue_jobs", "queued"]
        == queued["werdict_requests_total", "/v1/jobs", "202", "POST"]
        == 1
    )
    assert queued["werdict_oldest_job_seconds",] > 0
    service.backend.dispatcher.run_pending()
    done = samples()
    assert (done["werdict_queue_jobs", "queued"], done["werdict_recent_jobs", "succeeded"]) == (0, 1)


def test_logs_hold_request_and_job_ids_and_no_key_or_transcript(team, caplog):
    caplog.set_level(logging.INFO, "werdict_service")
    reply = team.send("POST", "/v1/jobs?wait=60", PAIR, {"X-Request-ID": "from-the-proxy"})
    team.get(f"/v1/jobs/{reply.json['id']}/utterances", word="swordfish")
    refusal = team.refused(
        "GET", f"/v1/jobs/{reply.json['id']}/utterances/swordfish", headers={"X-Request-ID": "a b"}
    )
    first, second, third = (record for record in caplog.records if record.msg == "request")
    assert first.request_id == reply.headers["X-Request-ID"] == "from-the-proxy"
    assert first.job_id == second.job_id == reply.json["id"]
    assert third.request_id == refusal["request_id"] != "a b"
    assert "swordfish" not in logged(caplog)
    assert team.key not in logged(caplog)


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        (KeyError("swordfish"), (500, "internal_error")),
        (OSError(errno.ENOSPC, "swordfish"), (503, "disk_full")),
    ],
)
def test_a_fault_of_the_server_shows_none_of_its_text(start, monkeypatch, caplog, fault, expected):
    def fail(*_):
        raise fault

    monkeypatch.setattr(submissions, "validate", fail)
    reply = start().new_team().send("POST", "/v1/jobs", PAIR)
    assert (outcome(reply.json), "Retry-After" in reply.headers) == (expected, expected[0] == 503)
    assert reply.json["request_id"] in logged(caplog)
    assert "swordfish" not in reply.text + logged(caplog)


def test_without_the_database_the_process_is_alive_but_not_ready(start, monkeypatch):
    service = start(repairing=False)
    team = service.new_team()

    def away():
        raise DatabaseUnavailableError("connection to db.internal failed")

    monkeypatch.setattr(service.backend.database, "read", away)
    Caller(service).get("/healthz")
    for reply in (Caller(service).send("GET", "/readyz"), team.send("POST", "/v1/jobs", PAIR)):
        assert (outcome(reply.json), "Retry-After" in reply.headers) == ((503, "database_unavailable"), True)
        assert "db.internal" not in reply.text
