import pytest

from tests.analysis.builders import scored, selected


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
