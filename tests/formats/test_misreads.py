"""Small model-written files in the shapes that real tools write, through the command."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from werdict_cli.score import score

FOLDER = Path(__file__).with_name("misreads")
CASES = json.loads((FOLDER / "cases.json").read_text())
# The cases that may be refused, and what the refusal must name.
CAUSES = {
    "percent.xlsx": "number format",
    "manifest-a.jsonl manifest-b.jsonl": "'thank you all'",
    "czech-1250.txt czech.txt": "--reference-encoding",
}


def run(arguments):
    return CliRunner().invoke(score, [*shlex.split(arguments), "--normalizer", "standard", "--json"])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["arguments"])
def test_the_right_score_or_a_refusal_that_names_the_cause(case, monkeypatch):
    monkeypatch.chdir(FOLDER)
    outcome = run(case["arguments"])
    if case["arguments"] in CAUSES:
        assert outcome.exit_code and CAUSES[case["arguments"]] in outcome.output
        return
    metrics = json.loads(outcome.stdout)["metrics"]
    assert metrics["errors"] in case["errors"]
    assert all(metrics[name] == case[name] for name in ("reference_length", "cpwer") if name in case)


@pytest.mark.parametrize("arguments", ["out/a.jsonl out/b.jsonl", "out"])
def test_manifests_that_each_hold_both_sides_are_ranked(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("out").mkdir()
    for name, first in {"a": "shut a gate", "b": "shut the gate"}.items():
        rows = [("u1", "shut the gate", first), ("u2", "feed the hens", "feed the hens")]
        lines = (
            json.dumps(dict(zip(("audio_filepath", "text", "pred_text"), row, strict=True))) for row in rows
        )
        Path(f"out/{name}.jsonl").write_text("\n".join(lines))
    ranking = json.loads(run(arguments).stdout)
    assert {Path(row["system"]).stem: row["result"]["metrics"]["errors"] for row in ranking} == {
        "a": 1,
        "b": 0,
    }


def test_labels_give_the_rate_by_sector(data, monkeypatch):
    monkeypatch.chdir(data / "long")
    result = json.loads(run("ref google --labels calls.csv --by sector").stdout)
    sectors = {line.split(",")[-4] for line in Path("calls.csv").read_text().splitlines()[1:]}
    slices = result["slices"][0]["items"]
    assert {item["value"] for item in slices} == sectors
