import json

import pytest

import werdict
from tests.engine.oracle import letters


def texts_by_id(path, separator=" "):
    return dict(line.partition(separator)[::2] for line in path.read_text().splitlines())


@pytest.mark.parametrize("system", ["rnnt", "rnnt_nnlm", "wfst100", "dbrnnt100"])
def test_alignments_are_sclites_wherever_its_total_is_minimal(data, system):
    references, hypotheses = (texts_by_id(data / "short" / f"{name}.txt") for name in ("ref", system))
    by_sclite = texts_by_id(data / "short" / "sclite_alignments" / f"{system}.tsv", "\t")
    result = werdict.score(references.values(), [hypotheses[key] for key in references], normalizer="none")
    ours = [letters(part.alignments.row_ops(row)) for part in result.parts for row in range(part.size)]
    for key, steps in zip(references, ours, strict=True):
        theirs = by_sclite[key]
        assert steps == theirs or len(steps) - steps.count("C") < len(theirs) - theirs.count("C")
    expected = json.loads((data / "short" / "expected.json").read_text())["systems"][system]
    assert result.metrics.errors == expected["levenshtein"]["raw"]["errors"]


@pytest.mark.parametrize("vendor", ["amazon", "google", "microsoft"])
@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("raw", {"normalizer": "none"}),
        ("lower", {"normalizer": "lower"}),
        ("chars_with_space", {"normalizer": "none", "unit": "character"}),
    ],
)
def test_hour_long_calls_give_the_expected_totals(data, vendor, mode, options):
    calls = json.loads((data / "long" / "expected.json").read_text())["levenshtein"]["systems"][vendor][
        "calls"
    ]
    sides = (
        [(data / "long" / side / f"{call}.txt").read_text() for call in calls] for side in ("ref", vendor)
    )
    result = werdict.score(*sides, **options)
    found = [utterance.metrics for utterance in result.utterances]
    assert result.verified
    assert [
        {"errors": each.errors, "ref_len": each.reference_length, "hyp_len": each.hypothesis_length}
        for each in found
    ] == [call[mode] for call in calls.values()]
