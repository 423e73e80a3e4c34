import pickle

import pytest
from reading import levels, read

from shoal.errors import ShoalError

KEPT = "g,x,ok,age\na,1,yes,30\na,2,yes,40\nb,3,yes,50\nb,,yes,60\n"


def holds_nothing_secret(thing) -> bool:
    return not any(mark in pickle.dumps(thing).lower() for mark in (b"secret", b"987654"))


@pytest.mark.parametrize(
    "removed",
    [
        "Secret,987654,no,20",
        "Secret,secret,no,20",
        "Secret,987654,no,20,surplus",
        "Secret,,no,secret",
        "Secret,987654,yes,",
        "Secret,987654,yes,secret",
        "Secret,€987654,no,20\nSecret,$987654,no,20",
    ],
)
def test_a_removed_row_is_counted_and_nothing_more(tmp_path, removed):
    settings = {"filter": ["age > 10", "ok = yes"], "exclude": "invalid"}
    data = read(tmp_path, f"{KEPT}{removed}\n", **settings)
    account = data.account
    assert holds_nothing_secret(data)
    assert (account.used, account.read) == (3, 4 + len(removed.splitlines()))
    assert account.excluded_rows["row"].tolist() == [5]
    assert (account.totals, account.lost) == ({"x": 6}, {"b": (1, 2)})


def test_a_removed_row_leaves_no_spelling_merge_band_or_time(tmp_path):
    text = (
        "g,x,ok,age,t\nA,1,no,30.5,1901\nSecret,1,no,20,1901\n"
        + "a,1,yes,30,2020\nb,2,yes,50,2021\n"
    )
    settings = {"merge": {"g": {"c": ["a", "secret"]}}, "bands": {"age": [30, 40]}}
    data = read(tmp_path, text, filter="ok = yes", covariates="age", time="t", **settings)
    account = data.account
    assert holds_nothing_secret(data)
    assert (account.merged, account.spellings) == ({"g": {"c": ("a",)}}, {})
    assert (account.bands["age"], account.span) == (("<30", "30-39", "40+"), (2020, 2021))


@pytest.mark.parametrize(
    "settings",
    [
        {"filter": ["g != nobody", "ok = yes"]},
        {"filter": "ok = yes", "merge": {"g": {"c": ["nobody"]}}},
        {"filter": "ok = yes", "value": "word"},
        {"filter": "ok = yes", "time": "serial"},
        {"filter": "ok = yes", "time": "day"},
        {"filter": "ok = yes", "value": "doubt"},
    ],
)
def test_no_message_quotes_a_removed_row(tmp_path, settings):
    text = "g,x,ok,word,serial,day,doubt\n"
    text += 'Secret,1,no,secret,987654,01/02/1901,"987,654"\na,1,yes,w,45000,03/04/2020,"1,250"\n'
    with pytest.raises(ShoalError) as error:
        read(tmp_path, text, **settings)
    assert not any(mark in str(error.value).lower() for mark in ("secret", "987", "1901"))


def test_a_filter_can_choose_one_currency(tmp_path):
    text = "g,x,c\na,$5,USD\nb,€7,EUR\nc,$9,USD\n"
    assert levels(read(tmp_path, text, filter=["x > 6", "c = USD"])) == ["c"]
