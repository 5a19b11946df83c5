"""The error rate where the reference's speakers overlap."""

import json
from functools import cache
from random import Random

import numpy as np
import pytest

from tests.conversations.scenes import counts_of, random_turns, score_shared, score_talk, seglst
from tests.formats.reading import from_disk
from tests.nist.sctk import score_files
from werdict.alignment.overlap import ordering, recording
from werdict.errors import InputError, VerificationError
from werdict.model.listed_order import in_listed_order
from werdict.statistics.comparison import compare

SAID = [("Ann", 0, 4, "how are you today"), ("Bo", 1, 3, "fine thanks")]
MIXED = "how fine are you thanks today"
# What a gap and a substitution cost. A gap of 100 gives the fewest errors, and then the most hits.
COSTS = {"minimal": (100, 101), "sclite": (3, 4)}


def without_self_overlap(turns):
    kept, ends = [], {}
    for speaker, start, end, words in sorted(turns, key=lambda turn: turn[1]):
        if start >= ends.get(speaker, 0) and words:
            kept.append((speaker, start, end, words))
            ends[speaker] = end
    return kept


def orders(turns):
    """Return every order of the words in which no turn begins before one that had ended is finished."""
    words = [turn[3].split() for turn in turns]

    @cache
    def rest(used):
        found = set()
        for place, count in enumerate(used):
            ended = (other for other in range(place) if turns[other][2] <= turns[place][1])
            if count < len(words[place]) and all(used[other] == len(words[other]) for other in ended):
                following = rest((*used[:place], count + 1, *used[place + 1 :]))
                found |= {(words[place][count], *tail) for tail in following}
        return found or {()}

    return rest((0,) * len(turns))


def cost(reference, hypothesis, gap, substitution):
    row = [gap * column for column in range(len(hypothesis) + 1)]
    for word in reference:
        above, row = row, [row[0] + gap]
        for column, other in enumerate(hypothesis):
            row.append(
                min(above[column] + substitution * (word != other), above[column + 1] + gap, row[-1] + gap)
            )
    return row[-1]


@pytest.mark.parametrize("rule", COSTS)
def test_the_counts_are_those_of_the_best_of_all_orders(rule):
    random, (gap, substitution) = Random(1), COSTS[rule]
    talks = [without_self_overlap(random_turns(random, 3, 5, longest=3, seconds=4)) for _ in range(200)]
    talks = [turns for turns in talks if turns]
    heard = [random.choices(["a", "bb", "ccc", "d"], k=random.randint(0, 10)) for _ in talks]
    files = {f"r{number}.txt": " ".join(words) + "\n" for number, words in enumerate(heard)}
    result = score_files({"ref.json": seglst(*talks)}, files, normalizer="none", alignment=rule)
    assert result.to_dict()["overlap"]["exhaustive"] > 100
    for turns, words, (_, substituted, *gaps) in zip(talks, heard, result.counts.tolist(), strict=True):
        least = min(cost(order, words, gap, substitution) for order in orders(turns))
        assert substituted * substitution + sum(gaps) * gap == least


def random_order(random, turns):
    """Return the turns word by word, at random times within each."""
    words = [
        (time, speaker, word)
        for speaker, start, end, text in turns
        for time, word in zip(
            sorted(random.uniform(start, end) for _ in text.split()), text.split(), strict=True
        )
    ]
    return [(speaker, time, time, word) for time, speaker, word in sorted(words, key=lambda word: word[0])]


@pytest.mark.parametrize(
    "options", [{}, {"unit": "character"}, {"normalizer": "none"}, {"alignment": "sclite"}]
)
def test_a_faultless_transcript_has_no_errors_of_words_or_speakers(options):
    random = Random(2)
    words = [f"{first}{second}" for first in "bdkl" for second in ("oo", "ay", "ee")]
    talks = [without_self_overlap(random_turns(random, 4, 30, words, 6, seconds=30)) for _ in range(20)]
    talks = [[turn for turn in turns if turn[2] > turn[1]] for turns in talks]
    sides = {"r.json": seglst(*talks)}, {"h.json": seglst(*(random_order(random, turns) for turns in talks))}
    metrics = score_files(*sides, extra_metrics=["wder", "tcpwer"], **options).metrics
    assert (metrics.errors, metrics.wder, metrics.cpwer, metrics.tcpwer) == (0, 0, 0, 0)


def test_only_overlap_is_free():
    assert score_talk(SAID, MIXED).metrics.errors == 0
    assert score_talk(SAID, "how thanks are you fine today").metrics.errors == 2
    one_after_another = [SAID[0], ("Bo", 4, 5, "fine thanks")]
    assert score_talk(one_after_another, "fine thanks how are you today").metrics.errors == 4
    assert score_talk([(None, *turn[1:]) for turn in SAID], MIXED).metrics.errors > 0
    assert score_talk(SAID, MIXED, normalizer="sclite").metrics.errors > 0


def test_a_speaker_who_overlaps_themselves_keeps_their_order():
    turns = [("Ann", 0, 10, "a b"), ("Bo", 1, 2, "x"), ("Ann", 5, 6, "c"), ("Bo", 7, 8, "y")]
    assert [score_talk(turns, text).metrics.errors for text in ("a b x c y", "x y a b c", "c a b x y")] == [
        0,
        0,
        2,
    ]


def test_alternations_and_optional_words_move_whole():
    reference = {"m.stm": "m 1 A 0 4 { i am / i'm } (uh) here now\nm 1 B 1 3 { ok / okay } then\n"}
    result = score_files(reference, {"m.txt": "okay i am then here now"}, optional_words=True)
    assert result.metrics.errors == 0
    assert [item["metrics"]["reference_length"] for item in result.slices("speaker")["items"]] == [4, 2]


def test_the_consultations(data):
    expected = json.loads((data / "conversations/expected.json").read_text())["calls.hyp"]
    perfect = score_shared(data, "calls.ref", "calls.perfect", extra_metrics=["wder"]).metrics
    assert (perfect.errors, perfect.wder, perfect.cpwer) == (0, 0, 0)
    texts = {}
    for piece in sorted(
        json.loads((data / "conversations/calls.perfect.json").read_text()), key=lambda one: one["start_time"]
    ):
        texts[f"{piece['session_id']}.txt"] = (
            f"{texts.get(piece['session_id'] + '.txt', '')} {piece['words']}"
        )
    assert score_files(from_disk(data / "conversations/calls.ref.json"), texts).metrics.errors == 0
    result = score_shared(data, "calls.ref", "calls.hyp", normalizer="standard").to_dict()
    assert result["metrics"]["errors"] == 6077 <= expected["greedy_dicpwer"]["errors"]
    assert result["overlap"] == {"stretches": 25, "exhaustive": 25, "bounded": 0}
    assert result["speakers"]["from_words"] == result["metrics"]["error_rate"]
    assert result["speakers"]["from_speakers"] == (expected["cpwer"]["errors"] - 6077) / 41497


def test_the_bounded_search_of_the_meeting_finds_what_a_far_larger_one_does(data):
    assert score_shared(data, "meeting.ref", "meeting.hyp", normalizer="standard").metrics.errors == 2858


def test_a_long_call_is_searched_near_its_alignment(monkeypatch):
    random = Random(4)
    words = [f"w{number}" for number in range(50)]
    turns = without_self_overlap(random_turns(random, 2, 600, words, 12, seconds=900))
    heard = [piece for piece in random_order(random, turns) if random.random() > 0.1]
    del heard[300:500]
    heard[100:110] = [
        (*piece[:3], other[3]) for piece, other in zip(heard[100:110], heard[700:710], strict=True)
    ]
    exact = score_talk(turns, heard, normalizer="none").to_dict()
    monkeypatch.setattr(ordering, "EXHAUSTIVE_CELLS", 0)
    near = score_talk(turns, heard, normalizer="none").to_dict()
    assert [[*one["overlap"].values()] for one in (exact, near)] == [[1, 1, 0], [1, 0, 0]]
    assert near["metrics"] == exact["metrics"]


@pytest.mark.parametrize("speakers", [8, 30])
def test_a_crowd_reaches_the_bound_and_says_so(speakers):
    random = Random(speakers)
    turns = [
        (f"s{one}", one / 10, 60, " ".join(f"w{random.randrange(500)}" for _ in range(40)))
        for one in range(speakers)
    ]
    heard = random_order(random, turns)
    result = score_talk(
        turns, [*heard[:50], *heard[51:], (*heard[-1][:3], heard[50][3])], normalizer="none"
    ).to_dict()
    assert result["overlap"]["bounded"] == 1
    assert any("bound" in warning for warning in result["warnings"])
    assert speakers > 16 or result["metrics"]["errors"] == 2
    assert score_talk(turns, turns, normalizer="none").metrics.errors == 0


STM = {"m.stm": "m 1 Ann 0 4 how are you today\nm 1 Bo 1 3 fine thanks\nm 1 Ann 5 6 good\n"}


def ctm(text):
    return {
        "m.ctm": "".join(f"m 1 {place * 0.6:.1f} 0.5 {word}\n" for place, word in enumerate(text.split()))
        + "m 1 5.2 0.5 good\n"
    }


def test_a_ctms_words_go_to_the_turns_that_overlap_on_its_channel():
    result = score_files(STM, ctm("how fine are who thanks today"))
    assert [(one.hypothesis, one.metrics.errors) for one in result.utterances] == [
        ("how are who today", 1),
        ("fine thanks", 0),
        ("good", 0),
    ]
    assert "overlap:1" in result.signature
    assert "cpwer" not in result.to_dict()["metrics"]
    assert score_files(STM, ctm(MIXED), normalizer="sclite").metrics.errors == 4


def test_a_faultless_ctm_of_random_talks_has_no_errors():
    random = Random(5)
    talks = [without_self_overlap(random_turns(random, 3, 30, seconds=40)) for _ in range(10)]
    talks = [[turn for turn in turns if turn[2] > turn[1]] for turns in talks]
    reference = "".join(
        f"m{at} 1 {one} {start} {end} {text}\n"
        for at, turns in enumerate(talks)
        for one, start, end, text in turns
    )
    hypothesis = "".join(
        f"m{at} 1 {time:.6f} 0 {word}\n"
        for at, turns in enumerate(talks)
        for _, time, _, word in random_order(random, turns)
    )
    assert score_files({"r.stm": reference}, {"h.ctm": hypothesis}).metrics.errors == 0


def test_only_overlap_changes_the_signature_and_the_fingerprint():
    apart = [SAID[0], ("Bo", 4, 5, "fine thanks")]
    later, plain = [SAID[0], ("Bo", 9, 10, "fine thanks")], [("Ann", 0, 5, "how are you today fine thanks")]
    results = [
        score_talk(turns, MIXED)
        for turns in (apart, later, plain, SAID, [SAID[0], ("Bo", 1, 9, "fine thanks")])
    ]
    assert ["overlap:1" in result.signature for result in results] == [False, False, False, True, True]
    assert len({result.fingerprint for result in results[:3]}) == 1
    assert len({result.fingerprint for result in results}) == 3
    with pytest.raises(InputError, match="times or speakers"):
        compare(results[0], results[3])


def test_two_orders_with_the_same_errors_compare_as_equal():
    first, second = (
        score_talk(SAID, text) for text in ("fine thanks how are who today", "how are who today fine thanks")
    )
    assert compare(first, second)["tests"]["mapsswe"]["segments"] == 1
    listed = in_listed_order(first.parts[0].alignments)
    assert [listed.vocabulary[token] for token in listed.hypothesis.ids] == second.utterances[
        0
    ].hypothesis.split()


def test_the_raw_spellings_follow_the_words():
    [utterance] = score_talk(
        [("Ann", 0, 4, "How are you?"), ("Bo", 1, 3, "Fine.")], "how fine are you"
    ).utterances
    assert [step.raw_reference for step in utterance.alignment] == ["How", "Fine.", None, "you?"]


def test_phrases_marks_and_capitals_survive_an_interruption():
    said = [("Ann", 0, 4, "Take your Blood Pressure pills, please."), ("Bo", 1, 3, "Yes? Sure.")]
    heard = "Take your Blood Yes? Pressure pills, Sure. please."
    asked = {
        "keywords": ["blood pressure"],
        "concepts": {"bp": ["blood pressure"]},
        "extra_metrics": ["punctuation", "case", "cer"],
    }
    metrics = score_talk(said, heard, **asked).metrics
    assert (metrics.keyword_f1, metrics.punctuation_f1, metrics.case_f1) == (1, 1, 1)
    assert (metrics.cer, metrics.concept_error_rate) == (0, 0)


def test_styles_are_read_within_overlap():
    said = [("Ann", 0, 4, "it costs 250 dollars"), ("Bo", 1, 3, "she is twenty five years old")]
    result = score_talk(
        said,
        [
            ("x", 0, 1, "it costs"),
            ("y", 1, 2, "she is"),
            ("x", 2, 3, "two hundred fifty dollars"),
            ("y", 3, 4, "25 years old"),
        ],
        extra_metrics=["wder", "tcpwer", "tcorcwer"],
    )
    assert [counts_of(result, name)[0] for name in ("error_rate", "cpwer", "tcpwer", "tcorcwer", "wder")] == [
        0
    ] * 5


def talk_in_two_styles(random, phrases):
    """Return three people's turns, the same turns in another style, and that style's phrases as they came."""
    said, heard, timed = [], [], []
    for speaker, own in zip(("Ann", "Bo", "Cy"), np.array_split(phrases, 3), strict=True):
        start = time = random.random()
        pairs = [pair[:: random.choice([1, -1])] for pair in own.tolist()]
        for _, other in pairs:
            timed.append((time := time + random.random(), other))
        said.append((speaker, start, time, " ".join(one for one, _ in pairs)))
        heard.append((speaker.lower(), start, time, " ".join(other for _, other in pairs)))
    return said, heard, " ".join(other for _, other in sorted(timed))


@pytest.mark.parametrize("seed", range(40))
def test_neither_order_nor_style_costs_anything_when_both_differ(seed):
    phrases = [
        ("$5", "five dollars"),
        ("he's", "he is"),
        ("health care", "healthcare"),
        ("SEC", "s e c"),
        ("don't", "do not"),
        ("Mr.", "mister"),
        ("table", "table"),
        ("green", "green"),
        ("river", "river"),
    ]
    (random := Random(seed)).shuffle(phrases)
    said, heard, mixed = talk_in_two_styles(random, phrases)
    assert score_talk(said, mixed, language="en").metrics.errors == 0
    metrics = score_talk(said, heard, language="en", extra_metrics=["wder", "tcpwer", "tcorcwer"]).metrics
    assert (metrics.errors, metrics.cpwer, metrics.tcpwer, metrics.tcorcwer, metrics.wder) == (0,) * 5


def test_the_order_of_the_turns_is_kept_where_only_restyling_shows_it_to_be_best():
    said = [("Ann", 0, 4, "gonna paper"), ("Bo", 1, 3, "going to river")]
    assert score_talk(said, "going to paper gonna river").metrics.errors == 0


@pytest.mark.parametrize("wrong", [lambda order: np.sort(order), lambda order: order[::-1]])
def test_a_worse_or_forbidden_order_fails_verification(monkeypatch, wrong):
    def tampered(*given):
        found = ordering.best_order(*given)
        return found._replace(path=found.path._replace(order=wrong(found.path.order)))

    monkeypatch.setattr(recording, "best_order", tampered)
    with pytest.raises(VerificationError):
        score_talk(SAID, MIXED)


def test_cpwer_comes_unasked_where_both_sides_name_speakers():
    merged = [("x", 0, 4, "how are you today fine thanks")]
    assert score_talk(SAID, merged).metrics.cpwer == 4 / 6
    assert "cpwer" not in score_talk(SAID, MIXED).to_dict()["metrics"]
    crowd = [(f"s{number}", number, number + 1, "a") for number in range(101)]
    assert "cpwer" not in score_talk(crowd, crowd).to_dict()["metrics"]


@pytest.mark.parametrize("text", ["well mm no mm yes", "no well mm mm yes"])
def test_two_turns_make_no_hum_together(text):
    metrics = score_talk(
        [("Bo", 0, 3, "no"), ("Ann", 0, 2, "well mm"), ("Ann", 2, 4, "mm yes")], text
    ).metrics
    assert (metrics.reference_length, metrics.errors) == (3, 0)
