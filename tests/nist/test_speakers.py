"""cpWER and its matching."""

import json
from itertools import permutations, zip_longest
from random import Random

import pytest
from rapidfuzz.distance import Levenshtein

from tests.formats.reading import from_disk
from tests.nist.sctk import score_files
from werdict.errors import InputError
from werdict.formats import read_records
from werdict.metrics.cpwer import assignment as matching
from werdict.metrics.cpwer import report
from werdict.model.limits import DEFAULT_LIMITS, Limits
from werdict.model.options import Options
from werdict.scoring import score_corpus
from werdict.scoring.partition import cut
from werdict.scoring.validation import validate

CPWER = {"extra_metrics": ["cpwer"]}


def score_turns(records, part_cost=None, **options):
    options = Options(**CPWER | options)
    corpus, provenance = read_records(records, options=options)
    return score_corpus(corpus, options, provenance, cuts=part_cost and cut(corpus, options, part_cost))


def matched(recording):
    return [[match["reference"], match["hypothesis"]] for match in recording["matching"]]


def test_meetevals_examples(data):
    folder = data / "meeting"
    cases = json.loads((folder / "expected.json").read_text())["cases"]
    cases = [case for case in cases if " cpwer " in case["command"] and "--uem" not in case["command"]]
    assert len(cases) == 4
    for case in cases:
        sides = (names.split() for names in case["command"].partition(" -r ")[2].split(" -h "))
        files = (from_disk(*(folder / name for name in names)) for names in sides)
        result = score_files(*files, normalizer="none", **CPWER).to_dict()
        assert result["metrics"]["cpwer"] == case["total"]["errors"] / case["total"]["length"]
        ours = {
            one["recording"]: [one["errors"], one["reference_length"], matched(one)]
            for one in result["speakers"]["recordings"]
        }
        assert ours == {
            name: [one["errors"], one["length"], one["assignment"]]
            for name, one in case["recordings"].items()
        }


@pytest.mark.parametrize("vendor", ["amazon", "google", "microsoft"])
@pytest.mark.parametrize("call", ["4366522", "4387332"])
def test_earnings_calls(data, call, vendor):
    expected = json.loads((data / "long/expected.json").read_text())["nlp"]["results"][call][vendor]["cpwer"]
    paths = (data / f"long/nlp/{call}/{name}.nlp" for name in ("ref", vendor))
    # The expected values are for the token column alone.
    files = ({path.name: path.read_bytes().replace(b"|punctuation|", b"|unused|")} for path in paths)
    speakers = score_files(*files, normalizer="lower", **CPWER).to_dict()["speakers"]
    assert (speakers["errors"], speakers["reference_length"]) == (expected["errors"], expected["length"])
    said, heard = zip(*matched(speakers["recordings"][0]), strict=True)
    assert [len({*side} - {None}) for side in (said, heard)] == [
        expected["ref_speakers"],
        expected["hyp_speakers"],
    ]


@pytest.mark.parametrize("long", [1, 300])
def test_the_matching_is_the_best_of_all(monkeypatch, long):
    monkeypatch.setattr(matching, "_LONG", long)
    monkeypatch.setattr(matching, "_BATCH", 100)
    random = Random(6)
    meetings = [
        [
            [random.choices("abc", k=random.randint(1, 6)) for _ in range(random.randint(1, 4))]
            for _ in range(2)
        ]
        for _ in range(60)
    ]
    files = (
        "".join(
            f"m{number} 1 s{speaker} {place} {place} {word}\n"
            for number, meeting in enumerate(meetings)
            for speaker, words in enumerate(meeting[side])
            for place, word in reversed([*enumerate(words)])
        )
        for side in range(2)
    )
    result = score_files(
        {"ref.stm": next(files)}, {"hyp.stm": next(files)}, normalizer="none", **CPWER
    ).to_dict()
    for recording, (said, heard) in zip(result["speakers"]["recordings"], meetings, strict=True):
        orders = permutations([*heard, *[[]] * (len(said) - len(heard))])
        totals = (
            sum(Levenshtein.distance(*pair) for pair in zip_longest(said, order, fillvalue=[]))
            for order in orders
        )
        assert recording["errors"] == min(totals)


def turn(recording, speaker, reference, hypothesis):
    return {"recording": recording, "speaker": speaker, "reference": reference, "hypothesis": hypothesis}


TURNS = [
    turn("one", "Ann", "a b", "c d"),
    turn("two", "Ann", "e f", "e"),
    turn("one", "Bo", "c d", "a b"),
    turn("two", "Ann", "g", "f g"),
    turn("three", "Bo", "h", "x"),
]


@pytest.mark.parametrize("part_cost", [None, 1])
def test_the_error_rate_keeps_the_given_pairs_and_only_cpwer_rematches(part_cost):
    scored = score_turns(TURNS, part_cost)
    result = scored.to_dict()
    assert len(scored.parts) == (2 if part_cost else 1)
    assert (result["metrics"]["error_rate"], result["metrics"]["cpwer"]) == (7 / 8, 1 / 8)
    assert [*map(matched, result["speakers"]["recordings"])] == [
        [["Ann", "Bo"], ["Bo", "Ann"]],
        [["Ann", "Ann"]],
        [["Bo", "Bo"]],
    ]
    assert any("exchanges speakers' names" in warning for warning in result["warnings"])


def test_utterances_without_a_recording_share_one():
    scored = score_turns([{**one, "recording": None} for one in (TURNS[0], TURNS[2])], part_cost=1)
    assert (len(scored.parts), scored.metrics.cpwer) == (1, 0)


def test_markup_and_the_closest_reference_count():
    reference = "m 1 A 0 1 { a / b } (uh) c\nm 1 B 1 2 d\nm 1 C 2 3 { e / @ }\n"
    hypothesis = "m 1 X 0 1 d\nm 1 Y 1 2 b c\n"
    assert (
        score_files({"r.stm": reference}, {"h.stm": hypothesis}, optional_words=True, **CPWER).metrics.cpwer
        == 0
    )
    assert (
        score_turns([{"speaker": "Ann", "references": ["x y", "a b"], "hypothesis": "a b"}]).metrics.cpwer
        == 0
    )


def test_a_hypothesis_without_speakers_is_one_speaker_with_a_warning():
    result = score_files({"m.stm": "m 1 A 0 1 a b c\nm 1 B 1 2 d\n"}, {"m.txt": "a b c d"}, **CPWER).to_dict()
    assert (result["metrics"]["error_rate"], result["metrics"]["cpwer"]) == (0, 0.5)
    assert any("names no speakers" in warning for warning in result["warnings"])


def test_silence_has_no_rate():
    assert score_turns([turn("one", "Ann", "", "")]).metrics.cpwer is None


def test_only_the_worst_recordings_are_listed_but_all_count(monkeypatch):
    monkeypatch.setattr(report, "MAX_LISTED", 1)
    result = score_turns(TURNS, part_cost=1).to_dict()
    assert [one["recording"] for one in result["speakers"]["recordings"]] == ["three"]
    assert result["speakers"]["reference_length"] == 8
    assert any("all 3 recordings" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("records", "limits", "code"),
    [
        ([{"reference": "a", "hypothesis": "a"}], DEFAULT_LIMITS, "no_speakers"),
        ([turn("one", f"s{number}", "a", "a") for number in range(101)], DEFAULT_LIMITS, "too_many_speakers"),
        (
            [turn("one", f"s{number}", "a b", "a") for number in range(3)],
            Limits(max_tokens=5),
            "too_many_tokens",
        ),
    ],
)
def test_refusals_at_submission_and_in_scoring(records, limits, code):
    corpus, provenance = read_records(records)
    options = Options(**CPWER)
    for attempt in (validate, lambda *_: score_corpus(corpus, options, provenance, limits=limits).to_dict()):
        with pytest.raises(InputError) as refused:
            attempt(corpus, options, limits)
        assert refused.value.code == code
