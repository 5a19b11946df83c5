import random
import re

import pytest

import werdict
from tests.analysis.builders import read_by_id
from tests.conversations.scenes import score_talk
from tests.nist.sctk import score_files
from werdict.statistics.mending import AnchoredMend, Mend
from werdict.statistics.suspects import Suspects


def find(references, *systems, **options):
    return among([werdict.score(references, hypotheses, **options) for hypotheses in systems])


def among(results):
    suspects = Suspects(results, [f"system {number}" for number in range(len(results))])
    return suspects.spelt_out(range(len(suspects)))


@pytest.mark.parametrize(
    ("reference", "heard", "suggestion"),
    [
        ('He said, "Bring the floor!"', "he said bring the door", 'He said, "Bring the door!"'),
        ("Their is one. It works.", "there is one it works", "There is one. It works."),
        ("THE CAT'S  MAT", "the cat's hat", "THE CAT'S  HAT"),
        ("the cat sat", "The Bat sat.", "the bat sat"),
        ("We flew to parish, then home.", "We flew to Paris then home", "We flew to Paris, then home."),
        ("Then we left, Ann said.", "then i left ann said", "Then I left, Ann said."),
        ("A well-known fact.", "a well shown fact", "A well-shown fact."),
        ("It is is here.", "it is here", "It is here."),
        ("I said no, thanks.", "i said thanks", "I said, thanks."),
        ("He left, sadly.", "he left", "He left."),
        ("So, Ann came.", "ann came", "Ann came."),
        ("Hello, world.", "hello big world", "Hello, big world."),
        ("We go. Then we rest.", "we go home then we rest", "We go home. Then we rest."),
        ("We go.", "we go home", "We go home."),
        (
            "Take [long pause] the floor now",
            "take [long pause] the door now",
            "Take [long pause] the door now",
        ),
        ("Café Müller öffnet früh.", "café müller schließt früh", "Café Müller schließt früh."),
        ("今天，天汽很好。", "今天天气很好", "今天，天气很好。"),
        ("", "good morning", "good morning"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"normalizer": "standard"}], ids=["default", "standard"])
def test_a_suggestion_changes_the_place_and_nothing_else(reference, heard, suggestion, options):
    assert [each["suggestion"] for each in find([reference], [heard], [heard], **options)] == [suggestion]


@pytest.mark.parametrize(
    ("reference", "heard", "suggestion"),
    [
        ("we { saw the floor / see } today", "we saw the door today", "we { saw the door / see } today"),
        ("we {floor/flour} today", "we door today", "we {door/flour} today"),
        ("we { saw / see } floor today", "we see door today", "we { saw / see } door today"),
        ("a { b c / d } e", "a b x c e", "a { b x c / d } e"),
    ],
)
def test_a_word_is_mended_inside_its_alternation(reference, heard, suggestion):
    result = score_files({"r.trn": f"{reference} (u-1)\n"}, {"h.trn": f"{heard} (u-1)\n"})
    assert [each["suggestion"] for each in among([result, result])] == [suggestion]


def test_systems_agree_on_overlapping_speech_in_whatever_order_they_write_it():
    turns = [("a", 0, 5, "please open the floor for me"), ("b", 2, 4, "yes of course")]
    heard = ("please open yes the door of course for me", "yes of course please open the door for me")
    (suspect,) = among([score_talk(turns, text) for text in heard])
    assert suspect["suggestion"] == "please open the door for me yes of course"
    assert suspect["times"] == [0, 5]


def test_characters_are_mended_too():
    assert (
        find(["The cot, sat."], *[["the cat sat"]] * 2, unit="character")[0]["suggestion"] == "The cat, sat."
    )


def test_it_takes_two_and_more_than_side_with_the_reference():
    systems = [["red cat"], ["red cat"], ["red bat"], ["red bat"], ["red hat"]]
    assert find(["red bat"], systems[0], systems[4]) == find(["red bat"], *systems[:4]) == []
    (suspect,) = find(["red bat"], *systems[:3], systems[4])
    assert suspect["systems"] == ["system 0", "system 1"]
    assert [each["words"] for each in suspect["heard"]] == ["red cat", "red cat", "red bat", "red hat"]


def test_an_error_beside_the_place_does_not_hide_a_systems_vote():
    (suspect,) = find(["the red bat sat"], ["the bed cat sat"], ["the red cat sat"], ["the red cat fat"])
    assert (suspect["suggestion"], len(suspect["systems"])) == ("the red cat sat", 3)


def test_more_votes_rank_first_and_a_habit_of_the_systems_last():
    references = ["ask smyth", "ask smyth", "the red hat", "the big hat", "the hat and cat"]
    heard = ["ask smith", "ask smith", "the red cat", "the big cat", "the hat and cat"]
    found = find(references, heard, heard, [*heard[:3], *references[3:]], normalizer="standard")
    assert [each["id"] for each in found] == ["3", "1", "2", "4"]


def test_a_place_keeps_its_name_through_corrections_elsewhere_and_shares_it_with_no_other():
    heard = ["we saw the cat go by and then we saw the cat go by"]
    first, second = find(["we saw the bat go by and then we saw the bat go by"], heard, heard)
    assert first["place"] != second["place"]
    assert first["place"] in [
        each["place"] for each in find(["so we saw the bat go by and we saw the cat"], heard, heard)
    ]


def test_any_suggestion_mends_its_place_for_the_systems_that_agree():
    chance, words = (
        random.Random(0),
        ["red", "cat", "Ann", "sat,", "on.", '"mat"', "well-known", "don't", "好"],
    )
    references, heard = (
        [" ".join(chance.choices(words, k=chance.randrange(7))) for _ in range(400)] for _ in "rh"
    )
    found = find(references, heard, heard, normalizer="standard")
    assert len(found) > 400
    hypotheses = [heard[int(each["id"]) - 1] for each in found]
    before, after = (
        werdict.score([each[text] for each in found], hypotheses, normalizer="standard")
        .counts[:, 1:]
        .sum(axis=1)
        for text in ("reference", "suggestion")
    )
    assert [each for each, old, new in zip(found, before, after, strict=True) if new >= old] == []


def test_a_mend_is_found_again_only_where_its_surroundings_stayed():
    text = "one two " * 10 + "the bat sat" + " three four" * 10
    mend = AnchoredMend.of(text, Mend.between(text, text.replace("bat", "cat")))
    assert mend.find("So " + text).applied("So " + text) == "So " + text.replace("bat", "cat")
    assert mend.find(text.replace("sat", "flew")) is None
    assert mend.find(f"So {text} {text}") is None


def planted(references, results, count):
    """Return the references with wrong words where every system was right, and those places."""
    chance, texts, places = random.Random(1), list(references), set()
    while len(places) < count:
        row = chance.randrange(len(texts))
        word = chance.choice(
            list(re.finditer(r"(?<!\S)([a-z]{4,}|[A-Z]{4,})(?=[,.]?\s)", texts[row])) or [None]
        )
        if not word or any(other == row and abs(start - word.start()) < 60 for other, start, _ in places):
            continue
        place = len(werdict.score(texts[row][: word.start()], "").utterances[0].alignment)
        steps = [
            [step for step in each.utterances[row].steps(raw=False) if step.reference] for each in results
        ]
        if all(each[place].op == "hit" for each in steps):
            texts[row] = texts[row][: word.start()] + word[0][1:] + word[0][0] + texts[row][word.end() :]
            places.add((row, word.start(), word[0]))
    return texts, places


@pytest.mark.parametrize("corpus", ["short", "long"])
def test_planted_words_are_found_with_the_right_suggestion(data, corpus):
    def read(name):
        if corpus == "long":
            return [file.read_text(encoding="utf-8") for file in sorted((data / "long" / name).iterdir())[:2]]
        return [text for _, text in sorted(read_by_id(data / "short" / f"{name}.txt").items())]

    names = (
        ("rnnt", "rnnt_nnlm", "wfst100", "dbrnnt100")
        if corpus == "short"
        else ("amazon", "google", "microsoft")
    )
    references, systems = read("ref"), list(map(read, names))
    count = 100 if corpus == "short" else 20
    texts, places = planted(references, [werdict.score(references, each) for each in systems], count)
    found = find(texts, *systems)
    if corpus == "short":
        suggested = {(int(each["id"]) - 1, each["suggestion"]) for each in found}
        right = [
            (row, texts[row][:start] + word + texts[row][start + len(word) :]) for row, start, word in places
        ]
        assert len(suggested.intersection(right)) >= 95
    # In a call, a place also takes in any word beside it that all systems drop, such as a false start.
    mended = [
        any(
            int(each["id"]) - 1 == row
            and start in range(*each["span"])
            and word.lower() in each["replacement"].lower()
            for each in found
        )
        for row, start, word in places
    ]
    assert sum(mended) >= 0.95 * count


@pytest.mark.parametrize(
    ("reference", "heard", "suggestion"),
    [("Some thing here.", "some here", "Some here."), ("Go on home.", "go on", "Go on.")],
)
def test_by_character_a_place_may_begin_or_end_with_a_space(reference, heard, suggestion):
    found = find([reference], [heard], [heard], unit="character")
    assert [each["suggestion"] for each in found] == [suggestion]
