"""Ratings and warnings."""

import pytest

from tests.analysis.builders import scored


def with_errors(errors, words, **options):
    return scored([("a " * words, "a " * (words - errors))], **options)


def test_69_errors_in_1245_words_are_good_for_medicine():
    result = with_errors(69, 1245, domain="medical")
    assert f"{result.metrics.wer:.2%}" == "5.54%"
    assert result.rating["label"] == "good"
    assert (result.rating["pass_mark"], result.rating["under_pass_mark"]) == (0.07, True)


@pytest.mark.parametrize(
    ("errors", "domain", "label", "passes"),
    [
        (4, None, "excellent", None),
        (5, None, "good", None),
        (15, None, "moderate", None),
        (30, None, "poor", None),
        (7, "medical", "acceptable", False),
        (10, "medical", "poor", False),
        (24, "meeting", "moderate", True),
    ],
)
def test_a_rate_on_a_boundary_takes_the_worse_band(errors, domain, label, passes):
    rating = with_errors(errors, 100, domain=domain).rating
    assert (rating["label"], rating["under_pass_mark"]) == (label, passes)


def test_a_language_adds_its_range_and_characters_get_no_rating():
    assert with_errors(1, 10, language="de-CH").rating["language_range"] == [0.07, 0.22]
    assert with_errors(1, 10, unit="character").rating is None


@pytest.mark.parametrize(
    ("pairs", "places"),
    [
        ([("it costs $25 now", "it costs twenty five dollars now"), ("two", "2")], 2),
        ([("15 mg", "50 mg"), ("two", "three")], 0),
        ([("a 15", "a"), ("b", "two b")], 0),
    ],
)
def test_digits_against_number_words_are_warned_of(pairs, places):
    warnings = [warning for warning in scored(pairs).warnings if "digits" in warning]
    assert [warning.split()[1] for warning in warnings] == [str(places)] * bool(places)
