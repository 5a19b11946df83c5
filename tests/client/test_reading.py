"""The settings for reading reach the server, and a stored job gives what the library gives."""

from pathlib import Path

import pytest

import werdict
from werdict_client import ClientError

FOLDER = Path(__file__).parents[1] / "formats" / "misreads"
OPTIONS = {"normalizer": "standard"}


def scored(client, *names, **fields):
    files = (FOLDER / name for name in names)
    return client.wait(client.submit(*files, options=OPTIONS, **fields)["id"])


def test_an_encoding_a_channel_and_labels(client, tmp_path):
    with pytest.raises(ClientError, match="reference_encoding"):
        scored(client, "czech-1250.txt", "czech.txt")
    assert (
        scored(client, "czech-1250.txt", "czech.txt", reference_encoding="cp1250")["result"]["metrics"][
            "errors"
        ]
        == 0
    )
    for channel in (0, 1):
        assert (
            scored(client, "ref.txt", "azure-stereo.json", channel=channel)["result"]["metrics"]["errors"]
            == channel
        )
    (labels := tmp_path / "calls.csv").write_text("file_id,sector\na,food\nb,banks\n")
    job = scored(client, "refs", "whisperx-out", labels=labels)
    assert job["result"]["inputs"][-1]["role"] == "labels"


def test_a_stored_job_has_the_librarys_suspicions_and_fails_its_gate(client):
    texts = [" ".join(f"w{row}x{place}" for place in range(6)) for row in range(40)]
    shifted = [*texts[:30], *texts[31:], ""]
    job = client.wait(client.submit(texts, shifted, options=OPTIONS)["id"])
    assert job["result"]["suspicions"] == werdict.score(texts, shifted, **OPTIONS).suspicions != []
    assert not client.gate(job["id"], max_error_rate=0.9)["passed"]
