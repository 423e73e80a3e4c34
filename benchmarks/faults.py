"""Simulated files with a known truth, each with settings under which a model goes wrong."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shoal.arrays import Array

type Random = np.random.Generator


@dataclass(frozen=True)
class Trial:
    """A file and its settings."""

    rows: pd.DataFrame
    """With each row's true expected value, per unit of exposure or weight, as `truth`."""
    settings: dict[str, Any]
    named: str = ""
    """A pattern that the message of a finding matches if it names the place or the cause."""


def _portfolio(rng: Random, n: int, **levels: int) -> pd.DataFrame:
    """Policies whose factors multiply a frequency of 0.2."""
    rows = pd.DataFrame({"Years": rng.uniform(0.2, 1, n).round(3), "truth": 0.2})
    for factor, size in levels.items():
        rows[factor] = rng.integers(1, size + 1, n)
        rows["truth"] *= rng.lognormal(0, 0.3, size + 1)[rows[factor]]
    return rows


def _amounts(rng: Random, sizes: Array | list[int], shape: Array | float = 3) -> pd.DataFrame:
    """Gamma amounts in zones whose means differ by about 30%."""
    zone = np.repeat(np.arange(len(sizes)), sizes)
    truth = 2000 * rng.lognormal(0, 0.3, len(sizes))[zone]
    paid = rng.gamma(shape, truth / shape).round(2)
    return pd.DataFrame({"Zone": zone + 1, "Paid": paid, "truth": truth})


def _claims(rng: Random, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(Claims=rng.poisson(rows["Years"] * rows["truth"]))


_PAID = {"group": ["Zone"], "value": "Paid"}
_CLAIMS = {"group": ["Zone"], "count": "Claims", "exposure": "Years"}


def segment(rng: Random) -> Trial:
    """One pair of levels has twice the frequency, and pairs may not interact"""
    rows = _portfolio(rng, 20_000, Zone=5, Class=4)
    rows.loc[(rows["Zone"] == 3) & (rows["Class"] == 2), "truth"] *= 2
    settings = _CLAIMS | {"group": ["Zone", "Class"], "interactions": "none"}
    return Trial(_claims(rng, rows), settings, "Zone 3 with Class 2")


def bend(rng: Random) -> Trial:
    """Frequency falls with age and rises again, and is fitted as a line"""
    rows = _portfolio(rng, 10_000, Zone=6).assign(Age=rng.integers(20, 80, 10_000))
    rows["truth"] *= 0.7 + ((rows["Age"] - 50) / 25) ** 2
    line = {"covariates": [{"column": "Age", "shape": "line"}]}
    return Trial(_claims(rng, rows), _CLAIMS | line, "rows with Age")


def overdispersion(rng: Random) -> Trial:
    """Counts vary far more than the Poisson that is named"""
    rows = _portfolio(rng, 200, Zone=10).assign(Years=40.0)
    rows["Claims"] = rng.poisson(rows["Years"] * rows["truth"] * rng.gamma(2, 0.5, len(rows)))
    return Trial(rows, _CLAIMS | {"family": "poisson"}, "vary more")


def wrong_shape(rng: Random) -> Trial:
    """Exponential amounts are fitted as lognormal"""
    return Trial(_amounts(rng, [150] * 6, 1), _PAID | {"family": "lognormal"}, "fitted total|skew")


def idle_weights(rng: Random) -> Trial:
    """Weights do not make rows more precise, under a gamma"""
    rows = _amounts(rng, [30] * 15, 8)
    rows["Lives"] = np.ceil(rng.lognormal(2, 1.6, len(rows)))
    return Trial(rows, _PAID | {"weight": "Lives", "family": "gamma"}, "Lives")


def small_and_dear(rng: Random) -> Trial:
    """Small groups have higher means, under a gamma"""
    sizes = np.ceil(rng.lognormal(1.6, 1.2, 150)).astype(int)
    rows = _amounts(rng, sizes, 1.5)
    rows[["Paid", "truth"]] = rows[["Paid", "truth"]].mul(sizes[rows["Zone"] - 1] ** -0.4, axis=0)
    return Trial(rows, _PAID | {"family": "gamma"}, "number of rows")


def inflation(rng: Random) -> Trial:
    """Amounts grow by 8% a year, and the truth is the last year's"""
    rows = _amounts(rng, [100] * 8)
    rows["Year"] = rng.integers(2015, 2025, len(rows))
    rows["Paid"] *= 1.08 ** (rows["Year"] - 2024)
    return Trial(rows, _PAID | {"time": "Year"}, "values rise")


def wrong_units(rng: Random) -> Trial:
    """One group's prior is in thousands"""
    prior = {"family": "lognormal", "priors": {"groups": {"1": {"mean": 2, "sd": 0.3}}}}
    return Trial(_amounts(rng, [15] * 8), _PAID | prior, "prior for Zone 1")


def mistyped(rng: Random) -> Trial:
    """One amount is 1,000 times too large"""
    rows = _amounts(rng, [25] * 10)
    rows.loc[30, "Paid"] *= 1000
    return Trial(rows, _PAID, "row 31")


def other_units(rng: Random) -> Trial:
    """One group's amounts are in cents"""
    rows = _amounts(rng, [25] * 15)
    rows.loc[rows["Zone"] == 4, "Paid"] *= 100
    return Trial(rows, _PAID, "Zone 4")


def limit(rng: Random) -> Trial:
    """The largest tenth of the amounts stop at a limit"""
    rows = _amounts(rng, [100] * 8, 0.6)
    top = round(rows["Paid"].quantile(0.9), -2)
    return Trial(rows.assign(Paid=rows["Paid"].clip(upper=top)), _PAID, f"exactly {top:,.0f}")


def code(rng: Random) -> Trial:
    """One amount in twenty is 99999, for no value"""
    rows = _amounts(rng, [40] * 8)
    rows.loc[rng.uniform(size=len(rows)) < 0.05, "Paid"] = 99999
    return Trial(rows, _PAID, "99999")


def copies(rng: Random) -> Trial:
    """A join has repeated each row up to six times"""
    rows = _amounts(rng, [8] * 30)
    repeated = rows.index.repeat(rng.integers(1, 7, len(rows)))
    return Trial(rows.loc[repeated].reset_index(drop=True), _PAID, "repeat another")


def totals(rng: Random) -> Trial:
    """Totals are given as averages, with their exposure as a weight"""
    rows = _amounts(rng, [20] * 8, 10)
    rows["Lives"] = np.ceil(rng.lognormal(2, 1, len(rows)))
    rows["Paid"] *= rows["Lives"]
    return Trial(rows, _PAID | {"weight": "Lives"}, "as totals do")


def nested(rng: Random) -> Trial:
    """Each zone numbers its own branches, which are fitted as crossed with no pairs"""
    rows = _amounts(rng, [15] * 32, 30)
    rows["Zone"], rows["Branch"] = np.divmod(rows["Zone"] + 3, 4)
    return Trial(rows, _PAID | {"group": ["Zone", "Branch"], "interactions": "none"}, "nested")


FAULTS: tuple[Callable[[Random], Trial], ...] = (
    segment,
    bend,
    overdispersion,
    wrong_shape,
    idle_weights,
    small_and_dear,
    inflation,
    wrong_units,
    mistyped,
    other_units,
    limit,
    code,
    copies,
    totals,
    nested,
)


def sparse_counts(rng: Random) -> Trial:
    """Sparse counts, in which most groups have no claim"""
    rows = _portfolio(rng, 500, Zone=100)
    rows["truth"] *= rng.lognormal(-0.5, 0.8, 101)[rows["Zone"]]
    return Trial(_claims(rng, rows), _CLAIMS)


def zeros(rng: Random) -> Trial:
    """Pure premiums, in which most policies have no claim"""
    rows = _claims(rng, _portfolio(rng, 3_000, Zone=12))
    rows["Paid"], rows["truth"] = rng.gamma(rows["Claims"], 900).round(2), 900 * rows["truth"]
    return Trial(rows, _PAID | {"exposure": "Years"})


def far_apart(rng: Random) -> Trial:
    """Lognormal amounts, in groups that differ a hundredfold"""
    zone = np.repeat(np.arange(20), rng.integers(3, 60, 20))
    truth = rng.lognormal(7, 1.3, 20)[zone]
    paid = (truth * rng.lognormal(-0.32, 0.8, len(zone))).round(2)
    return Trial(pd.DataFrame({"Zone": zone, "Paid": paid, "truth": truth}), _PAID)


def tariff(rng: Random) -> Trial:
    """Counts by two factors, an age and a year"""
    rows = _portfolio(rng, 5_000, Zone=6, Class=5)
    rows["Age"], rows["Year"] = rng.integers(20, 80, 5_000), rng.integers(2018, 2024, 5_000)
    rows["truth"] *= 0.99 ** (rows["Age"] - 50)
    more = {"group": ["Zone", "Class"], "covariates": ["Age"], "time": "Year"}
    return Trial(_claims(rng, rows), _CLAIMS | more)


SOUND: tuple[Callable[[Random], Trial], ...] = (sparse_counts, zeros, far_apart, tariff)
