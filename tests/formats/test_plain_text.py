import json
import random
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.reading import read, read_rows, refusal, side
from werdict.errors import InputError
from werdict.formats import ReadSettings, parse_settings
from werdict.formats.readers import plain

SENTENCES = ["the cat sat", "hello there world", "good morning", "we left early", "it rains", "call me back"]
WORDS = st.text(
    st.characters(exclude_categories=["Cs", "Cc", "Z"], exclude_characters="\ufeff"), min_size=1, max_size=6
)
TEXTS = st.lists(WORDS, max_size=5).map(" ".join)
ENDINGS = st.sampled_from(["\n", "\r\n", "\r"])
UNICODE = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])


@given(st.lists(TEXTS, min_size=1), ENDINGS, UNICODE)
def test_lines_come_back(texts, ending, encoding):
    assert side("".join(text + ending for text in texts).encode(encoding), format="lines").texts == texts


@given(st.dictionaries(WORDS, TEXTS, min_size=1), ENDINGS, UNICODE, st.sampled_from([" ", "\t", "  "]))
def test_kaldi_comes_back(utterances, ending, encoding, gap):
    found = side(ending.join(map(gap.join, utterances.items())).encode(encoding), format="kaldi")
    assert dict(zip(found.ids, found.texts, strict=True)) == utterances


@given(
    st.dictionaries(
        st.from_regex(r"[a-z]{1,3}-[0-9]{1,3}", fullmatch=True),
        st.lists(st.sampled_from(["a", "(uh)", "é", "b)"])).map(" ".join),
        min_size=1,
    ),
    ENDINGS,
)
def test_trn_comes_back(utterances, ending):
    found = side(ending.join(f"{text} ({name})" for name, text in utterances.items()))
    assert dict(zip(found.ids, found.texts, strict=True)) == utterances


@pytest.mark.parametrize("text", ["café", "“hi” – £5", "señor, ¿qué?", "Größe über"])
def test_windows_1252(text):
    assert "Windows-1252" in refusal(text.encode("cp1252"), text).remedy
    corpus, provenance = read(text.encode("cp1252"), text, reference_encoding="windows-1252")
    assert corpus.reference.texts == corpus.hypothesis.texts == [text]
    assert [reading["encoding"] for reading in provenance.readings] == ["windows-1252", "utf-8"]


def test_utf8_that_looks_disorderly_is_still_utf8():
    assert side("scooterb403路", format="lines").texts == ["scooterb403路"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("привет мир как дела", "cp1251"), ("こんにちは世界", "shift_jis"), ("hello", "utf-16-le")],
)
def test_other_encodings_must_be_named(text, encoding):
    assert "`reference_encoding`" in refusal(text.encode(encoding), "a").remedy
    assert side(text.encode(encoding), encoding=encoding).texts == [text]


@pytest.mark.parametrize("encoding", ["no-such", "base64", "utf-7", "unicode_escape", "a\0"])
def test_only_text_encodings_are_accepted(encoding):
    with pytest.raises(InputError) as refused:
        parse_settings({"encoding": encoding})
    assert refused.value.field == "encoding"


def test_blank_form_fields_are_unset():
    assert parse_settings({"format": "", "pair_by_position": "true"}) == ReadSettings(pair_by_position=True)


def test_nul_is_refused_with_its_line():
    fault = refusal("a\nb\0c\n", "a\nb\n")
    assert (fault.code, fault.line) == ("invalid_text", 2)


def test_only_line_ends_part_utterances():
    assert side("a\u2028b\x0cc\x85d\ne\n").texts == ["a\u2028b\x0cc\x85d", "e"]


def test_a_blank_line_is_an_empty_utterance():
    assert read_rows("a\n\nc\n", "a\nb\n\n") == [("1", "a", "a"), ("2", "", "b"), ("3", "c", "")]
    assert read_rows("a\nb\n\n\n", "a\nb") == [("1", "a", "a"), ("2", "b", "b")]


def test_unequal_line_counts_name_the_format_that_settles_it():
    fault = refusal("one line\nand another\n", "one line and another\n")
    assert fault.code == "unequal_counts"
    assert "`document`" in fault.remedy
    assert read_rows("one\ntwo\n", "one two\n", format="document") == [("1", "one two", "one two")]


@pytest.mark.parametrize(
    "ids",
    [
        "u1",
        "utt_a",
        "1089-134686-0000",
        "a.wav",
        "u1 u2",
        "录音1 录音2",
        "a1 b2",
        "001 002",
        "utt_a utt_b",
        "uttA uttB",
        "a b",
        "a b c",
        "a b c d e",
        "3f2a9c1e-aaaa-4bbb-8ccc-123456789abc",
        "clip-a clip-b clip-c",
        "1 2 3 4 5",
        "1-1 1-2 2-1",
        "spk1-a spk2-b",
        "9f86d081 60303ae2 fd61a03a a4e624d6",
        "dQw4w9WgXcQ jNQXACxIVRw kJQP7kiw5Fk",
        "/data/a.wav /data/b.wav",
        "1000123 2000456",
        "SA1 SX127 SI943",
    ],
)
def test_ids_are_never_scored(ids):
    lines = [f"{name} {text}" for name, text in zip(ids.split(), SENTENCES, strict=False)]
    found = read_rows("\n".join(lines), "\n".join(reversed(lines)))
    assert found == [(name, text, text) for name, text in zip(ids.split(), SENTENCES, strict=False)]


@pytest.mark.parametrize(
    "lines",
    [
        SENTENCES,
        ["2020 was a long year"],
        ["5 mg twice a day", "take it with food"],
        ["$5 is enough", "10:30 works for me", "21st of May"],
        ["COVID-19 spread fast", "we stayed home", "schools closed"],
        ["iPhone sales rose", "YouTube grew too"],
        ["1 2 3", "4 5 6"],
        ["5 5 5 1 2 1 2", "5 5 5 0 0 0 0"],
        ["w1 w2 w3", "w2 w1", "w1 w3 w3"],
        ["a b c", "d e f"],
        ["a b", "b c", "c d"],
        ["yes", "no", "stop"],
        ["uh-huh that works", "mm-hmm it does"],
        ["Note: it rains", "Warning: it pours"],
        ["10:30", "11:45", "noon", "9:15"],
        ["你好世界", "今天是2024年"],
        ["he left (laughs)", "she stayed (laughs)"],
        ["it came out in (1999)"],
        ["[noise] hello", "{laugh} yes"],
        ["text, reference and so on", "more"],
    ],
)
def test_words_are_never_dropped(lines):
    text = "\n".join(lines)
    assert [reference for _, reference, _ in read_rows(text, text)] == lines


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ("1 tablet daily\n2 tablets daily\n", "1 tablet daily\n2 tablet daily\n"),
        ("alpha the cat\nbravo a dog\n", "bravo a dog\nalpha the cat\n"),
        ("Q1 sales rose\nQ2 sales fell\n", "Q1 sales rose\nQ2 sails fell\n"),
        ("1. the cat\n2. a dog\n", "the cat\na dog\n"),
        ("A the cat\nB one dog\n", "A the cat\nB one dog\n"),
        ("ann-a the cat\nbob-a a dog\nbob-b yes\n", "ann-a the cat\nbob-a a dog\nbob-b yes\n"),
        ("dQwAwWgXcQ the cat\nxvFZjoPgGa a dog\n", "dQwAwWgXcQ the cat\nxvFZjoPgGa a dog\n"),
        ("1 nine lives\n2 four legs\n", "nine lives\nfour legs\n"),
        ("B12 is low\n", "B12 is slow\n"),
        ("u1 the cat\nu2 a dog that\nran away\nu3 yes\n", "u1 the cat\nu2 a dog\nu3 yes\n"),
        ("the cat (one)\na dog (two)\n", "the cat (one)\na dog (two)\n"),
    ],
)
def test_doubt_is_refused_with_the_formats_that_settle_it(reference, hypothesis):
    fault = refusal(reference, hypothesis)
    assert fault.code == "ambiguous_format"
    assert "`lines`" in fault.remedy
    assert fault.line


def test_numbers_that_the_other_side_spells_out_are_speech():
    assert read_rows("20 people came\n3 dogs barked\n", "Twenty people came\n3 dogs barked\n") == [
        ("1", "20 people came", "Twenty people came"),
        ("2", "3 dogs barked", "3 dogs barked"),
    ]


def test_many_first_words_that_never_repeat_are_in_doubt():
    chance = random.Random(1)
    text = "".join(f"{''.join(chance.choices('abcdefgh', k=9))} the cat\n" for _ in range(80))
    assert refusal(text, text).code == "ambiguous_format"


def test_the_other_sides_ids_settle_it():
    assert read_rows({"r.csv": "id,text\nalpha,a cat\nbravo,a dog\n"}, "bravo a dog\nalpha a hat\n") == [
        ("alpha", "a cat", "a hat"),
        ("bravo", "a dog", "a dog"),
    ]


@pytest.mark.parametrize("text", ["<?xml version='1.0'?><tt/>", "{\\rtf1 hello}", "{'text': ' hello'}"])
def test_markup_that_has_no_reader_is_not_scored_as_words(text):
    assert refusal(text, "hello").code == "unsupported_format"


def test_terminal_colours_are_not_text():
    assert read_rows("u1 a b\n", "\x1b[32mu1 a\x1b[0m b\n") == [("u1", "a b", "a b")]


@pytest.mark.parametrize("delimiter", ",;|")
def test_a_table_without_a_header_or_an_ending_is_not_taken_for_kaldi(delimiter):
    text = f"u1{delimiter}the cat\nu2{delimiter}a dog\n"
    assert read_rows(text, text) == [("u1", "the cat", "the cat"), ("u2", "a dog", "a dog")]


def test_a_middle_column_is_not_scored_as_words():
    text = "u1\tann\tthe cat\nu2\tbob\ta dog\n"
    assert refusal(text, text).code == "unknown_column"


def test_real_sentences_in_any_language_are_lines(data):
    for path in (data / "multilingual").glob("*.jsonl"):
        records = [json.loads(line) for line in path.read_text().split("\n") if line]
        for size in (1, 2, 5, len(records)):
            for start in range(0, len(records), max(size, 7)):
                lines = [" ".join(record["reference"].split()) for record in records[start : start + size]]
                text = "\n".join(lines)
                assert [reference for _, reference, _ in read_rows(text, text)] == lines


@pytest.mark.parametrize(
    "text",
    ["as of December 29, 2018. we grew", "in a range 2.5 3.5 or so", "3 were human, actual, expected, fine"],
)
def test_a_sentence_among_many_files_is_never_a_table_or_an_stm(text):
    assert side({"a.txt": text, "b.txt": "so"}).texts == [text, "so"]


PIECES = [
    "so",
    "A",
    "it's",
    "1.5",
    "2",
    "*",
    "(u1)",
    "a.wav",
    "u_1",
    "Ann:",
    "token|",
    "WEBVTT",
    "x,y",
    "\t",
    "你好，",
]


LINE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map(" ".join)
SPOKEN_LINE = st.tuples(st.sampled_from(["a", "b", "So,", "text,", "iPad", "NO.", "Ann", ""]), LINE).map(
    " ".join
)


@given(
    LINE | st.lists(SPOKEN_LINE | st.sampled_from(["", "id,text", "Ann", "Bo"]), max_size=5).map("\n".join)
)
def test_the_shortcuts_for_speech_change_nothing(text):
    def outcome():
        try:
            return side({"a.txt": text, "b.txt": "so it is"})
        except InputError as fault:
            return fault.code

    with patch.object(plain, "is_sentence", return_value=False):
        in_full = outcome()
    assert outcome() == in_full


def test_letters_are_ids_in_shards_even_if_the_last_has_no_text():
    assert side({"1.txt": "a good morning\nb", "2.txt": "yes"}).ids == ["a", "b", "2"]


def test_shards_whose_ids_are_plain_words_are_known_by_the_other_side():
    table = {"r.csv": "id,text\nred,yes\nblue,no\ngreen,so\npink,go\n"}
    shards = {"1.txt": "red yes\nblue no\n", "2.txt": "green so\npink oh\n"}
    assert read_rows(table, shards)[3] == ("pink", "go", "oh")
