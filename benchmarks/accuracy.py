"""How close the estimates come to the truth, and how often the intervals hold it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from benchmarks import simulated
from benchmarks.harness import Bench, Row, benchmark
from shoal.models.buhlmann import buhlmann_straub
from shoal.models.choice import choose
from shoal.models.families import FAMILIES
from shoal.models.fit import Fit, fit_model
from shoal.models.observations import Observations
from shoal.spec import ModelSettings, Sampler

SAMPLER = Sampler(chains=2, draws=600, tune=250)
GROUPS = 40
SHAPES = {
    "normal": simulated.normal,
    "lognormal, log SD 0.5": simulated.lognormal(0.5),
    "lognormal, log SD 1.2": simulated.lognormal(1.2),
    "gamma, shape 0.5": simulated.gamma(0.5),
    "gamma, shape 2": simulated.gamma(2),
    "gamma, shape 20": simulated.gamma(20),
    "Pareto, index 2.5": simulated.pareto(2.5),
    "Pareto, index 1.8": simulated.pareto(1.8),
}
SIZES = {"2–20": (2, 20), "2–2,000": (2, 2000), "200–2,000": (200, 2000)}


@dataclass
class Score:
    """Errors and hits summed over simulated portfolios."""

    errors: Counter[str] = field(default_factory=Counter)
    held: list[bool] = field(default_factory=list)

    def add(self, portfolio: simulated.Portfolio, fit: Fit) -> None:
        """Score one fit."""
        truth, benchmark = portfolio.truth, buhlmann_straub(portfolio.observations)
        assert benchmark is not None
        rivals = {
            "shoal": fit.estimate,
            "raw": fit.observations.moments.mean,
            "bs": benchmark.premium,
        }
        self.errors.update({name: ((x - truth) ** 2).sum() for name, x in rivals.items()})
        self.held += list((fit.interval[0] <= truth) & (truth <= fit.interval[1]))

    @property
    def coverage(self) -> float:
        """The share of true means inside their 95% intervals."""
        return float(np.mean(self.held))

    def against(self, rival: str) -> float:
        """Shoal's squared error over a rival's: `raw` or `bs`."""
        return float(self.errors["shoal"] / self.errors[rival])


def default_fit(observations: Observations, seed: int) -> Fit:
    """The default model, fitted once."""
    return fit_model(
        observations, choose(observations, ModelSettings()).settings, SAMPLER, seed, careful=False
    )


def default_score(shape: str, sizes: str, zeros: float, repeats: int, seed: int = 0) -> Score:
    """The default model, on amounts of one shape."""
    score = Score()
    for repeat in range(repeats):
        rng = np.random.default_rng([seed, repeat, list(SHAPES).index(shape)])
        group = simulated.sizes(rng, GROUPS, *SIZES[sizes])
        portfolio = simulated.amounts(rng, SHAPES[shape], group, zeros)
        score.add(portfolio, default_fit(portfolio.observations, repeat))
    return score


def policy_score(sizes: str, frequency: float, repeats: int, seed: int = 0) -> Score:
    """The default model on a pure premium by policy."""
    score = Score()
    for repeat in range(repeats):
        rng = np.random.default_rng([seed, repeat])
        portfolio = simulated.policies(rng, simulated.sizes(rng, GROUPS, *SIZES[sizes]), frequency)
        score.add(portfolio, default_fit(portfolio.observations, repeat))
    return score


def family_score(name: str, repeats: int, seed: int = 0) -> Score:
    """One family on its own kind of data, in groups of 2 to 50 rows."""
    score = Score()
    for repeat in range(repeats):
        rng = np.random.default_rng([seed, repeat])
        portfolio, settings = simulated.from_family(name, rng, simulated.sizes(rng, GROUPS, 2, 50))
        score.add(
            portfolio, fit_model(portfolio.observations, settings, SAMPLER, repeat, careful=False)
        )
    return score


@benchmark
def coverage(bench: Bench) -> Iterator[Row]:
    """Every family on its own kind of data."""
    for name in FAMILIES:
        score = family_score(name, max(1, round(50 * bench.scale)), seed=11)
        measured = f"{score.coverage:.1%}; error {score.against('raw'):.2f} of raw"
        yield Row(f"`{name}`", measured, "93–97%", 0.93 <= score.coverage <= 0.97)


@benchmark
def default(bench: Bench) -> Iterator[Row]:
    """The default model, on each shape of amounts."""
    for shape in SHAPES:
        for zeros, sizes in [*((0.0, sizes) for sizes in SIZES), (0.3, "2–2,000")]:
            score = default_score(shape, sizes, zeros, max(1, round(25 * bench.scale)), seed=11)
            work = f"{shape}; groups of {sizes}" + (f"; {zeros:.0%} zeros" if zeros else "")
            measured = (
                f"{score.coverage:.1%}; error {score.against('raw'):.2f} of raw, "
                f"{score.against('bs'):.2f} of B–S"
            )
            goal, covered = "93–97%; ", 0.93 <= score.coverage <= 0.97
            if shape == "Pareto, index 2.5" and sizes == "200–2,000":
                goal, covered = "90%; ", score.coverage >= 0.9
            elif shape.startswith("Pareto") or zeros:
                goal, covered = "", True
            yield Row(work, measured, f"{goal}1 of raw", covered and score.against("raw") <= 1)


@benchmark
def rare_claims(bench: Bench) -> Iterator[Row]:
    """Pure premiums where most rows are zero."""
    for frequency in (0.05, 0.2):
        for sizes in SIZES:
            score = policy_score(sizes, frequency, max(1, round(50 * bench.scale)), seed=11)
            measured = (
                f"{score.coverage:.1%}; error {score.against('raw'):.2f} of raw, "
                f"{score.against('bs'):.2f} of B–S"
            )
            work = f"{frequency} claims a year; groups of {sizes} policies"
            yield Row(work, measured, "93–97%", 0.93 <= score.coverage <= 0.97)
