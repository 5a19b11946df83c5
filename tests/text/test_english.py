import json
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whisper_normalizer.english import EnglishTextNormalizer

import werdict
from tests.text.rules import words
from werdict.errors import InputError
from werdict.text.whisper import rewrite_as_whisper


def english(text):
    return words(text, normalizer="english")


# The texts of a line agree with each other, and with those of no other line.
GROUPS = [
    line.strip().split("|")
    for line in """
    84|eighty four|Eighty-four.|eighty, uh, four
    80 4|eighty, four|Eighty. Four
    23|twenty three
    2 3|two three|two,three|2-3
    2.3|two point three|2 point 3
    1|one|1.
    one second|1 second
    12th|twelfth
    9th|ninth
    21st|twenty-first
    105|a hundred and five|one hundred five|one oh five
    100 and 200|one hundred and two hundred
    2000 5000|two thousand five thousand|two thousand, five thousand
    2000 5|two thousand, five
    2 1000000 1000000000|two million billion
    2,500|twenty five hundred|two thousand five hundred|two thousand, five hundred|2.5 thousand
    1,200,000|1.2 million|one million two hundred thousand|one point two million
    500,000|half a million
    2.5|two and a half|2 and a half
    1984|nineteen eighty-four
    2005|twenty oh five|two thousand and five
    2020 1st quarter|twenty twenty first quarter
    1990s|1990's|nineteen nineties
    15 20 minutes|fifteen twenty minutes
    50-50|fifty fifty
    007|double oh seven|zero zero seven|oh oh seven
    7|seven
    -7|minus seven|negative 7
    +7|plus seven
    10 minus 7|ten minus seven
    0.7|.7|point seven|zero point seven
    0.07|point oh seven
    at that point 7|at that point seven
    7%|seven percent|7 per cent|7 %|7.00%
    70%|70.0%
    $7|seven dollars|$7.00|7 dollars|$ 7
    -$7|minus seven dollars|-7 dollars
    €7|seven euros|7 €
    £7|seven pounds
    $7.50|$7.5|seven dollars and fifty cents|7 dollars 50 cents
    $7.05|seven dollars and five cents
    $750|seven hundred fifty dollars
    $0.66|66 cents|sixty-six cents|66¢
    €0.66
    $2.5 million|two and a half million dollars|$2,500,000|$2.5 million dollars|$2.5M|$2.5mn
    $5,000|$5k
    €1.2bn|1.2 billion euros
    2.5 m|2.5m
    alright|all right
    etc.|et cetera
    10:30 a.m.|ten thirty AM|10:30am
    10 am|10:00 AM|ten a.m.
    U.S.A 2|USA two
    10:30
    1030
    Q3|Q three|q-3
    5 mm|5mm|five mm|uh, 5 mm, mm|five, uh, mm
    size in mm
    size in
    1/2 10 am|1/2, 10 am
    5|five, um|mm, five|five um
    5 um|5 µm|5um
    5 Ah
    oh no|Oh, no!
    0 no|zero no
    we’ll|we will|we 'll
    well
    it's|it is
    its
    it's been|it has been
    I'd|I would
    I'd gone|I had gone
    can't|cannot|can not
    shouldn't've|should not have
    gonna|going to
    John's book
    John is book
    the cause
    the because
    Mr. Smith|mister smith
    Main St.
    main saint
    colour's centre|color's center
    archaeology|archeology
    archaeological|archeological
    5 tonnes
    5 tons
    R&D|R and D
    café|cafe
    metformin ER
    metformin|Um, metformin, hmm
    go (but slowly) now|go but slowly now|[go but slowly now]
    go now
    go [noise] now
    """.strip().splitlines()
]


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group[0])
def test_ways_to_write_the_same_speech_agree(group):
    assert list(map(english, group)) == [english(group[0])] * len(group)


def test_different_speech_stays_different():
    normalized = {group[0]: english(group[0]) for group in GROUPS}
    assert [pair for pair in combinations(normalized, 2) if normalized[pair[0]] == normalized[pair[1]]] == []


SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]


def spoken(number, joint):
    for size, name in (
        (10**12, "trillion"),
        (10**9, "billion"),
        (10**6, "million"),
        (1000, "thousand"),
        (100, "hundred"),
    ):
        if number >= size:
            count, rest = divmod(number, size)
            ending = f"{joint if rest < 100 else ' '}{spoken(rest, joint)}" if rest else ""
            return f"{spoken(count, joint)} {name}{ending}"
    if number < 20:
        return SMALL[number]
    return TENS[number // 10 - 2] + (f"-{SMALL[number % 10]}" if number % 10 else "")


NUMBERS = st.lists(st.sampled_from("0000112359"), min_size=1, max_size=15).map(
    lambda digits: int("".join(digits))
)


@settings(max_examples=400)
@given(NUMBERS.filter(lambda number: number != 1), NUMBERS, st.sampled_from([" ", " and "]))
def test_a_spoken_number_becomes_its_value(number, other, joint):
    assert english(spoken(number, joint)) == english(f"{number:,}") == str(number)
    assert english(f"minus {spoken(number, joint)} dollars") == f"-${number}"
    decimals = " ".join(SMALL[int(digit)] for digit in str(other))
    assert english(f"{spoken(number, joint)} point {decimals}") == f"{number}.{other}"
    assert english(f"{spoken(number, joint)}, {other}") == f"{number} {english(str(other))}"


NUMBER_TALK = """one two nine twelve twenty hundred thousand million zero oh double a and half point minus
    first nineties 5 05 2.5 1,000 $ $5 % per cent cents dollars uh , - 's been ( ) [ ] < > mm dr Σ""".split()  # noqa: SIM905
TALK = st.lists(st.tuples(st.sampled_from(NUMBER_TALK), st.sampled_from([" ", " ", " ", "", "    "]))).map(
    lambda pairs: "".join(map("".join, pairs))
)


@settings(max_examples=300)
@given(TALK)
def test_other_words_survive_any_number_talk(text):
    normalized = english(f"left {text} right").split()
    assert (normalized[0].partition("'")[0], normalized[-1]) == ("left", "right")


LIBRARY = EnglishTextNormalizer()


@settings(max_examples=300)
@given(TALK)
def test_whisper_english_is_the_library_on_any_brackets_and_gaps(text):
    assert rewrite_as_whisper(text) == LIBRARY(text)


SHORT_FORMS = sorted(
    {old.replace(r"\b", "") for old in LIBRARY.replacers} - {"kinda", "sorta", "dunno", "cause"}
)


@pytest.mark.parametrize("gap", ["", " ", " '", "-um-", "[x]"])
def test_whisper_english_is_the_library_on_any_two_short_forms(gap):
    for text in map(gap.join, product(SHORT_FORMS, repeat=2)):
        assert rewrite_as_whisper(text) == LIBRARY(text), text


def test_whisper_english_matches_the_recorded_lines_but_for_the_flagged_ones(data):
    with (data / "normalizer/english.jsonl").open(encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    differing = [
        line for line, row in enumerate(rows, 1) if rewrite_as_whisper(row["input"]) != row["output"]
    ]
    assert (len(rows), differing) == (452, [21, 148, 159, 273, 282])


def test_whisper_english_lacks_the_librarys_extra_rules():
    assert words("kinda sorta dunno cause", normalizer="whisper-english") == "kinda sorta dunno cause"


def test_a_number_too_long_for_whisper_is_an_input_error():
    with pytest.raises(InputError, match="fails on a number"):
        werdict.score("9" * 5000, "a", normalizer="whisper-english")
    assert english("9" * 5000 + " million") == "9" * 5000 + " 1000000"


def test_endless_marks_are_refused_only_by_whisper():
    text = "x" + "\u0301\u0323" * 1000
    with pytest.raises(InputError, match="combining marks"):
        rewrite_as_whisper(text)
    assert english(text) == "x"
    assert sorted(words(text)) == sorted(text)


def test_any_few_number_words_keep_their_neighbours_and_leave_a_number():
    for spoken_words in product(["two", "twenty", "hundred", "million", "and", "a", "point", "5"], repeat=4):
        first, *middle, last = english(f"x nine {' '.join(spoken_words)} y").split()
        assert (first, middle[0][0], last) == ("x", "9", "y")
