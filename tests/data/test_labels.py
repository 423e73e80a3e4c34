import pytest
from reading import DATA, levels, read

from shoal.data.load import load
from shoal.errors import ShoalError
from shoal.spec import Spec


def test_na_is_a_label_but_not_a_value(tmp_path):
    data = read(tmp_path, "g,x\nNA,1\nNone,2\nnull,3\nEU,4\n,5\nEU,NA\n")
    assert levels(data) == ["EU", "NA", "None", "null"]
    assert (data.account.read, data.account.used, data.account.excluded) == (6, 4, 2)
    assert data.account.excluded_rows.to_numpy().tolist() == [
        [6, "g is missing", "", "5"],
        [7, "x is missing", "EU", "NA"],
    ]


def test_codes_stay_as_written_in_natural_order(tmp_path):
    codes = ["10", "1.10", "2", "01", "1", "001", "1.1"]
    data = read(tmp_path, "g,x\n" + "".join(f"{code},1\n" for code in codes))
    assert levels(data) == ["001", "01", "1", "1.1", "1.10", "2", "10"]


def test_open_bands_sort_to_the_ends():
    data = load(Spec(data=DATA / "uk_motor.csv", group="Age", count="Claims"))
    assert levels(data) == ["<25", "25-29", "30-35", ">35"]


def test_spellings_merge_under_the_commonest(tmp_path):
    data = read(tmp_path, "g,x\nNORTH,1\nNorth,2\nnorth ,3\n North,4\nZu\u0308rich,5\nZürich,6\n")
    assert levels(data)[0] == "North"
    assert len(levels(data)) == 2
    assert data.account.spellings["g"]["North"] == ("North", "NORTH", "north")


def test_bands_hold_their_lower_edge(tmp_path):
    text = "Age,x\n" + "".join(f"{age},1\n" for age in (24, 25, 34, 35, 100, ""))
    data = read(tmp_path, text, group="age", bands={"AGE": [25, 35, 100]})
    assert data.factors["age"].tolist() == ["<25", "25-34", "25-34", "35-99", "100+"]
    assert data.account.bands == {"age": ("<25", "25-34", "35-99", "100+")}
    assert data.account.reasons == {"Age is missing": 1}
    fractional = read(tmp_path, "g,x\n1.5,1\n", bands={"g": [1, 2]})
    assert levels(fractional) == ["1 to <2"]


def test_merged_labels_join_an_existing_one(tmp_path):
    data = read(tmp_path, "g,x\nA,1\nb,2\nC,3\nRest,4\n", merge={"G": {"Rest": ["B", "C"]}})
    assert data.factors["g"].tolist() == ["A", "Rest", "Rest", "Rest"]
    assert data.account.merged == {"g": {"Rest": ("b", "C", "Rest")}}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"merge": {"g": {"N": ["Nort"]}}}, "Did you mean 'North'"),
        ({"merge": {"g": {"A": ["North"], "B": ["North"]}}}, "in both"),
        ({"bands": {"x": [1]}}, "not a group or covariate"),
    ],
)
def test_settings_that_fit_nothing_are_refused(tmp_path, settings, message):
    with pytest.raises(ShoalError, match=message):
        read(tmp_path, "g,x\nNorth,1\n", **settings)


def test_typography_does_not_split_a_group(tmp_path):
    names = [
        "O'Hare",
        "O'Hare",
        "O’Hare",
        "18-25",
        "18-25",
        "18–25",
        "Sud",
        "Sud",
        "Sud.",
        "1",
        "1.",
    ]
    data = read(tmp_path, "g,x\n" + "".join(f"{name},1\n" for name in names))
    assert levels(data) == ["1", "1.", "18-25", "O'Hare", "Sud"]
