"""WDER, and slices by the speakers within a recording."""

import json
from itertools import permutations
from random import Random

import pytest

import werdict
from tests.analysis.builders import selected
from tests.conversations.scenes import counts_of, score_talk, seglst
from tests.formats.reading import from_disk
from tests.nist.sctk import score_files
from werdict.errors import InputError

SAID = [("Ann", 0, 2, "one two three"), ("Bo", 3, 5, "four five"), ("Ann", 6, 7, "six")]
HEARD = [("x", 0, 2, "one too three four"), ("y", 3, 5, "five extra"), ("x", 6, 7, "six")]


def test_wder_counts_hits_and_substitutions_but_no_insertions():
    assert counts_of(score_talk(SAID, HEARD, extra_metrics=["wder"]), "wder") == [1, 6]


def test_wder_takes_the_best_of_all_matchings():
    random = Random(3)
    talks = [
        [(random.randrange(4), random.randrange(4)) for _ in range(random.randint(1, 12))] for _ in range(60)
    ]
    sides = (
        seglst(
            *([(f"s{pair[side]}", at, at + 1, f"w{at}") for at, pair in enumerate(talk)] for talk in talks)
        )
        for side in range(2)
    )
    result = score_files({"r.json": next(sides)}, {"h.json": next(sides)}, extra_metrics=["wder"])
    assert result.ratio("wder").numerators.tolist() == [
        min(sum(names[said] != heard for said, heard in talk) for names in permutations(range(4)))
        for talk in talks
    ]


def test_a_hypothesis_without_speakers_is_one_speaker():
    result = score_talk(SAID, "one two three four five six", extra_metrics=["wder"])
    assert counts_of(result, "wder") == [2, 6]
    assert any("wder scores it as one speaker" in warning for warning in result.warnings)


def by_speaker(result, metric):
    return {
        item["value"]: item["metrics"][metric] for item in result.slices("speaker", metric=metric)["items"]
    }


def test_a_whole_recording_is_sliced_by_its_speakers():
    result = score_talk(SAID, HEARD, extra_metrics=["wder", "cpwer", "tcpwer", "tcorcwer"])
    assert by_speaker(result, "error_rate") == {"Ann": 1 / 4, "Bo": 1 / 2}
    assert by_speaker(result, "wder") == {"Ann": 0, "Bo": 1 / 2}
    assert by_speaker(result, "cpwer") == by_speaker(result, "tcpwer") == {"Ann": 2 / 4, "Bo": 1}
    assert (selected(result, by="speaker", value="Bo"), selected(result, by="speaker", value="Cy")) == (
        [0],
        [],
    )
    with pytest.raises(InputError, match="not counted for each speaker"):
        by_speaker(result, "tcorcwer")


def test_the_speakers_of_an_earnings_call_add_up(data):
    files = (from_disk(data / f"long/nlp/4366522/{name}.nlp") for name in ("ref", "amazon"))
    result, expected = score_files(*files), json.loads((data / "long/expected.json").read_text())
    items = result.slices("speaker")["items"]
    assert len(items) == expected["nlp"]["results"]["4366522"]["amazon"]["cpwer"]["ref_speakers"]
    for name in ("hits", "substitutions", "deletions", "insertions"):
        assert sum(item["metrics"][name] for item in items) == getattr(result.metrics, name)


def test_cpwer_matches_long_speakers_whose_numbers_are_spelled_out():
    random, names = (
        Random(5),
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"],
    )
    sums = [[random.sample(range(1, 10), 2) for _ in range(120)] for _ in range(2)]
    said = [" ".join(f"we paid {first}0{last}" for first, last in own) for own in sums]
    heard = [
        " ".join(f"we paid {names[first]} hundred and {names[last]}" for first, last in own) for own in sums
    ]
    sides = [("a", 0, 8, said[0]), ("b", 9, 17, said[1])], [("b", 0, 8, heard[0]), ("a", 9, 17, heard[1])]
    assert counts_of(score_talk(*sides), "cpwer") == [0, 720]


@pytest.mark.parametrize(
    ("metric", "changes"), [("error_rate", {"Ann": -0.25, "Bo": -0.5}), ("tcorcwer", None)]
)
def test_a_comparison_slices_whole_recordings_by_speaker(metric, changes):
    old, new = (score_talk(SAID, heard, extra_metrics=["tcorcwer"]) for heard in (HEARD, SAID))
    slices = {each["by"]: each["items"] for each in werdict.compare(old, new, metric=metric)["slices"]}
    assert ({item["value"]: item["difference"] for item in slices["speaker"]} if slices else None) == changes


def test_cpwer_matches_long_speakers_who_say_nearly_the_same_in_another_style():
    said = ["colour flavour " * 200, "colour flavour " * 190 + "honour " * 20]
    heard = [text.replace("our", "or") for text in said]
    sides = [("a", 0, 8, said[0]), ("b", 9, 17, said[1])], [("b", 0, 8, heard[0]), ("a", 9, 17, heard[1])]
    assert counts_of(score_talk(*sides), "cpwer") == [0, 800]
