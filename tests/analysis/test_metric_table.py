"""Every row of the table of metrics keeps the same promises."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import werdict
from tests.analysis.builders import corpus_of, pairs_of, scored, timed
from tests.analysis.test_parts import OPTIONS, WORDS
from werdict.model.corpus import Entity
from werdict.model.counts import ratio
from werdict.model.metric_specs import EXTRA_OUTPUTS, NAMED_METRICS, OUTPUTS
from werdict_store.blocks.scores import decode_ratios, encode_scores

EVERYTHING = OPTIONS | {"collar": 100, "extra_metrics": list(NAMED_METRICS)}
RATIOS = [name for name, output in OUTPUTS.items() if output.is_ratio]


def conversations(pairs, rows):
    """Two recordings, whose utterances alternate."""
    return timed(
        corpus_of(
            [pairs[row] for row in rows],
            speakers=[f"s{row % 3}" for row in rows],
            entities=[[Entity("X", 0, len(pairs[row][0]) // 2)] for row in rows],
            recordings=[f"r{row % 2}" for row in rows],
        )
    )


@settings(max_examples=25)
@given(pairs_of(WORDS, longest=8), st.sampled_from(["word", "character"]))
def test_the_counts_of_some_utterances_give_what_scoring_them_alone_gives(pairs, unit):
    rows = range(len(pairs))
    whole = scored(conversations(pairs, rows), unit=unit, **EVERYTHING)
    assert whole.metrics.to_dict().keys() >= EXTRA_OUTPUTS.keys()
    for chosen in filter(None, (rows, rows[::2], rows[1::2])):
        alone = scored(conversations(pairs, chosen), unit=unit, **EVERYTHING).metrics
        for name in RATIOS:
            sums = (column[chosen].sum() for column in whole.ratio(name))
            assert ratio(*sums) == pytest.approx(getattr(alone, name)), name


def test_ratios_are_stored_whole():
    pairs = [("a b Ann 3 " * 80, "a a three runs"), ("", "uh")]
    [part] = scored(conversations(pairs, range(2)), **EVERYTHING).parts
    stored = decode_ratios(encode_scores(part)["ratios"])
    assert stored.keys() == {name for name in RATIOS if name in EXTRA_OUTPUTS} | {"entity:X"}
    for name, pair in part.ratios.items():
        assert [column.tolist() for column in stored[name]] == [column.tolist() for column in pair]


@pytest.mark.parametrize(
    ("metric", "remedy"), [("bleu", "Choose one of"), ("x", "Choose one of"), ("cer", "Rescore")]
)
def test_a_metric_without_counts_is_refused(metric, remedy):
    with pytest.raises(werdict.InputError, match=remedy):
        werdict.score(["a"], ["b"], extra_metrics=["bleu"]).ratio(metric)
