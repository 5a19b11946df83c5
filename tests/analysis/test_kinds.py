from collections import Counter

import pytest
from hypothesis import given

from tests.analysis.builders import pairs_of, scored, selected


def kinds_of(result):
    return {
        kind["kind"]: (kind["errors"], kind["reference_length"])
        for kind in result.error_analysis()["kinds"]
        if kind["errors"] or kind["reference_length"]
    }


def test_each_kind_has_its_errors_its_base_and_its_utterances():
    result = scored(
        [
            ("We saw Ann Lee today.", "we saw anne lee today"),
            ("Take 15 or two pills", "take 50 or two pills"),
            ("um it isn't bad", "it is bad"),
            ("it is bad", "it is not bad"),
        ]
    )
    assert kinds_of(result) == {
        "name": (1, 2),
        "number": (1, 2),
        "filler": (1, 1),
        "negation": (2, 1),
        "other": (0, 11),
    }
    assert selected(result, word_kind="negation") == [2, 3]
    assert selected(result, word_kind="name") == [0]
    assert "heuristics" in result.error_analysis()["kinds_note"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("It rained. Then I left, and I'm glad.", 0),
        ('He said, "Go home" twice', 0),
        ("ALL OF THIS IS SHOUTED", 0),
        ("Every Word Has One", 0),
        ("ask Dr. Jones or J. Smith", 4),
        ("NASA built it", 1),
        ("an iPhone from a Boston-based shop", 2),
        ("Monro grew, said Monro", 2),
        ("The shop is The Depot, the best in the town", 1),
        ("so [Music] Then it ends", 0),
        ("мы видели Москву", 1),
    ],
)
def test_names_go_by_capitals_that_no_sentence_explains(text, names):
    assert kinds_of(scored([(text, "")])).get("name", (0, 0)) == (names, names)


@pytest.mark.parametrize(
    "options",
    [
        {"normalizer": "none"},
        {"keep_case": True, "keep_punctuation": True},
        {"normalizer": "whisper-english"},
    ],
)
def test_kinds_are_found_under_any_text_rules(options):
    kinds = kinds_of(scored([("Never, ever call Acme.", "")], **options))
    assert kinds == {"name": (1, 1), "negation": (1, 1), "other": (2, 2)}


def test_the_language_chooses_the_lists_and_german_nouns_are_no_names():
    kinds = kinds_of(scored([("äh das Haus ist nicht no", "")], language="de-AT"))
    assert kinds == {"filler": (1, 1), "negation": (1, 1), "other": (4, 4)}


def test_characters_have_no_kinds():
    result = scored([("not Ann", "no")], unit="character")
    assert result.error_analysis()["kinds"] == selected(result, word_kind="name") == []


def missed(result, limit=None):
    return {
        kind["kind"]: [
            (
                entry["word"],
                entry["count"],
                entry["hits"],
                [tuple(heard.values()) for heard in entry["heard_as"]],
            )
            for entry in kind["words"]
        ]
        for kind in result.error_analysis(limit)["kinds"]
        if kind["words"]
    }


def test_a_word_counts_as_a_name_only_where_it_is_one():
    result = scored([("ask Bill", "ask phil"), ("pay the bill", "pay the pill"), ("ask Bill", "ask bill")])
    assert missed(result) == {
        "name": [("bill", 2, 1, [("phil", 1)])],
        "other": [("bill", 1, 0, [("pill", 1)])],
    }
    assert result.error_analysis()["words"][0]["count"] == 3


@given(pairs_of(["a", "b", "c", "Ann", "Bo", "15", "50", "not", "uh"]))
def test_each_kind_lists_its_missed_words_as_the_steps_count_them(pairs):
    kinds = {"ann": "name", "bo": "name", "15": "number", "50": "number", "not": "negation", "uh": "filler"}
    result = scored([(f"so {said}", f"so {heard}") for said, heard in pairs], cuts=[len(pairs) // 2])
    steps = [
        (kinds.get(word, "other") if step.reference or word not in ("ann", "bo") else "other", word, step)
        for utterance in result.utterances
        for step in utterance.alignment
        for word in [step.reference or step.hypothesis]
    ]
    errors, expected = Counter((kind, word) for kind, word, step in steps if step.op != "hit"), {}
    for kind, word in sorted(errors, key=lambda key: (-errors[key], key)):
        uses = [step for *key, step in steps if key == [kind, word] and step.reference]
        heard = Counter(sorted(step.hypothesis for step in uses if step.op == "substitution"))
        hits = sum(step.op == "hit" for step in uses)
        expected.setdefault(kind, []).append((word, len(uses), hits, heard.most_common(3)))
    assert missed(result) == expected
    assert missed(result, 1) == {kind: words[:1] for kind, words in expected.items()}
