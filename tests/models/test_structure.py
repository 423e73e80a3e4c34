"""Several factors and covariates, against known truth and against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from fits import analysis, converged, holds
from scipy import special

from shoal.inference.sampling import Bound


def crossed(n, seed=0):
    rng = np.random.default_rng(seed)
    a = rng.choice(5, n, p=[0.4, 0.3, 0.15, 0.1, 0.05])
    b = (a + rng.choice(4, n, p=[0.5, 0.2, 0.2, 0.1])) % 4
    eta = np.array([0, 0.2, -0.3, 0.5, 0.1])[a] + np.array([0, 0.4, -0.2, 0.1])[b]
    return rng, pd.DataFrame({"a": a, "b": b}), eta


@pytest.mark.parametrize(
    "family", ["poisson", pytest.param("gamma", marks=pytest.mark.slow), "means", "lognormal"]
)
def test_with_ample_data_relativities_approach_a_glm(family):
    rng, rows, eta = crossed(40_000)
    glm, columns, formula = sm.families.Gamma(sm.families.links.Log()), {"value": "y"}, "y"
    rows["y"] = rng.gamma(3, 100 * np.exp(eta))
    if family == "poisson":
        rows["y"], glm, columns = rng.poisson(np.exp(eta)), sm.families.Poisson(), {"count": "y"}
    if family == "lognormal":
        glm, formula = sm.families.Gaussian(), "np.log(y)"
    columns |= {"base": {"a": "0", "b": "0"}, "interactions": "none"}
    found = analysis(rows, group=["a", "b"], family=family, **columns)
    reference = smf.glm(f"{formula} ~ C(a) + C(b)", rows, family=glm).fit()
    rating = found.estimates.rating.query("not base")
    assert np.log(rating["relativity"]).tolist() == pytest.approx(
        list(reference.params[1:]), abs=0.004
    )
    errors = np.log(rating["upper"] / rating["lower"]) / 3.92
    assert errors.tolist() == pytest.approx(list(reference.bse[1:]), rel=0.1)
    assert converged(found.parts[0].requested)


def test_binomial_with_a_covariate_recovers_its_truth():
    rng, rows, eta = crossed(3000)
    rows["age"] = rng.integers(20, 30, len(rows))
    rows["y"] = rng.binomial(1, special.expit(eta + 0.1 * (rows["age"] - 25)))
    rows["t"] = 1
    fitted = (
        analysis(rows, group=["a", "b"], count="y", trials="t", covariates="age").parts[0].requested
    )
    assert converged(fitted)
    assert holds(next(p.draws for p in fitted.parameters if p.name == "unit_slope"), 0.1)


@pytest.mark.parametrize("per_zone", [2, 400])
def test_nested_factors_share_out_the_variance(per_zone):
    rng = np.random.default_rng(1)
    zone = np.repeat(np.arange(40), per_zone)
    region, own = rng.normal(0, 3, 8)[zone // 5], rng.normal(0, 1, 40)[zone]
    rows = {"region": zone // 5, "zone": zone % 5, "y": rng.normal(50 + region + own, 2)}
    found = analysis(rows, group=["region", "zone"], nested=True, value="y", family="normal")
    fitted = found.parts[0].requested
    shares = fitted.model.variance_shares(fitted.draws)
    truth = np.array([region.var(), own.var(), 4])
    assert converged(fitted)
    assert holds(np.column_stack(list(shares.values())), truth / truth.sum())
    assert holds(fitted.draws["between"], [3, 1])
    assert len(found.estimates.rating) == 48


@pytest.mark.slow
def test_slopes_vary_by_group_and_unseen_cells_are_predicted():
    rng = np.random.default_rng(2)
    group, x = np.repeat(np.arange(6), 30), rng.uniform(0, 10, 180)
    slope, kind = rng.normal(2, 0.5, 6), rng.choice(["p", "q"], 180, p=[0.7, 0.3])
    y = rng.normal(10 + group + slope[group] * x + 3 * (kind == "q"), 1)
    found = analysis(
        {"g": group, "x": x, "kind": kind, "y": y},
        group="g",
        value="y",
        family="normal",
        covariates=[{"column": "x", "by": "g"}, "kind"],
        predict=[{"g": "0", "x": "20", "kind": "q"}, {"g": "new", "x": "20", "kind": "q"}],
    )
    fitted, predicted = found.parts[0].requested, found.estimates.predictions
    slopes = np.column_stack([p.draws for p in fitted.parameters if p.name == "group_slope"])
    assert converged(fitted) and holds(slopes, slope)
    width = predicted["upper"] - predicted["lower"]
    assert predicted["estimate"][0] == pytest.approx(13 + 20 * slope[0], abs=width[0])
    assert width[1] > 3 * width[0]


def test_the_change_of_variables_keeps_the_density():
    """The posterior of a Gaussian model, against its closed form given the hyperparameters."""
    rng, rows, eta = crossed(60)
    rows["y"] = rng.normal(eta, 0.5)
    columns = {"group": ["a", "b"], "value": "y", "interactions": "none"}
    fitted = analysis(rows, family="normal", **columns).parts[0].requested
    model, draws = fitted.model, fitted.draws
    matrix, y = model.design.matrix(fitted.observations).toarray(), fitted.observations.y
    centre, sd = model.priors["mean"].distribution.arguments
    # Weigh draws from the prior by the exact marginal likelihood.
    hyper = {name: prior.draw(rng, 20_000) for name, prior in model.priors.items()}
    hyper["spread"] = rng.normal(-0.7, 0.3, 20_000)
    scales = np.column_stack([hyper["between"], np.full(20_000, sd)])[:, model.design.term_of]
    noise = np.exp(2 * hyper["spread"])
    precision = matrix.T @ matrix / noise[:, None, None] + np.eye(10) / scales[:, None] ** 2
    score = (matrix.T @ (y - centre)) / noise[:, None]
    fit = (score * np.linalg.solve(precision, score[..., None])[..., 0]).sum(axis=1)
    log_weight = (fit - ((y - centre) ** 2).sum() / noise - np.linalg.slogdet(precision)[1]) / 2
    log_weight -= np.log(scales).sum(axis=1) + len(y) * hyper["spread"]
    log_weight += model.priors["spread"].log_density(hyper["spread"])
    log_weight += (hyper["spread"] + 0.7) ** 2 / (2 * 0.3**2)
    exact = special.softmax(log_weight) @ np.log(hyper["between"])
    assert np.log(draws["between"]).mean(axis=0) == pytest.approx(exact, abs=0.1)


def test_counts_cost_by_cells_and_not_by_rows():
    sizes = []
    for n in (500, 50_000):
        rng, rows, eta = crossed(n)
        rows["y"] = rng.poisson(np.exp(eta))
        fitted = analysis(rows, group=["a", "b"], count="y", family="poisson").parts[0].requested
        sizes.append(sum(array.size for array in Bound(fitted.model.definition()).arrays))
    assert sizes[0] == sizes[1]
