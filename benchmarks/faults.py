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


def added(rng: Random) -> Trial:
    """Factors that multiply are fitted as adding, under a normal"""
    rows = pd.DataFrame(rng.integers(1, 6, (3000, 3)), columns=["Zone", "Class", "Band"])
    rows["truth"] = 1000 * np.prod([rng.lognormal(0, 0.5, 6)[rows[name]] for name in rows], axis=0)
    rows["Paid"] = rng.gamma(2, rows["truth"] / 2).round(2)
    more = {"group": ["Zone", "Class", "Band"], "family": "normal", "interactions": "none"}
    return Trial(rows, _PAID | more, "with (Class|Band)|fitted value")


def volatile(rng: Random) -> Trial:
    """One small zone's counts vary far more than the rest, under a negative binomial"""
    rows = _portfolio(rng, 1_500, Zone=15).assign(Years=50.0)
    shape = np.where(rows["Zone"] == 2, 0.4, 20)
    rows["Claims"] = rng.poisson(rows["Years"] * rows["truth"] * rng.gamma(shape, 1 / shape))
    return Trial(rows, _CLAIMS | {"family": "negative-binomial"}, "Zone 2 ")


def steady(rng: Random) -> Trial:
    """One small group is low and steady, under the conjugate model"""
    rows = _amounts(rng, [4] + [40] * 9)
    rows.loc[:3, "truth"], rows.loc[:3, "Paid"] = 10, rng.normal(10, 0.5, 4).round(2)
    return Trial(rows, _PAID | {"family": "conjugate"}, "Zone 1\\b")


def bad_years(rng: Random) -> Trial:
    """Each group has good and bad years, under the conjugate model"""
    rows = _amounts(rng, [320] * 10)
    rows["Year"] = 2016 + rows.index % 8
    rows["Paid"] *= rng.lognormal(-0.045, 0.3, (11, 8))[rows["Zone"], rows.index % 8]
    return Trial(rows, _PAID | {"time": "Year", "family": "conjugate"}, "Periods vary")


def late_step(rng: Random) -> Trial:
    """Amounts are 40% higher in the last two of ten years, which are the truth"""
    rows = _amounts(rng, [200] * 8)
    rows["Year"] = rng.integers(2015, 2025, len(rows))
    rows["Paid"] /= np.where(rows["Year"] < 2023, 1.4, 1)
    return Trial(rows, _PAID | {"time": "Year"}, "last two periods|values rise|Year 202[34]")


def own_trends(rng: Random) -> Trial:
    """Each group has a trend of its own, and the truth is the last year's"""
    rows = _amounts(rng, [200] * 10)
    rows["Year"] = rng.integers(2015, 2025, len(rows))
    rows["Paid"] *= np.exp(np.linspace(-0.08, 0.08, 10)[rows["Zone"] - 1] * (rows["Year"] - 2024))
    return Trial(rows, _PAID | {"time": "Year"}, "values (rise|fall)")


def small_errors(rng: Random) -> Trial:
    """Stated standard errors are a third of the true ones"""
    rows = _amounts(rng, [4] * 20).assign(SE=200.0)
    rows["Paid"] = rng.normal(rows["truth"], 600).round(2)
    return Trial(rows, _PAID | {"se": "SE"}, "vary more")


def medians(rng: Random) -> Trial:
    """Skewed amounts are fitted as Student-t, whose centre is below their mean"""
    return Trial(_amounts(rng, [120] * 8, 0.7), _PAID | {"family": "student-t"}, "total|averages")


def long_tail(rng: Random) -> Trial:
    """Amounts have a Pareto tail with no variance"""
    rows = _amounts(rng, [40] * 15)
    return Trial(
        rows.assign(Paid=(rows["truth"] * 0.4 * rng.pareto(1.4, 600)).round(2)), _PAID, "row"
    )


def clumped_trials(rng: Random) -> Trial:
    """Proportions vary far more than the binomial that is named"""
    rows = _portfolio(rng, 120, Zone=15).assign(Lives=200).drop(columns="Years")
    rows["Deaths"] = rng.binomial(200, rng.beta(6 * rows["truth"], 6 * (1 - rows["truth"])))
    more = {"count": "Deaths", "trials": "Lives", "family": "binomial"}
    return Trial(rows, {"group": ["Zone"]} | more, "vary more")


def low_among_long_tails(rng: Random) -> Trial:
    """One group is a tenth of the rest, and amounts have long tails"""
    rows = _amounts(rng, [40] * 10)
    rows.loc[rows["Zone"] == 1, "truth"] /= 10
    paid = (rows["truth"] * rng.lognormal(-1.445, 1.7, len(rows))).round(2)
    return Trial(rows.assign(Paid=paid), _PAID, "Zone 1\\b")


def months(rng: Random) -> Trial:
    """One zone's exposure is in months"""
    rows = _claims(rng, _portfolio(rng, 6_000, Zone=12))
    rows.loc[rows["Zone"] == 5, "Years"] *= 12
    return Trial(rows, _CLAIMS, "Zone 5")


def unreported(rng: Random) -> Trial:
    """Over half of the last year's claims are not yet reported"""
    rows = _portfolio(rng, 40, Zone=8).assign(Years=2_000.0, Year=2020 + np.arange(40) % 5)
    reported = np.where(rows["Year"] == 2024, 0.4, 1)
    rows["Claims"] = rng.poisson(rows["Years"] * rows["truth"] * reported)
    return Trial(rows, _CLAIMS | {"time": "Year"}, "last period|Year 2024|values fall")


def several_mistyped(rng: Random) -> Trial:
    """Four amounts are 100 times too large"""
    rows = _amounts(rng, [40] * 10)
    rows.loc[[10, 20, 130, 250], "Paid"] *= 100
    return Trial(rows, _PAID, "row (11|21|131|251)\\b")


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
    added,
    volatile,
    steady,
    bad_years,
    late_step,
    own_trends,
    small_errors,
    medians,
    long_tail,
    clumped_trials,
    low_among_long_tails,
    months,
    unreported,
    several_mistyped,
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


def ordinary(rng: Random) -> Trial:
    """Gamma amounts, in a dozen groups of unequal size"""
    return Trial(_amounts(rng, np.ceil(rng.lognormal(3, 1, 12)).astype(int), 1.5), _PAID)


def signed(rng: Random) -> Trial:
    """Normal values on both sides of zero, over ten years"""
    zone = np.repeat(np.arange(15), 10)
    truth = rng.normal(0, 1, 15)[zone]
    rows = {"Zone": zone, "Year": np.arange(150) % 10, "Paid": rng.normal(truth), "truth": truth}
    return Trial(pd.DataFrame(rows), _PAID | {"time": "Year"})


def averages(rng: Random) -> Trial:
    """Yearly averages of unequal numbers of claims"""
    rows = _amounts(rng, [8] * 20)
    rows["Lives"] = np.ceil(rng.lognormal(3, 1, 21)[rows["Zone"]] * rng.uniform(0.7, 1.3, 160))
    rows["Paid"] = rng.gamma(rows["Lives"] / 2, 2 * rows["truth"] / rows["Lives"]).round(2)
    return Trial(rows, _PAID | {"weight": "Lives"})


def areas(rng: Random) -> Trial:
    """One count for each of 80 areas, of sizes a thousandfold apart"""
    rows = pd.DataFrame({"Zone": range(80), "Years": rng.lognormal(3, 1.6, 80).round(2) + 0.1})
    return Trial(_claims(rng, rows.assign(truth=0.1 * rng.lognormal(0, 0.6, 80))), _CLAIMS)


def skewed(rng: Random) -> Trial:
    """Lognormal amounts with long tails"""
    rows = _amounts(rng, rng.integers(10, 80, 12))
    paid = (rows["truth"] * rng.lognormal(-1.125, 1.5, len(rows))).round(2)
    return Trial(rows.assign(Paid=paid), _PAID)


SOUND: tuple[Callable[[Random], Trial], ...] = (
    sparse_counts,
    zeros,
    far_apart,
    tariff,
    ordinary,
    signed,
    averages,
    areas,
    skewed,
)
