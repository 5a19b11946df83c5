from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.callers import file, ids, outcome

SHARED = {"visibility": "organization"}


def test_a_job_needs_only_hypotheses_and_keeps_the_version_that_it_resolved_to(team):
    assert team.add_dataset()["id"] == f"{team.name}/calls@1"
    first = team.score_on("calls")
    corrected = team.add_dataset(references=["a b c d", "e f g x"], description="mended")
    assert [version["version"] for version in corrected["versions"]] == [2, 1]
    assert team.get(f"/v1/jobs/{first['id']}")["dataset"] == f"{team.name}/calls@1"
    errors = [
        team.score_on(name)["result"]["metrics"]["errors"] for name in ("calls", "calls@1", corrected["id"])
    ]
    assert errors == [0, 1, 0]
    rescored = team.call("POST", f"/v1/jobs/{first['id']}/rescore?wait=60", {"dataset": "calls"})
    assert (rescored["dataset_version"], rescored["result"]["metrics"]["errors"]) == (2, 0)


def test_files_with_speakers_make_a_dataset_that_reads_back(team):
    form = {"name": "née 1", "reference": file("u1 a b\nu2 c d\n"), "speakers": file("u1 ann\nu2 bob\n")}
    reply = team.send("POST", "/v1/datasets", data=form | {"format": "kaldi"})
    assert (reply.status_code, team.call("GET", reply.headers["Location"])) == (201, reply.json)
    assert team.pages(f"/v1/datasets/{reply.json['id']}/utterances", limit=1) == [
        {"id": "u1", "speaker": "ann", "reference": "a b"},
        {"id": "u2", "speaker": "bob", "reference": "c d"},
    ]
    job = team.score_files(dataset="née 1", hypothesis=file("u2 c d\n"), format="kaldi")
    assert job["result"]["coverage"] == {"utterances": 2, "missing": 1}


def test_one_text_makes_a_dataset(team):
    team.call("POST", "/v1/datasets", {"name": "talk", "reference": "a b\nc d"}, 201)
    job = team.call("POST", "/v1/jobs?wait=60", {"dataset": "talk", "hypothesis": "a b c"})
    assert job["result"]["metrics"]["error_rate"] == 0.25


def test_only_a_change_makes_a_version(team):
    def upload(speaker):
        utterances = [{"id": "u", "reference": "a", "speaker": speaker}]
        return team.call("POST", "/v1/datasets", {"name": "d", "utterances": utterances}, 201)["version"]

    assert [upload(speaker) for speaker in ("ann", "ann", "bob", "ann")] == [1, 1, 2, 3]


def test_simultaneous_uploads_get_a_version_each(team):
    with ThreadPoolExecutor(5) as pool:
        made = pool.map(lambda number: team.add_dataset(references=[f"text {number}"]), range(5))
    assert sorted(dataset["version"] for dataset in made) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("name", ["", "a/b", "a@1", "..", " a", "a\n"])
def test_a_name_must_stand_in_an_address(team, name):
    assert team.refused("POST", "/v1/datasets", {"name": name, "reference": "a"})["field"] == "name"


def test_a_dataset_and_references_together_are_refused(team):
    team.add_dataset()
    body = {"dataset": "calls", "reference": "a", "hypothesis": "a"}
    assert team.refused("POST", "/v1/jobs", body)["code"] == "conflicting_input"
    form = {"dataset": "calls", "reference": file("a"), "hypothesis": file("a")}
    assert team.refused("POST", "/v1/jobs", data=form)["code"] == "conflicting_input"


def test_a_version_in_use_stays_and_no_number_is_used_twice(team):
    path = f"/v1/datasets/{team.name}/calls"
    team.add_dataset(**SHARED)
    job = team.score_on("calls")
    team.add_dataset(references=["x"])
    for whole_or_first in (path, f"{path}@1", f"{path}?version=1"):
        assert outcome(team.refused("DELETE", whole_or_first)) == (409, "dataset_in_use")
    team.call("DELETE", f"{path}@2", status=204)
    assert team.get(path)["version"] == 1
    team.call("DELETE", f"/v1/jobs/{job['id']}", status=204)
    team.call("DELETE", path, status=204)
    assert team.refused("GET", path)["status"] == 404
    assert team.pages("/v1/datasets", team=team.name) == []
    again = team.add_dataset()
    assert (again["version"], again["visibility"]) == (3, "team")


def test_a_job_is_shared_only_while_its_dataset_is(team, other):
    dataset = team.add_dataset()
    path = f"/v1/datasets/{team.name}/calls"
    own = team.score_on("calls", tags=[team.name])
    hypotheses = {"dataset": "calls", "utterances": [{"id": "u0", "hypothesis": "a"}]}
    for refusal in (
        team.refused("PATCH", f"/v1/jobs/{own['id']}", SHARED),
        team.refused("POST", f"/v1/jobs/{own['id']}/rescore", SHARED),
        team.refused("POST", "/v1/jobs", hypotheses | SHARED),
    ):
        assert outcome(refusal) == (409, "dataset_not_shared")

    team.call("PATCH", path, SHARED)
    team.call("PATCH", f"/v1/jobs/{own['id']}", SHARED)
    theirs = other.score_on(dataset["id"], tags=[team.name], **SHARED)
    assert ids(other.pages("/v1/jobs", tag=team.name)) == ids([theirs, own])

    team.call("PATCH", path, {"visibility": "team"})
    assert ids(other.pages("/v1/jobs", tag=team.name)) == ids([theirs])
    assert ids(team.pages("/v1/jobs", tag=team.name)) == ids([own])
    assert other.refused("GET", f"/v1/jobs/{own['id']}")["status"] == 404
    assert other.refused("POST", "/v1/jobs", hypotheses | {"dataset": dataset["id"]})["status"] == 404
    assert other.refused("PATCH", f"/v1/jobs/{theirs['id']}", SHARED)["code"] == "dataset_not_shared"
    assert other.get("/v1/audit")["items"][0]["actor"] == {
        "team": team.name,
        "key_id": None,
        "key_name": None,
        "key_prefix": None,
    }


def test_datasets_are_listed_in_pages(team):
    made = [team.add_dataset(name) for name in "abc"]
    assert team.pages("/v1/datasets", team=team.name, limit=2) == made[::-1]


def _hypotheses(wrong):
    return ["a b c d" if row not in wrong else "a b c x" for row in range(40)]


def test_leaderboard_ranks_the_latest_visible_job_of_each_system(team, other):
    name = team.add_dataset(references=["a b c d"] * 40, **SHARED)["id"]
    path = f"/v1/datasets/{team.name}/calls/leaderboard"
    assert other.get(path)["items"] == []
    team.score_on(name, _hypotheses([]), system="ours", **SHARED)
    team.score_on(name, _hypotheses([1, 2]), system="ours", **SHARED)
    team.score_on(name, _hypotheses([]), system="secret")
    team.score_on(name, _hypotheses([]), system="secret", options={"keep_case": True})
    other.score_on(name, _hypotheses([2, 3, 4]), system="close", **SHARED)
    other.score_on(name, _hypotheses(range(30)), system="far")
    by_character = other.score_on(name, _hypotheses(range(29)), system="far", options={"unit": "character"})

    board = other.get(path, wait=60)
    rows = [
        (row["rank"], row["system"], row["metrics"]["errors"], row["tied_with_best"])
        for row in board["items"]
    ]
    assert rows == [(1, "ours", 2, True), (2, "close", 3, True), (3, "far", 29, False)]
    assert [use["jobs"] for use in board["signatures"]] == [5, 1]
    assert [row["system"] for row in team.get(path, wait=60)["items"]] == ["secret", "ours", "close"]
    chosen = other.get(path, signature=by_character["result"]["signature"])
    assert [row["job"] for row in chosen["items"]] == [by_character["id"]]


def test_trend_follows_one_system_under_one_signature(team):
    team.add_dataset(references=["a b c d"] * 40)
    for wrong in (8, 4, 2):
        team.score_on("calls", _hypotheses(range(wrong)), system="ours")
        team.score_on("calls", _hypotheses([]), system="theirs")
    team.score_on("calls", _hypotheses([]), system="ours", options={"unit": "character"})
    points = team.pages(f"/v1/datasets/{team.name}/calls/trend", system="ours", limit=2)
    assert [point["error_rate"] for point in points] == [0.05, 0.025, 0.0125]


def test_the_utterances_of_an_stm_keep_their_times_and_can_be_uploaded_again(team):
    stm = "call A ann 0.5 2 a b\ncall A bob 2 4.25 c d\n"
    team.call("POST", "/v1/datasets", data={"name": "stm", "reference": file(stm, "r.stm")}, status=201)
    listed = team.pages(f"/v1/datasets/{team.name}/stm/utterances")
    assert [(each["start"], each["end"]) for each in listed] == [(0.5, 2), (2, 4.25)]
    team.call("POST", "/v1/datasets", {"name": "copy", "utterances": listed}, 201)
    assert team.pages(f"/v1/datasets/{team.name}/copy/utterances") == listed
    ctm = "call A 0.5 0.5 a\ncall A 1 0.5 b\ncall A 2.5 0.5 c\n"
    job = team.score_files(dataset="copy", hypothesis=file(ctm, "h.ctm"))
    assert (job["utterances"], job["result"]["metrics"]["errors"]) == (2, 1)


@pytest.mark.parametrize("times", [{"start": "soon"}, {"start": -1}, {"start": True}, {"start": 2, "end": 1}])
def test_a_time_must_be_seconds_in_order(team, times):
    body = {"name": "d", "utterances": [{"reference": "a"} | times]}
    assert team.refused("POST", "/v1/datasets", body)["field"] == f"utterances[0].{list(times)[-1]}"
