"""Losses under mixed limits and deductibles: coverage, and the gain over ignoring them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import stats

from benchmarks import simulated
from benchmarks.accuracy import SAMPLER
from benchmarks.harness import Bench, Row, benchmark
from shoal.checks.validation import validate
from shoal.models.bounds import Bounds
from shoal.models.fit import fit_model
from shoal.models.observations import Observations
from shoal.spec import ModelSettings, Spec

DEDUCTIBLES, LIMITS = (250, 1000, 5000), (10_000, 50_000, 250_000)
TAILS = {
    "lognormal, log SD 1.5": stats.lognorm(1.5),
    "Pareto, index 1.5": stats.lomax(1.5),
    "Weibull, shape 0.6": stats.weibull_min(0.6),
}
GROUPS, REPEATS = 20, 20


def recorded(rng: np.random.Generator, tail, group: np.ndarray) -> simulated.Portfolio:
    """Ground-up losses with a median near 4,000. Each group favours its own policy terms."""
    size = group.max() + 1
    scale = 4000 / tail.median() * rng.lognormal(0, 0.4, size)

    def terms(amounts):
        shares = rng.dirichlet(np.ones(len(amounts)), size).cumsum(axis=1)
        return np.array(amounts, float)[(rng.random((len(group), 1)) > shares[group]).sum(axis=1)]

    deductible, limit = terms(DEDUCTIBLES), terms(LIMITS)
    loss = scale[group] * tail.isf(rng.random(len(group)) * tail.sf(deductible / scale[group]))
    observations = Observations.of("mean", np.minimum(loss, limit), group)
    grid = np.geomspace(DEDUCTIBLES[0], LIMITS[-1], 2000)
    survival = tail.sf(grid / scale[:, None])
    truth = grid[0] + np.trapezoid(survival / survival[:, :1], grid)
    return simulated.Portfolio(
        replace(observations, bounds=Bounds.of(observations.y, deductible, limit)), truth
    )


@benchmark
def limits(bench: Bench) -> Iterator[Row]:
    """With the tail chosen by Shoal, against the default model on the amounts as recorded."""
    spec = Spec(validation="none", sampler=SAMPLER)
    for seed, (name, tail) in enumerate(TAILS.items()):
        rng, held, errors = np.random.default_rng([seed, 17]), [], np.zeros(2)
        for _ in range(max(round(REPEATS * bench.scale), 1)):
            data = recorded(rng, tail, simulated.sizes(rng, GROUPS, 10, 500))
            first = fit_model(data.observations, ModelSettings(family="lognormal"), SAMPLER)
            found = validate(first, spec, lambda _: None, automatic=True)
            fit = found.fits[found.recommended]
            plain = replace(data.observations, bounds=None)
            naive = fit_model(plain, ModelSettings(family="means"), SAMPLER, careful=False)
            held += list((fit.interval[0] <= data.truth) & (data.truth <= fit.interval[1]))
            errors += [np.mean(np.log(each.estimate / data.truth) ** 2) for each in (fit, naive)]
        ratio = np.sqrt(errors[0] / errors[1])
        yield Row(
            name,
            f"{np.mean(held):.1%} of {len(held)}; error {ratio:.2f} times",
            "93–97%; under 0.5",
            0.93 <= np.mean(held) <= 0.97 and ratio < 0.5,
        )
