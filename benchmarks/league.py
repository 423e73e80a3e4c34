"""How often a league table names a group where nothing differs, and how long many reports take."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from benchmarks.harness import SHOAL, Bench, Row, benchmark
from shoal.analysis.cache import fresh_analysis
from shoal.spec.load import load_spec

type Alike = Callable[[np.random.Generator], pd.DataFrame]

RUNS, LEVELS = 100, 50


def _counts(groups: int, ages: int = 1) -> Alike:
    def draw(rng: np.random.Generator) -> pd.DataFrame:
        group, age = np.divmod(np.arange(groups * ages), ages)
        size = np.exp(rng.uniform(np.log(50), np.log(5_000), len(group))).round()
        events = rng.binomial(size.astype(int), 0.03 * 2.0**age)
        return pd.DataFrame({"g": group, "age": age, "n": size, "x": events})

    return draw


def _amounts(groups: int, log_sd: float) -> Alike:
    def draw(rng: np.random.Generator) -> pd.DataFrame:
        group = np.repeat(np.arange(groups), np.exp(rng.uniform(1, 5, groups)).astype(int))
        return pd.DataFrame({"g": group, "x": rng.lognormal(7, log_sd, len(group))})

    return draw


_RATE, _SHARE = {"count": "x", "exposure": "n"}, {"count": "x", "trials": "n"}
_ALIKE: dict[str, tuple[Alike, dict[str, object]]] = {
    "Proportions, 3 groups": (_counts(3), _SHARE),
    "Rates, 8 groups": (_counts(8), _RATE),
    "Proportions, 100 groups": (_counts(100), _SHARE),
    "Proportions, 20 groups, against a benchmark": (_counts(20), _SHARE | {"benchmark": 0.03}),
    "Rates, 15 groups at a common mix of 3 ages": (_counts(15, 3), _RATE | {"group": ["g", "age"]}),
    "Lognormal amounts, log SD 0.3, 5 groups": (_amounts(5, 0.3), {"value": "x"}),
    "Lognormal amounts, log SD 1.2, 20 groups": (_amounts(20, 1.2), {"value": "x"}),
}


@benchmark
def league(bench: Bench) -> Iterator[Row]:
    runs = max(round(RUNS * bench.scale), 1)
    quick = {"group": "g", "validation": "none", "sampler": {"chains": 2, "draws": 500}}
    for number, (work, (draw, keys)) in enumerate(_ALIKE.items()):
        named = 0
        for seed in range(runs):
            rows = draw(np.random.default_rng([number, seed]))
            found = fresh_analysis(load_spec(**quick | keys, seed=seed), rows).leagues[0]
            named += bool((found.table["standing"] != "unclear").any())
        yield Row(work, f"{named} of {runs} runs", "5%", named <= 0.05 * runs)


@benchmark
def many(bench: Bench) -> Iterator[Row]:
    levels, rng = max(round(LEVELS * bench.scale), 2), np.random.default_rng(1)
    hospital = np.repeat(np.arange(12 * levels), 4)
    cases = rng.integers(30, 400, len(hospital))
    deaths = rng.binomial(cases, 0.08 * rng.lognormal(0, 0.3, 12 * levels)[hospital])
    rows = {"Region": hospital // 12, "Hospital": hospital, "Cases": cases, "Deaths": deaths}
    pd.DataFrame(rows).to_csv(bench.folder / "hospitals.csv", index=False)
    given = ("hospitals.csv", "--by", "Region", "--group", "Hospital", "--count", "Deaths")
    given += ("--trials", "Cases")
    bench.once(*SHOAL, "fit", *given, "--filter", "Region = 0")
    bench.forget()
    command = (*SHOAL, "report", *given, "--to", "html", "--out", "regions")
    yield bench.row(f"{levels} reports", bench.once(*command), levels)
    yield bench.row("The same again, with nothing changed", bench.once(*command))
