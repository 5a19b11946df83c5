import json
from pathlib import Path

import pytest

import werdict

CASES = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    metrics = werdict.score(case["reference"], case["hypothesis"], **case["options"]).metrics
    assert {name: getattr(metrics, name) for name in case["expect"]} == case["expect"], case["why"]


def test_multilingual_corpora_match_without_normalizing(data):
    files = json.loads((data / "multilingual/expected.json").read_text(encoding="utf-8"))["files"]
    assert len(files) == 19
    for name, expected in files.items():
        with (data / "multilingual" / name).open(encoding="utf-8") as lines:
            rows = list(map(json.loads, lines))
        sides = [[row[side] for row in rows] for side in ("reference", "hypothesis")]
        for mode, unit in (("raw", "word"), ("chars_with_space", "character")):
            metrics = werdict.score(*sides, normalizer="none", unit=unit).metrics
            found = [metrics.errors, metrics.reference_length, metrics.hypothesis_length]
            wanted = [expected["levenshtein"][mode][key] for key in ("errors", "ref_len", "hyp_len")]
            assert found == wanted, (name, mode)
