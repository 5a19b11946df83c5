import pickle

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

import werdict
from tests.analysis.builders import pairs_of, scored
from werdict.errors import MissingExtraError


@settings(max_examples=30)
@given(pairs_of(["a", "bb", "we'll", "1.5"]))
def test_bleu_and_chrf_are_sacrebleus_corpus_scores(pairs):
    references, hypotheses = map(list, zip(*pairs, strict=True))
    metrics = scored(pairs, cuts=[1], extra_metrics=["bleu", "chrf"]).metrics
    for ours, theirs in ((metrics.bleu, sacrebleu.corpus_bleu), (metrics.chrf, sacrebleu.corpus_chrf)):
        assert ours == (pytest.approx(theirs(hypotheses, [references]).score) if any(references) else None)


_ODD_WORDS = st.lists(st.sampled_from([*"a1.,-&'é語😀", "&amp;", "<skipped>"]), min_size=1, max_size=4).map(
    "".join
)
_ODD_TEXTS = st.lists(_ODD_WORDS, max_size=7).map(" ".join)


def check_ngram_counts(pairs):
    references, hypotheses = map(list, zip(*pairs, strict=True))
    totals = scored(pairs, normalizer="none", extra_metrics=["bleu", "chrf"]).totals
    for name, scorer in (("bleu", sacrebleu.BLEU()), ("chrf", sacrebleu.CHRF())):
        rows = scorer._extract_corpus_statistics(hypotheses, [references])
        signatures, *counts = totals[name].values()
        assert counts == list(map(sum, zip(*rows, strict=True)))
        assert list(signatures) == [str(scorer.get_signature())]


@settings(max_examples=100)
@given(st.lists(st.tuples(_ODD_TEXTS, _ODD_TEXTS), min_size=1, max_size=4))
def test_ngram_counts_are_sacrebleus_on_any_punctuation(pairs):
    check_ngram_counts(pairs)


def test_ngrams_of_a_large_alphabet_stay_apart():
    # With 2 ** 16 tokens, the first digits of a key that overflowed would simply be lost.
    words = [chr(0x20000 + number) for number in range(2**16)]
    check_ngram_counts([(" ".join(words), "".join(words[:9])), (words[9], " ".join(words[:99]))])


def test_they_are_taken_on_the_normalized_text():
    metrics = werdict.score(
        "Hello, my dear World!", "hello my dear world", extra_metrics=["bleu", "chrf", "cer"]
    ).metrics
    assert (metrics.bleu, metrics.chrf, metrics.cer, metrics.wer) == (100, 100, 0, 0)


def test_bleu_on_short_texts_is_warned_of():
    assert any(
        "BLEU is 0" in warning for warning in werdict.score("a b", "a b", extra_metrics=["bleu"]).warnings
    )


@pytest.mark.parametrize(
    ("language", "label", "score"),
    [(None, "matching:exact+stem|stemmer:snowball-en", 1 - 0.5 / 27), ("zh", "matching:exact|", 2 / 3 * 0.5)],
)
def test_meteor_says_how_it_matched(language, label, score):
    pairs = [("the cats sat", "the cat sat"), ("", ""), ("a", "b")]
    result = scored(pairs, extra_metrics=["meteor"], language=language).to_dict()
    assert result["metrics"]["meteor"] == pytest.approx(score / 2)
    assert result["metric_signatures"]["meteor"].startswith(label)


def test_meteor_without_its_extra_names_the_install_command(monkeypatch):
    monkeypatch.setattr("werdict.metrics.meteor.find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"pip install .*meteor"):
        werdict.score("a", "a", extra_metrics=["meteor"])


def test_the_plain_rate_does_not_wait_for_other_figures():
    result = werdict.score("a b", "a c", extra_metrics=["cer"])
    assert result.metrics.wer == 0.5
    assert not {"totals", "analysis"} & vars(result.parts[0]).keys()
    assert pickle.loads(pickle.dumps(result.metrics)).cer == 1 / 3
    with pytest.raises(AttributeError, match="extra_metrics"):
        _ = result.metrics.bleu
