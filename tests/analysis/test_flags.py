import pytest

from tests.analysis.builders import scored, selected


def flags_of(result):
    return {
        flag["flag"]: [(example["id"], example["start"], example["length"]) for example in flag["examples"]]
        for flag in result.error_analysis()["flags"]
        if flag["count"]
    }


@pytest.mark.parametrize(
    ("reference", "hypothesis", "flags"),
    [
        ("a z", "a b c d e z", {}),
        ("a z", "a b c d e f z", {"insertion_run": [("1", 1, 5)]}),
        ("a b c d e f z", "a z", {"deletion_run": [("1", 1, 5)]}),
        ("up 329.5 now", "up three hundred and twenty nine point five now", {}),
        ("", "one", {"empty_reference": [("1", 0, 1)]}),
        ("", "thanks", {"empty_reference": [("1", 0, 1)]}),
        ("a b c d e f g", "a thank you thank you thank you", {"loop": [("1", 1, 6)]}),
        ("a b c d e f g h", "so so so so so so so so", {"loop": [("1", 0, 8)]}),
        ("a b c d e f g h", "w x y z w x y z", {}),
        ("no no no no no no a b c d e", "no no no no no no v w x y z", {}),
    ],
)
def test_what_is_flagged(reference, hypothesis, flags):
    assert flags_of(scored([(reference, hypothesis)])) == flags


def test_runs_and_loops_end_with_their_utterance():
    assert flags_of(scored([("a", "a x x x"), ("b", "x x x b")])) == {}
    assert flags_of(scored([("a b c d e", "v w x x x"), ("a b c d e", "x x x v w")])) == {}


def test_examples_show_their_text_and_flags_lead_to_their_utterances():
    result = scored([("fine", "fine"), ("we lost all of this here", "we"), ("", "la " * 30)], cuts=[2])
    texts = {
        flag["flag"]: [one["text"] for one in flag["examples"]] for flag in result.error_analysis()["flags"]
    }
    assert texts["deletion_run"] == ["lost all of this here"]
    assert texts["loop"] == texts["empty_reference"] == ["la " * 20 + "…"]
    assert selected(result, flag="any") == [1, 2]
    assert selected(result, flag="loop") == [2]


def test_one_missing_word_is_no_run_of_characters():
    assert flags_of(scored([("it was wonderful", "it was")], unit="character")) == {}
    assert "loop" in flags_of(scored([("hi", "hi" + " thank you" * 4)], unit="character"))
