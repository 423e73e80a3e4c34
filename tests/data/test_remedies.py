"""Where a message names an option as the fix, following it gives the right figures."""

import re
import shlex
from argparse import ArgumentParser

import pandas as pd
import pytest
from reading import read

from shoal.analysis.observations import headline_observations
from shoal.cli.options import ANALYSED, add_options, given_keys
from shoal.data.load import load
from shoal.errors import ShoalError
from shoal.models.support import objection
from shoal.spec import Spec

COUNTS, PREMIUM = {"count": "x"}, {"value": "x", "count": "n", "exposure": "e"}


def keys_of(options: str) -> dict:
    parser = ArgumentParser()
    add_options(parser, ANALYSED)
    return given_keys(parser.parse_args(shlex.split(options)))


def refusal(folder, text, **settings) -> str:
    with pytest.raises(ShoalError) as error:
        read(folder, text, **settings)
    return str(error.value)


def advised(message: str) -> dict:
    """The first option that a message gives with a value."""
    value = r"('[^']*'|[.,](?= )|\S*[^\s.,;])"
    return keys_of(re.search(rf"--(missing|decimal|encoding|exclude)[ =]{value}", message)[0])


@pytest.mark.parametrize(
    ("text", "settings", "totals"),
    [
        ("g,x\na,820\na,1.976\nb,12.404\n", COUNTS, {"x": 15_200}),
        ('g,x\na,"1,250"\nb,"3,500"\n', {}, {"x": 4750}),
        ("g;x\na;1,5\nb;2,25\nb;3\n", {"decimal": "."}, {"x": 6.75}),
        ("g;x\na;1,5\nb;2,25\n", {"decimal": "."}, {"x": 3.75}),
        ("g,x\nZürich,4\n".encode("cp1252"), {}, {"x": 4}),
        ("g,x\nZürich,4\n".encode("utf-16-le"), {}, {"x": 4}),
        ("g,x\na,1\na,not known\nb,2\n", {}, {"x": 3}),
        ("g,x\na,1\na,-x\nb,2\n", {}, {"x": 3}),
        ("g,x\na,1\na,-4\nb,2\n", COUNTS, {"x": 3}),
        ("g,x,t\na,1,2020\na,5,9999\nb,2,2021\n", {"time": "t"}, {"x": 3}),
        ("g,x,n,e\na,10,1,1\na,open,1,1\nb,0,0,1\n", PREMIUM, {"x": 10, "n": 2, "e": 3}),
    ],
)
def test_the_advice_gives_the_right_totals(tmp_path, text, settings, totals):
    fix = advised(refusal(tmp_path, text, **settings))
    assert read(tmp_path, text, **settings | fix).account.totals == totals


@pytest.mark.parametrize(
    ("text", "settings", "said"),
    [
        ("g,x\na,820\na,1.976\na,3.15\n" + "b,7\n" * 9, COUNTS, "zeros lost (3.15 for 3,150)"),
        ("g,x\na,820\na,1.976\na,3.15\n", COUNTS | {"decimal": ","}, "plain numbers"),
        ("g,x\na,0.5\na,0.25\nb,1\n", COUNTS, "is a --value"),
        ("g,x,n\na,9,5\na,8,2\nb,3,3\n", COUNTS | {"trials": "n"}, "the right column"),
        ("g,x\na,900\na,800\nb,1.2m\n", {}, "plain numbers"),
        ("g,x\na,900\na,800\nb,######\n", {}, "Widen it"),
        ("g,x\na,900\na,800\nb,1,200\n", {}, "Put quotes"),
        ("g,x\na,0\na,1\nb,7\n", COUNTS | {"family": "binomial"}, "--trials"),
        ("g,x,t\na,1,spring\nb,2,autumn\n", {"time": "t"}, "2024Q1"),
    ],
)
def test_no_advice_drops_most_rows_or_the_largest(tmp_path, text, settings, said):
    message = refusal(tmp_path, text, **settings)
    assert said in message and "--exclude" not in message


def test_the_suggested_command_reads_the_file(tmp_path):
    text = "study;effect;SE\nZürich;0,5;0,1\nBern;1,5;0,2\n".encode("cp1252")
    command = refusal(tmp_path, text, group=(), value=None, encoding="cp1252").splitlines()[-1]
    keys = keys_of(command[command.index("--encoding") :].removesuffix("--out report"))
    assert read(tmp_path, text, **keys).numbers.to_dict("list") == {
        "value": [0.5, 1.5],
        "se": [0.1, 0.2],
    }


@pytest.mark.parametrize(("label", "option"), [("b", "--missing 999"), ("999", "--missing x=999")])
def test_the_option_for_a_suspect_code_removes_only_that(tmp_path, label, option):
    text = "g,x\n" + "".join(f"a,{n}\n{label},{n}\n" for n in range(1, 7)) + "a,999\n"
    (suspect,) = read(tmp_path, text).account.suspects
    assert (suspect.rows, suspect.option) == (1, option)
    account = read(tmp_path, text, **keys_of(option)).account
    assert (account.totals, account.suspects) == ({"x": 42}, ())


@pytest.mark.parametrize(
    "settings",
    [
        {"nested": True},
        {"link": "probit"},
        {"sheet": "1"},
        {"encoding": "cp1252"},
        {"interactions": "g:y"},
        {"value": None, "count": "x", "exclude": "nonpositive"},
        {"value": None, "count": "x", "transform": "log"},
        {"shift": 1, "transform": "identity"},
        {"covariates": {"column": "y", "kind": "categorical", "log": True}},
    ],
)
def test_an_option_that_can_have_no_effect_is_refused(settings):
    frame = pd.DataFrame({"g": ["a", "b"], "x": [1, 2], "y": [1, 2]})
    with pytest.raises(ShoalError, match="can have no effect"):
        load(Spec(**{"group": "g", "value": "x"} | settings), frame)


@pytest.mark.parametrize("family", ["gamma", "lognormal"])
def test_zeros_are_advised_out_of_an_average_and_never_out_of_a_premium(family):
    frame = pd.DataFrame({"g": list("aabb"), "x": [0, 2, 3, 4], "e": 1})

    def objected(**keys):
        spec = Spec(group="g", value="x", **{"family": family} | keys)
        return objection(headline_observations(spec, load(spec, frame)), spec.model)

    assert objected(**advised(objected())) is None
    assert "--exclude" not in objected(exposure="e")
    assert objected(exposure="e", family="means") is None


@pytest.mark.parametrize(
    ("row", "cost"), [(["a", 300, 1, 0], "20% of n"), (["a", 400, 0, 1], "50% of x")]
)
def test_advice_to_leave_out_claims_says_what_that_loses(row, cost):
    frame = pd.DataFrame([[g, 100, 1, 1] for g in "aabb"] + [row], columns=list("gxne"))
    with pytest.raises(ShoalError, match=f"would lose {cost}"):
        load(Spec(group="g", **PREMIUM), frame)


@pytest.mark.parametrize("blank", ["", "NA"])
def test_blank_counts_with_no_zero_are_refused_with_a_fix_for_each_meaning(tmp_path, blank):
    text, roles = "g,n,e\na,1,1\na,{0},1\nb,2,1\nb,{0},1\n", {"count": "n", "exposure": "e"}
    for exclude in ((), "invalid"):
        with pytest.raises(ShoalError, match=f"rows 3 and 5.*write 0.*--missing n={blank} to"):
            read(tmp_path, text.format(blank), exclude=exclude, **roles)
    assert read(tmp_path, text.format(0), **roles).numbers["count"].tolist() == [1, 0, 2, 0]
    unknown = read(tmp_path, text.format(blank), missing=f"n={blank}", **roles)
    assert unknown.account.reasons == {"n is missing": 2}
    beside_a_zero = read(tmp_path, text.format(blank) + "b,0,1\n", **roles)
    assert beside_a_zero.account.reasons == {"n is missing": 2}
