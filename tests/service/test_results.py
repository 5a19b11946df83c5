import csv
import io
import json
from urllib.parse import quote

import pytest

from tests.service.callers import ids, outcome
from werdict_service.operations import results

UTTERANCES = [
    {"id": "a", "reference": "one two three", "hypothesis": "one two three", "speaker": "ann"},
    {"id": "/audio//b ?.wav", "reference": "Call Acme now", "hypothesis": "call acne", "speaker": "bob"},
    {"id": "c", "reference": "=sum", "hypothesis": "some", "speaker": "bob", "metadata": {"noise": "high"}},
]
A, B, C = ids(UTTERANCES)


@pytest.fixture(scope="module")
def scored(service):
    team = service.new_team()
    options = {"keywords": ["acme"], "vocabulary": ["one"], "concepts": {"n": ["one"]}, "domain": "medical"}
    job = team.score(utterances=UTTERANCES, options=options | {"extra_metrics": ["cer", "chrf"]})
    return team.as_role("reader"), f"/v1/jobs/{job['id']}"


def test_utterances_come_with_their_alignments(scored):
    reader, job = scored
    listed = reader.pages(f"{job}/utterances", limit=2)
    assert [(item["id"], item["reference"]) for item in listed] == [
        (u["id"], u["reference"]) for u in UTTERANCES
    ]
    assert [(step["op"], step["reference"], step["hypothesis"]) for step in listed[1]["alignment"]] == [
        ("hit", "call", "call"),
        ("deletion", "acme", None),
        ("substitution", "now", "acne"),
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"sort": "errors"}, [B, C, A]),
        ({"sort": "error_rate", "error": "any"}, [C, B]),
        ({"reverse": "true"}, [C, B, A]),
        ({"by": "speaker", "value": "bob"}, [B, C]),
        ({"word": "acme", "error": "deletion"}, [B]),
        ({"id": "absent"}, []),
    ],
)
def test_utterances_are_sorted_and_filtered(scored, query, expected):
    reader, job = scored
    assert ids(reader.pages(f"{job}/utterances", limit=1, **query)) == expected
    assert reader.get(f"{job}/utterances", limit=1, **query)["total"] == len(expected)


def test_one_utterance_by_any_id_and_a_window_on_it(scored):
    reader, job = scored
    whole = reader.get(f"{job}/utterances/{quote(B, safe='')}")
    window = reader.get(f"{job}/utterances/{quote(B, safe='')}", alignment_start=1, alignment_limit=1)
    assert (whole["id"], window["alignment_length"], window["alignment"]) == (B, 3, whole["alignment"][1:2])
    assert outcome(reader.refused("GET", f"{job}/utterances/absent")) == (404, "not_found")


def test_a_page_of_long_alignments_ends_early_and_loses_nothing(scored, monkeypatch):
    reader, job = scored
    monkeypatch.setattr(results, "MAX_STEPS_A_PAGE", 2)
    assert ids(reader.get(f"{job}/utterances")["items"]) == [A]
    assert ids(reader.pages(f"{job}/utterances")) == [A, B, C]
    assert ids(reader.get(f"{job}/utterances", alignment_limit=0)["items"]) == [A, B, C]


def test_errors(scored):
    reader, job = scored
    assert len(reader.get(f"{job}/errors")["substitutions"]) == 2
    assert len(reader.get(f"{job}/errors", limit=1)["substitutions"]) == 1


def test_slices_are_paged_and_name_their_keys(scored):
    reader, job = scored
    slices = reader.pages(f"{job}/slices", by="speaker", limit=1)
    assert {each["value"]: each["metrics"]["errors"] for each in slices} == {"ann": 0, "bob": 3}
    assert {"speaker", "noise", "length"} <= set(reader.get(f"{job}/slices")["keys"])
    assert outcome(reader.refused("GET", f"{job}/slices?by=accent")) == (422, "unknown_slice_key")


def test_exports_are_streamed_as_downloads(scored):
    reader, job = scored
    files = {
        format: reader.send("GET", f"{job}/export?format={format}")
        for format in ("csv", "jsonl", "json", "txt")
    }
    for reply in files.values():
        assert "Content-Length" not in reply.headers
        assert reply.headers["Content-Disposition"].startswith("attachment")
    assert ids(csv.DictReader(io.StringIO(files["csv"].data.decode("utf-8-sig")))) == [A, B, C]
    assert [json.loads(line) for line in files["jsonl"].text.splitlines()] == reader.pages(
        f"{job}/utterances"
    )
    assert files["json"].json["metrics"] == reader.get(job)["result"]["metrics"]
    assert outcome(reader.refused("GET", f"{job}/export?format=pdf")) == (422, "invalid_field")


def test_a_job_without_speakers_is_sliced_by_what_it_has(team):
    assert team.get(f"/v1/jobs/{team.score('a b', 'a')['id']}/slices")["by"] == "length"
