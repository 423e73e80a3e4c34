"""`model.py` gives the report's figures. This also shows that each fast form of a model has the
posterior of its plain form, which shares no code with it."""

import io
import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import special

from shoal.analysis.run import run
from shoal.data.load import load
from shoal.models.literals import by_group
from shoal.script.assembly import abridged, script
from shoal.spec import Spec


def simulated(seed=0):
    rng, n = np.random.default_rng(seed), 600
    g, h = rng.choice(12, n, p=np.arange(1, 13) / 78), rng.integers(0, 3, n)
    year, age, years = (
        rng.integers(2015, 2021, n),
        rng.integers(2, 8, n) * 10.0,
        rng.uniform(0.3, 3, n),
    )
    eta = rng.normal(0, 0.5, 12)[g] + 0.3 * h + ((age - 45) / 40) ** 2
    shock = rng.lognormal(0, 0.3, 6)[year - 2015] * rng.lognormal(0, 0.3, (12, 6))[g, year - 2015]
    claims, trials = rng.poisson(years * np.exp(eta - 1)), rng.integers(5, 60, n)
    amount = rng.gamma(3, 300 * np.exp(eta))
    return pd.DataFrame(
        {
            "g": [f'zone "{j}"' for j in g],
            "h": np.array(list("pqr"))[h],
            "k": g % 3,
            "year": year,
            "age": age,
            "years": years,
            "claims": claims,
            "paid": rng.gamma(2 * claims, 500),
            "open": np.where((claims > 0) & (np.arange(n) % 5 == 0), np.nan, claims * amount),
            "refunded": np.where(np.arange(n) % 50 == 0, -20, amount * (np.arange(n) % 4 > 0)),
            "amount": amount,
            "stormy": amount * shock,
            "signed": rng.normal(eta - 0.5, 1),
            "se": rng.uniform(0.8, 1.2, n),
            "trials": trials,
            "events": rng.binomial(trials, special.expit(rng.normal(eta - 2, 0.4))),
            "date": [f"{y}-{1 + i % 12:02}-01" for i, y in enumerate(year)],
            "wintry": amount * np.exp(0.5 * np.cos(np.arange(n) * np.pi / 6)),
            "priced": 1000 * 1.3**h,
            "tariff": years * 0.5 * 1.3**h,
        }
    )


COUNTS, EVENTS = {"count": "claims", "exposure": "years"}, {"count": "events", "trials": "trials"}
OWN = {"groups": {'zone "0"': {"mean": 900, "sd": 50}}}
PAIRED = {"covariates": ["age", "h"], "interactions": "h:age"}
CASES = {
    "default: periods, a cap": {"value": "stormy", "time": "year", "cap": 6000},
    "default: a cap, covariates": {"value": "amount", "covariates": ["age", "h"], "cap": 2500},
    "default: a cap, a covariate, a tariff": {
        "value": "amount",
        "covariates": "age",
        "expected": "priced",
        "cap": 2500,
    },
    "default: seasons": {"value": "wintry", "time": "date"},
    "normal: seasons": {"family": "normal", "value": "wintry", "time": "date"},
    "default: zeros": {"value": "paid", "exposure": "years"},
    "default: refunds, nested": {"value": "refunded", "group": ["h", "k"], "nested": True},
    "default: signed, slopes by group": {
        "value": "signed",
        "covariates": [{"column": "age", "by": "g", "shape": "rising"}],
    },
    "default: open claims": {"value": "open"} | COUNTS,
    "default: proportions": EVENTS | {"group": ["g", "h"]},
    "normal": {"family": "normal", "value": "signed", "se": "se"},
    "lognormal": {"family": "lognormal", "value": "amount", "weight": "years", "priors": OWN},
    "conjugate": {"family": "conjugate", "value": "amount"},
    "gamma": {"family": "gamma", "value": "amount", "priors": OWN},
    "student-t": {"family": "student-t", "value": "amount", "transform": "log"},
    "mixture": {"family": "mixture", "value": "signed", "mixture": 'zone "11"'},
    "poisson: a tariff, a curve, a pair": {"family": "poisson", "expected": "tariff"}
    | COUNTS
    | PAIRED,
    "negative-binomial": {"family": "negative-binomial"} | COUNTS,
    "binomial": {"family": "binomial", "link": "probit"} | EVENTS,
    "beta-binomial": {"family": "beta-binomial"} | EVENTS,
    "pareto": {"family": "pareto", "value": "amount"},
    "weibull: a deductible": {
        "family": "weibull",
        "value": "amount",
        "filter": "amount > 50",
        "deductible": 50,
    },
    "catastrophe": {
        "group": "h",
        "value": "amount",
        "time": "year",
        "filter": "years < 1",
        "catastrophe": {"trend_to": 2022, "severity": "lognormal"},
    },
}
ROUTINE = ("poisson: a tariff, a curve, a pair",)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "case",
    [pytest.param(case, marks=() if case in ROUTINE else pytest.mark.slow) for case in CASES],
)
def test_the_script_gives_the_reports_figures(case, tmp_path, monkeypatch, capsys):
    simulated().to_csv(tmp_path / "rows.csv", index=False)
    spec = Spec(**{"data": tmp_path / "rows.csv", "group": "g", "validation": "none"} | CASES[case])
    analysis = run(spec, load(spec))
    (tmp_path / "model.py").write_text(code := script(analysis), encoding="utf-8")
    assert "import shoal" not in code and "from shoal" not in code
    monkeypatch.setattr(sys, "argv", ["model.py", str(tmp_path / "rows.csv")])
    runpy.run_path(str(tmp_path / "model.py"), run_name="__main__")
    plain = pd.read_csv(io.StringIO(capsys.readouterr().out), index_col="group")
    fast = analysis.estimates.groups.set_index("group")
    assert list(plain) == ["estimate", "lower", "upper"] and set(plain.index) == set(fast.index)
    # In posterior SDs, Monte Carlo error is about 0.03 for a mean and 0.1 for a limit.
    gaps = (plain - fast[list(plain)]).div(fast["sd"], axis=0).abs().max()
    assert gaps["estimate"] < 0.15 and gaps.max() < 0.5, gaps


def test_only_long_tables_are_abridged_for_print():
    short, long = (by_group([f"G{j}" for j in range(n)], np.full(n, 1.5), 1) for n in (9, 99))
    assert abridged(short) == short
    assert abridged(long) == "pd.Series(group).map({...}).fillna(1).to_numpy(float)"
