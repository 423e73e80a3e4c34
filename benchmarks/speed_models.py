"""How long each family and structure takes, validated, on few rows and on many."""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks import simulated
from benchmarks.harness import SHOAL, Bench, Row, benchmark
from shoal.models.families import FAMILIES

_COLUMNS = {
    "mean": "--value y",
    "frequency": "--count total --exposure w",
    "proportion": "--count total --trials w",
}
_COUNTS = "--count Claims --exposure Years"
_STRUCTURES = {
    "Pure premium by district": f"--group District --value Paid {_COUNTS}",
    "Pure premium by three crossed factors, over time": (
        f"--group Zone --group Class --group Age --value Paid {_COUNTS} --time Year"
    ),
    "Amounts by districts within regions": "--group Region --group District --value Size",
    "Frequency with a covariate of 67 values": f"--group Zone {_COUNTS} --covariate Driver",
    "Frequency with a continuous covariate": f"--group Zone {_COUNTS} --covariate Worth",
    "Amounts with a continuous covariate": "--group Zone --value Size --covariate Worth",
}
_PYTHON = "import shoal; shoal.analyse('{}', group='District', value='Size').posterior"


def _both_sizes(bench: Bench, work: str, *command: str) -> Row:
    """The command names its data as `{}`. A first run compiles the models."""
    few, many = ([word.replace("{}", name) for word in command] for name in ("few.csv", "many.csv"))
    bench.once(*few)
    seconds = []
    for words in (few, many):
        bench.forget()
        seconds.append(bench.once(*words))
    floor = bench.floor()
    return Row(work, "; ".join(f"{s / floor:.1f} F ({s:.0f} s)" for s in seconds))


def _family_run(bench: Bench, family: str, group: np.ndarray, covariate: bool) -> float:
    """The seconds of a cold run, on data that the family describes."""
    rng = np.random.default_rng(2)
    x = rng.standard_normal(len(group)).round(5)
    portfolio, settings = simulated.from_family(family, rng, group, 0.3 * x * covariate)
    y, w = portfolio.observations.y, portfolio.observations.weight
    # The mixture's group is the largest, whichever that is.
    label = np.where(group == np.bincount(group).argmax(), "largest", group)
    table = pd.DataFrame({"g": label, "x": x, "y": y, "w": w, "total": np.rint(y * w)})
    table.to_csv(bench.folder / "rows.csv", index=False)
    options = f"--group g {_COLUMNS[portfolio.observations.kind]} --family {family}"
    options += " --mixture largest" * bool(settings.mixture) + " --covariate x" * covariate
    bench.forget()
    return bench.once(*SHOAL, "fit", "rows.csv", *options.split())


@benchmark
def families(bench: Bench) -> Iterator[Row]:
    rng = np.random.default_rng(2)
    share = rng.lognormal(0, 1, 150)
    many = rng.choice(150, round(100_000 * bench.scale) - 150, p=share / share.sum())
    many, few = np.append(np.arange(150), many), np.arange(240) % 6
    for family, own in FAMILIES.items():
        floors = []
        for covariate in (False, True)[: 1 + own.structured]:
            _family_run(bench, family, few, covariate)  # This compiles the models.
            floors.append(_family_run(bench, family, many, covariate) / bench.floor())
        yield Row(f"`{family}`", "; ".join(f"{f:.1f} F" for f in floors), "5 F", max(floors) <= 5)


def _policies(rng: np.random.Generator, n: int, districts: int) -> pd.DataFrame:
    sizes = {"Zone": 12, "Class": 9, "Age": 7, "District": districts, "Driver": 67, "Year": 10}
    rows = pd.DataFrame({name: rng.integers(size, size=n) for name, size in sizes.items()})
    rows["Region"], rows["Years"] = rows["District"] % 20, rng.uniform(0.1, 1, n).round(3)
    rows["Worth"] = rng.lognormal(9.5, 0.5, n).round(2)
    effect = sum(rng.normal(0, 0.2, sizes[name])[rows[name]] for name in ("Zone", "District"))
    rows["Claims"] = rng.poisson(0.2 * np.exp(effect) * rows["Years"])
    rows["Paid"] = rng.gamma(1.2 * rows["Claims"], 2000).round(2)
    return rows.assign(Size=rng.lognormal(7 + effect, 1).round(2) + 0.01)


@benchmark
def structures(bench: Bench) -> Iterator[Row]:
    rng = np.random.default_rng(3)
    _policies(rng, 2000, 40).to_csv(bench.folder / "few.csv", index=False)
    _policies(rng, round(100_000 * bench.scale), 800).to_csv(bench.folder / "many.csv", index=False)
    for work, options in _STRUCTURES.items():
        yield _both_sizes(bench, work, *SHOAL, "fit", "{}", *options.split())
    options = "{} --group District --value Size"
    yield _both_sizes(bench, "Amounts by district", *SHOAL, "fit", *options.split())
    yield _both_sizes(bench, "The same by `shoal.analyse`", sys.executable, "-c", _PYTHON)
    report = (*SHOAL, "report", *options.split(), "--out", "out")
    yield _both_sizes(bench, "The same by `shoal report`, to HTML and PDF", *report)
