from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from passages import said
from scipy import special, stats

from shoal.analysis.run import run
from shoal.catastrophe import findings
from shoal.checks.tails import reproduces
from shoal.data.load import load
from shoal.document.catalogue import Catalogue
from shoal.models.observations import TOTAL
from shoal.spec import Spec

RATE_IN_2030 = 2 * 2 * np.exp(0.04 * 40)


@pytest.fixture(scope="module")
def trended():
    """Simulated: two perils whose rates grow 4% a year; a fifth of events cost nothing."""
    rng, years = np.random.default_rng(3), np.tile(np.arange(1990, 2030), 2)
    counts = rng.poisson(2 * np.exp(0.04 * (years - 1990)))
    frame = pd.DataFrame({"t": years.repeat(counts), "g": np.repeat(["A", "B"], 40).repeat(counts)})
    frame["x"] = rng.lognormal(3, 0.8, len(frame)) * (rng.random(len(frame)) > 0.2)
    spec = Spec(
        group="g",
        value="x",
        time="t",
        validation="none",
        sampler={"chains": 2, "draws": 800},
        catastrophe={
            "trend_to": 2030,
            "simulations": 20_000,
            "year_table": True,
            "layers": ["100 xs 0", "20 xs 30, 1 reinstatement, aad 10"],
        },
    )
    return run(spec, load(spec, frame))


def test_the_hurricanes_reconcile_with_the_file(hurricanes):
    study, groups = hurricanes.catastrophe, hurricanes.estimates.groups
    assert (study.first, study.last, groups.n.sum()) == (1950, 2012, 94)
    assert groups.observed.sum() == pytest.approx(792_707 / 63)
    assert study.expected[0] == pytest.approx(groups.estimate.sum())
    assert study.expected[1] < 792_707 / 63 < study.expected[2]
    assert study.groups.rate[TOTAL] == pytest.approx(94 / 63, rel=0.02)


def test_the_leading_curve_follows_the_years_observed(hurricanes):
    study = hurricanes.catastrophe
    passed = (study.history.loss > study.at("aggregate").loss[10]).sum()
    assert study.leading == "weibull"
    assert 3 <= passed <= 10


def test_levels_are_ordered_and_groups_add_up(hurricanes):
    study = hurricanes.catastrophe
    occurrence, aggregate = study.at("occurrence"), study.at("aggregate")
    assert (occurrence.loss <= aggregate.loss).all()
    assert (aggregate.loss < aggregate.tvar).all()
    assert study.groups["mean"].drop(TOTAL).sum() == pytest.approx(study.groups["mean"][TOTAL])


@pytest.mark.parametrize("name", ["hurricanes", "trended"])
def test_the_expected_loss_is_the_mean_of_the_simulated_years(name, request):
    analysis = request.getfixturevalue(name)
    study = analysis.catastrophe
    expected = np.append(analysis.estimates.groups.estimate, study.expected[0])
    assert (np.abs(study.groups.limited_mean - expected) < 4.5 * study.groups.limited_error).all()


def test_the_year_loss_table_adds_up(trended):
    study, table = trended.catastrophe, trended.catastrophe.year_table
    assert list(table.loss) == pytest.approx(list(table["loss: A"] + table["loss: B"]))
    assert table.loss.quantile(0.995, interpolation="lower") == pytest.approx(
        study.key_losses[study.leading], rel=0.002
    )
    layer = study.layers[(study.layers.family == study.leading) & (study.layers.layer == 1)]
    assert layer.expected.iloc[-1] == pytest.approx(table["layer 2"].mean())
    assert layer.expected.iloc[:-1].sum() == pytest.approx(layer.expected.iloc[-1])
    assert layer.observed.iloc[:-1].sum() == pytest.approx(layer.observed.iloc[-1])


@pytest.mark.slow
def test_one_peril_needs_no_group():
    """Simulated: a generalised Pareto of shape 0.5 above 10, with 30 events a year."""
    losses = 10 + stats.genpareto(0.5, scale=7).ppf((np.arange(600) + 0.5) / 600)
    frame = pd.DataFrame(
        {"x": np.random.default_rng(0).permutation(losses), "t": np.arange(600) // 30 + 2000}
    )
    settings = {"threshold": 10, "severity": "pareto", "simulations": 10_000}
    spec = Spec(value="x", time="t", catastrophe=settings, sampler={"chains": 2})
    analysis = run(spec, load(spec, frame))
    assert analysis.estimates.groups.estimate.tolist() == [pytest.approx(30 * 24, rel=0.05)]
    assert analysis.catastrophe.families["shape"]["pareto"] == pytest.approx(0.5, abs=0.02)
    catalogue = Catalogue(analysis)
    assert {"fig-mean-excess", "fig-stability"} <= {i for i in catalogue.slots if catalogue.item(i)}
    assert "Few groups" not in said(catalogue, "summary")


def test_a_trend_carries_every_figure_to_its_year(trended):
    study, total = trended.catastrophe, trended.catastrophe.groups.loc[TOTAL]
    assert total.lower < RATE_IN_2030 < total.upper < 1.6 * total.lower
    assert total.growth == pytest.approx(np.expm1(0.04), abs=0.01)
    assert study.expected[1] < RATE_IN_2030 * 0.8 * np.exp(3.32) < study.expected[2]
    assert trended.estimates.groups.estimate.sum() == pytest.approx(study.expected[0])
    totals = trended.estimates.total
    assert totals["fitted"] == pytest.approx(totals["actual"], rel=0.02)


def test_a_layer_from_the_ground_matches_the_limited_lognormal_mean(trended):
    study, z = trended.catastrophe, (np.log(100) - 3) / 0.8
    limited = np.exp(3.32) * special.ndtr(z - 0.8) + 100 * special.ndtr(-z)
    expected = study.layers.query(
        "group == -1 and family == 'lognormal' and layer == 0"
    ).expected.item()
    assert expected == pytest.approx(study.groups.rate[TOTAL] * 0.8 * limited, rel=0.1)


def test_no_mean_or_tvar_without_a_maximum(trended, hurricanes):
    assert trended.catastrophe.levels.tvar.isna().all()
    assert trended.catastrophe.groups["mean"].isna().all()
    assert "TVaR" not in Catalogue(trended).frame("return-periods")[1]
    assert "TVaR" in Catalogue(hurricanes).frame("return-periods")[1]
    assert "neither is finite" in said(Catalogue(trended), "exceedance")


def test_drift_is_flagged_until_a_trend_is_fitted(trended):
    study = trended.catastrophe
    flat = study.history.assign(fitted=study.history.events.mean(), variance=9.0)
    flagged = findings.event_drift(replace(study, history=flat), trended=False)
    assert (flagged.status, findings.event_drift(study, trended=True).status) == ("review", "pass")
    assert f"{flat.events.tail(10).mean():.1f} in its last 10 years" in flagged.message
    assert "--trend-to 2030" in flagged.remedy


def test_the_tail_checks_can_pass_and_fail(hurricanes):
    study = hurricanes.catastrophe
    heavy = replace(study, leading="lognormal")
    assert reproduces(study.families[["p_largest", "p_total"]]).tolist() == [False, False, True]
    assert findings.tail_reach(study, 400_000).status == "pass"
    assert "set by the stated maximum" in findings.tail_reach(heavy, 400_000).message
    alone = replace(study, families=study.families.assign(plausible=[False, False, True]))
    assert findings.tail_family(alone).status == "pass"
    assert findings.tail_family(study).status == "review"


@pytest.mark.parametrize("name", ["hurricanes", "trended"])
def test_every_item_of_the_report_builds(name, request):
    analysis = request.getfixturevalue(name)
    catalogue = Catalogue(analysis)
    built = {id_ for id_ in catalogue.slots if catalogue.item(id_)}
    assert {"fig-exceedance", "tbl-layers"} <= built
    key = float(f"{analysis.catastrophe.at('aggregate').loss[200]:.3g}")
    assert f"1-in-200 annual loss is {key:,.0f}" in said(catalogue, "summary")
