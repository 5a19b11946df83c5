import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

import werdict
from tests.service.callers import file, ids, outcome
from werdict_service.schemas.inputs import Utterance

PAIR = {"reference": "the cat sat down", "hypothesis": "the bat sat down here"}


def test_a_pair_is_scored_as_the_library_scores_it(team):
    job = team.score(**PAIR, system="model-7")
    assert (job["team"], job["system"], job["progress"], job["error"]) == (team.name, "model-7", 1.0, None)
    assert job["created_at"].endswith("Z")
    assert job["result"] == werdict.score(PAIR["reference"], PAIR["hypothesis"]).to_dict()
    assert (job["result"]["verified"], job["result"]["metrics"]["wer"]) == (True, 0.5)


def test_without_waiting_the_reply_is_202_and_leads_to_the_job(team):
    reply = team.send("POST", "/v1/jobs", PAIR)
    assert reply.status_code == 202
    assert team.get(reply.headers["Location"], wait=60)["status"] == "succeeded"


def test_uploaded_corpus_gives_the_published_counts(team, data):
    job = team.score_files(
        reference=file((data / "short/ref.txt").read_bytes()),
        hypothesis=file(gzip.compress((data / "short/rnnt.txt").read_bytes()), "rnnt.txt.gz"),
        speakers=file((data / "short/utt2spk").read_bytes()),
        options='{"normalizer": "none"}',
    )
    metrics = job["result"]["metrics"]
    counts = [metrics[name] for name in ("hits", "substitutions", "deletions", "insertions")]
    assert counts == [50_850, 1_501, 225, 195]
    assert team.get(f"/v1/jobs/{job['id']}/slices", by="speaker")["total"] == 40


@pytest.mark.parametrize("tags", [["a", "b"], "a, b", '["a", "b"]', ["a,b", "a"]])
def test_a_form_takes_tags_in_every_natural_way(team, tags):
    assert team.score_files(reference=file("x"), hypothesis=file("x"), tags=tags)["tags"] == ["a", "b"]


def test_a_form_takes_json_fields_as_files_and_ignores_blanks(team):
    job = team.score_files(
        pairs=file("reference,hypothesis\nHello,hello\n", "pairs.csv"),
        options=file('{"keep_case": true}', "options.json"),
        metadata='{"cost_per_hour": 0.3}',
        name="",
        reference="",
    )
    assert (job["result"]["metrics"]["errors"], job["metadata"], job["name"]) == (
        1,
        {"cost_per_hour": 0.3},
        None,
    )


def test_json_is_read_as_curl_sends_it_by_default(team):
    form = "application/x-www-form-urlencoded"
    assert team.call("POST", "/v1/jobs?wait=60", data=json.dumps(PAIR), content_type=form)["result"]


def test_gzip_bodies_are_unpacked(team):
    boundary, form = encode_multipart({role: FileStorage(*file(text)) for role, text in PAIR.items()})
    bodies = {
        "application/json": json.dumps(PAIR).encode(),
        f"multipart/form-data; boundary={boundary}": form,
    }
    for content_type, body in bodies.items():
        packed = {"data": gzip.compress(body), "headers": {"Content-Encoding": "gzip"}}
        job = team.call("POST", "/v1/jobs?wait=60", content_type=content_type, **packed)
        assert job["result"]["metrics"]["errors"] == 2


@pytest.mark.parametrize(
    ("body", "code", "field"),
    [
        ([], "invalid_field", None),
        ({}, "missing_input", "reference"),
        ({"reference": "a"}, "missing_input", "hypothesis"),
        ({"reference": 1, "hypothesis": "a"}, "invalid_value", "reference"),
        ({"reference": "a\0", "hypothesis": "a"}, "invalid_text", "reference"),
        ({"reference": "a", "hypothesis": "\ud800"}, "invalid_text", "hypothesis"),
        (PAIR | {"name": "\0"}, "invalid_text", "name"),
        (PAIR | {"sytem": "x"}, "unknown_field", "sytem"),
        (PAIR | {"tags": "x"}, "invalid_field", "tags"),
        (PAIR | {"visibility": "public"}, "invalid_field", "visibility"),
        (PAIR | {"metadata": {"notes": "x" * 20_000}}, "invalid_field", "metadata"),
        (PAIR | {"ignore_extra_hypotheses": "no"}, "invalid_field", "ignore_extra_hypotheses"),
        (PAIR | {"options": {"keepcase": True}}, "unknown_option", "options.keepcase"),
        (PAIR | {"options": {"unit": "letter"}}, "invalid_option", "options.unit"),
        (PAIR | {"options": "none"}, "invalid_option", "options"),
        (PAIR | {"utterances": [PAIR]}, "conflicting_input", "reference"),
        (PAIR | {"dataset": "a/b/c"}, "invalid_field", "dataset"),
        (PAIR | {"dataset": "absent"}, "not_found", "dataset"),
    ],
)
def test_bad_json_bodies_name_the_place_and_store_nothing(team, body, code, field):
    problem = team.refused("POST", "/v1/jobs", body)
    assert (problem["code"], problem.get("field")) == (code, field)
    assert team.get("/v1/jobs", team=team.name)["items"] == []


@pytest.mark.parametrize("utterances", [[], "text", [1], [PAIR | {"id": "a"}] * 2, [PAIR | {"spaeker": "a"}]])
def test_bad_utterances_are_refused(team, utterances):
    assert team.refused("POST", "/v1/jobs", {"utterances": utterances})["status"] == 422


@pytest.mark.parametrize(
    ("form", "code", "field"),
    [
        ({"speakers": "utt2spk"}, "invalid_field", "speakers"),
        ({"sytem": "x"}, "unknown_field", "sytem"),
        ({"name": ["a", "b"]}, "invalid_field", "name"),
        ({"name": "a\0"}, "invalid_field", "name"),
        ({"options": "{unit: word}"}, "malformed_json", "options"),
        ({"format": "doc"}, "invalid_field", "format"),
        ({"encoding": "rot13"}, "invalid_field", "encoding"),
    ],
)
def test_bad_forms_name_the_place(team, form, code, field):
    problem = team.refused("POST", "/v1/jobs", data={"reference": file("a"), "hypothesis": file("a")} | form)
    assert (problem["code"], problem.get("field")) == (code, field)


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ({"data": '{"reference": ', "content_type": "application/json"}, (400, "malformed_json")),
        ({"data": "a b c", "content_type": "text/plain"}, (415, "unsupported_media_type")),
        ({"data": "--x\r\ncut", "content_type": "multipart/form-data; boundary=x"}, (400, "malformed_form")),
        ({"data": "{}", "headers": {"Content-Encoding": "gzip"}}, (400, "malformed_gzip")),
        ({"data": "{}", "headers": {"Content-Encoding": "br"}}, (415, "unsupported_media_type")),
        ({"body": PAIR, "query_string": "wait=61"}, (422, "invalid_field")),
        ({"body": PAIR, "query_string": "wait=nan"}, (422, "invalid_field")),
        ({"body": PAIR, "query_string": "unit=character"}, (422, "unknown_field")),
    ],
)
def test_unreadable_requests(team, request_, expected):
    assert outcome(team.refused("POST", "/v1/jobs", **request_)) == expected


def test_options_that_are_not_utf_8_are_refused_not_mangled(team):
    field = 'Content-Disposition: form-data; name="options"\r\n\r\n{"keywords": ["café"]}'
    body = f"--x\r\n{field}\r\n--x--\r\n".encode("cp1252")
    problem = team.refused("POST", "/v1/jobs", data=body, content_type="multipart/form-data; boundary=x")
    assert (problem["code"], problem["field"]) == ("bad_encoding", "options")


def test_a_file_under_an_unknown_name_is_refused(team):
    problem = team.refused("POST", "/v1/jobs", data={"ref": file("a"), "hypothesis": file("a")})
    assert (problem["code"], problem["field"]) == ("unknown_field", "ref")


def test_an_idempotency_key_makes_one_job_even_in_a_race(team, other):
    def submit(caller, body=PAIR):
        return caller.call("POST", "/v1/jobs", body, 202, headers={"Idempotency-Key": "k"})["id"]

    with ThreadPoolExecutor(6) as pool:
        (job_id,) = set(pool.map(submit, [team] * 6))
    assert submit(team, dict(reversed(PAIR.items()))) == job_id
    assert ids(team.get("/v1/jobs", team=team.name)["items"]) == [job_id]
    assert submit(other) != job_id
    changed = team.refused("POST", "/v1/jobs", PAIR | {"hypothesis": "x"}, headers={"Idempotency-Key": "k"})
    assert outcome(changed) == (422, "idempotency_key_reused")


def test_an_idempotency_key_covers_the_files(team):
    def submit(text):
        form = {"reference": file("a"), "hypothesis": file(text)}
        return team.send("POST", "/v1/jobs", data=form, headers={"Idempotency-Key": "k"}).json

    assert submit("a")["id"] == submit("a")["id"]
    assert submit("b")["code"] == "idempotency_key_reused"


def test_labels_are_edited_one_by_one(team):
    job = team.score(name="first try", system="a", tags=["old"], metadata={"k": 1})
    changed = team.call("PATCH", f"/v1/jobs/{job['id']}", {"name": "second", "tags": ["new"], "system": None})
    assert changed == job | {"name": "second", "tags": ["new"], "system": None}
    assert team.get(f"/v1/jobs/{job['id']}") == changed
    for query, found in [
        ({"tag": "old"}, 0),
        ({"tag": "new"}, 1),
        ({"name": "first"}, 0),
        ({"name": "sec"}, 1),
    ]:
        assert len(team.get("/v1/jobs", team=team.name, **query)["items"]) == found
    assert team.refused("PATCH", f"/v1/jobs/{job['id']}", {"options": {}})["code"] == "unknown_field"


def test_a_queued_job_can_be_cancelled_and_then_rescored(start, database_url):
    service = start(database_url, scoring=False)
    team = service.new_team()
    job = team.call("POST", "/v1/jobs?wait=0.01", PAIR, 202)
    path = f"/v1/jobs/{job['id']}"
    assert (job["status"], job["progress"], job["result"]) == ("queued", 0, None)
    assert outcome(team.refused("GET", f"{path}/utterances")) == (409, "job_not_finished")
    assert team.call("POST", f"{path}/cancel")["status"] == "cancelled"
    assert team.call("POST", f"{path}/cancel")["status"] == "cancelled"
    again = team.call("POST", f"{path}/rescore", status=202)
    service.backend.dispatcher.run_pending()
    assert outcome(team.refused("GET", f"{path}/errors")) == (409, "job_has_no_result")
    assert team.get(f"/v1/jobs/{again['id']}")["result"]["metrics"]["errors"] == 2
    assert outcome(team.refused("POST", f"/v1/jobs/{again['id']}/cancel")) == (409, "job_ended")


def test_deleting_a_job_removes_its_words_from_the_disk(start):
    service = start()
    team = service.new_team()
    job = team.score("swordfish", "swordfish", name="swordfish")

    def on_disk():
        return any(b"swordfish" in path.read_bytes() for path in service.backend.settings.data_dir.iterdir())

    assert on_disk()
    team.call("DELETE", f"/v1/jobs/{job['id']}", status=204)
    assert not on_disk()
    assert outcome(team.refused("GET", f"/v1/jobs/{job['id']}")) == (404, "not_found")


def test_rescoring_changes_only_the_options_given(team):
    old = team.score("Hello, you", "hello you", options={"keep_punctuation": True}, system="a", tags=["t"])
    new = team.call("POST", f"/v1/jobs/{old['id']}/rescore?wait=60", {"options": {"keep_case": True}})
    assert new["options"] == old["options"] | {"keep_case": True}
    assert (new["rescored_from"], new["system"], new["tags"]) == (old["id"], "a", ["t"])
    assert new["result"]["signature"] != old["result"]["signature"]
    assert team.get(f"/v1/jobs/{old['id']}") == old


def test_unknown_routes_and_methods_are_problems_too(team):
    assert outcome(team.refused("GET", "/v1/nothing")) == (404, "unknown_route")
    assert outcome(team.refused("GET", "/v1/jobs/%00")) == (404, "unknown_route")
    reply = team.send("PUT", "/v1/jobs")
    assert (outcome(reply.json), "POST" in reply.allow) == ((405, "method_not_allowed"), True)


def test_an_option_beside_the_texts_is_pointed_to_its_place(team):
    problem = team.call("POST", "/v1/jobs", {"reference": "a", "hypothesis": "a", "normalizer": "none"}, 422)
    assert (problem["code"], problem["field"]) == ("unknown_field", "normalizer")
    assert "put it in the JSON object `options`" in problem["remedy"]


def test_the_fields_that_an_utterance_is_said_to_have_are_those_it_may_have(team):
    body = {"utterances": [{"reference": "a", "hypothesis": "a", "colour": 1}]}
    remedy = team.call("POST", "/v1/jobs", body, 422)["remedy"]
    assert ", ".join(Utterance.__annotations__) in remedy


def test_a_rescore_checks_its_changes_together_with_the_options_that_stay(team):
    job = team.score("a-b", "ab", options={"normalizer": "sclite", "unit": "character"})
    path = f"/v1/jobs/{job['id']}/rescore?wait=60"
    rescored = team.call("POST", path, {"options": {"delete_hyphens": True}})
    assert [each["result"]["metrics"]["errors"] for each in (job, rescored)] == [1, 0]
    assert team.refused("POST", path, {"options": {"units": "word"}})["code"] == "unknown_option"
    clash = team.refused("POST", path, {"options": {"delete_hyphens": True, "unit": "word"}})
    assert (clash["code"], clash["field"]) == ("invalid_option", "options.delete_hyphens")
