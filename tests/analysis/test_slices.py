import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.analysis.builders import corpus_of, scored, selected
from werdict.errors import InputError

VALUES = st.one_of(
    st.lists(st.none() | st.floats(-1e6, 1e6) | st.integers(-5, 5), min_size=1, max_size=40),
    st.lists(st.sampled_from([None, "", "a", "1", 1, 1.0, True, False, 0, "007", 10**400]), min_size=1),
)


def with_values(values, key="key"):
    return scored(corpus_of([("a b", "a")] * len(values), metadata={key: values}), cuts=[1])


def values_of(result, by="key"):
    return [(item["value"], item["utterances"]) for item in result.slices(by)["items"]]


@given(VALUES)
def test_slices_share_out_the_utterances_and_lead_to_them(values):
    result = with_values([*values, 3])
    rows = []
    for value, utterances in values_of(result):
        found = selected(result, by="key", value=value)
        assert len(found) == utterances > 0
        rows += found
    assert sorted(rows) == list(range(len(values) + 1))


@pytest.mark.parametrize("spell", [float, str])
def test_many_numbers_are_binned_and_few_are_not(spell):
    assert values_of(with_values([*map(spell, range(100)), None])) == [
        ("under 20", 20),
        ("20 to under 40", 20),
        ("40 to under 60", 20),
        ("60 to under 80", 20),
        ("80 and over", 20),
        (None, 1),
    ]
    assert values_of(with_values(list(map(spell, [10, 5, 10, -2.5])))) == [("-2.5", 1), ("5", 1), ("10", 2)]


@pytest.mark.parametrize("key", ["speaker_id", "callId", "id"])
def test_identifiers_are_not_binned(key):
    assert len(values_of(with_values(list(range(30)), key), key)) == 30


def test_true_is_not_one():
    assert sorted(values_of(with_values([True, 1, 1.0, False]))) == [("1", 2), ("false", 1), ("true", 1)]


def test_lengths_have_fixed_bins_and_metadata_cannot_hide_them():
    pairs = [("a " * length, "") for length in (0, 5, 6, 1001)]
    result = scored(corpus_of(pairs, metadata={"length": ["long"] * 4}))
    assert result.slice_keys == ["length", "metadata.length"]
    assert values_of(result, "length") == [("0", 1), ("1-5", 1), ("6-10", 1), ("1001+", 1)]
    assert values_of(result, "metadata.length") == [("long", 4)]


def test_the_gap_passes_over_small_slices_and_is_the_same_on_every_page():
    def utterances(speaker, errors, count):
        return [(speaker, ("a " * 20, "a " * (20 - errors - row % 2))) for row in range(count)]

    speakers, pairs = zip(
        *utterances("good", 0, 6), *utterances("bad", 4, 6), *utterances("rare", 19, 1), strict=True
    )
    result = scored(corpus_of(pairs, speakers=list(speakers)))
    slices = result.slices("speaker")
    assert [(item["value"], item["small"]) for item in slices["items"]] == [
        ("bad", False),
        ("good", False),
        ("rare", True),
    ]
    assert slices["gap"] == {"best": "good", "worst": "bad", "difference": pytest.approx(0.2), "small": False}
    bad, _, rare = slices["items"]
    assert bad["interval"] == scored(pairs[6:12]).interval
    assert rare["interval"] is None
    assert result.slices("speaker", 1, 1) == slices | {"items": slices["items"][1:2]}
    assert result.slices("speaker", 9)["items"] == []


def test_an_unknown_key_names_the_known_ones():
    with pytest.raises(InputError, match=r"'length', 'key'.*utt2spk"):
        with_values(["a"]).slices("speaker")


def test_marks_for_a_gap_do_not_keep_numbers_from_being_binned():
    found = values_of(with_values([*map(str, range(50)), "NA", "#N/A"]))
    assert [count for _, count in found] == [10, 10, 10, 10, 10, 2]
    assert found[-1][0] is None
    assert values_of(with_values(["NA", "NA"])) == [("NA", 2)]
