"""Measure `shoal monitor` on simulated data: false alarms, coverage and power.

`python -m benchmarks.monitoring` prints the table in docs/scoring.md. Every model is fitted to a
fresh sample from a known truth, and then monitored on later samples of half that size.
"""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd

from shoal.analysis.monitoring.run import examine
from shoal.analysis.run import run
from shoal.analysis.stored import stored_model
from shoal.data.load import load
from shoal.spec import Sampler, Spec

type Random = np.random.Generator
type Outcome = Callable[[Random, pd.DataFrame], dict[str, np.ndarray]]

ROWS, ZONES = 8_000, 8
COUNTS = {"count": "N", "exposure": "Years"}
DRIFTS = {"+10%": (1.1, 1), "+20%": (1.2, 1), "+40% in a quarter of the rows": (1, 1.4)}


def _poisson(rng: Random, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    return {"N": rng.poisson(0.4 * rows.Level * rows.Years)}


def _overdispersed(rng: Random, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    return _poisson(rng, rows.assign(Level=rows.Level * rng.gamma(0.5, 2, len(rows))))


def _shocked(rng: Random, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    return _poisson(rng, rows.assign(Level=rows.Level * rng.lognormal(0, 0.1, 10)[rows.Year % 10]))


def _premium(rng: Random, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    n = _poisson(rng, rows)["N"]
    amounts = rng.lognormal(7, 1.2, n.sum())
    return {"N": n, "Paid": np.bincount(np.repeat(np.arange(len(n)), n), amounts, len(n))}


def _proportion(rng: Random, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    return {"N": rng.binomial(1, (0.2 * rows.Level).clip(upper=0.95))}


def _signed(rng: Random, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    return {"Paid": rows.Level + rng.standard_t(4, len(rows))}


CASES: dict[str, tuple[Outcome, dict[str, object]]] = {
    "Poisson counts, with a curve": (_poisson, COUNTS | {"covariates": ["Age"]}),
    "Overdispersed counts": (_overdispersed, COUNTS),
    "Counts, where years differ by 10%": (_shocked, COUNTS | {"time": "Year"}),
    "Frequency × lognormal severity": (_premium, COUNTS | {"value": "Paid"}),
    "Yes or no": (_proportion, {"count": "N", "family": "binomial"}),
    "Signed values with heavy tails": (_signed, {"value": "Paid"}),
}


def _rows(
    rng: Random, outcome: Outcome, zones: np.ndarray, later: bool, drift: tuple[float, float]
) -> pd.DataFrame:
    n = ROWS // (1 + later)
    shares = 1 / np.arange(1, ZONES + 1)
    rows = pd.DataFrame(
        {
            "Zone": rng.choice(ZONES, n, p=shares / shares.sum()),
            "Use": rng.choice(3, n, p=[0.6, 0.25, 0.15]),
            "Age": rng.integers(18, 80, n),
            "Years": rng.uniform(0.3, 1, n),
            "Year": rng.integers(2021, 2024, n) if later else rng.integers(2015, 2021, n),
        }
    )
    level = np.exp(zones[rows.Zone] + 0.2 * rows.Use + 0.6 * np.exp((18 - rows.Age) / 10) - 0.2)
    rows["Level"] = level * drift[0] * np.where(rows.Use == 1, drift[1], 1)
    return rows.assign(**outcome(rng, rows))


def measure(name: str, fits: int, repeats: int) -> dict[str, str]:
    """One row of the table."""
    outcome, settings = CASES[name]
    quick = Sampler(draws=400, chains=2)
    spec = Spec(group=("Zone", "Use"), validation="none", sampler=quick, **settings)
    found: dict[str, list[float]] = {}
    for seed in range(fits):
        rng = np.random.default_rng([seed, list(CASES).index(name)])
        zones = rng.normal(0, 0.3, ZONES)
        model = stored_model(run(spec, load(spec, _rows(rng, outcome, zones, False, (1, 1)))))
        for key, drift in [*[("", (1, 1))] * repeats, *DRIFTS.items()]:
            later = load(model.spec, _rows(rng, outcome, zones, True, drift), model.bands)
            _, monitoring, findings = examine(model, model.spec, later)
            status, own = findings[0].status, monitoring.experience[0]
            measured = {key: status == "fail"}
            if not key:
                measured = {
                    "false review or refit": status != "pass",
                    "false refit": status == "fail",
                    "overall coverage": 1 - own.overall.outside.mean(),
                    "segment coverage": 1 - own.segments.outside.mean(),
                }
            for heading, value in measured.items():
                found.setdefault(heading, []).append(value)
    return {heading: f"{np.mean(values):.1%}" for heading, values in found.items()}


def main() -> None:
    """Print the table, a row at a time."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fits", type=int, default=24)
    parser.add_argument("--repeats", type=int, default=5, help="samples with no drift, per fit")
    given = parser.parse_args()
    for place, name in enumerate(CASES):
        row = measure(name, given.fits, given.repeats)
        if not place:
            print(f"| data | {' | '.join(row)} |\n|{'---|' * (len(row) + 1)}")
        print(f"| {name} | {' | '.join(row.values())} |", flush=True)


if __name__ == "__main__":
    main()
