import gzip
import io
import json
import socket
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.harness.deployments import deployed
from tests.harness.processes import DEADLINE, wait_until
from tests.service.callers import Caller, file, outcome
from werdict.formats import Upload
from werdict_service import throttling
from werdict_service.operations import submissions
from werdict_service.operations.uploads import most_unpacked
from werdict_service.problems import Problem
from werdict_service.throttling import MemoryBudget

PAIR = {"reference": "a b", "hypothesis": "a c"}
MEBIBYTE = 1024 * 1024


def padded(size):
    return json.dumps(PAIR).encode().ljust(size)


@pytest.mark.parametrize(
    ("setting", "within", "past", "status"),
    [
        ("max_utterances", {"utterances": [PAIR] * 4}, {"utterances": [PAIR] * 5}, 422),
        ("max_tokens", PAIR | {"reference": "a " * 4}, PAIR | {"reference": "a " * 5}, 422),
        ("max_word_length", PAIR | {"reference": "a bcde f"}, PAIR | {"hypothesis": "a bcdef g"}, 422),
        ("max_json_depth", PAIR | {"metadata": {"a": [[]]}}, PAIR | {"metadata": {"a": [[[]]]}}, 422),
    ],
)
def test_each_limit_is_exact_and_named(start, setting, within, past, status):
    team = start(**{setting: 4}).new_team()
    team.call("POST", "/v1/jobs", within, 202)
    problem = team.refused("POST", "/v1/jobs", past)
    assert (problem["status"], f"WERDICT_{setting.upper()}" in str(problem)) == (status, True)


def test_the_size_limit_counts_bytes_after_unpacking(start):
    team = start(max_request_bytes=2000).new_team()
    for pack, headers in [(bytes, {}), (gzip.compress, {"Content-Encoding": "gzip"})]:
        team.call("POST", "/v1/jobs", status=202, data=pack(padded(2000)), headers=headers)
        problem = team.refused("POST", "/v1/jobs", data=pack(padded(2001)), headers=headers)
        assert outcome(problem) == (413, "request_too_large")
    form = {"reference": file(gzip.compress(b"a " * 2000)), "hypothesis": file("a")}
    assert outcome(team.refused("POST", "/v1/jobs", data=form)) == (413, "request_too_large")


def test_a_form_with_too_many_parts_is_told_to_zip(start):
    service = start()
    service.app.config["MAX_FORM_PARTS"] = 3
    form = {"reference": [file("a", f"{number}.txt") for number in range(4)]}
    assert outcome(service.new_team().refused("POST", "/v1/jobs", data=form)) == (413, "too_many_files")


@pytest.fixture(scope="module")
def small_server(tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("small"), workers=1, max_request_bytes=2000) as server:
        yield server


def test_a_chunked_body_is_taken_whole_or_refused_never_cut(small_server):
    client = small_server.client()
    assert client.post("/v1/jobs", content=iter([padded(1000), b" " * 500])).status_code == 202
    reply = client.post("/v1/jobs", content=iter([padded(1000), b" " * 1500]))
    assert outcome(reply.json()) == (413, "request_too_large")


@pytest.mark.parametrize("expectation", ["", "Expect: 100-continue\r\n"])
def test_a_stated_size_is_refused_before_the_body_is_sent(small_server, expectation):
    address = urlsplit(small_server.url)
    with socket.create_connection((address.hostname, address.port), DEADLINE) as connection:
        headers = f"Host: werdict\r\nContent-Length: 9999999\r\n{expectation}"
        connection.sendall(f"POST /v1/jobs HTTP/1.1\r\n{headers}\r\n".encode())
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 413")
    assert "2,000 bytes" in json.loads(body)["detail"]


def test_a_client_that_reads_only_after_sending_everything_still_gets_the_refusal(small_server):
    with closing(HTTPConnection(urlsplit(small_server.url).netloc, timeout=DEADLINE)) as connection:
        connection.request("POST", "/v1/jobs", padded(32 * MEBIBYTE))
        assert json.load(connection.getresponse())["code"] == "request_too_large"


def test_each_team_has_its_own_rate(start, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(throttling, "monotonic", lambda: now[0])
    service = start(max_requests_per_minute=3)
    team, other = service.new_team(), service.new_team()
    for _ in range(3):
        team.get("/v1/me")
    reply = team.as_role("reader").send("GET", "/v1/me")
    assert (outcome(reply.json), reply.headers["Retry-After"]) == ((429, "rate_limited"), "20")
    other.get("/v1/me")
    now[0] += 20
    team.get("/v1/me")


@pytest.mark.parametrize("setting", ["max_queued_jobs", "max_queued_utterances"])
def test_each_team_has_its_own_queue(start, setting):
    service = start(scoring=False, **{setting: 1})
    team, other = service.new_team(), service.new_team()
    first = team.call("POST", "/v1/jobs", PAIR, 202, headers={"Idempotency-Key": "k"})
    reply = team.send("POST", "/v1/jobs", PAIR)
    assert (outcome(reply.json), "Retry-After" in reply.headers) == ((429, "queue_full"), True)
    assert setting.upper() in reply.json["detail"]
    assert team.call("POST", "/v1/jobs", PAIR, 202, headers={"Idempotency-Key": "k"}) == first
    other.call("POST", "/v1/jobs", PAIR, 202)
    service.backend.dispatcher.run_pending()
    team.call("POST", "/v1/jobs", PAIR, 202)


def test_waiters_over_the_cap_are_answered_at_once(start):
    service = start(scoring=False, max_waiters=2)
    team = service.new_team()
    path = f"/v1/jobs/{team.call('POST', '/v1/jobs', PAIR, 202)['id']}"
    with ThreadPoolExecutor(5) as pool:
        polls = [pool.submit(team.get, path, wait=60) for _ in range(5)]
        wait_until(lambda: sum(poll.done() for poll in polls) == 3, "three are answered")
        assert Caller(service).get("/healthz") == {"status": "ok"}
        service.backend.dispatcher.run_pending()
    assert sorted(poll.result()["status"] for poll in polls) == ["queued"] * 3 + ["succeeded"] * 2


def test_large_bodies_take_turns_while_small_ones_pass(start, monkeypatch):
    team = start(max_upload_bytes_in_memory=3 * MEBIBYTE).new_team()
    entered, go_on, validate = [], threading.Event(), submissions.validate

    def pausing(corpus, *rest):
        if corpus.reference.texts == [PAIR["reference"]]:
            entered.append(corpus)
            assert go_on.wait(DEADLINE)
        validate(corpus, *rest)

    monkeypatch.setattr(submissions, "validate", pausing)
    large = {"data": gzip.compress(padded(2 * MEBIBYTE)), "headers": {"Content-Encoding": "gzip"}}
    count = MemoryBudget.MAX_WAITING + 2
    with ThreadPoolExecutor(count) as pool:
        uploads = [pool.submit(team.send, "POST", "/v1/jobs", **large) for _ in range(count)]
        wait_until(lambda: entered and any(upload.done() for upload in uploads), "one is in, one refused")
        team.score()
        assert len(entered) == 1
        go_on.set()
    replies = sorted((upload.result() for upload in uploads), key=lambda reply: reply.status_code)
    assert [reply.status_code for reply in replies] == [202] * (count - 1) + [429]
    assert (replies[-1].json["code"], "Retry-After" in replies[-1].headers) == ("too_busy", True)


def test_a_team_holds_at_most_half_the_budget_and_one_oversize_input_is_in_at_a_time():
    budget = MemoryBudget(16 * MEBIBYTE, patience=0)

    def admits(team, mebibytes):
        token = throttling.current_team.set(team)
        try:
            stack.enter_context(budget.holding(mebibytes * MEBIBYTE))
        except Problem:
            return False
        finally:
            throttling.current_team.reset(token)
        return True

    with ExitStack() as stack:
        assert [admits(1, 99), admits(1, 2), admits(1, 0.25), admits(2, 99)] == [True, False, True, False]
        assert [admits(2, 6), admits(3, 4), admits(3, 2)] == [True, False, True]
    with ExitStack() as stack:
        assert [admits(1, 2), admits(1, 2), admits(1, 2), admits(2, 99)] == [True, True, False, True]


def test_an_archive_is_charged_for_what_it_holds():
    text = b"a b c\n" * 1000
    packed = gzip.compress(text)
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("plain", text)
        writer.writestr("packed", packed)

    def charge(data, *limit):
        return most_unpacked({"reference": [Upload("file", data)]}, *limit)

    assert charge(text) == charge(b"PK broken") == 0
    # The trailer of the last member states no size at all.
    assert charge(packed + packed + gzip.compress(b"")) == 2 * len(text)
    assert charge(archive.getvalue()) == 2 * len(text) + len(packed)
    assert charge(packed, 100) == 100


def test_files_that_stay_on_disk_are_scored_and_stored_alike(team, monkeypatch):
    def results(name):
        said, heard = "utt_1 a b\nutt_2 c d\n", "utt_2 c\nutt_1 a x\n"
        team.call("POST", "/v1/datasets", status=201, data={"name": name, "reference": file(said)})
        team.call(
            "POST", "/v1/datasets", status=201, data={"name": name, "reference": file(f"{said}utt_3 e")}
        )
        return [
            team.score_files(hypothesis=file(heard), **reference)["result"]
            for reference in ({"reference": file(said)}, {"dataset": name})
        ]

    in_memory = results("first")
    monkeypatch.setattr("werdict_service.bodies.LARGEST_FILE_IN_MEMORY", 0)
    monkeypatch.setattr("werdict.formats.archives.MOST_BYTES_AS_STRINGS", 0)
    assert results("second") == in_memory
    assert [result["metrics"]["errors"] for result in in_memory] == [2, 3]


def test_a_body_that_is_read_in_pieces_is_the_same_request(team, monkeypatch):
    rows = [{"id": f"u{row}", "reference": "a b", "hypothesis": "a", "speaker": None} for row in range(30)]

    def submit(utterances, key="k"):
        return team.send(
            "POST", "/v1/jobs?wait=60", {"utterances": utterances}, {"Idempotency-Key": key}
        ).json

    whole = submit(rows)
    monkeypatch.setattr("werdict_service.bodies.LARGEST_FILE_IN_MEMORY", 0)
    monkeypatch.setattr("werdict.formats.json_pieces.PIECE_BYTES", 200)
    assert submit(rows)["id"] == whole["id"]
    assert submit(rows[:-1])["code"] == "idempotency_key_reused"
    assert submit(rows, "other")["result"] == whole["result"]
