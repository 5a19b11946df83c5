"""Versions, suspects, reviews and corrections."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.callers import calls, file, outcome

SHARED = {"visibility": "organization"}
WRONG = ["The cat sat on the mat, by the floor.", "We met in Paris.", "Nothing is wrong here."]
HEARD = ["the bat sat on the mat by the door", "we met in paris today", "nothing is wrong here"]


def texts(team, version=""):
    return [each["reference"] for each in team.pages(f"{calls(team)}{version}/utterances")]


def correct(team, version="", **given):
    utterances = [{"id": name, "reference": text, "note": "heard again"} for name, text in given.items()]
    return team.send("POST", f"{calls(team)}{version}/corrections", {"utterances": utterances})


def suspects(caller, owner=None):
    return caller.pages(f"{calls(owner or caller)}/suspects", wait=60, limit=2)


def decide(team, suspect, accept=True, **body):
    body |= {"id": suspect["id"], "place": suspect["place"]} | (
        {"reference": suspect["suggestion"]} if accept else {}
    )
    return team.send("POST", f"{calls(team)}/reviews", body)


@pytest.fixture
def labelled(team):
    utterances = [
        {"id": f"u{row}", "reference": f"text {row}", "speaker": f"s{row % 3}", "recording": "call"}
        | {"start": row, "end": row + 1, "audio": "call.wav", "metadata": {"noise": row}}
        for row in range(12)
    ]
    team.call("POST", "/v1/datasets", {"name": "calls", "utterances": utterances}, 201)
    return team.pages(f"{calls(team)}/utterances")


@pytest.fixture
def doubted(team):
    team.add_dataset(references=WRONG)
    yield [team.score_on("calls", HEARD, system=system) for system in "ab"]
    team.call("PATCH", calls(team), {"visibility": "team"})


def test_corrections_make_the_next_version_and_keep_all_else(team, labelled):
    made = correct(team, u1="mended", u2="text 2").json
    assert (made["version"], "unchanged" in made) == (2, False)
    assert team.pages(f"{calls(team)}/utterances") == [
        labelled[0],
        labelled[1] | {"reference": "mended"},
        *labelled[2:],
    ]
    assert correct(team, u1="mended").json["unchanged"]
    (change,) = team.pages(f"{calls(team)}/changes")
    note = {"version": 2, "by": f"Key {team.key[:10]}", "note": "heard again"}
    assert change == {"id": "u1", "before": "text 1", "after": "mended", "labels": [], "notes": [note]}
    assert outcome(correct(team, absent="a").json) == (422, "unknown_utterance")
    assert correct(team, u1="a\0").status_code == 422


def test_corrections_keep_the_times_and_speakers_of_words(team):
    cues = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>good mourning\n\n"
    cues += "00:03.000 --> 00:04.000\n<v Bob>hello there\n"
    team.call("POST", "/v1/datasets", data={"name": "calls", "reference": file(cues, "a.vtt")}, status=201)
    assert correct(team, **{"1": "good morning all hello there"}).status_code == 201
    job = team.score(None, "good morning all hello there", dataset="calls")
    (utterance,) = team.pages(f"/v1/jobs/{job['id']}/utterances")
    assert [step["start"] for step in utterance["alignment"]] == [1, 1, 1, 3, 3]
    assert json.loads(team.send("GET", f"/v1/jobs/{job['id']}/export?format=jsonl").text) == utterance


def test_two_people_do_not_undo_each_others_corrections(team, labelled):
    with ThreadPoolExecutor(4) as pool:
        made = pool.map(lambda row: correct(team, "@1", **{f"u{row}": "mended"}).json["version"], range(4))
    assert (sorted(made), texts(team)[:5]) == ([2, 3, 4, 5], ["mended"] * 4 + ["text 4"])
    assert outcome(correct(team, "@1", u0="otherwise").json) == (409, "changed_meanwhile")
    assert team.get(f"{calls(team)}/changes", since=1)["total"] == 4


def test_labels_that_a_new_version_lacks_carry_over_by_id(team, labelled):
    def upload(*changed, **fields):
        lines = "".join(f"u{row} {'mended' if row in changed else f'text {row}'}\n" for row in range(12))
        return team.call(
            "POST", "/v1/datasets", data={"name": "calls", "reference": file(lines), **fields}, status=201
        )

    assert upload()["unchanged"]
    assert "speakers" in upload(0)["notices"][0]
    assert team.pages(f"{calls(team)}/utterances") == [labelled[0] | {"reference": "mended"}, *labelled[1:]]
    upload(0, drop_labels="true")
    assert team.pages(f"{calls(team)}/utterances")[0] == {"id": "u0", "reference": "mended"}
    assert "speakers" in team.pages(f"{calls(team)}/changes")[0]["labels"]


@pytest.mark.parametrize("count", [5, 8])
def test_a_few_corrected_lines_are_not_taken_for_a_whole_version(team, labelled, count):
    def form(**fields):
        return {"reference": file("".join(f"u{row} mended\n" for row in range(count))), **fields}

    refusal = team.refused("POST", "/v1/datasets", data=form(name="calls"))
    assert (refusal["code"], "corrections" in refusal["remedy"]) == ("fewer_utterances", True)
    assert (
        team.call("POST", f"{calls(team)}/corrections", data=form(note="typos"), status=201)["utterances"]
        == 12
    )
    assert texts(team)[count - 1 : count + 1] == ["mended", f"text {count}"]
    meant = team.call("POST", "/v1/datasets", data=form(name="calls", allow_fewer="true"), status=201)
    assert meant["utterances"] == count


def test_an_unchanged_upload_says_so_and_keeps_its_description(team):
    team.add_dataset()
    again = team.add_dataset(description="checked")
    assert (again["version"], again["unchanged"], "new description" in again["notices"][0]) == (1, True, True)
    assert team.get(calls(team))["description"] == "checked"


@pytest.mark.parametrize(("now", "asked"), [("team", "organization"), ("organization", "team")])
def test_an_upload_never_changes_who_may_read_a_dataset(team, now, asked):
    team.add_dataset(visibility=now)
    body = {"name": "calls", "utterances": [{"id": f"u{row}", "reference": "a"} for row in range(2)]}
    assert outcome(team.refused("POST", "/v1/datasets", body | {"visibility": asked})) == (
        409,
        "sharing_is_separate",
    )
    assert (team.get(calls(team))["version"], team.get(calls(team))["visibility"]) == (1, now)
    team.call("PATCH", calls(team), {"visibility": "team"})


def test_the_checkpoints_of_one_system_are_one_witness(team):
    team.add_dataset(references=WRONG)
    for checkpoint in "123":
        team.score_on("calls", HEARD, system="a", checkpoint=checkpoint)
    assert suspects(team) == []
    team.score_on("calls", HEARD, system="b")
    assert [sorted(each["systems"]) for each in suspects(team)] == [["a", "b"]] * 3


def test_reviews_last_and_become_a_version_whose_board_fills(team, doubted):
    colleague = team.as_role("writer")
    door, bat, today = sorted(suspects(team), key=lambda each: (each["id"], -each["span"][0]))
    assert door["suggestion"] == "The cat sat on the mat, by the door."
    accepted = decide(team, door, note="plainly").json
    assert decide(team, door, note="plainly").json == accepted
    assert outcome(decide(colleague, door, accept=False).json) == (409, "already_decided")
    assert outcome(decide(colleague, bat | {"suggestion": "All new."}).json) == (409, "already_decided")
    undone = decide(colleague, bat, accept=False).json
    team.call("DELETE", f"{calls(team)}/reviews/{undone['id']}", status=204)
    assert [decide(colleague, bat).status_code, decide(colleague, today, accept=False).status_code] == [
        201,
        201,
    ]
    assert [each["review"]["decision"] for each in suspects(team)] == ["accepted"] * 2
    correct(team, u2="Changed meanwhile.")
    assert team.call("POST", f"{calls(team)}/reviews/publish", {}, 201)["version"] == 3
    assert texts(team) == ["The bat sat on the mat, by the door.", WRONG[1], "Changed meanwhile."]
    assert [note["note"] for note in team.pages(f"{calls(team)}/changes")[0]["notes"]] == ["plainly", None]
    assert [each["id"] for each in suspects(team)] == ["u2"]
    assert [each["decision"] for each in team.pages(f"{calls(team)}/reviews")] == ["dismissed"]


def test_an_accepted_change_does_not_overwrite_a_later_correction(team, doubted):
    decide(team, next(each for each in suspects(team) if each["id"] == "u1"))
    correct(team, u1="We met in Rome.")
    assert outcome(team.refused("POST", f"{calls(team)}/reviews/publish", {})) == (409, "changed_meanwhile")


def test_suspects_come_only_from_jobs_that_the_caller_may_read_now(team, other, doubted):
    team.call("PATCH", calls(team), SHARED)
    paths = [f"/v1/jobs/{job['id']}" for job in doubted]
    decide(team, suspects(team)[0], note="swordfish")
    assert suspects(other, team) == []
    for path in paths:
        team.call("PATCH", path, SHARED)
    assert [each["review"] for each in suspects(other, team)] == [None] * 3
    team.call("PATCH", paths[0], {"visibility": "team"})
    assert suspects(other, team) == []
    team.call("DELETE", paths[0], status=204)
    assert suspects(team) == []


def test_a_suspect_in_a_whole_recording_names_its_segment_of_the_stm(team):
    stm = "call A ann 0 2 good mourning all\ncall A bob 2 4 hello their friend\n"
    team.call("POST", "/v1/datasets", data={"name": "calls", "reference": file(stm, "r.stm")}, status=201)
    for system in "ab":
        team.score_files(
            dataset="calls", hypothesis=file("good morning all hello there friend", "call.txt"), system=system
        )
    found = {each["id"]: (each["suggestion"], each["times"]) for each in suspects(team)}
    assert found == {"ann-000": ("good morning all", [0, 2]), "bob-000": ("hello there friend", [2, 4])}


def test_a_repeated_id_among_many_corrections_is_refused(team, labelled):
    utterances = [{"id": str(row), "reference": "a"} for row in [*range(60_000), 7]]
    problem = team.send("POST", f"{calls(team)}/corrections", {"utterances": utterances}).json
    assert outcome(problem) == (422, "duplicate_id")
    assert "'7'" in problem["detail"]
