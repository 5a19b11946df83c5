import pytest
from hypothesis import given
from hypothesis import strategies as st

import werdict
from tests.analysis.builders import corpus_of, pairs_of, scored


@given(pairs_of(["a", "B,", "c-D"], longest=12, most=2), st.integers(0, 20), st.integers(0, 20))
def test_a_window_is_a_stretch_of_the_whole_alignment(pairs, start, limit):
    utterance = scored(pairs).utterances[-1]
    whole, window = utterance.to_dict(), utterance.to_dict(start, limit)
    assert window["alignment"] == whole["alignment"][start : start + limit]
    assert window["alignment_length"] == len(whole["alignment"])


@given(pairs_of(["a", "b"], longest=12, most=1), st.integers(1, 20))
def test_the_strip_covers_the_alignment(pairs, cells):
    utterance = scored(pairs).utterances[0]
    ops, covered = [step.op for step in utterance.alignment], []
    strip = utterance.error_strip(cells)
    for cell in strip:
        stretch = ops[cell["start"] :][: cell["length"]]
        assert all(cell[f"{op}s"] == stretch.count(op) for op in ("substitution", "deletion", "insertion"))
        covered += stretch
    assert covered == ops
    assert len(strip) == min(cells, len(ops))


@pytest.mark.parametrize("length", [60, 12_000])
def test_raw_spellings_stay_on_their_words_past_fillers(length):
    words = [f"Word{place % 7}" for place in range(length)]
    said = " ".join(word + " um," * (place % 5 == 0) for place, word in enumerate(words))
    (utterance,) = werdict.score(said, " ".join(words).lower(), language="en").utterances
    assert [step.raw_reference for step in utterance.alignment] == words


def test_a_raw_spelling_is_given_only_where_it_differs():
    assert scored([("Hello, big world", "hello World!")]).utterances[0].to_dict()["alignment"] == [
        {"op": "hit", "reference": "hello", "hypothesis": "hello", "raw_reference": "Hello,"},
        {"op": "deletion", "reference": "big", "hypothesis": None},
        {"op": "hit", "reference": "world", "hypothesis": "world", "raw_hypothesis": "World!"},
    ]


def test_an_utterance_shows_the_labels_that_it_has():
    corpus = corpus_of([("a", "a")] * 2, speakers=["ann", None], metadata={"noise": [0, None]})
    first, second = (utterance.to_dict() for utterance in scored(corpus).utterances)
    assert (first["speaker"], first["metadata"]) == ("ann", {"noise": 0})
    assert not {"speaker", "metadata"} & second.keys()


def test_the_closest_of_several_references_is_the_one_shown_and_analysed():
    corpus = corpus_of([("x y z", "ask ann now"), ("a", "a")], alternatives=[["x", "ask Ann now"], None])
    result = scored(corpus)
    first, second = (utterance.to_dict() for utterance in result.utterances)
    assert (first["reference"], first["chosen_reference"]) == ("ask Ann now", 2)
    assert first["references"] == ["x y z", "x", "ask Ann now"]
    assert first["alignment"][1]["raw_reference"] == "Ann"
    assert "references" not in second
    assert result.error_analysis()["kinds"][0]["reference_length"] == 1


def test_an_optional_word_that_was_left_out_is_a_hit_with_one_side():
    result = scored(
        [("so (uh) Yes", "So yes")], optional_words=True, keywords=["yes"], extra_metrics=["chrf"]
    )
    steps = result.utterances[0].alignment
    assert [(step.op, step.hypothesis) for step in steps] == [("hit", "so"), ("hit", None), ("hit", "yes")]
    assert steps[0].raw_hypothesis == "So"
    assert "" not in [entry["word"] for entry in result.error_analysis()["words"]]
    assert result.metrics.keyword_recall == 1
