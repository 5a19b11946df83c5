import unicodedata
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import werdict
from tests.text.rules import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cafe\u0301 Ａｂ１ ｶﾞ 10² ½ 5﹪", "café ab1 ガ 10² ½ 5%"),
        ("\ufeffco\xadop\u200d\u200eerate a\u200bb c\xa0d", "cooperate a b c d"),
        ("STRASSE Straße ẞ İstanbul IŞIK ΟΔΟΣ οδος", "strasse strasse ss istanbul işik οδοσ οδοσ"),
        (
            "well-known a/b yes,no wait...what a—b (c) «d» ¿e? f。",
            "well known a b yes no wait what a b c d e f",
        ),
        (
            "U.S. U.S US u.s.a., U.S.'s U.S.-based 9 a.m. end.Start",
            "us us us usa us's us based 9 am end start",
        ),
        ("we’ll we`ll 'quoted' dogs' rock'n'roll", "we'll we'll quoted dogs rock'n'roll"),
        (
            ".5 $.50 (.5) 2.5. 1/2 10:30 1,5 1.2.3 1·5 wait...5",
            ".5 $.50 .5 2.5 1/2 10:30 1,5 1.2.3 1·5 wait 5",
        ),
        ("-5 (-5) −5 –5 -.5 -$5 $-5 -½ x=-5 10^-5 so—-5", "-5 -5 -5 -5 -.5 -$5 $-5 -½ x=-5 10^-5 so -5"),
        ("5-10 covid-19 5%-10% 5€-10€ - 5 --5", "5 10 covid 19 5% 10% 5€ 10€ 5 5"),
        ("1,000 1,234,567.5 $1,000, -1,000", "1000 1234567.5 $1000 -1000"),
        ("0,500 1,00 1,0000 1234,567 1,00,000 1.000,500", "0,500 1,00 1,0000 1234,567 1,00,000 1.000,500"),
        ("1,.5 1,-5", "1 .5 1 -5"),
        ("$5 5€ 5% R&D C++ #1 a@b §2 5° ±5 <5 >5 ~5", "$5 5€ 5% r&d c++ #1 a@b §2 5° ±5 <5 >5 ~5"),
        (">> so ♪ la ♪", "so la"),
        ("<UNK> a[noise]b [ door \n slams ]. <s/>", "<unk> a [noise] b [door_slams] <s/>"),
        ("[all of this is speech] if a < b and c > d", "all of this is speech if a < b and c > d"),
        ("请打开WiFi，3.5个。カー ข้าว ๑๒", "请 打 开 wifi 3.5 个 カ ー ข ้ า ว ๑๒"),
        ("안녕 하세요 मेरा दिल। año está", "안녕 하세요 मेरा दिल año está"),
        ("צה״ל ג׳ון col·legi", "צה\"ל ג'ון col·legi"),
    ],
)
def test_the_rules(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("tr", "IŞIK İzmir I\u0307", "ışık izmir i"),
        ("az-Latn", "IŞIQ", "ışıq"),
        ("tur", "IŞIK", "ışık"),
        ("de", "Maße 1,000 1.000 ,5 -,5 ja,nein", "masse 1,000 1.000 ,5 -,5 ja nein"),
        ("es", "Él SÍ año 1,000", "él sí año 1,000"),
        ("es-MX", "1,000", "1000"),
        ("ar", "أَحْمَد إلى آخر كتـــاب ٱل ﻻ سؤال، مدرسة", "احمد الى اخر كتاب ال لا سؤال مدرسة"),
        (None, "أَحمد", "أَحمد"),
        ("hi", "क़िला हूँ", unicodedata.normalize("NFC", "क़िला हूँ")),
    ],
)
def test_language_rules(language, text, expected):
    assert words(text, language=language) == expected


VALUES = """15 1.5 .15 -15 -1.5 -.15 1,5 1/5 1:5 1-5 1⁵ 1½ 15% 15‰ $15 €15 -$15 15° 15′ 15″ #15 +15 ±15 <15
    >15 ~15 ≤15 1e5 1e-5 1^5 1^-5 1×5 1*5 1+5 1.500 1,500 0,150 150 1,50 1.50 0150""".split()  # noqa: SIM905


@pytest.mark.parametrize("frame", ["{}", "it is {}.", "({})", "“{}”,", "a: {}!", "是{}。", "[x]{}", "so…{}"])
@pytest.mark.parametrize("options", [{}, {"language": "de"}, {"normalizer": "english"}])
def test_no_two_values_become_equal(frame, options):
    normalized = {value: words(frame.format(value), **options) for value in VALUES}
    assert [pair for pair in combinations(VALUES, 2) if normalized[pair[0]] == normalized[pair[1]]] == []


def _letters(text):
    decomposed = unicodedata.normalize("NFD", text)
    return sorted(character for character in decomposed if unicodedata.category(character)[0] in "LMN")


@given(st.text("aBé15.,-'/[]<>_ \n中ข้ाक$%", max_size=40))
def test_no_letter_mark_or_digit_is_lost(text):
    assert _letters(words(text, keep_case=True)) == _letters(text)


def test_kept_case_and_punctuation():
    assert words("Wait, U.S. we’ll", keep_case=True) == "Wait US we'll"
    assert words("Wait, U.S. we’ll", keep_punctuation=True) == "wait, u.s. we'll"


@pytest.mark.parametrize(
    ("text", "options", "length"),
    [
        ("no  ice!", {}, 6),
        ("请 开 wifi 6 好", {}, 9),
        ("请 开", {"segmenter": "spaces"}, 2),
        ("请 开", {"normalizer": "none"}, 3),
        ("안녕 하세요", {}, 6),
    ],
)
def test_a_space_counts_except_beside_a_script_without_spaces(text, options, length):
    assert (
        werdict.score(
            text, "", unit="character", **{"normalizer": "standard", **options}
        ).metrics.reference_length
        == length
    )
