"""Each kind of report through each interface, on few simulated rows and on many."""

import shutil
import sys
from collections.abc import Callable, Iterator
from typing import Any

import arviz as az
import numpy as np
import pandas as pd
import yaml
from scipy import stats

from benchmarks.harness import SHOAL, Bench, Row, benchmark

type Keys = dict[str, Any]

_FEW, _MANY = 2_000, 200_000
_PYTHON = "import shoal; shoal.analyse('spec.yml').report('out', 'html')"
_COUNTS = {"count": "Claims", "exposure": "Years"}


def _policies(n: int, seed: int = 0) -> pd.DataFrame:
    """Policies in √n towns of uneven size, whose frequency varies smoothly over the map."""
    towns, truth, rng = round(n**0.5), np.random.default_rng(7), np.random.default_rng(seed)
    east, north = truth.uniform(0, 100, (2, towns)).round(1)
    town = rng.choice(towns, n, p=truth.dirichlet(np.full(towns, 3)))
    rows = pd.DataFrame({"Policy": np.arange(n), "Town": town, "X": east[town], "Y": north[town]})
    rows["Class"], rows["Age"] = rng.integers(8, size=n), rng.integers(18, 85, n)
    rows["Years"], rows["Year"] = rng.uniform(0.1, 1, n).round(2), rng.integers(1990, 2025, n)
    eta = 0.3 * np.sin(rows["X"] / 20) + 0.08 * rows["Class"] + np.exp((18 - rows["Age"]) / 6)
    rows["Claims"] = rng.poisson(0.12 * np.exp(eta) * rows["Years"])
    rows["Loss"] = rng.lognormal(7.5 + 0.05 * rows["Class"], 1.3).round(2) + 0.01
    return rows.assign(Region=town % 4)


def _portfolio(bench: Bench, rows: pd.DataFrame) -> Keys:
    claims = rows.loc[rows.index.repeat(rows["Claims"]), ["Policy"]]
    claims["Paid"] = np.random.default_rng(1).lognormal(7.5, 1.2, len(claims)).round(2)
    claims.to_csv(bench.folder / "claims.csv", index=False)
    keys = {"claims": "claims.csv", "key": "Policy", "value": "Paid", "exposure": "Years"}
    return keys | {"group": ["Region", "Class"], "covariates": ["Age"], "holdout": "20%"}


def _monitoring(bench: Bench, rows: pd.DataFrame) -> Keys:
    _policies(len(rows), seed=1).to_csv(bench.folder / "earlier.csv", index=False)
    options = "--group Region --group Class --covariate Age --count Claims --exposure Years"
    bench.once(*SHOAL, "fit", "earlier.csv", *options.split(), "--validation=none", "--out=fitted")
    return {"monitor": "fitted"}


def _limits(bench: Bench, rows: pd.DataFrame) -> Keys:
    rows["Limit"] = np.array([10_000, 25_000, 100_000])[rows["Policy"] % 3]
    rows["Loss"] = np.minimum(rows["Loss"], rows["Limit"])
    return {"group": "Class", "value": "Loss", "limit": "Limit"}


def _audit(bench: Bench, rows: pd.DataFrame) -> Keys:
    """The exact posterior of normal rows under flat priors. Every draw of every row is stored, so
    it takes a twentieth of the rows."""
    rows.drop(rows.index[len(rows) // 20 :], inplace=True)
    rows["Loss"], group = np.log(rows["Loss"]), rows["Class"].to_numpy()
    y, n, rng = rows["Loss"].to_numpy(), np.bincount(group), np.random.default_rng(1)
    mean = rng.normal(np.bincount(group, y) / n, 1.3 / np.sqrt(n), (4, 500, len(n)))
    fit = {
        "posterior": {"mean": mean},
        "observed_data": {"y": y},
        "posterior_predictive": {"y": rng.normal(mean[..., group], 1.3)},
        "log_likelihood": {"y": stats.norm.logpdf(y, mean[..., group], 1.3)},
    }
    az.from_dict(fit).to_netcdf(bench.folder / "fit.nc")
    return {"audit": "fit.nc", "group": "Class"}


def _catastrophe(bench: Bench, rows: pd.DataFrame) -> Keys:
    """A study takes up to 500 events a year, so it has a twentieth of the rows."""
    rows.drop(rows.index[len(rows) // 20 :], inplace=True)
    return {"group": "Region", "value": "Loss", "time": "Year", "catastrophe": True}


_FEATURES: dict[str, Callable[[Bench, pd.DataFrame], Keys]] = {
    "A tariff from policies and claims, with a hold-out": _portfolio,
    "Monitoring": _monitoring,
    "Losses under limits": _limits,
    "A catastrophe study, of a twentieth as many rows": _catastrophe,
    "A league table and map of towns": lambda *_: {"group": "Town", "coordinates": "X,Y"} | _COUNTS,
    "Four reports by `--by`": lambda *_: {"group": "Class", "by": "Region"} | _COUNTS,
    "An audit, of a twentieth as many rows": _audit,
}
"""Each gives its settings. It may change the rows, and write other files."""


def _cold(bench: Bench, *command: object) -> float:
    """The seconds of a cold run. One that had to compile a model is repeated."""
    while True:
        bench.forget()
        for out in ("out", "project/_output"):  # `--by` skips the levels that it finds there.
            shutil.rmtree(bench.folder / out, ignore_errors=True)
        compiled = set(bench.folder.glob("cache/*/models/*/"))
        seconds = bench.once(*command)
        if compiled == set(bench.folder.glob("cache/*/models/*/")):
            return seconds


def _three_ways(bench: Bench, feature: str, n: int) -> list[float]:
    rows = _policies(n)
    keys = _FEATURES[feature](bench, rows)
    rows.to_csv(bench.folder / "rows.csv", index=False)
    (bench.folder / "spec.yml").write_text(yaml.safe_dump({"data": "rows.csv"} | keys))
    shutil.rmtree(bench.folder / "project", ignore_errors=True)
    bench.once(*SHOAL, "init", "project", "spec.yml")
    command = _cold(bench, *SHOAL, "report", "spec.yml", "--to", "html", "--out", "out")
    quarto = _cold(bench, bench.quarto.path, "render", "project", "--to", "html")
    return [quarto, command, _cold(bench, sys.executable, "-c", _PYTHON)]


@benchmark
def interfaces(bench: Bench) -> Iterator[Row]:
    for feature in _FEATURES:
        sizes = [_three_ways(bench, feature, n) for n in (_FEW, round(_MANY * bench.scale))]
        floor = bench.floor()
        each = (", ".join(f"{seconds / floor:.1f}" for seconds in size) for size in sizes)
        yield Row(feature, f"{' F; '.join(each)} F (F = {floor:.1f} s)")
