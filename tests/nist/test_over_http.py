"""NIST's cases, GLM files, several references and cpWER, through the API and the store."""

import json

import pytest

from tests.harness.backends import running_backend
from tests.nist.test_published import CASES, inputs
from tests.service.callers import Service, file, outcome


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with running_backend(tmp_path_factory.mktemp("service")) as backend:
        yield Service(backend).new_team()


def uploaded(files):
    return [file(content, name) for name, content in files.items()]


def counts(metrics):
    return [metrics[name] for name in ("hits", "substitutions", "deletions", "insertions")]


def test_nists_cases(team, data):
    for case in CASES:
        reference, hypothesis, options = inputs(data / "nist", case)
        form = {"glm": file(options.pop("glm"), "rules.glm")} if "glm" in options else {}
        form |= {
            "reference": uploaded(reference),
            "hypothesis": uploaded(hypothesis),
            "options": json.dumps(options),
        }
        if "exit_code" in case:
            assert team.refused("POST", "/v1/jobs", data=form)["status"] == 422
            continue
        job = team.score_files(**form)
        assert counts(job["result"]["metrics"]) == [case[count] for count in "CSDI"], case["command"]
        assert job["result"]["verified"]
        assert job["result"]["excess_errors"] >= 0
        if by_id := case.get("utterances_CSDI"):
            utterances = team.pages(f"/v1/jobs/{job['id']}/utterances")
            assert {
                one["id"].lower(): " ".join(map(str, counts(one["metrics"]))) for one in utterances
            } == by_id
        team.get(f"/v1/jobs/{job['id']}/errors")


def test_a_bad_rule_file_is_refused_with_its_line(team):
    form = {"reference": file("a"), "hypothesis": file("a"), "glm": file("A => B\nC\n", "rules.glm")}
    problem = team.refused("POST", "/v1/jobs", data=form)
    assert (*outcome(problem), problem["line"]) == (422, "invalid_glm", 2)


def test_the_closest_reference_is_named(team):
    table = "id,reference,reference_2,hypothesis\nu1,a b,a c,a c\n"
    record = {"id": "u1", "references": ["a b", "a c"], "hypothesis": "a c"}
    for job in (team.score(utterances=[record]), team.score_files(pairs=file(table, "pairs.csv"))):
        [utterance] = team.pages(f"/v1/jobs/{job['id']}/utterances")
        assert (utterance["chosen_reference"], utterance["reference"], utterance["metrics"]["errors"]) == (
            1,
            "a c",
            0,
        )


def test_cpwer_and_its_matching(team, data):
    def files(*names):
        return uploaded({name: (data / "meeting" / name).read_bytes() for name in names})

    options = json.dumps({"normalizer": "none", "extra_metrics": ["cpwer"]})
    job = team.score_files(
        reference=files("ref.stm"), hypothesis=files("hyp1.ctm", "hyp2.ctm"), options=options
    )
    assert job["result"]["metrics"]["cpwer"] == 25 / 92
    matching = job["result"]["speakers"]["recordings"][1]["matching"]
    assert [(match["reference"], match["hypothesis"]) for match in matching] == [
        ("Alice", "hyp2"),
        (None, "hyp1"),
    ]
