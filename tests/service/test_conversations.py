"""Conversations through the service, where a job is stored and cut into parts."""

import json
from functools import partial

import pytest

from tests.conversations.scenes import seglst
from tests.nist.sctk import score_files
from tests.service.callers import file, succeeded
from werdict.alignment import rows
from werdict.model import provenance
from werdict.scoring.partition import cut
from werdict_store import submission

SAID = [("Ann", 0, 4, "How are you today?"), ("Bo", 1, 3, "Fine, thanks.")]
HEARD = [("x", 0, 1, "how"), ("y", 1, 2, "fine"), ("x", 2, 3, "are who today"), ("x", 3, 4, "thanks")]
ALONE = [("Ann", 0, 1, "good night")]


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(submission, "cut", partial(cut, part_cost=1))


def uploads(files):
    return {
        role: file(text, name)
        for role, (name, text) in zip(("reference", "hypothesis"), files.items(), strict=True)
    }


def test_parts_with_and_without_overlap_or_speakers_give_the_librarys_result(team, small_parts):
    files = {"r.json": seglst(ALONE, SAID, ALONE), "h.json": seglst([(None, 0, 1, "good")], HEARD)}
    options = {"extra_metrics": ["tcpwer", "tcorcwer", "wder"], "collar": 2}
    job = team.score_files(**uploads(files), options=json.dumps(options))
    expected = score_files(*({name: text} for name, text in files.items()), **options)
    assert job["result"] == expected.to_dict()
    assert (job["result"]["metrics"]["errors"], job["result"]["speakers"]["errors"]) == (4, 6)
    assert (
        team.call("GET", f"/v1/jobs/{job['id']}/utterances/r1")["alignment"]
        == expected.utterances[1].to_dict()["alignment"]
    )
    slices = team.call("GET", f"/v1/jobs/{job['id']}/slices?by=speaker&metric=wder")
    assert slices["items"] == expected.slices("speaker", metric="wder")["items"]


def test_a_ctms_words_are_shown_where_they_were_dealt_and_kept_as_they_were_sent(team, small_parts):
    words = "".join(
        f"m 1 {at / 2} 0.4 {word}\n" for at, word in enumerate(["how", "fine", "are", "thanks", "you"])
    )
    job = team.score_files(
        **uploads({"r.stm": "m 1 A 0 4 how are you\nm 1 B 1 3 fine thanks\n", "h.ctm": words})
    )
    listed = team.call("GET", f"/v1/jobs/{job['id']}/utterances?sort=position")["items"]
    assert ([one["hypothesis"] for one in listed], job["result"]["metrics"]["errors"]) == (
        ["how are you", "fine thanks"],
        0,
    )
    again = team.call("POST", f"/v1/jobs/{job['id']}/rescore?wait=60", {"options": {"normalizer": "sclite"}})
    assert succeeded(again)["result"]["metrics"]["errors"] == 4


def test_input_without_times_is_refused_at_submission(team):
    body = {"reference": "a", "hypothesis": "a", "options": {"extra_metrics": ["tcorcwer"]}}
    assert team.call("POST", "/v1/jobs", body, 422)["code"] == "no_times"


@pytest.mark.parametrize("on_dataset", [False, True])
def test_a_job_from_before_overlap_counted_is_scored_again(team, monkeypatch, on_dataset):
    if on_dataset:
        team.call(
            "POST",
            "/v1/datasets",
            status=201,
            data={"name": "talk", "reference": file(seglst(SAID), "r.json")},
        )

    def score(system):
        reference = {"dataset": "talk"} if on_dataset else {"reference": file(seglst(SAID), "r.json")}
        return team.score_files(
            **reference,
            hypothesis=file(seglst(HEARD), "h.json"),
            system=system,
            options='{"normalizer": "standard"}',
        )

    with monkeypatch.context() as earlier:
        for module in (provenance, rows):
            earlier.setattr(module, "overlapping_rows", lambda *_: {})
        old = score("old")
    new = score("new")
    assert old["result"]["metrics"]["errors"] > new["result"]["metrics"]["errors"]
    assert team.compare(old, new)["result"]["difference"] == 0
    if on_dataset:
        board = team.call("GET", f"/v1/datasets/{team.name}/talk/leaderboard?wait=60")
        assert [item["error_rate"] for item in board["items"]] == [1 / 6] * 2
