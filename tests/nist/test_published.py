"""NIST's own test files, against the counts that sclite gives for them."""

import json
import re

import pytest

from tests.formats.reading import from_disk
from tests.nist.sctk import counts_by_id, options_for, score_files
from tests.prerequisites import DATA
from werdict.errors import InputError

_EXPECTED = DATA / "nist/expected.json"
# Without the data there is one case, which skips.
_PUBLISHED = json.loads(_EXPECTED.read_text()) if _EXPECTED.exists() else {"cases": [{"command": ""}]}
CASES = _PUBLISHED["cases"] + _PUBLISHED.get("glm_cases", [])


def inputs(folder, case):
    """The two files, named for their formats, and the options."""
    named = re.findall(r"-[rh] (\S+) (\w+)", case["command"])
    options = options_for(case["command"])
    if filters := [command.split() for command in case.get("filter_commands", ())]:
        named = [(words[-3], words[2]) for words in filters]
        options["glm"] = (folder / filters[0][-5]).read_text()
    return *(
        {f"{name.replace('/', '-')}.{kind}": (folder / name).read_bytes()} for name, kind in named
    ), options


@pytest.mark.parametrize("case", CASES, ids=[case["command"].partition(" -f 0")[0] for case in CASES])
def test_each_utterance_has_sclites_counts(data, case):
    reference, hypothesis, options = inputs(data / "nist", case)
    if "exit_code" in case:
        with pytest.raises(InputError):
            score_files(reference, hypothesis, **options)
        return
    result = score_files(reference, hypothesis, **options)
    if by_id := case.get("utterances_CSDI"):
        assert counts_by_id(result) == {name: [*map(int, counts.split())] for name, counts in by_id.items()}
    assert result.counts.sum(axis=0).tolist() == [case[count] for count in "CSDI"]
    assert (result.metrics.utterances, result.metrics.wrong_utterances) == (
        case["sentences"],
        case["sentence_errors"],
    )
    assert result.verified


@pytest.mark.parametrize("system", ["rnnt", "wfst100"])
def test_librispeech_has_sclites_own_alignments(data, system):
    folder = data / "short"
    result = score_files(
        from_disk(folder / "ref.trn"), from_disk(folder / f"{system}.trn"), **options_for("")
    )
    lines = (folder / f"sclite_alignments/{system}.tsv").read_text().splitlines()
    letters = {"hit": "C", "substitution": "S", "deletion": "D", "insertion": "I"}
    ours = {one.id: "".join(letters[step.op] for step in one.alignment) for one in result.utterances}
    assert ours == {line.split("\t")[0]: line.split("\t")[-1] for line in lines}
