"""The same sections on other kinds of data, and on awkward data."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from shoal.document.tabulation import cell_text

OF_AMOUNTS = {"fig-boxes", "fig-qq", "tbl-normality", "fig-histograms", "fig-joint"}
KEYS = {"group": "Region", "value": "Paid"}


def frame(**groups):
    rows = [(label, value) for label, values in groups.items() for value in values]
    return pd.DataFrame(rows, columns=["Region", "Paid"])


def assert_no_seams(found):
    for id_ in ("words", *found.ids):
        text = re.sub("```.*?```", "", found.words) if id_ == "words" else found.text(id_)
        if id_.startswith("tbl-"):
            text += " ".join(
                cell for column in cell_text(found[id_]) for cell in column if cell.isascii()
            )
        assert not re.search(r"\bnan\b|\binf\b|∞|\b1 (rows|groups)\b|\(\)| [,.]( |$)", text), (
            id_,
            text,
        )


@pytest.mark.slow
def test_crossed_counts_are_explored_by_level(sections):
    found = sections(
        "uk_motor.csv", group=["District", "Group", "Age"], count="Claims", exposure="Holders"
    )
    assert not OF_AMOUNTS & set(found.ids)
    table = found.table("tbl-sample")
    assert len(table) == 12
    assert table["Claims"].sum() == 3 * 3151
    assert "Shown: 8 of the 64" in found.text("fig-mean-histograms")
    assert "def pooled(" in found.text("code")
    assert min(found.draw()) > 0.02
    assert_no_seams(found)


def test_proportions_of_equal_size_need_no_funnel(sections):
    found = sections("batting.csv", group="player", count="hits", trials="at_bats")
    assert not (OF_AMOUNTS | {"fig-funnel"}) & set(found.ids)
    assert "no more than sampling error" in found.text("exploration")
    assert "logit scale" in found.text("fig-prior-means")
    assert_no_seams(found)


def test_known_errors(sections):
    effects, errors = [28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18]
    schools = pd.DataFrame({"School": list("ABCDEFGH"), "Effect": effects, "SE": errors})
    found = sections(schools, group="School", value="Effect", se="SE")
    assert not OF_AMOUNTS & set(found.ids)
    assert found.table("tbl-sample")["Standard error"].tolist() == pytest.approx(errors)
    assert "Cochran’s Q is 4.71" in found.text("exploration")
    assert_no_seams(found)


def test_weighted_rows_are_tested_as_weighted_residuals(sections):
    rng = np.random.default_rng(1)
    weight = np.tile([1.0, 400.0], 150)
    rows = pd.DataFrame({"Region": np.repeat(list("ABC"), 100), "W": weight})
    rows["Paid"] = rng.normal(100, 10 / np.sqrt(weight))
    found = sections(rows, **KEYS, weight="W", family="normal")
    assert stats.shapiro(rows.Paid[:100]).pvalue < 1e-4
    assert found.table("tbl-normality")["p-value"].min() > 0.01
    assert "residuals" in found.text("fig-qq")


def test_covariates_are_plotted_and_their_trend_is_not_tested(sections):
    rng = np.random.default_rng(5)
    rows = pd.DataFrame({"Region": np.repeat(list("ABC"), 60), "Size": rng.lognormal(size=180)})
    rows["Paid"] = rng.normal(50 + 30 * rows.Size, 2)
    found = sections(rows, **KEYS, family="normal", covariates=["Size"])
    assert "against Size" in found.text("fig-covariate-scatter")
    assert stats.shapiro(rows.Paid[:60]).pvalue < 1e-3
    assert found.table("tbl-normality")["p-value"].min() > 0.01
    assert_no_seams(found)


@pytest.mark.slow
def test_awkward_groups(sections):
    rng = np.random.default_rng(2)
    rows = frame(
        Single=[50],
        Wild=[10, 1e6],
        Three=[4, 4, 5],
        Limit=[5000] * 10,
        Large=rng.lognormal(5, 1, 6000),
        Plain=rng.lognormal(5, 1, 30),
    )
    found = sections(rows, **KEYS, family="lognormal")
    verdicts = found.table("tbl-normality").set_index("Region").iloc[:, -1]
    assert verdicts.index[0] == "Plain"
    assert verdicts.iloc[1:].str.startswith("Not tested: ").all()
    assert np.isnan(found.table("tbl-sample").set_index("Region")["SD"]["Single"])
    assert "identical within Limit" in found.text("specification")
    assert re.search(r"\d lie off the axis", found.text("fig-mean-histograms"))
    assert min(found.draw()) > 0.01
    assert_no_seams(found)


def test_a_run_of_20_draws_says_that_it_falls_short(sections):
    rows = frame(A=[1, 3, 2, 6, 4], B=[-2, 9, 5, 7, 8])
    found = sections(rows, **KEYS, family="normal", sampler={"chains": 2, "draws": 10})
    assert "falls short" in found.text("simulation")
    assert "ln x cannot be taken" in found.text("normality")
    assert "fig-boxes-transformed" not in found.ids
    assert_no_seams(found)


@pytest.mark.slow
def test_many_groups_and_rows_give_small_figures_of_a_stated_subset(sections):
    rng = np.random.default_rng(3)
    group = rng.integers(600, size=200_000)
    paid = rng.gamma(2, 50 + group) * (rng.uniform(size=len(group)) < 0.7)
    rows = pd.DataFrame({"Region": group.astype(str), "Paid": paid})
    found = sections(rows, **KEYS, family="means", sampler={"chains": 2, "draws": 500})
    for plot, figure in found.plots():
        sizes = [
            len(data)
            for data in (plot.data, *(layer.geom.data for layer in plot.layers))
            if data is not None
        ]
        assert max(sizes) <= 4000
        assert "of the 600 regions" in figure.caption or "Marked beneath" in figure.caption
    assert "Zeros make up 30%" in found.text("exploration")
    assert len(found.table("tbl-posterior")) == 500
    assert_no_seams(found)


def test_a_group_with_no_claims_has_a_frequency_and_no_severity(sections):
    rng = np.random.default_rng(4)
    rows = pd.DataFrame({"Region": np.repeat(list("ABCD"), 20), "Years": 1.0})
    rows["Claims"] = (rows.Region != "A") * 1
    rows["Paid"] = rows.Claims * rng.lognormal(np.repeat([0, 3, 6, 9], 20), 0.3)
    found = sections(rows, **KEYS, count="Claims", exposure="Years", family="lognormal")
    assert len(found.table("tbl-sample-frequency")) == 4
    own = found.table("tbl-sample-severity")["Variance"].to_numpy()
    fitted = found.table("tbl-posterior-severity").query("Quantity == 'Variance'")
    assert fitted["Region"].tolist() == ["B", "C", "D"]
    assert fitted["Centre"].to_numpy() / own == pytest.approx(1, abs=0.9)
