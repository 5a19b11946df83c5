import pickle
import tracemalloc
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import werdict
from tests.prerequisites import ROOT
from werdict.formats import ReadSettings
from werdict.statistics.gate_rules import GateRules
from werdict_client import APIError, InvalidInputError, arguments
from werdict_service.schemas.results import ExportQuery

REFERENCE = ROOT / "examples" / "reference.txt"


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, iter])
def test_columns_score_as_in_the_library(client, kind):
    sides = ["a b c", "D e"], ["a c", "d e f"]
    options = werdict.Options(keep_case=True)
    job = client.score(*map(kind, sides), options=options)
    assert job["result"] == werdict.score(*sides, options=options).to_dict()


@pytest.mark.parametrize(
    ("sides", "message"),
    [
        ((["a", "b"], ["a", None]), "Row 1 of the hypothesis"),
        ((pd.Series([np.nan, "b"]), ["a", "b"]), "Row 0 of the reference"),
        ((["a", "b"], ["a"]), "2 references and 1 hypotheses"),
        (({"id": "a"}, {"id": "a"}), "dict"),
        ((pd.DataFrame({"a": ["b"]}), ["b"]), "DataFrame"),
        (("ref.txt", "hyp.txt"), "looks like a file"),
        ((REFERENCE, "some words"), "in one way"),
    ],
)
def test_input_that_would_be_misread_is_refused(client, sides, message):
    with pytest.raises(InvalidInputError, match=message):
        client.score(*sides)


def test_a_missing_value_in_records_is_not_sent_as_a_word(client):
    with pytest.raises(InvalidInputError, match=r"Row 1 .*hypothesis"):
        client.score(
            utterances=[{"reference": "a", "hypothesis": "a"}, {"reference": "a", "hypothesis": np.nan}]
        )


def test_a_refusal_carries_its_problem_document(client, tmp_path):
    (tmp_path / "twice.txt").write_text("ana-01 good\nana-01 morning\n")
    with pytest.raises(APIError) as refusal:
        client.score(REFERENCE, tmp_path / "twice.txt")
    error = pickle.loads(pickle.dumps(refusal.value))
    assert (error.status, error.code) == (422, error.problem["code"])
    assert "ana-01" in error.problem["detail"]
    assert error.problem["remedy"] in str(error)


def test_lists_run_over_their_pages(client):
    rows = [{"id": f"a/{n}", "reference": "a", "hypothesis": "b", "speaker": f"s{n}"} for n in range(650)]
    job = client.score(utterances=iter(rows))["id"]
    assert [item["id"] for item in client.utterances(job)] == [row["id"] for row in rows]
    assert [len(list(client.utterances(job, limit=limit))) for limit in (0, 1, 100, 101)] == [0, 1, 100, 101]
    assert len({item["value"] for item in client.slices(job)["items"]}) == 650
    assert b"".join(client.export(job, "jsonl")).count(b"\n") == 650


def test_an_upload_is_streamed(client, tmp_path):
    size = 20_000_000
    (tmp_path / "large.txt").write_bytes(b"a" * size)
    client.me()
    tracemalloc.start()
    try:
        with pytest.raises(APIError, match="absent"):
            client.submit(hypothesis=tmp_path / "large.txt", dataset="absent")
        assert tracemalloc.get_traced_memory()[1] < size / 4
    finally:
        tracemalloc.stop()


def test_the_same_folder_under_the_same_key_is_one_job(client, tmp_path):
    for name in ("a.txt", 'b "é".txt'):
        (tmp_path / name).write_text("some words")
    first = client.score(tmp_path, tmp_path, idempotency_key="run-1")
    Path(tmp_path / "a.txt").write_text("some words")
    assert client.submit(tmp_path, tmp_path, idempotency_key="run-1")["id"] == first["id"]
    assert [item["id"] for item in client.utterances(first["id"])] == ["a", 'b "é"']


def test_datasets_and_comparisons(client):
    assert client.create_dataset("set", ["a b", "c d"])["version"] == 1
    assert client.create_dataset("set", ["a b", "c e"])["version"] == 2
    assert [item["reference"] for item in client.references("set@1")] == ["a b", "c d"]
    jobs = [client.submit(hypothesis=[text, "c e"], dataset="set")["id"] for text in ("a x", "a b")]
    comparison = client.compare(*jobs)
    assert comparison["result"]["difference"] == -0.25
    assert [found["id"] for found in client.comparisons(job=jobs[0])] == [comparison["id"]]
    client.delete_comparison(comparison["id"])
    assert list(client.comparisons()) == []
    with pytest.raises(APIError) as refusal:
        client.cancel(jobs[0])
    assert refusal.value.status == 409


def test_the_clients_arguments_are_the_servers():
    assert set(arguments.ReadSettings.__annotations__) == set(ReadSettings.model_fields)
    assert get_args(arguments.ExportFormat) == get_args(ExportQuery.model_fields["format"].annotation)
    assert set(arguments.GateRules.__annotations__) == set(GateRules.model_fields)
