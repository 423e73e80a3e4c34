"""The checks of the rows themselves, which need no model. The data are simulated."""

from types import SimpleNamespace

import numpy as np
import pytest
from checking import result

from shoal.checks.context import CheckContext, CheckedModel
from shoal.checks.observed import CheckedRows
from shoal.checks.protocol import Traits
from shoal.models.observations import Observations
from shoal.spec import Spec

_POPULAR = np.where(np.arange(40) % 8 == 3, 0.13, 0.01)


def checked(check, y, group=None):
    observations = Observations.of("mean", y, np.arange(len(y)) % 8 if group is None else group)
    data = CheckedRows(observations, Spec(group="Zone", value="Paid"))
    return result(CheckContext(CheckedModel(SimpleNamespace(traits=Traits()), data)), check)


def claims(seed, n=600):
    return np.random.default_rng(seed).lognormal(7.5, 1, n).round(2)


@pytest.mark.parametrize("at_the_top", [True, False])
def test_a_pile_is_named_with_its_size(at_the_top):
    y = claims(0)
    y = y.clip(max=5000) if at_the_top else np.where(np.arange(600) < 60, 5000, y)
    found = checked("pile", y)
    assert (found.status, found.figures["rows"]) == ("review", (y == 5000).sum())
    assert "exactly 5,000" in found.message and "understate the full losses" in found.message
    assert ("--limit 5000" if at_the_top else "name that with --limit") in found.remedy


def test_amounts_that_heap_on_every_round_number_are_no_pile():
    y, rounds = claims(0), np.array([500, 600, 800, 1000, 1500, 2000, 2500, 3000, 4000, 5000, 6000])
    y[:400] = rounds[np.abs(y[:400, None] - rounds).argmin(axis=1)]
    assert (y == 1500).mean() > 0.05
    assert checked("pile", y[(y > 500) & (y != 6000)]).status == "pass"


@pytest.mark.parametrize("step", [0.01, 1, 100, 500])
def test_rounding_makes_no_pile_and_no_copies(step):
    for seed in range(10):
        y = np.ceil(claims(seed) / step) * step
        assert [checked(check, y).status for check in ("pile", "duplicates")] == ["pass"] * 2


def test_a_price_list_has_no_piles():
    rng = np.random.default_rng(0)
    assert checked("pile", rng.choice(np.arange(40) + 0.99, 2000, p=_POPULAR)).status == "pass"


def test_copies_are_counted():
    y, group = claims(0), np.arange(600) % 8
    again = np.r_[:600, :150]
    found = checked("duplicates", y[again], group[again])
    assert (found.status, found.measurement) == ("review", pytest.approx(0.2, abs=0.01))
    assert checked("duplicates", np.tile(y, 2), np.tile(group, 2)).measurement == 0.5


def test_a_few_finer_amounts_do_not_make_copies_of_rounded_ones():
    y = claims(0, 5000).round()
    y[:5] += 0.25
    assert checked("duplicates", y, np.zeros(len(y), int)).status == "pass"


def test_a_code_is_named_with_the_option_that_removes_it():
    y = claims(0)
    assert checked("missing-code", y).status == "pass"
    y[:6] = -99
    found = checked("missing-code", y)
    assert (found.figures["rows"], found.settings) == (6, {"missing": ["-99"]})
    assert "--missing -99" in found.remedy
