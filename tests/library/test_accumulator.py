"""Batches, however they are cut and merged, against scoring everything at once."""

import copy
import json
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import werdict
from werdict.model.metric_specs import NAMED_METRICS

EVERYTHING = {
    "extra_metrics": [name for name, spec in NAMED_METRICS.items() if not spec.by_recording],
    "keywords": {"Ana": 2.5},
    "vocabulary": ["we", "met"],
    "concepts": {"meeting": ["met"]},
}
GERMAN = "Wir haben gestern mit den Kindern über das schöne Wetter und die Ferien gesprochen."
ENGLISH = "We talked with the children yesterday about the lovely weather and the holidays."
text = st.lists(st.sampled_from(["We", "met", "Ana,", "5", "five", "um", "it's", "is."]), max_size=6).map(
    " ".join
)
batches = st.lists(st.lists(st.tuples(text, text), max_size=3), min_size=1, max_size=4)


def sides(pairs):
    return [reference for reference, _ in pairs], [hypothesis for _, hypothesis in pairs]


def accumulated(pairs, size=1, **options):
    total = werdict.Accumulator(**options)
    for start in range(0, len(pairs), size):
        total.update(*sides(pairs[start : start + size]))
    return total


@settings(max_examples=25)
@given(batches, batches, st.sampled_from([{}, {"normalizer": "none", "unit": "character"}, EVERYTHING]))
def test_merged_batches_equal_scoring_everything_at_once(first, second, options):
    totals = [werdict.Accumulator(**options) for _ in range(2)]
    for total, own in zip(totals, (first, second), strict=True):
        for batch in own:
            total.update(*sides(batch))
            total.compute()
    found = totals[0].merge(pickle.loads(pickle.dumps(totals[1]))).compute()
    pairs = [pair for batch in first + second for pair in batch]
    assert found.utterances == len(pairs)
    assert found.to_dict() == pytest.approx(
        werdict.score(*sides(pairs or [("", "")]), **options).metrics.to_dict()
        | ({} if pairs else {"ser": None})
    )


@pytest.mark.parametrize("name", ["de", "zh", "ru"])
def test_one_utterance_at_a_time_equals_scoring_a_language_at_once(data, name):
    path = min((data / "multilingual").glob(f"{name}.*.jsonl"))
    pairs = [(row["reference"], row["hypothesis"]) for row in map(json.loads, path.read_text().splitlines())]
    total = accumulated(pairs[::2]).merge(accumulated(pairs[1::2], 7))
    assert total.language == name
    assert total.compute().to_dict() == werdict.score(*sides(pairs)).metrics.to_dict()


@pytest.mark.parametrize("sentences", [1, 1000])
def test_a_short_batch_is_scored_in_the_language_of_the_rest(sentences):
    short, rest = [("2", "zwei")], [(GERMAN, GERMAN)] * sentences
    assert accumulated(short).compute().errors == 1
    for total in (accumulated(short + rest + short), accumulated(short).merge(accumulated(rest))):
        assert (total.compute().errors, total.language) == (0, "de")
    total.reset()
    assert (total.compute().utterances, total.compute().wer, total.language) == (0, None, "en")


@pytest.mark.parametrize("size", [1, 50])
def test_a_start_in_another_language_does_not_decide_for_the_rest(size):
    pairs = [(ENGLISH, ENGLISH)] * 150 + [(f"{GERMAN} 2", f"{GERMAN} zwei")] * 1000
    assert accumulated(pairs, size).compute().errors == werdict.score(*sides(pairs)).metrics.errors == 0


def test_counts_in_the_language_of_a_minority_are_refused():
    english, german = [(ENGLISH, ENGLISH)] * 700, [(f"{GERMAN} 2", f"{GERMAN} zwei")] * 1500
    assert accumulated(german + english, 50).compute().errors == 0
    assert accumulated(english + german, 50, language="de").compute().errors == 0
    with pytest.raises(werdict.InputError, match="'en', but more of the references are in 'de'"):
        accumulated(english + german, 50).compute()


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: accumulated([(GERMAN, "")] * 1500), r"language \(en and de\)"),
        (lambda: werdict.Accumulator(unit="character"), "unit"),
        (lambda: werdict.score("a", "a"), "Result"),
    ],
)
def test_counts_that_do_not_add_are_refused_and_change_nothing(other, message):
    total = accumulated([(ENGLISH, "")] * 1500)
    before = total.compute()
    with pytest.raises(werdict.InputError, match=message):
        total.merge(copy.copy(total), other())
    assert total.compute() == before


@pytest.mark.parametrize(
    "batch",
    [(["a"], [None]), (["a\0"], ["a"]), (["a"], ["\ud800"]), (["a"], []), (["a " * 500_001], ["a"])],
    ids=range(5),
)
def test_a_bad_batch_is_refused_at_once_and_changes_nothing(batch):
    total = accumulated([("a b", "a")])
    with pytest.raises(werdict.InputError):
        total.update(*batch)
    assert total.compute().wer == 0.5


def test_a_copy_and_what_was_merged_go_their_own_ways():
    first, second = accumulated([("a", "b")]), accumulated([("a", "a")])
    twin = copy.copy(first)
    first.merge(second).update("a", "a")
    assert [total.compute().utterances for total in (first, second, twin)] == [3, 1, 1]


def test_metrics_of_whole_recordings_are_refused():
    with pytest.raises(werdict.InputError, match="whole recordings"):
        werdict.Accumulator(extra_metrics=["cpwer"])


def test_memory_does_not_grow_with_the_batches():
    total, sizes = werdict.Accumulator(**EVERYTHING | {"extra_metrics": ["bleu", "punctuation"]}), []
    for turn in range(4):
        for batch in range(100):
            texts = [f"{ENGLISH} w{turn}x{batch}x{row}" for row in range(16)]
            total.update(texts, texts)
            assert len(total._references) < 600
        sizes.append(len(pickle.dumps(total)))
    assert sizes[-1] < sizes[0] + 100 < 5000


def test_accumulators_come_back_from_other_processes():
    pairs = [(ENGLISH, ENGLISH.replace("the", "a", row % 3)) for row in range(400)]
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        shares = list(pool.map(accumulated, (pairs[:10], pairs[10:])))
    assert werdict.Accumulator().merge(*shares).compute().wer == werdict.wer(*sides(pairs))
