"""Squared error on rows that the models did not see, for the real data that ship with Shoal."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.accuracy import default_fit
from benchmarks.harness import Bench, Row, benchmark
from shoal.analysis.observations import headline_observations
from shoal.data.load import load
from shoal.models.buhlmann import buhlmann_straub
from shoal.models.observations import Observations
from shoal.spec import Spec

DATA = Path(__file__).parent.parent / "data"
type Split = tuple[Observations, Observations]


def _sample(file: str, **settings: object) -> Observations:
    spec = Spec.model_validate({"data": DATA / file, **settings})
    return headline_observations(spec, load(spec))


def _halves(observations: Observations, repeats: int) -> Iterator[Split]:
    """Random halves, split within each group."""
    for repeat in range(repeats):
        luck = pd.Series(np.random.default_rng(repeat).uniform(size=len(observations)))
        first = luck.groupby(observations.group).rank().to_numpy() % 2 == 1
        yield observations.take(first), observations.take(~first)


def _batting() -> Split:
    """The first 45 at-bats, and the rest of the season."""
    table = pd.read_csv(DATA / "batting.csv")
    players = table["player"].to_numpy()
    early = Observations.of(
        "proportion", table["hits"] / table["at_bats"], players, table["at_bats"]
    )
    return early, Observations.of(
        "proportion", table["rest_average"], players, table["rest_at_bats"]
    )


def _redealt(early: Observations, late: Observations, repeats: int) -> Iterator[Split]:
    """The same seasons, with each player's 45 at-bats drawn at random from the whole."""
    hits = np.rint(early.y * early.weight + late.y * late.weight).astype(int)
    misses, rng = (early.weight + late.weight).astype(int) - hits, np.random.default_rng(0)
    for _ in range(repeats):
        seen = rng.hypergeometric(hits, misses, early.weight.astype(int))
        yield early.with_y(seen / early.weight), late.with_y((hits - seen) / late.weight)


def splits(repeats: int) -> dict[str, Iterator[Split]]:
    """Each data set's pairs of training and held-out rows."""
    claims = _sample(
        "hachemeister.csv", group="state", value="average_claim", weight="claims", time="quarter"
    )
    assert claims.time is not None
    quarter = claims.time
    fish = _sample("fish.csv", group="Species", value="Weight", exclude="nonpositive")
    storms = _sample("hurricanes.csv", group="state", value="damage_musd_2014")
    motor = _sample("uk_motor.csv", group="Age", count="Claims", exposure="Holders")
    swedish = _sample("swedish_motor_severity.csv", group="Make", value="Payment", count="Claims")
    return {
        "Hachemeister, each next quarter from the fifth": (
            (claims.take(quarter < t), claims.take(quarter == t)) for t in range(5, 13)
        ),
        "Batting, the rest of the season": iter([_batting()]),
        "Fish weight by species, halves": _halves(fish, repeats),
        "Hurricane damage by state, halves": _halves(storms, repeats),
        "UK motor frequency by age, halves": _halves(motor, repeats),
        "Swedish motor severity by make, halves": _halves(swedish, repeats),
    }


def errors(pairs: Iterator[Split]) -> dict[str, float]:
    """The volume-weighted squared error against the held-out groups' averages."""
    total = dict.fromkeys(("shoal", "bs", "raw"), 0.0)
    for seed, (train, test) in enumerate(pairs):
        fit = default_fit(train, seed)
        benchmark = buhlmann_straub(train)
        assert benchmark is not None
        for name, x in zip(
            total, (fit.estimate, benchmark.premium, train.moments.mean), strict=True
        ):
            total[name] += test.moments.weight @ (x - test.moments.mean) ** 2
    return total


@benchmark
def held_out(bench: Bench) -> Iterator[Row]:
    """Shoal's default against Bühlmann–Straub and the raw means."""
    ratios = []
    for name, pairs in splits(max(1, round(40 * bench.scale))).items():
        total = errors(pairs)
        ratios.append(total["shoal"] / total["bs"])
        measured = f"{ratios[-1]:.3f} of B–S; {total['shoal'] / total['raw']:.2f} of raw"
        yield Row(name, measured, "1.02 of B–S", bool(ratios[-1] <= 1.02))
    average = float(np.mean(ratios))
    yield Row("The average of those ratios", f"{average:.3f} of B–S", "under 1", average < 1)
    total = errors(_redealt(*_batting(), max(1, round(200 * bench.scale))))
    work = "Batting, any 45 at-bats against the rest, 200 times; not in the average"
    yield Row(work, f"{total['shoal'] / total['bs']:.3f} of B–S")
