"""Entities and the metrics of style, from the command and the client to a server and back."""

import pytest

import werdict
from tests.cli.conftest import as_json, run
from werdict_client import APIError, Client

TEXT = "We met Ana Ruiz in Lima."
SPANS = [{"class": "PERSON", "start": 7, "end": 15}, {"class": "GPE", "start": 19, "end": 23}]


@pytest.fixture
def client(team):
    with Client() as client:
        yield client


def test_tagged_files_give_one_result_everywhere(client, data):
    call = data / "long/nlp/4387332"
    sides, tags, extras = (
        (call / "ref.nlp", call / "google.nlp"),
        call / "ref.wer_tag.json",
        ["punctuation", "case"],
    )
    expected = werdict.score_files(*sides, entities=tags, extra_metrics=extras)
    flags = ["--entities", tags, "--extra-metrics", ",".join(extras)]
    job = client.score(*sides, entities=tags, options={"extra_metrics": extras})
    assert job["result"] == as_json("submit", *sides, *flags)["result"] == as_json("score", *sides, *flags)
    assert job["result"] == expected.to_dict() and job["result"]["metrics"]["entity:PERSON"] > 0
    assert client.errors(job["id"]) == expected.error_analysis()
    printed = run("score", *sides, *flags, "--errors").stdout
    assert all(word in printed for word in ("Entities", "PERSON", "Punctuation F1", "Case recall"))
    run("datasets", "create", "calls", sides[0], "--entities", tags)
    stored = client.score(hypothesis=sides[1], dataset="calls")
    assert client.errors(stored["id"])["entities"] == expected.error_analysis()["entities"]


def test_a_class_leads_to_its_utterances_and_is_compared_and_gated(client):
    references = [{"id": f"u{row}", "reference": TEXT, "entities": SPANS} for row in range(30)]
    client.create_dataset("names", utterances=references)
    assert next(client.references("names"))["entities"] == SPANS

    def job(wrong, heard):
        texts = [TEXT.replace(wrong, heard) if row < 20 else TEXT for row in range(30)]
        utterances = [{"id": f"u{row}", "hypothesis": text} for row, text in enumerate(texts)]
        return client.score(utterances=utterances, dataset="names")["id"]

    old, new = job("met", "let"), job("Ruiz", "Reece")
    assert [len(list(client.utterances(new, entity=label))) for label in ("PERSON", "GPE")] == [20, 0]
    assert client.compare(old, new)["result"]["difference"] == 0
    by_class = client.compare(old, new, metric="entity:PERSON")["result"]
    assert (by_class["verdict"], by_class["difference"]) == ("worse", pytest.approx(1 / 3))
    for label, passed in (("PERSON", False), ("GPE", True)):
        assert client.gate(new, metric=f"entity:{label}", max_error_rate="10%")["passed"] == passed
    with pytest.raises(APIError, match="entity:PERSON"):
        client.gate(new, metric="entity:ORG", max_error_rate="10%")


def test_spans_that_do_not_fit_are_refused_with_their_place(client):
    with pytest.raises(APIError) as refusal:
        client.score(utterances=[{"reference": "Ana", "hypothesis": "Ana", "entities": SPANS}])
    assert "utterances[0].entities" in str(refusal.value.problem)
