import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shoal import words


@pytest.mark.parametrize(
    ("value", "error", "expected"),
    [
        (11.5432, 1.4, "11.5"),
        (5014.54, 872, "5,015"),
        (617.83, 35, "618"),
        (1234567.8, 50_000, "1,234,600"),
        (1234567.8, None, "1,234,568"),
        (0.00123456, 0.0002, "0.00123"),
        (1.15432e-8, 1.4e-9, "1.15e−8"),
        (-0.001, 5, "0.0"),
        (-3.444, None, "−3.44"),
        (9.996, None, "10.0"),
        (0, None, "0"),
        (2.5e20, None, "2.50e20"),
        (math.nan, None, "–"),
        (math.inf, None, "∞"),
    ],
)
def test_digits_follow_the_error(value, error, expected):
    assert words.number(value, error) == expected


@settings(derandomize=True, max_examples=200)
@given(st.floats(1, 10), st.integers(-30, 30))
def test_a_number_keeps_three_figures_at_any_scale(mantissa, power):
    value = mantissa * 10.0**power
    read = float(words.number(value).replace(",", "").replace("−", "-"))
    assert read == pytest.approx(value, rel=0.0051)


def test_a_wide_interval_keeps_its_lower_end():
    assert words.interval(9.512, 14.93) == "9.5 to 14.9"
    assert words.interval(0.42, 230) == "0.42 to 230"


@pytest.mark.parametrize(
    ("share", "expected"),
    [(0, "0%"), (1e-5, "<0.1%"), (0.052, "5.2%"), (0.5, "50%"), (0.99999, ">99.9%"), (1, "100%")],
)
def test_a_share_is_never_rounded_to_none_or_all(share, expected):
    assert words.percent(share) == expected


def test_changes_are_signed():
    assert [words.percent(x, signed=True) for x in (0.12, -0.034)] == ["+12%", "−3.4%"]


def test_counts_agree_with_their_nouns():
    said = [words.count(n, "territory") for n in (0, 1, 2, 1200)]
    assert said == ["no territories", "one territory", "two territories", "1,200 territories"]
    assert [words.plural(n) for n in ("class", "species", "day")] == ["classes", "species", "days"]


def test_a_part_and_its_whole_are_both_words_or_both_digits():
    said = [words.out_of(*pair) for pair in ((1, 9), (3, 20), (0, 20))]
    assert said == ["one of the nine", "3 of the 20", "none of the 20"]


def test_a_list_never_ends_in_one_more():
    assert words.listing("A") == "A"
    assert words.listing("ABC", limit=2) == "A, B and C"
    assert words.listing("ABCD", limit=2) == "A, B and two more"


def test_a_label_gets_its_noun_once_and_only_where_it_needs_it():
    labels = ("4", "North", "Zone 4")
    assert [words.named("zone", label) for label in labels] == ["zone 4", "North", "Zone 4"]
    always = [words.named("zone", label, always=True) for label in labels]
    assert always == ["zone 4", "zone North", "Zone 4"]


def test_a_shortened_label_keeps_both_ends():
    short = words.shorten("Commercial property, excess of loss, zone 12")
    assert len(short) == 28
    assert short.startswith("Commercial")
    assert short.endswith("zone 12")
