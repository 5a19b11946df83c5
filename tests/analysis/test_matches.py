"""Filters by phrase, and the steps that they point to, against a search of each alignment in turn."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import werdict
from werdict.analysis.query import UtteranceQuery
from werdict.results.matches import find_matches

words = st.lists(st.sampled_from("abc"), max_size=7).map(" ".join)


def occurrences(steps, phrase, error):
    for side in ("reference", "hypothesis"):
        places = [place for place, step in enumerate(steps) if getattr(step, side)]
        for start in range(len(places) - len(phrase) + 1):
            own = places[start : start + len(phrase)]
            ops = {step.op for step in steps[own[0] : own[-1] + 1]} - {"hit"}
            ops &= {"insertion"} if side == "hypothesis" else ops
            is_wanted = not error or (ops and error in (*ops, "any"))
            if is_wanted and [getattr(steps[place], side) for place in own] == phrase:
                yield from range(own[0], own[-1] + 1)


@given(
    st.lists(st.tuples(words, words), min_size=1, max_size=5),
    st.lists(st.sampled_from("abc"), min_size=1, max_size=3),
    st.sampled_from([None, "any", "substitution", "deletion", "insertion"]),
)
def test_a_phrase_is_found_where_it_stands(pairs, phrase, error):
    result = werdict.score(*map(list, zip(*pairs, strict=True)), normalizer="standard")
    query = UtteranceQuery(word=" ".join(phrase).upper(), error=error)
    expected = {
        row: set(occurrences(each.alignment, phrase, error)) for row, each in enumerate(result.utterances)
    }
    found = find_matches(result, query, result.select(query).tolist())
    assert {row: {step for span in spans for step in range(*span)} for row, spans in found.items()} == {
        row: steps for row, steps in expected.items() if steps
    }


@pytest.mark.parametrize(
    "options",
    [{}, {"unit": "character"}, {"segmenter": "spaces"}, {"normalizer": "none"}, {"normalizer": "standard"}],
)
def test_a_phrase_is_found_however_the_text_was_cut(options):
    texts = ["这是金属材料", "属于金色", "金属", "ask mister holmes", "holmes mister"]
    result = werdict.score(texts, texts, **options)
    found = [result.select(UtteranceQuery(word=word)).tolist() for word in ("金属", "mister holmes")]
    assert found == [[0, 2], [3]]


def test_marks_and_concepts_point_to_their_steps():
    options = {"extra_metrics": ["punctuation"], "concepts": {"stop": ["call off"]}}
    result = werdict.score("Well, call off the rest, please.", "Well, call of the rest please.", **options)
    for filters, spans in (({"mark": ","}, [[4, 5]]), ({"concept": "stop"}, [[1, 3]])):
        assert find_matches(result, UtteranceQuery(**filters), [0]) == {0: spans}


def test_a_query_may_be_a_mapping():
    result = werdict.score(["a b", "a b"], ["a b", "a c"])
    assert result.select({"sort": "errors"}).tolist() == [1, 0]
    for wrong in ({"sort": "worst"}, {"order": "errors"}, {"value": "x"}, "errors"):
        with pytest.raises(werdict.InputError):
            result.select(wrong)
