"""Losses with limits and deductibles, from the file to the document."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from passages import plain, said, woven
from pydantic import ValidationError
from scipy import stats

from shoal.analysis.kaplan_meier import kaplan_meier
from shoal.analysis.run import run
from shoal.analysis.tariff import axes_of
from shoal.content import Context
from shoal.data.load import load
from shoal.document.catalogue import Catalogue
from shoal.errors import ShoalError
from shoal.models.observations import TOTAL
from shoal.results.summary import _limits
from shoal.scoring.formulas import formula_of
from shoal.spec import Spec
from shoal.spec.load import load_spec
from shoal.topics.coverage.prose import Coverage

EXAMPLE = Path(__file__).parents[2] / "examples" / "liability.yml"
TERMS = {"value": "loss", "limit": "limit", "deductible": "deductible"}


@pytest.fixture(scope="module")
def liability():
    spec = load_spec(EXAMPLE, sampler={"chains": 2})
    return run(spec, load(spec))


@pytest.fixture(scope="module")
def mixed():
    """Simulated: lognormal losses that rise with size. Class B buys high deductibles, and a tenth
    of the losses with no deductible are zero."""
    rng, n = np.random.default_rng(5), 6000
    frame = pd.DataFrame({"g": rng.choice(list("ABC"), n), "size": rng.uniform(-1, 1, n).round(3)})
    frame["deductible"] = 2000.0 * (rng.random(n) < np.where(frame.g == "B", 0.8, 0.1))
    frame["limit"] = rng.choice([10_000, 100_000], n)
    loss = np.exp(7.5 + 0.5 * frame["size"] + 1.4 * rng.normal(size=n)) * (rng.random(n) > 0.1)
    frame = frame.assign(loss=np.minimum(loss, frame.limit))[loss >= frame.deductible]
    keys = {"group": "g", "covariates": {"column": "size", "shape": "line"}, "interactions": "none"}
    spec = Spec(
        **TERMS, **keys, family="lognormal", validation="none", sampler={"chains": 2, "draws": 400}
    )
    return run(spec, load(spec, frame))


def test_the_lomax_agrees_with_maximum_likelihood(liability):
    """The shape is 1.1349 and the scale 14,443; ignoring the limits, the shape is 1.2377."""
    found = liability.limits.parameters.set_index("name").estimate
    assert (liability.recommended, liability.limits.censored) == ("pareto", 34)
    assert found["alpha"] == pytest.approx(1.1349, abs=0.025)
    assert found["theta"] == pytest.approx(14_443, rel=0.04)


def test_factors_and_credits_are_those_of_that_lomax(liability):
    def limited(limit):
        return 14_443 / 0.1349 * (1 - (14_443 / (14_443 + limit)) ** 0.1349)

    found = liability.limits
    factors, credits = (frame[frame.group == TOTAL] for frame in (found.factors, found.credits))
    assert (found.basic_limit, found.largest_limit) == (500_000, 7_500_000)
    assert list(factors.estimate) == pytest.approx(
        list(limited(factors.limit) / limited(5e5)), rel=0.02
    )
    assert list(credits.estimate) == pytest.approx(
        list(limited(credits.deductible) / limited(7.5e6)), rel=0.04
    )
    assert found.limited.estimate.iloc[-1] == pytest.approx(
        liability.estimates.groups.estimate.item()
    )


def test_the_choice_of_tail_is_the_only_finding(liability):
    (finding,) = (found for found in liability.findings if found.status != "pass")
    assert (finding.id, finding.measurement) == ("tail-family", pytest.approx(-0.22, abs=0.03))
    assert _limits(liability)["families"].plausible.tolist() == [True, True, False]


def test_policy_terms_do_not_pass_for_differences_in_risk(mixed):
    groups, slope = mixed.estimates.groups, mixed.parts[0].recommended.parameters
    mu, top = 7.5 + 0.5 * np.linspace(-1, 1, 201), np.log(1e5)
    limited = np.exp(mu + 0.98) * stats.norm.cdf((top - mu) / 1.4 - 1.4) + 1e5 * stats.norm.sf(
        (top - mu) / 1.4
    )
    assert (np.abs(groups.estimate - 0.9 * limited.mean()) < 3.5 * groups.sd).all()
    assert groups.observed[1] > 1.2 * groups.observed[0]
    assert mixed.estimates.total["fitted"] == pytest.approx(
        mixed.estimates.total["actual"], rel=0.05
    )
    (draws,) = (each.draws for each in slope if each.name == "unit_slope")
    assert abs(draws.mean() - 0.5) < 3.5 * draws.std()


def test_the_tariff_gives_the_models_figures(mixed):
    fit, rows = mixed.parts[0].recommended, mixed.observations.take(np.arange(0, 3000, 50))
    p = fit.model.row_parameters(fit.draws, rows) | {
        "deductible": np.zeros(1),
        "limit": np.full(1, 1e5),
    }
    assert mixed.tariff.estimate(rows) == pytest.approx(
        fit.likelihood.mean(rows.weight, p).mean(axis=0), rel=0.02
    )


@pytest.mark.parametrize("name", ["liability", "mixed"])
def test_every_item_of_the_report_builds(name, request):
    catalogue = Catalogue(request.getfixturevalue(name))
    built = {id_ for id_ in catalogue.slots if catalogue.item(id_)}
    assert {"fig-survival", "tbl-limits", "tbl-credits", "tbl-tail-choice"} <= built
    assert "add the deductible to each payment" in plain(woven(catalogue, "losses"))
    assert "Few groups" not in said(catalogue, "summary") or name == "mixed"


def test_a_group_whose_deductibles_hide_its_small_losses_is_named(mixed):
    rows = mixed.observations
    hidden = rows.take((rows.group != 1) | (rows.bounds.deductible > 0))
    assert Coverage(Context(mixed)).carried_down() is None
    assert Coverage(Context(replace(mixed, observations=hidden))).carried_down() == "group B"


def test_a_place_with_no_losses_has_an_entry_in_the_tariff(mixed):
    axes = axes_of(mixed.observations, {})
    axes["g"] = replace(axes["g"], labels=(*axes["g"].labels, "No data"))
    values = formula_of(mixed.multiplied[0], axes).table("g").values
    assert values[:3] == pytest.approx(mixed.tariff.parts[0].table("g").values[:3], abs=0.01)
    assert len(values) == 5 and abs(values[3]) < 0.5


def test_kaplan_meier_counts_only_those_at_risk():
    """At 3, the loss with a deductible of 4 is not at risk; the one cut off at 5 then leaves."""
    loss, deductible = np.array([2.0, 3, 5, 6, 8]), np.array([0.0, 0, 0, 4, 0])
    found = kaplan_meier(loss, deductible, np.array([9, 9, 5, 9, np.inf]))
    assert found.at_risk.tolist() == [4, 3, 2, 1]
    assert found.survival.tolist() == pytest.approx([3 / 4, 1 / 2, 1 / 4, 0])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ((900, 500, 100), "loss is above limit"),
        ((50, 500, 100), "add the deductible to each payment"),
        ((0, 0, 0), "--missing limit=0"),
        ((100, 100, 100), "limit is not above deductible"),
        ((-5, 500, 0), "loss is negative"),
        ((200, "plenty", 0), "limit is not a number"),
    ],
)
def test_a_row_that_contradicts_its_terms_is_refused(row, message):
    frame = pd.DataFrame(
        [(150 + k, 500, 100) for k in range(9)] + [row], columns=list(TERMS.values())
    )
    with pytest.raises(ShoalError, match=message):
        load(Spec(**TERMS), frame)


def test_a_blank_limit_or_deductible_means_none():
    frame = pd.DataFrame(
        {"loss": [900, 5, 300], "limit": [None, 500, 500], "deductible": [100, None, 0]}
    )
    assert load(Spec(**TERMS), frame).account.used == 3
    assert Spec(value="loss", limit="1,000,000", deductible="0").model_dump(
        exclude_defaults=True
    ) == {
        "value": "loss",
        "limit": 1e6,
    }


@pytest.mark.parametrize(
    "keys", [{"count": "n"}, {"cap": 5}, {"catastrophe": True}, {"deductible": -1}]
)
def test_settings_that_do_not_go_with_a_limit(keys):
    with pytest.raises(ValidationError):
        Spec(**{"value": "loss", "limit": 100} | keys)
