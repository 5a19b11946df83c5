"""Rules, runs and derived jobs: what is scored again, and who may see it."""

import gzip
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from tests.harness.backends import running_backend
from tests.service.callers import Service, calls, ids, outcome, succeeded
from tests.store.make_stored_sample import SAMPLES
from tests.store.test_queue import repair
from werdict_store.models import Job, utc_now
from werdict_store.retention import remove_expired

SHARED = {"visibility": "organization"}
PRIVATE = {"visibility": "team"}
AS_WRITTEN = {"normalizer": "none"}
REFERENCES = ["Red green blue pink"] * 40
CORRECTED = ["Red green blue grey"] * 5 + REFERENCES[5:]


def run(team, system, wrong, dataset="calls", **body):
    """Score a system that has the last word of the first utterances wrong."""
    hypotheses = [f"red green blue {'grey' if row < wrong else 'pink'}" for row in range(40)]
    return team.score_on(dataset, hypotheses, system=system, **body)


def board(caller, owner=None, **query):
    found = caller.get(f"{calls(owner or caller)}/leaderboard", wait=60, **query)
    assert found["pending"] == []
    return found


def rows(found):
    return [(row["system"], row["metrics"]["errors"]) for row in found["items"]]


def rescore(team, job, **body):
    return succeeded(team.call("POST", f"/v1/jobs/{job['id']}/rescore?wait=60", body))


def derived(caller, owner=None):
    listed = caller.pages("/v1/jobs", derived=True, dataset=f"{(owner or caller).name}/calls")
    return [job for job in listed if job["derived_from"]]


@pytest.fixture
def three(team):
    team.add_dataset(references=REFERENCES)
    yield [run(team, system, wrong) for system, wrong in (("a", 1), ("b", 5), ("c", 12))]
    team.send("PATCH", calls(team), PRIVATE)


def test_a_new_version_is_ranked_from_the_stored_runs_once(team, three):
    team.add_dataset(references=CORRECTED)
    with ThreadPoolExecutor(3) as pool:
        found, *others = pool.map(board, [team.as_role("reader")] * 3)
    assert rows(found) == [("b", 0), ("a", 4), ("c", 7)]
    assert others == [found, found]
    assert {row["derived_from"] for row in found["items"]} == set(ids(three))
    assert [row["created_at"] for row in found["items"]][:2] == [
        three[1]["created_at"],
        three[0]["created_at"],
    ]
    assert len(derived(team)) == 3
    assert ids(team.pages("/v1/jobs", team=team.name)) == ids(three[::-1])
    assert [row["job"] for row in board(team, version=1)["items"]] == ids(three)


def test_a_board_says_what_is_pending(start):
    service = start(scoring=False)
    team, work = service.new_team(), service.backend.dispatcher.run_pending
    team.call("POST", "/v1/datasets", {"name": "calls", "reference": "a b"}, 201)
    team.call(
        "POST", "/v1/jobs", {"dataset": "calls", "hypothesis": "a", "system": "s", "checkpoint": "9"}, 202
    )
    for text in ("a c", "a d"):
        found = team.get(f"{calls(team)}/leaderboard")
        assert (found["items"], [(each["system"], each["checkpoint"]) for each in found["pending"]]) == (
            [],
            [("s", "9")],
        )
        work()
        assert rows(team.get(f"{calls(team)}/leaderboard")) == [("s", 1)]
        team.call("POST", "/v1/datasets", {"name": "calls", "reference": text}, 201)


def test_a_run_that_does_not_fit_a_version_is_named_and_not_tried_again(team, three):
    utterances = [{"id": f"other{row}", "reference": "a"} for row in range(40)]
    team.call("POST", "/v1/datasets", {"name": "calls", "utterances": utterances}, 201)
    found = board(team)
    assert (found["items"], len(found["unranked"])) == ([], 3)
    assert "No hypothesis has a reference" in found["unranked"][0]["reason"]
    assert board(team) == found
    assert team.refused("POST", f"/v1/jobs/{found['unranked'][0]['job']}/rescore")["status"] == 404


def test_a_rescore_of_an_old_run_changes_neither_board_nor_trend(team, three):
    run(team, "c", 0)
    before = board(team)["items"], team.pages(f"{calls(team)}/trend", limit=3)
    again = rescore(team, rescore(team, three[2], options={"extra_metrics": ["cer"]}))
    assert again["run_at"] == three[2]["created_at"] != again["created_at"]
    assert (board(team)["items"], team.pages(f"{calls(team)}/trend", limit=3)) == before
    team.call("DELETE", f"/v1/jobs/{three[2]['id']}", status=204)
    assert rows(board(team))[0] == ("c", 0)


def test_rescores_under_other_rules_leave_the_board_and_have_one_of_their_own(team, three):
    before = board(team)
    others = [rescore(team, job, options=AS_WRITTEN) for job in three[1:] * 2]
    assert board(team)["items"] == before["items"]
    assert rows(board(team, signature=others[0]["result"]["signature"])) == [("b", 45), ("c", 52)]


def test_deleting_the_last_job_under_the_boards_rules_leaves_a_board(team):
    team.add_dataset(references=REFERENCES)
    first, other = run(team, "a", 1), run(team, "b", 2, options=AS_WRITTEN)
    assert rows(board(team)) == [("a", 1), ("b", 2)]
    team.call("DELETE", f"/v1/jobs/{first['id']}", status=204)
    assert [row["job"] for row in board(team)["items"]] == [other["id"]]


def test_jobs_take_the_datasets_rules_and_the_board_follows_a_change(team):
    keywords = [f"word{number}" for number in range(500)]
    made = team.add_dataset(references=REFERENCES, options=AS_WRITTEN | {"keywords": keywords})
    assert (made["options"]["normalizer"], made["omitted_options"]) == ("none", ["keywords"])
    jobs = [run(team, "a", 1), run(team, "b", 2, options={"extra_metrics": ["cer"]})]
    assert [job["result"]["metrics"]["errors"] for job in jobs] == [41, 42]
    assert jobs[0]["omitted_options"] == ["keywords"]
    assert run(team, "c", 3, options={"normalizer": "lower"})["result"]["metrics"]["errors"] == 3
    assert rows(board(team)) == [("a", 41), ("b", 42), ("c", 43)]
    assert team.add_dataset(references=REFERENCES)["options"] == made["options"]
    assert team.call("PATCH", calls(team), {"options": {"normalizer": "lower"}})["visibility"] == "team"
    assert rows(board(team)) == [("a", 1), ("b", 2), ("c", 3)]
    assert team.refused("PATCH", calls(team), {"options": {"units": "word"}})["code"] == "unknown_option"
    assert not team.call("PATCH", calls(team), {"options": {}})["has_rules"]


def test_the_trend_of_a_new_version_fills_when_asked(team, three):
    run(team, "a", 3)
    team.add_dataset(references=CORRECTED)
    board(team)
    assert team.get(f"{calls(team)}/trend", system="a")["unscored"] == 1
    assert rows(team.get(f"{calls(team)}/trend", system="a", fill=True, wait=60)) == [("a", 4), ("a", 2)]


def test_a_reader_compares_and_gates_across_versions_and_rules(team, three):
    team.add_dataset(references=CORRECTED)
    reader, candidate = team.as_role("reader"), run(team, "new", 5, options=AS_WRITTEN)
    comparison = reader.compare(three[2], candidate)
    (stand_in,) = comparison["derived"]
    assert (comparison["baseline"], comparison["result"]["baseline"]["errors"]) == (three[2]["id"], 47)
    assert stand_in["notice"] in comparison["result"]["warnings"]
    assert ids(team.pages("/v1/comparisons", job=three[2]["id"])) == [comparison["id"]]
    gate = reader.call("POST", f"/v1/jobs/{candidate['id']}/gate?wait=60", {"baseline": three[2]["id"]})
    assert (gate["passed"], gate["derived"], stand_in["notice"] in gate["summary"]) == (
        True,
        [stand_in],
        True,
    )
    assert ids(derived(team)) == [stand_in["job"]]


def test_a_comparison_waits_for_its_derived_job(start):
    service = start(scoring=False, repairing=False)
    team, dispatcher = service.new_team(), service.backend.dispatcher
    old, new = (
        team.call("POST", "/v1/jobs", {"reference": "A b", "hypothesis": "a b", "options": options}, 202)
        for options in ({}, AS_WRITTEN)
    )
    dispatcher.run_pending()
    path = (
        "/v1/comparisons/"
        + team.call("POST", "/v1/comparisons", {"baseline": old["id"], "candidate": new["id"]}, 202)["id"]
    )
    # The derived job is being scored by another worker when the comparison is taken up.
    scoring = dispatcher.queue.get_nowait()
    dispatcher.run_pending()
    assert team.get(path)["status"] == "queued"
    dispatcher.runner.run(scoring)
    repair(service.backend)
    dispatcher.run_pending()
    assert team.get(path)["result"]["baseline"]["errors"] == 1


def test_a_derived_job_follows_its_original(team, other, three):
    team.add_dataset(references=CORRECTED)
    team.call("PATCH", calls(team), SHARED)
    assert (rows(board(other, team)), derived(team)) == ([], [])
    original = f"/v1/jobs/{three[0]['id']}"
    team.call("PATCH", original, SHARED)
    (row,) = board(other, team)["items"]
    path = f"/v1/jobs/{row['job']}"
    assert (other.get(path)["team"], other.get(path)["submitted_by"]) == (team.name, None)
    assert outcome(team.refused("PATCH", path, PRIVATE)) == (409, "job_is_derived")
    team.call("PATCH", original, {"system": "renamed", "checkpoint": "900"})
    assert [(row["system"], row["checkpoint"]) for row in board(other, team)["items"]] == [("renamed", "900")]
    team.call("PATCH", original, PRIVATE)
    assert (other.refused("GET", path)["status"], derived(other, team)) == (404, [])
    team.call("DELETE", original, status=204)
    assert team.refused("GET", path)["status"] == 404


def test_a_teams_own_words_never_reach_the_readers_of_a_baseline(team, other, three):
    team.call("PATCH", calls(team), SHARED)
    team.call("PATCH", f"/v1/jobs/{three[2]['id']}", SHARED)
    candidate = run(other, "ours", 0, f"{team.name}/calls", options={"replacements": {"grey": "swordfish"}})
    comparison = other.compare(three[2], candidate)
    path = f"/v1/jobs/{comparison['derived'][0]['job']}"
    team.call("PATCH", f"/v1/jobs/{three[2]['id']}", {"name": "still shared"})
    assert (other.get(path)["visibility"], team.refused("GET", path)["status"]) == ("team", 404)
    assert "swordfish" not in team.send("GET", "/v1/jobs?derived=true").text
    team.call("PATCH", f"/v1/jobs/{three[2]['id']}", PRIVATE)
    assert (other.refused("GET", path)["status"], other.pages("/v1/comparisons")) == (404, [])


def test_the_owner_of_a_dataset_keeps_nothing_derived_from_a_job_that_turns_private_with_it(team, other):
    name = team.add_dataset(references=REFERENCES, **SHARED)["id"]
    own = run(team, "ours", 0, options={"replacements": {"grey": "gray"}})
    team.compare(run(other, "theirs", 1, name, **SHARED), own)
    team.call("PATCH", calls(team), PRIVATE)
    assert (derived(team), team.pages("/v1/comparisons")) == ([], [])


def test_once_a_dataset_is_private_other_teams_cannot_use_it_or_hold_it(team, other):
    name = team.add_dataset(references=REFERENCES, **SHARED)["id"]
    theirs, as_written = run(other, "theirs", 1, name), run(other, "more", 2, name, options=AS_WRITTEN)
    team.add_dataset(references=CORRECTED)
    assert len(board(other, team)["items"]) == 2
    assert outcome(team.refused("DELETE", calls(team))) == (409, "dataset_in_use")
    path, pair = f"/v1/jobs/{theirs['id']}", {"baseline": theirs["id"], "candidate": as_written["id"]}

    def assert_no_new_use():
        assert outcome(other.refused("POST", f"{path}/rescore")) == (404, "not_found")
        assert other.refused("PATCH", path, SHARED)["code"] == "dataset_not_shared"
        assert other.refused("POST", "/v1/comparisons", pair)["code"] == "different_signatures"
        assert ids(other.pages("/v1/jobs", team=other.name, derived=True)) == ids([as_written, theirs])
        assert other.get(f"{path}/utterances")["total"] == 40

    team.call("PATCH", calls(team), PRIVATE)
    assert_no_new_use()
    team.call("DELETE", calls(team), status=204)
    assert_no_new_use()
    other.add_dataset(references=REFERENCES)
    assert rescore(other, theirs, dataset="calls")["dataset"] == f"{other.name}/calls@1"


def test_derived_jobs_do_not_hold_a_version(team, three):
    team.add_dataset(references=CORRECTED)
    board(team)
    team.call("DELETE", f"{calls(team)}@2", status=204)
    assert (derived(team), [row["job"] for row in board(team)["items"]]) == ([], ids(three))


def test_retention_takes_derived_jobs_with_their_originals(team, three):
    team.add_dataset(references=CORRECTED)
    board(team)
    backend = team.service.backend
    with backend.database.write() as session:
        long_ago = utc_now() - timedelta(days=31)
        session.execute(update(Job).where(Job.id == three[1]["id"]).values(finished_at=long_ago))
    remove_expired(backend.database, backend.settings.model_copy(update={"retention_days": 30}))
    assert {job["derived_from"] for job in derived(team)} == {three[0]["id"], three[2]["id"]}


def test_a_baseline_that_the_first_release_stored_still_gets_a_judgement(tmp_path):
    sample = SAMPLES / "schema-0001-blocks-1.sqlite.gz"
    (tmp_path / "werdict.sqlite").write_bytes(gzip.decompress(sample.read_bytes()))
    with running_backend(tmp_path) as backend:
        team = Service(backend).caller("asr", "writer")
        with backend.database.read() as session:
            baseline = session.scalars(select(Job.id).filter_by(utterances=4, error_rate=0)).one()
        stored = team.get(f"/v1/jobs/{baseline}")
        said = [
            {"id": each["id"], "hypothesis": each["hypothesis"]}
            for each in team.pages(f"/v1/jobs/{baseline}/utterances")
        ]
        for options in ({}, {"normalizer": "lower"}):
            job = team.score(dataset="samples@1", utterances=said, options=options)
            rules = {"baseline": baseline, "max_regression": "0.5%", "not_significantly_worse": True}
            gate = team.call("POST", f"/v1/jobs/{job['id']}/gate?wait=60", rules)
            assert gate["passed"], gate
            assert bool(gate["derived"]) == (job["result"]["signature"] != stored["result"]["signature"])
        assert (stored["options"]["normalizer"], team.get(f"/v1/jobs/{baseline}")) == ("standard", stored)


SENTENCES = [
    "the doctor opened every window in the ward",
    "please close it before winter comes again",
    "nobody bought any coffee at the market",
    "good morning and welcome to our garden",
]


@pytest.mark.parametrize("rows_kept", [(0, 1, 3), (0, 2, 1, 3), (0, 1, 2, None, 3)])
def test_a_run_is_not_ranked_once_the_references_have_moved_to_other_ids(team, rows_kept):
    team.add_dataset(references=SENTENCES)
    job = team.score_on("calls", SENTENCES, system="a")
    team.add_dataset(references=["something else" if row is None else SENTENCES[row] for row in rows_kept])
    found = board(team)
    assert found["items"] == []
    assert "reordered or renumbered" in found["unranked"][0]["reason"]
    body = {"dataset": "calls", "ignore_extra_hypotheses": True}
    assert team.refused("POST", f"/v1/jobs/{job['id']}/rescore", body)["code"] == "references_disagree"


def test_references_that_had_changed_places_can_be_put_right(team):
    team.add_dataset(references=[*SENTENCES[::-1], "yes", "no"])
    team.score_on("calls", [*SENTENCES, "yes", "no"], system="a")
    team.add_dataset(references=[*SENTENCES, "no", "yes"])
    assert rows(board(team)) == [("a", 2)]


def add_labelled(team, speakers, accents, references=REFERENCES):
    utterances = [
        {"id": f"u{row}", "reference": text, "speaker": f"s{row % speakers}", "recording": f"r{row // 20}"}
        | {"metadata": {"accent": accents[row % 2]}}
        for row, text in enumerate(references)
    ]
    team.call("POST", "/v1/datasets", {"name": "calls", "utterances": utterances}, 201)


@pytest.mark.parametrize(("own_speakers", "cpwer"), [(True, 1.0), (False, 0)])
def test_a_derived_job_has_the_speakers_that_its_system_gave_and_no_others(team, own_speakers, cpwer):
    add_labelled(team, 4, "ab")
    said = [
        {"id": f"u{row}", "hypothesis": text} | ({"speaker": "x"} if own_speakers else {})
        for row, text in enumerate(REFERENCES)
    ]
    team.score(dataset="calls", utterances=said, system="a")
    add_labelled(team, 2, "ab")
    assert board(team, metric="cpwer")["items"][0]["value"] == cpwer


def test_labels_that_a_version_changes_or_drops_are_those_of_its_derived_jobs(team):
    add_labelled(team, 4, "ab")
    baseline = run(team, "a", 3)
    add_labelled(team, 8, "cd")
    gate = {"baseline": baseline["id"], "by": "accent", "max_regression": 0}
    judged = team.call("POST", f"/v1/jobs/{run(team, 'b', 3)['id']}/gate?wait=60", gate)
    assert judged["passed"]
    assert [each["original"] for each in judged["derived"]] == [baseline["id"]]
    team.add_dataset(references=REFERENCES, drop_labels=True)
    assert [row["sampling"]["unit"] for row in board(team)["items"]] == ["utterance"] * 2


def test_runs_keep_their_own_keywords_on_a_new_version(team):
    team.add_dataset(references=REFERENCES)
    run(team, "a", 12, options={"keywords": ["pink"]})
    team.add_dataset(references=CORRECTED)
    assert [row["value"] for row in board(team, metric="keyword_recall")["items"]] == [28 / 35]


def test_a_board_never_scores_another_teams_run_with_private_replacements(team, other):
    team.add_dataset(references=REFERENCES, **SHARED)
    rescore(team, run(team, "a", 1), **SHARED)
    run(other, "b", 2, f"{team.name}/calls", options={"replacements": {"codename": "pink"}})
    assert rows(board(other, team)) == [("a", 1), ("b", 2)]
    assert "codename" not in str(derived(team))
    team.send("PATCH", calls(team), PRIVATE)


def test_a_board_says_whose_metric_is_undefined_and_claims_no_tie_without_a_test(team, three):
    found = board(team, metric="punctuation_precision")
    assert (found["items"], {run["system"] for run in found["unranked"]}) == ([], {"a", "b", "c"})
    assert [row["tied_with_best"] for row in board(team, metric="bleu")["items"]] == [True, False, False]
    report = team.send("GET", f"{calls(team)}/leaderboard/export?format=html&metric=bleu").text
    assert "This metric has no test" in report


def test_a_checkpoint_may_be_sent_as_a_number(team):
    job = team.score(checkpoint=900)
    changed = team.call("PATCH", f"/v1/jobs/{job['id']}", {"checkpoint": 1000})
    assert (job["checkpoint"], changed["checkpoint"]) == ("900", "1000")


def test_a_suite_judges_the_latest_run_although_it_lists_an_earlier_version(team):
    team.add_dataset(references=REFERENCES)
    team.call("POST", "/v1/suites", {"name": "release", "datasets": ["calls@1"]}, 201)
    run(team, "a", 0)
    team.add_dataset(references=CORRECTED)
    run(team, "a", 20)
    suite, gate = f"/v1/suites/{team.name}/release", {"candidate": {"system": "a"}, "max_error_rate": 0.1}
    assert not team.call("POST", f"{suite}/gate?wait=60", gate)["passed"]
    assert team.get(f"{suite}/leaderboard", wait=60)["items"][0]["average"] == 20 / 160


def test_a_run_that_is_rescored_under_another_name_does_not_agree_with_itself(team):
    team.add_dataset(references=REFERENCES)
    rescore(team, run(team, "a", 3), system="b")
    assert team.get(f"{calls(team)}/suspects", wait=60)["items"] == []


def test_an_unknown_field_inside_a_list_is_named(team):
    team.add_dataset()
    body = {"utterances": [{"id": "u0", "reference": "a", "speaker": "ann"}]}
    assert team.refused("POST", f"{calls(team)}/corrections", body)["field"] == "utterances.0.speaker"


@pytest.mark.parametrize("earlier", [{}, {"keywords": ["red"]}])
@pytest.mark.parametrize("baseline", [None, {"system": "b"}])
def test_a_suites_gate_goes_by_each_datasets_present_keywords(team, earlier, baseline):
    team.add_dataset(references=REFERENCES, options=earlier)
    team.call("POST", "/v1/suites", {"name": "release", "datasets": ["calls"]}, 201)
    run(team, "a", 20)
    run(team, "b", 20)
    team.call("PATCH", calls(team), {"options": {"keywords": ["pink"]}})
    gate = {"candidate": {"system": "a"}, "baseline": baseline, "metric": "keyword_recall", "min_value": 0.9}
    judged = team.call("POST", f"/v1/suites/{team.name}/release/gate?wait=60", gate)
    assert not judged["passed"]
    assert "50.00%" in judged["summary"]
