"""Audits of stored fits: the eight schools, a Bambi fit, and exact posteriors of made-up rows."""

import shutil
from pathlib import Path

import arviz as az
import numpy as np
import pandas as pd
import pytest
from claims import results_in
from passages import audited
from scipy import stats

from shoal import ShoalError, audit
from shoal.auditing.rows import labelled
from shoal.spec import Spec

BAMBI = Path(__file__).parents[1] / "fixtures" / "bambi"


def found(result):
    return {check.id: check for check in result.checks}


def doubts(result):
    return {check.id for check in result.checks if check.status != "pass"}


def untested(result):
    return {check.id: check.code for check in result.analysis.untested}


def zones(groups=8, rows=30, seed=0):
    rng, zone = np.random.default_rng(seed), np.repeat(np.arange(groups), rows)
    return pd.DataFrame({"Zone": zone, "y": rng.normal(rng.normal(0, 2, groups)[zone])})


def exact(rows, by="Zone", prior=10.0, draws=500):
    """The groups of `theta ~ Normal(0, prior)` and `y ~ Normal(theta[by], 1)`, by conjugacy."""
    rng, y = np.random.default_rng(1), rows["y"].to_numpy()
    level = rows[by].to_numpy() if by else np.zeros(len(y), int)
    precision = np.bincount(level) + prior**-2
    centre = np.bincount(level, y) / precision
    theta = rng.normal(centre, precision**-0.5, (4, draws, len(centre)))
    return {
        "posterior": {"theta": theta},
        "sample_stats": {"diverging": np.zeros((4, draws), bool)},
        "observed_data": {"y": y},
        "posterior_predictive": {"y": rng.normal(theta[..., level])},
        "log_likelihood": {"y": stats.norm.logpdf(y, theta[..., level])},
        "log_prior": {"theta": stats.norm.logpdf(theta, 0, prior)},
        "prior_predictive": {
            "y": rng.normal(rng.normal(0, prior, (1, 300, len(centre)))[..., level])
        },
    }


def test_the_centred_schools_have_a_funnel_and_the_non_centred_none():
    centred, other = (audit(az.load_arviz_data(f"{k}centered_eight")) for k in ("", "non_"))
    chains = found(centred)["convergence"]
    assert (chains.status != "pass", chains.place) == (True, "tau")
    assert "funnel" in chains.message and "non-centred" in chains.remedy
    assert centred.figure("audit-funnel").data["diverging"].any()
    assert other.verdict != "fail" and "audit-funnel" not in other.figures
    assert not doubts(other) & {"fit", "loo", "priors"}


def test_the_leave_one_out_score_is_arvizs():
    fit = az.load_arviz_data("non_centered_eight")
    ours, theirs = found(audit(fit))["pareto-k"].figures, az.loo(fit)
    assert [ours[key] for key in ("elpd", "se", "p_loo")] == pytest.approx(
        [theirs.elpd, theirs.se, theirs.p], abs=0.05
    )


def test_a_sound_model_passes_every_check():
    rows = zones()
    result = audit(az.from_dict(exact(rows)), data=rows, group="Zone")
    assert (result.verdict, untested(result)) == ("pass", {})
    assert {"scan", "fit", "loo", "priors", "sensitivity", "challengers"} <= found(result).keys()
    assert "Its column y repeats the observations" in audited(result)


def test_a_model_that_ignores_the_groups_fails_the_scan():
    rows = zones()
    result = audit(az.from_dict(exact(rows, by=None)), data=rows, group="Zone")
    furthest = (rows.groupby("Zone")["y"].mean() - rows["y"].mean()).abs().idxmax()
    assert (found(result)["scan"].status, found(result)["scan"].place) == (
        "fail",
        f"Zone {furthest}",
    )
    assert {"fit", "loo", "challengers"} <= doubts(result)


def test_a_prior_that_decides_the_answer_is_found():
    rows = zones(4, 5).assign(y=lambda rows: rows["y"] + 9)
    assert {"priors", "sensitivity"} <= doubts(audit(az.from_dict(exact(rows, prior=0.3))))


def test_a_row_that_the_posterior_hangs_on_is_named():
    rows = zones(8, 4)
    rows.loc[6, "y"] += 25
    check = found(audit(az.from_dict(exact(rows))))["pareto-k"]
    assert check.status == "review" and " 7" in check.message.partition("Pareto k")[2]


def test_the_largest_pareto_k_is_the_same_wherever_it_is_printed(monkeypatch):
    monkeypatch.setattr("shoal.checks.observed.HELD_OUT", 10)
    rows = zones(8, 4)
    rows.loc[6, "y"] += 6
    result = audit(az.from_dict(exact(rows)))
    largest = found(result)["pareto-k"].measurement
    assert f"The largest Pareto k is {largest:.2f}," in audited(result)


def test_among_thousands_of_parameters_the_one_that_is_stuck_is_named():
    rng = np.random.default_rng(0)
    effects = rng.normal(size=(4, 250, 2000))
    effects[0, :, 1234] += 2
    draws = {"u": effects, "one": np.ones((4, 250)), "on": rng.integers(2, size=(4, 250))}
    result = audit(az.from_dict({"posterior": draws}))
    assert (result.verdict, found(result)["convergence"].place) == ("fail", "u[1234]")
    assert len(result.frame("audit-parameters")) == 2001
    assert {"divergences", "fit", "pareto-k", "sensitivity"} <= untested(result).keys()


def test_one_chain_never_passes():
    fit = az.from_dict({"posterior": {"mu": np.random.default_rng(0).normal(size=(1, 4000))}})
    assert "only one chain" in found(audit(fit))["convergence"].message
    assert audit(fit).verdict == "review"


def test_stans_names_are_understood():
    rows = zones()
    groups = exact(rows)
    generated = {
        "y_rep": groups["posterior_predictive"]["y"],
        "log_lik": groups["log_likelihood"]["y"],
    }
    given = {"J": np.array([8]), "zone": rows["Zone"].to_numpy(), "y": rows["y"].to_numpy()}
    fit = az.from_dict({"posterior": groups["posterior"] | generated, "observed_data": given})
    fit["posterior"].attrs["inference_library"] = "cmdstanpy"
    result = audit(fit)
    assert [found(result)[id_].status for id_ in ("fit", "loo", "pareto-k")] == ["pass"] * 3
    assert len(result.frame("audit-parameters")) == 8
    assert "lprior" in untested(result)["sensitivity"]


def test_replicates_of_some_draws_are_matched_to_those_draws():
    fit = az.from_dict(exact(zones()))
    fit["posterior_predictive"] = fit["posterior_predictive"].isel(draw=slice(None, None, 5))
    result = audit(fit)
    assert result.verdict == "pass" and "loo" in found(result)
    assert "400 of the 2,000 draws" in audited(result)


def test_a_second_observed_variable_is_not_passed_in_silence():
    good, bad = exact(zones()), exact(zones(4).eval("y = 3 * y"), by=None)
    both = {name: good[name] | {"z": bad[name]["y"]} for name in good if "y" in good[name]}
    fit = az.from_dict(good | both)
    assert untested(audit(fit))["observed"] == "--observed z"
    assert "fit" in doubts(audit(fit, observed="z"))


def test_a_yes_or_no_column_confirms_the_order_of_the_rows(tmp_path):
    died, spec = np.tile([0.0, 1, 0, 0], 10), Spec(group="Zone", data=tmp_path / "rows.csv")
    rows = pd.DataFrame({"Zone": np.arange(40) % 5, "Smoker": np.roll(died, 1)})
    rows["Died"] = np.where(died, "yes", "no")
    rows.to_csv(spec.data, index=False)
    assert labelled(spec, died)[1] == "Died"
    rows[::-1][["Zone", "Died"]].to_csv(spec.data, index=False)
    with pytest.raises(ShoalError, match=r"'Died' .* in another order"):
        labelled(spec, died)
    rows[["Zone"]].assign(Arm=np.repeat(["A", "B"], [10, 30])).to_csv(spec.data, index=False)
    assert labelled(spec, died)[1] is None


def test_the_rows_must_be_those_of_the_fit():
    rows = zones()
    fit = az.from_dict(exact(rows))
    more = pd.concat([rows.assign(Use="yes"), rows[:5].assign(Use="no", Zone=99)])
    with pytest.raises(ShoalError, match="245 usable rows, and the fit has 240"):
        audit(fit, data=more, group="Zone")
    assert audit(fit, data=more, group="Zone", filter="Use = yes").verdict == "pass"
    with pytest.raises(ShoalError, match="in another order"):
        audit(fit, data=rows[::-1], group="Zone")
    unconfirmed = audit(fit, data=rows[["Zone"]], group="Zone")
    assert "assumed, and not confirmed" in audited(unconfirmed)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([BAMBI / "policies.csv"], "not a NetCDF file"),
        ([BAMBI / "fits.nc"], "Did you mean 'fit.nc'"),
        ([BAMBI / "fit.nc", "--group", "Zone"], "both --data and --group"),
        ([BAMBI / "fit.nc", "--observed", "Claim"], "Did you mean 'Claims'"),
        ([BAMBI / "fit.nc", "--set", "suppress=5"], "'suppress' has no effect on an audit"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(words, message, shoal, tmp_path):
    done = shoal("audit", *words, "--to", "html", "--out", tmp_path / "out")
    assert (done.status, message in done.err, (tmp_path / "out").exists()) == (2, True, False)


@pytest.mark.slow
def test_a_bambi_fit_is_told_the_covariate_that_it_lacks(shoal, tmp_path):
    rows = ["--data", BAMBI / "policies.csv", "--group", "Zone", "--covariate", "Age"]
    done = shoal("audit", BAMBI / "fit.nc", *rows, "--strict", "--to", "html", "--out", tmp_path)
    results = results_in(tmp_path)
    assert (done.status, results["kind"], results["verdict"]) == (0, "audit", "review")
    scan, policies = results["checks"][0], pd.read_csv(BAMBI / "policies.csv")
    assert scan["place"] == "the rows with Age under 32"
    assert scan["figures"]["actual"] == policies.query("Age < 32")["Claims"].sum()
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Age under 32" in page and "compute_log_likelihood" in page


@pytest.mark.slow
def test_a_failed_audit_renders_with_quarto_and_is_strict(shoal, quarto, tmp_path):
    groups = exact(zones())
    groups["posterior"]["theta"][0] += 1
    az.from_dict(groups).to_netcdf(fit := tmp_path / "fit.nc")
    assert shoal("fit", fit, "--strict").status == 1
    assert shoal("init", tmp_path / "review", fit).status == 0
    done = quarto(tmp_path / "review", "render", "--to", "html")
    assert done.returncode == 0, done.stdout
    assert results_in(tmp_path / "review" / "_output")["verdict"] == "fail"
    assert "Verdict: fail" in (tmp_path / "review" / "_output" / "report.html").read_text("utf-8")


def test_a_replaced_fit_is_audited_afresh_and_outdates_a_sign_off(tmp_path):
    shutil.copy(BAMBI / "fit.nc", fit := tmp_path / "fit.nc")
    first = audit(fit)
    keys = {"sign_off": {"digest": first.review.digest, "by": "Model risk"}}
    assert audit(fit, **keys).review.signed
    az.from_dict(exact(zones(), by=None)).to_netcdf(fit)
    second = audit(fit, previous=first.save(tmp_path / "first"), **keys)
    assert not second.review.signed
    assert "New findings: " in audited(second)
