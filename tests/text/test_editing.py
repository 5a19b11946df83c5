"""Tags, fillers, replacements and the phrase matcher."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.rules import words
from werdict.errors import InputError
from werdict.model.alignments import Tokens
from werdict.text.phrases import find_phrases


@pytest.mark.parametrize("normalizer", ["standard", "english", "whisper-english", "sclite", "lower", "none"])
def test_tags_fillers_and_replacements_work_under_every_normalizer(normalizer):
    options = {"drop_tags": True, "drop_fillers": True, "replacements": {"big apple": "nyc"}}
    assert words("[door slams] erm big <unk> uh apple pie", normalizer=normalizer, **options) == "nyc pie"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Uh, a 5 mm cut, um, five mm, mm, umbrella", {}, "a 5 mm cut five mm umbrella"),
        ("er, to the ER", {}, "to the er"),
        ("Um, yes, UH no", {"keep_case": True, "keep_punctuation": True}, "yes, no"),
        ("äh er kommt um 5 ähm", {"language": "de"}, "er kommt um 5"),
        ("hã um carro", {"language": "pt-BR"}, "um carro"),
        ("嗯好的", {"language": "zh"}, "好 的"),
    ],
)
def test_fillers_go_and_words_that_sound_like_them_stay(text, options, expected):
    assert words(text, drop_fillers=True, **options) == expected


@pytest.mark.parametrize(
    ("text", "replacements", "expected"),
    [
        ("cat concatenate cats", {"cat": "dog"}, "dog concatenate cats"),
        ("E-Mail, e mail", {"E-mail": "EMAIL!"}, "email email"),
        ("a b c", {"a": "x", "a b": "y", "b c": "z"}, "y c"),
        ("a b", {"a": "b", "b": "a a"}, "b a a"),
        ("you know it", {"you know": ""}, "it"),
        ("a.c abc", {".*c": "\\1"}, "ac abc"),
        ("我们的", {"我们": "咱"}, "咱 的"),
    ],
)
def test_replacements(text, replacements, expected):
    assert words(text, replacements=replacements) == expected


@pytest.mark.parametrize(
    ("replacements", "cause"),
    [({"?": "what"}, "leaves no word"), ({"US": "a", "u.s.": "b"}, "the same once")],
)
def test_replacements_that_cannot_work_are_refused(replacements, cause):
    with pytest.raises(InputError, match=cause):
        words("", replacements=replacements)


def tokens(rows):
    return Tokens(np.array([id for row in rows for id in row], np.int32), np.cumsum([0, *map(len, rows)]))


def matches_by_trying_everything(rows, phrases, overlapping):
    found, offset = [], 0
    for number, row in enumerate(rows):
        free = 0
        for start in range(len(row)):
            for end in range(len(row), start, -1):
                if row[start:end] in phrases and (overlapping or start >= free):
                    found.append((number, offset + start, offset + end, phrases.index(row[start:end])))
                    free = end
        offset += len(row)
    return found


@given(
    st.lists(st.lists(st.integers(0, 2), max_size=12), max_size=4),
    st.lists(st.lists(st.integers(0, 1), max_size=4), max_size=8),
    st.booleans(),
)
def test_the_matcher_equals_trying_everything(rows, phrases, overlapping):
    found = find_phrases(tokens(rows), tokens(phrases), overlapping)
    assert list(zip(*found, strict=True)) == matches_by_trying_everything(rows, phrases, overlapping)
