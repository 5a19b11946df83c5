"""Suites, checkpoints, and `metric` over HTTP."""

import csv
import io
from xml.etree import ElementTree

import pytest

from tests.service.callers import file, outcome, succeeded

ROWS = 12
WORDS = "the cat sat on my old red mat all day"


def dataset(team, name, text=WORDS, **body):
    rows = [{"id": f"u{row}", "reference": text, "metadata": {"room": "ab"[row < 4]}} for row in range(ROWS)]
    team.call("POST", "/v1/datasets", {"name": name, "utterances": rows, **body}, 201)


def run(team, name, system, wrong, **body):
    """A job with `wrong` tenths of its words wrong, or so many in each utterance."""
    counts = wrong if isinstance(wrong, list) else [wrong] * ROWS
    heard = [" ".join(["ox"] * count + WORDS.split()[count:]) for count in counts]
    return team.score_on(name, heard, system=system, **body)


def suite(team, *names, **body):
    return (
        "/v1/suites/"
        + team.call("POST", "/v1/suites", {"name": "release", "datasets": names, **body}, 201)["id"]
    )


def table(board, *fields):
    return [tuple(row[field] for field in fields) for row in board["items"]]


def rows_of(reply):
    assert reply.mimetype == "text/csv", reply.text
    return list(csv.DictReader(io.StringIO(reply.text, newline="")))


@pytest.fixture
def two(team):
    dataset(team, "calls"), dataset(team, "read")
    return suite(team, "calls", "read@1")


def test_a_suite_is_made_listed_changed_and_deleted(team, two):
    assert team.get(two)["datasets"] == ["calls", "read@1"]
    assert suite(team, "calls", "read@1") == two
    assert outcome(team.refused("POST", "/v1/suites", {"name": "release", "datasets": ["read"]})) == (
        409,
        "suite_exists",
    )
    for names, status in ((["calls", "calls@1"], 422), (["nope"], 404), (["read@2"], 404), ([], 422)):
        assert team.refused("PATCH", two, {"datasets": names})["status"] == status
    dataset(team, "calls", WORDS + " long"), dataset(team, "read", WORDS + " long")
    changed = team.call("PATCH", two, {"datasets": ["read@1", "calls"], "description": "All"})
    assert [one["dataset"].partition("/")[2] for one in changed["members"]] == ["read@1", "calls@2"]
    assert team.pages("/v1/suites", team=team.name) == [changed]
    team.call("DELETE", two, status=204)
    assert team.refused("GET", two)["status"] == 404
    assert len(team.pages("/v1/datasets", team=team.name)) == 2


def test_systems_are_ranked_by_their_plain_mean(team, two):
    for system, calls, read in (("a", 1, 2), ("b", [2] + [1] * 11, 2), ("c", 4, 4)):
        run(team, "calls", system, calls, metadata={"rtfx": 10, "cost_per_hour": "1"})
        run(team, "read", system, read, metadata={"rtfx": 40, "cost_per_hour": 2})
    run(team, "calls", "lacking", 0)
    board = team.get(f"{two}/leaderboard")
    assert table(board, "system", "rank", "tied_with_best") == [
        ("a", 1, True),
        ("b", 2, True),
        ("c", 3, False),
        ("lacking", None, False),
    ]
    best, *_, lacking = board["items"]
    assert (best["average"], best["datasets"]) == (pytest.approx(0.15), {"calls": 0.1, "read": 0.2})
    assert best["interval"][0] < 0.15 < best["interval"][1]
    assert (best["rtfx"], best["cost_per_hour"]) == (16, 1.5)
    assert (lacking["average"], lacking["datasets"]) == (None, {"calls": 0})
    assert table(team.get(f"{two}/leaderboard", metric="accuracy"), "rank")[:3] == [(1,), (2,), (3,)]
    assert rows_of(team.send("GET", f"{two}/leaderboard/export"))[0]["datasets.read"] == "0.2"
    assert "cannot be told from it" in team.send("GET", f"{two}/leaderboard/export?format=html").text


def test_a_row_is_one_checkpoint_in_natural_order(team, two):
    for checkpoint, wrong in (("1000", 3), ("900", 1), ("80", 2)):
        (
            run(team, "calls", "asr", wrong, checkpoint=checkpoint),
            run(team, "read", "asr", wrong, checkpoint=checkpoint),
        )
    calls = f"/v1/datasets/{team.name}/calls"
    for path in (two, calls):
        for choice, expected in (("", ["1000"]), ("best", ["900"]), ("all", ["900", "80", "1000"])):
            assert [
                one for (one,) in table(team.get(f"{path}/leaderboard", checkpoints=choice), "checkpoint")
            ] == expected
    trend = team.pages(f"{calls}/trend", order="checkpoint", limit=2)
    assert [one["checkpoint"] for one in trend] == ["80", "900", "1000"]
    assert [one["checkpoint"] for one in rows_of(team.send("GET", f"{calls}/trend/export"))] == [
        "1000",
        "900",
        "80",
    ]
    run(team, "calls", "asr", 0, checkpoint="1100")
    assert table(team.get(f"{two}/leaderboard"), "checkpoint", "rank") == [("1100", None)]


def test_each_dataset_keeps_its_rules_and_follows_its_versions(team, two):
    run(team, "calls", "a", 1), run(team, "read", "a", 1)
    team.call("PATCH", f"/v1/datasets/{team.name}/read", {"options": {"unit": "character"}})
    dataset(team, "calls", WORDS.replace("the", "ox"))
    board = team.get(f"{two}/leaderboard", wait=60)
    assert board["items"][0]["datasets"] == {"calls": 0, "read": 3 / len(WORDS)}
    assert ["unit:character" in column["signature"] for column in board["columns"]] == [False, True]


def test_a_gate_passes_only_if_every_dataset_does(team, two):
    for checkpoint, calls, read in (("1", 5, 1), ("2", 0, 4), ("3", 0, 1)):
        (
            run(team, "calls", "asr", calls, checkpoint=checkpoint),
            run(team, "read", "asr", read, checkpoint=checkpoint),
        )
    run(team, "calls", "half", 0)

    def body(system="asr", checkpoint=None, **rules):
        return {
            "candidate": {"system": system, "checkpoint": checkpoint},
            "baseline": {"system": "asr", "checkpoint": 1},
        } | rules

    def failed(**given):
        judgement = team.call("POST", f"{two}/gate?wait=60", body(**given))
        return judgement["passed"], [
            (one["dataset"], one["rule"]) for one in judgement["checks"] if not one["passed"]
        ]

    assert failed() == failed(metric="cer", by="room") == (True, [])
    assert failed(checkpoint="2") == (False, [("read", "not_significantly_worse")])
    assert failed(system="half") == (False, [("read", "present")])
    assert failed(rules=[{}, {"datasets": ["read"], "max_error_rate": "5%"}]) == (
        False,
        [("read", "max_error_rate")],
    )
    for given, status in (({"checkpoint": "1"}, 422), ({"checkpoint": "4"}, 404), ({"system": "x"}, 404)):
        assert team.refused("POST", f"{two}/gate?wait=60", body(**given))["status"] == status
    junit = team.send("POST", f"{two}/gate?wait=60&format=junit", body(checkpoint="2"))
    assert (ElementTree.fromstring(junit.data).get("failures"), junit.headers["X-Gate-Passed"]) == (
        "1",
        "false",
    )


@pytest.mark.parametrize("checkpoint", ["1", "2"])
def test_an_older_run_never_passes_in_place_of_one_that_was_not_scored(start, checkpoint):
    service = start(scoring=False)
    team = service.new_team()
    dataset(team, "calls")
    gate = f"{suite(team, 'calls')}/gate"

    def submit(checkpoint):
        utterances = [{"id": f"u{row}", "hypothesis": WORDS} for row in range(ROWS)]
        body = {"dataset": "calls", "utterances": utterances, "system": "asr", "checkpoint": checkpoint}
        return "/v1/jobs/" + team.call("POST", "/v1/jobs", body, 202)["id"]

    def passes(**named):
        service.backend.dispatcher.run_pending()
        return team.call("POST", gate, {"candidate": {"system": "asr", **named}, "max_error_rate": 0})[
            "passed"
        ]

    submit("1")
    assert passes()
    team.call("POST", f"{(newer := submit(checkpoint))}/cancel")
    assert (passes(), passes(checkpoint="1")) == (False, checkpoint == "2")
    team.call("POST", f"{newer}/rescore", status=202)
    assert passes()


def test_silence_is_left_out_of_the_mean_and_gated_on_its_insertions(team):
    dataset(team, "calls"), dataset(team, "silence", "")
    path = suite(team, "calls", "silence")
    for system, heard in (("quiet", ""), ("chatty", "thank you")):
        run(team, "calls", system, 1), team.score_on("silence", [heard] * ROWS, system=system)
    board = team.get(f"{path}/leaderboard", wait=60)
    assert table(board, "rank", "average") == [(1, 0.1)] * 2
    assert "left out of the mean" in board["warnings"][0]
    assert table(team.get(f"{path}/leaderboard", metric="hallucination_rate"), "system", "average") == [
        ("quiet", 0),
        ("chatty", 0.5),
    ]
    for candidate, baseline in (("quiet", "chatty"), ("chatty", "quiet")):
        pair = {"candidate": {"system": candidate}, "baseline": {"system": baseline}}
        assert team.call("POST", f"{path}/gate?wait=60", pair)["passed"] is (candidate == "quiet")


def test_a_suite_shows_nobody_what_they_could_not_read(team, other):
    dataset(team, "open", visibility="organization"), dataset(team, "swordfish")
    path = suite(team, "open", "swordfish")
    run(team, "open", "shared", 1, visibility="organization"), run(team, "swordfish", "shared", 1)
    run(team, "open", "marlin", 0), run(team, "open", "shared", 0, checkpoint="marlin")
    assert other.refused("GET", path)["status"] == 404
    team.call("PATCH", path, {"visibility": "organization"})
    gate = {"candidate": {"system": "shared"}, "max_error_rate": 1}
    ends = ("", "/leaderboard", "/leaderboard/export", "/leaderboard/export?format=html")
    replies = [
        *(other.send("GET", path + end) for end in ends),
        other.send("GET", "/v1/suites"),
        other.send("POST", f"{path}/gate", gate),
    ]
    assert [reply.status_code for reply in replies] == [200] * 6
    assert not [reply for reply in replies if "swordfish" in reply.text or "marlin" in reply.text]
    assert (replies[0].json["unavailable"], table(replies[1].json, "system", "rank")) == (
        1,
        [("shared", None)],
    )
    assert not replies[-1].json["passed"]
    assert (
        other.refused("POST", "/v1/suites", {"name": "x", "datasets": [f"{team.name}/swordfish"]})["status"]
        == 404
    )
    team.call("DELETE", path, status=204)


@pytest.mark.parametrize("ending", ["unshared", "deleted"])
def test_another_teams_suite_does_not_hold_a_dataset(team, other, ending):
    dataset(other, "theirs", visibility="organization"), dataset(team, "ours")
    theirs = f"{other.name}/theirs"
    path = suite(team, "ours", theirs)
    run(team, "ours", "a", 1), run(team, theirs, "a", 1)
    assert table(team.get(f"{path}/leaderboard"), "rank", "datasets") == [(1, {"ours": 0.1, theirs: 0.1})]
    other.call("PATCH", f"/v1/datasets/{theirs}", {"visibility": "team"})
    if ending == "deleted":
        other.call("DELETE", f"/v1/datasets/{theirs}", status=204)
        dataset(other, "theirs")
    assert table(team.get(f"{path}/leaderboard"), "rank", "datasets") == [(None, {"ours": 0.1})]
    assert not team.call("POST", f"{path}/gate", {"candidate": {"system": "a"}, "max_error_rate": 1})[
        "passed"
    ]
    team.call("PATCH", path, {"datasets": ["ours"]})
    assert table(team.get(f"{path}/leaderboard"), "rank") == [(1,)]


def test_a_metric_that_a_job_lacks_is_scored_once_by_itself(team):
    dataset(team, "calls")
    good, bad = run(team, "calls", "good", 1), run(team, "calls", "bad", [5] * 4 + [1] * 8)
    path, pair = f"/v1/datasets/{team.name}/calls", {"baseline": good["id"], "candidate": bad["id"]}
    board = team.get(f"{path}/leaderboard", metric="cer", wait=60)
    assert table(board, "derived_from", "value")[0] == (good["id"], 3 / len(WORDS))
    comparison = succeeded(team.call("POST", "/v1/comparisons?wait=60", pair | {"metric": "cer"}))
    assert [one["job"] for one in comparison["derived"]] == [row["job"] for row in board["items"]]
    assert comparison["result"]["baseline"]["value"] == 3 / len(WORDS)
    assert "Change in CER" in team.send("GET", f"/v1/comparisons/{comparison['id']}/export?format=html").text
    gate = team.call(
        "POST", f"/v1/jobs/{bad['id']}/gate?wait=60", {"metric": "cer", "max_value": "20%", "by": "room"}
    )
    assert [one["slice"] for one in gate["checks"] if not one["passed"]] == ["b"]
    assert table(team.get(f"{path}/leaderboard"), "job") == [(good["id"],), (bad["id"],)]
    assert len(team.get(f"{path}/leaderboard", metric="keyword_recall")["unranked"]) == 2
    team.call("PATCH", path, {"options": {"keywords": ["cat"]}})
    assert table(team.get(f"{path}/leaderboard", metric="keyword_recall", wait=60), "value") == [
        (1,),
        (8 / 12,),
    ]
    assert outcome(team.refused("GET", f"{path}/leaderboard?metric=wre")) == (422, "invalid_metric")


def test_a_gate_keeps_the_candidates_keywords_from_the_baselines_team(team, other):
    dataset(other, "calls", visibility="organization")
    baseline = run(other, "calls", "theirs", 1, visibility="organization")
    candidate = run(team, f"{other.name}/calls", "ours", 3, options={"keywords": ["cat", "swordfish"]})
    rules = {"baseline": baseline["id"], "metric": "keyword_recall"}
    gate = team.call("POST", f"/v1/jobs/{candidate['id']}/gate?wait=60", rules)
    assert "keyword recall fell from 100.00% to 0.00%" in gate["summary"]
    assert other.refused("GET", f"/v1/jobs/{gate['derived'][0]['job']}")["status"] == 404


def test_speed_is_each_systems_own(team):
    def manifest(time, name):
        timing = f'"time": {time}, ' if time else ""
        line = (
            '{"audio_filepath": "%d.wav", "duration": 6, ' + timing + '"text": "a b", "pred_text": "a c"}\n'
        )
        return file(line % 1 + line % 2, name)

    team.call(
        "POST", "/v1/datasets", data={"name": "read", "reference": manifest(3, "ref.jsonl")}, status=201
    )
    for system, time in (("fast", 0.5), ("untimed", None)):
        team.score_files(dataset="read", system=system, hypothesis=manifest(time, "hyp.jsonl"))
    board = team.get(f"/v1/datasets/{team.name}/read/leaderboard")
    assert table(board, "system", "rtfx") == [("fast", 12), ("untimed", None)]


def test_a_jobs_tables_and_slices_by_any_metric(team):
    dataset(team, "calls")
    job = f"/v1/jobs/{run(team, 'calls', 'a', [3] * 4 + [0] * 8, options={'keywords': ['cat']})['id']}"
    slices = team.get(f"{job}/slices", by="room", metric="keyword_recall")
    assert [(one["value"], one["metrics"]["keyword_recall"]) for one in slices["items"]] == [
        ("b", 0),
        ("a", 1),
    ]
    assert [row["by"] for row in rows_of(team.send("GET", f"{job}/export?table=slices"))] == [
        "length",
        "room",
        "room",
    ]
    assert rows_of(team.send("GET", f"{job}/export?table=keywords"))[0]["hits"] == "8"
    found = team.get(f"{job}/interval", metric="keyword_recall")
    assert found["interval"][0] < found["value"] == 8 / 12 < found["interval"][1] <= 1
    assert "keywords" in team.refused("GET", f"{job}/export?table=nope")["remedy"]
    assert team.send("GET", f"{job}/export?format=html").mimetype == "text/html"
