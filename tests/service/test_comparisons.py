import pytest

from tests.service.callers import file, ids, outcome
from tests.web.browsers import Visitor

SHARED = {"visibility": "organization"}


def with_errors(team, wrong, **body):
    utterances = [
        {"reference": "a b c d", "hypothesis": "a b c x" if row < wrong else "a b c d"} for row in range(50)
    ]
    return team.score(utterances=utterances, **body)


def pair(baseline, candidate):
    return {"baseline": baseline["id"], "candidate": candidate["id"]}


def test_real_systems_get_the_known_verdicts(team, data):
    def score(system):
        names = {"reference": "ref.txt", "hypothesis": f"{system}.txt", "speakers": "utt2spk"}
        return team.score_files(
            **{role: file((data / "short" / name).read_bytes()) for role, name in names.items()},
            options='{"normalizer": "standard"}',
        )

    assert team.compare(score("rnnt"), score("rnnt_nnlm"))["result"]["verdict"] == "better"
    assert team.compare(score("wfst100"), score("dbrnnt100"))["result"]["verdict"] == "inconclusive"


def test_a_comparison_is_kept_listed_and_deleted(team):
    old, new = with_errors(team, 30), with_errors(team, 10)
    replies = [
        team.send("POST", "/v1/comparisons", pair(old, new), {"Idempotency-Key": "k"}) for _ in range(2)
    ]
    (location,) = {reply.headers["Location"] for reply in replies}
    comparison = team.get(location, wait=60)
    assert comparison["result"]["difference"] == pytest.approx(-0.1)
    second = team.compare(new, new)
    assert team.pages("/v1/comparisons", limit=1) == [second, comparison]
    assert team.pages("/v1/comparisons", job=old["id"]) == [comparison]
    team.call("DELETE", location, status=204)
    assert ids(team.pages("/v1/comparisons")) == [second["id"]]


def test_other_rules_are_bridged_and_other_references_refused(team):
    old = with_errors(team, 3, options={"keep_case": True})
    new = with_errors(team, 1, options={"keep_case": True, "drop_tags": True})
    assert team.compare(old, new)["result"]["signature"] == new["result"]["signature"]
    assert team.refused("POST", "/v1/comparisons", pair(new, team.score()))["code"] == "different_references"


def test_a_comparison_is_readable_only_while_both_jobs_are(team, other):
    theirs, own = with_errors(other, 5, **SHARED), with_errors(team, 1)
    path = f"/v1/comparisons/{team.compare(theirs, own)['id']}"
    assert other.refused("GET", path)["status"] == 404
    other.call("PATCH", f"/v1/jobs/{theirs['id']}", {"visibility": "team"})
    assert (team.refused("GET", path)["status"], team.pages("/v1/comparisons")) == (404, [])
    other.call("PATCH", f"/v1/jobs/{theirs['id']}", SHARED)
    assert team.get(path)["status"] == "succeeded"
    other.call("DELETE", f"/v1/jobs/{theirs['id']}", status=204)
    assert team.refused("GET", path)["status"] == 404


def test_gate_rules(team):
    good, close, bad = (with_errors(team, wrong) for wrong in (10, 11, 40))

    def gate(job, **rules):
        return team.call("POST", f"/v1/jobs/{job['id']}/gate?wait=60", rules)

    assert [gate(good, max_error_rate=limit)["passed"] for limit in (0.05, "5%", 0.049)] == [
        True,
        True,
        False,
    ]
    assert [gate(job, baseline=good["id"], max_regression=0.01)["passed"] for job in (close, bad)] == [
        True,
        False,
    ]
    assert [gate(job, baseline=good["id"])["passed"] for job in (close, bad, bad)] == [True, False, False]
    assert len(team.pages("/v1/comparisons")) == 2
    for rules in ({}, {"max_error_rate": 12}, {"max_regression": 0.1}):
        assert team.refused("POST", f"/v1/jobs/{good['id']}/gate", rules)["status"] == 422


def test_a_gate_fails_on_missing_hypotheses(team):
    team.add_dataset()
    job = team.score_on("calls", ["a b c d"])
    gate = team.call("POST", f"/v1/jobs/{job['id']}/gate", {"max_error_rate": 1})
    assert (gate["passed"], "missing hypotheses" in gate["summary"]) == (False, True)


def test_a_reader_gates_and_compares_without_piling_up_comparisons(team):
    reader, old, new = team.as_role("reader"), with_errors(team, 9), with_errors(team, 1)
    assert reader.call("POST", f"/v1/jobs/{new['id']}/gate?wait=60", {"baseline": old["id"]})["passed"]
    assert reader.compare(old, new) == reader.compare(old, new)


def test_unfinished_work_never_passes(start):
    service = start(scoring=False)
    team = service.new_team()
    job = team.call("POST", "/v1/jobs", {"reference": "a", "hypothesis": "a"}, 202)
    assert outcome(team.refused("POST", "/v1/comparisons", pair(job, job))) == (409, "job_not_finished")
    for _ in ("the job", "its comparison"):
        gate = team.call("POST", f"/v1/jobs/{job['id']}/gate", {"baseline": job["id"]}, 202)
        assert (gate["pending"], gate["passed"]) == (True, False)
        service.backend.dispatcher.run_pending()
    assert team.call("POST", f"/v1/jobs/{job['id']}/gate", {"baseline": job["id"]})["passed"]


def test_an_earlier_comparison_is_found_behind_any_number_of_others(start):
    service = start(scoring=False)
    team = service.new_team()
    old, new = (team.call("POST", "/v1/jobs", {"reference": "a", "hypothesis": text}, 202) for text in "ab")
    service.backend.dispatcher.run_pending()
    first = team.call("POST", "/v1/comparisons", pair(old, new), 202)
    for _ in range(100):
        team.call("POST", "/v1/comparisons", pair(new, new), 202)
    gate = team.call("POST", f"/v1/jobs/{new['id']}/gate", {"baseline": old["id"]}, 202)
    assert gate["comparison"] == first["id"]
    lineup = Visitor(service, team.key).get("/compare", job=ids([old, new]))
    assert lineup.location == f"/comparisons/{first['id']}"
