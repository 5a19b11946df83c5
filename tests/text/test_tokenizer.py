"""The lexicon cuts text and normalizes distinct pieces. That must equal normalizing whole texts."""

import sys
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from werdict.model.options import Options
from werdict.text.normalizer import normalizer_for
from werdict.text.spellings import Speller
from werdict.text.tokenizer import Tokenizer

SPACES = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]
FRAGMENTS = [
    *"aAbIİßΣéu15.,-'`/:;*@\\$%&~[]<>［］＜＞﹤﹥()\"…。中かカｶﾞกข้ั𠀀한ᄀ ᅡأَـ",
    *"\u0301\u0338\u3099\u200b\u200d\xad\ufe0f",
    *[" "] * 12,
    *[
        "uh",
        "mm",
        "the",
        "er",
        "one",
        "twenty ",
        "000",
        "U.S.",
        "it's",
        "<unk>",
        "[a b]",
        "a b",
        "明天",
        "x" * 17,
    ],
]
TEXT = st.lists(
    st.one_of(
        *[st.sampled_from(FRAGMENTS)] * 6,
        st.sampled_from(SPACES),
        st.characters(codec="utf-8", exclude_characters="\0"),
    ),
    max_size=25,
).map("".join)
BATCHES = st.lists(st.lists(TEXT, max_size=4), min_size=1, max_size=3)
REPLACEMENTS = {"a b": "c", "a": "b b", "中": "", "1": "one"}
OPTION_SETS = [
    {},
    {"keep_case": True},
    {"keep_punctuation": True, "drop_fillers": True},
    {"drop_tags": True, "segmenter": "spaces"},
    {"drop_fillers": True, "replacements": REPLACEMENTS},
    {"language": "tr"},
    {"language": "ar"},
    {"language": "zh", "segmenter": "dictionary"},
    {"language": "ja", "segmenter": "dictionary", "replacements": {"明天": "a"}},
    {"language": "th", "segmenter": "dictionary"},
    {"normalizer": "english"},
    {"normalizer": "english", "drop_tags": True, "replacements": REPLACEMENTS},
    {"normalizer": "whisper-english"},
    {"normalizer": "sclite", "language": "tr"},
    {"normalizer": "sclite", "unit": "character", "delete_hyphens": True, "keep_ascii_words": True},
    {"normalizer": "lower", "drop_tags": True},
    {"normalizer": "none", "replacements": REPLACEMENTS},
]


def rows(tokens, vocabulary):
    return [[vocabulary[id] for id in tokens.ids[start:end]] for start, end in pairwise(tokens.offsets)]


def characters(words, normalizer):
    tokens = []
    for word in words:
        spelled = [token for token in normalizer.separate_characters(f"{word}\0")[:-1].split("\n") if token]
        if tokens and spelled and not normalizer.drops_space(tokens[-1]) | normalizer.drops_space(spelled[0]):
            tokens.append(" ")
        tokens += spelled
    return tokens


@pytest.mark.parametrize("values", OPTION_SETS, ids=str)
@settings(max_examples=60)
@given(batches=BATCHES)
def test_pieces_give_the_words_of_whole_texts(values, batches):
    check_batches(Options(**values), batches)


def check_batches(options, batches):
    tokenizer, normalizer, speller = Tokenizer(options), normalizer_for(options), Speller(options)
    for texts in batches:
        expected, words = list(map(normalizer.words, texts)), tokenizer.words(texts)
        assert rows(words, tokenizer.word_vocabulary) == expected
        spelled = rows(tokenizer.characters(words), tokenizer.character_vocabulary)
        assert spelled == [characters(row, normalizer) for row in expected]
        for text, row in zip(texts, expected, strict=True):
            assert normalizer.rewrite or len(speller.spellings(text, row)) == len(row)
    assert len(set(tokenizer.word_vocabulary)) == len(tokenizer.word_vocabulary)


@pytest.mark.parametrize(("name", "prepare"), [("none", str), ("lower", str.lower)])
@given(texts=st.lists(TEXT, max_size=4))
def test_none_and_lower_only_split(name, prepare, texts):
    tokenizer = Tokenizer(Options(normalizer=name))
    words, expected = tokenizer.words(texts), [prepare(text).split() for text in texts]
    assert rows(words, tokenizer.word_vocabulary) == expected
    spelled = rows(tokenizer.characters(words), tokenizer.character_vocabulary)
    assert spelled == [list(" ".join(row)) for row in expected]


@pytest.mark.parametrize("values", OPTION_SETS, ids=str)
def test_the_empty_token_is_no_word_or_character_of_any_text(values):
    tokenizer = Tokenizer(Options(**values))
    word, character = tokenizer.empty_token("word"), tokenizer.empty_token("character")
    words = tokenizer.words(["x\u2028y \u2028"])
    assert tokenizer.word_vocabulary[word] == tokenizer.character_vocabulary[character] == ""
    assert rows(words, tokenizer.word_vocabulary) == [["x", "y"]]
    assert character not in tokenizer.characters(words).ids


def test_raw_spellings():
    options = Options(normalizer="standard", drop_fillers=True, replacements={"colour": "color"})
    text = "Um, Anglo-Saxon U.S. [door slams] Colour 你好。"
    words = normalizer_for(options).words(text)
    assert list(zip(words, Speller(options).spellings(text, words), strict=True)) == [
        ("anglo", "Anglo"),
        ("saxon", "Saxon"),
        ("us", "U.S."),
        ("[door_slams]", "[door slams]"),
        ("color", "color"),
        ("你", "你"),
        ("好", "好"),
    ]
    assert Speller(options).spellings(text, words[1:]) is None
    assert Speller(Options(normalizer="whisper-english")).spellings("eighty four", ["84"]) is None


def test_spellings_stay_right_when_the_speller_forgets(monkeypatch):
    monkeypatch.setattr("werdict.text.spellings._REMEMBERED_WORDS", 1)
    speller = Speller(Options())
    for text in ("A, B.", "B. C!", "A, C!"):
        assert speller.spellings(text, [text[0].lower(), text[3].lower()]) == text.split()


@pytest.mark.parametrize("letter", ["\ue000", "\ue001"])
def test_a_private_use_character_is_a_letter_like_any_other(letter):
    words = normalizer_for(Options(language="en")).words
    assert words(f"'cause a{letter}b um {letter} uh-uh") == ["'cause", f"a{letter}b", letter, "uh-uh"]
