"""Four real systems, against figures from other tools and from their authors."""

import json

import pytest

from tests.analysis.builders import librispeech, read_by_id, scored

SYSTEMS = ["rnnt", "rnnt_nnlm", "wfst100", "dbrnnt100"]
CUTS = (1, 700, 1900)
# As those tools read the text. The standard rules also forgive one "mornin'" against "mornin".
AS_STORED = {"normalizer": "none"}


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "short/expected.json").read_text())["systems"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_biased_and_unbiased_rates_are_the_published_ones(data, expected, system):
    lines = map(json.loads, (data / "short/rare_words.jsonl").read_text().splitlines())
    corpus = librispeech(data, system, keywords={line["id"]: line["rare_words"] for line in lines})
    metrics, published = scored(corpus, CUTS, **AS_STORED).metrics, expected[system]["published"]
    assert 100 * metrics.b_wer == pytest.approx(published["B-WER"]["error_rate"], abs=1e-9)
    assert 100 * metrics.u_wer == pytest.approx(published["U-WER"]["error_rate"], abs=1e-9)


@pytest.mark.parametrize("system", SYSTEMS)
def test_bleu_chrf_and_cer_match_other_tools(data, expected, system):
    result = scored(
        librispeech(data, system), CUTS, **AS_STORED, extra_metrics=["bleu", "chrf", "cer"]
    ).to_dict()
    for name, theirs in expected[system]["sacrebleu"].items():
        assert result["metrics"][name] == pytest.approx(theirs["score"], abs=1e-6)
        assert result["metric_signatures"][name].rpartition("|")[0] == theirs["signature"].rpartition("|")[0]
    characters = expected[system]["levenshtein"]["chars_with_space"]
    assert result["metrics"]["cer"] == characters["errors"] / characters["ref_len"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_counts_by_speaker_are_sclites(data, expected, system):
    corpus = librispeech(data, system, speakers=read_by_id(data / "short/utt2spk"))
    counts = {
        item["value"]: "{hits} {substitutions} {deletions} {insertions}".format(**item["metrics"])
        for item in scored(corpus, CUTS, **AS_STORED).slices("speaker")["items"]
    }
    assert counts == expected[system]["sclite_by_speaker_CSDI"]
