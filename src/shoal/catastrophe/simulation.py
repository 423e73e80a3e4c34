"""Simulate years of events, each under one posterior draw, and measure their losses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.catastrophe.covers import in_layer
from shoal.models.draws import ModelDraws
from shoal.models.losses import LossLikelihood
from shoal.models.observations import TOTAL
from shoal.spec.cover import Layer

BATCHES = 20
"""Monte Carlo errors compare this many batches of years, which share no posterior draw."""


@dataclass(frozen=True, eq=False)
class Years:
    """One entry per simulated year."""

    events: Array
    largest: Array
    total: Array
    limited: Array
    """The total with each event held to the amount that the expected loss is limited to."""
    in_layers: Array
    """Layers by years, before any annual term."""

    def __add__(self, other: "Years") -> "Years":
        sums = {name: own + getattr(other, name) for name, own in vars(self).items()}
        return Years(**sums | {"largest": np.maximum(self.largest, other.largest)})


def draw_of_year(draws: int, years: int) -> Array:
    """Each year's posterior draw. They ascend, so each batch of years uses consecutive draws."""
    return np.arange(years) * draws // years


def draw_counts(mean: Array, variance: Array, years: int, rng: np.random.Generator) -> Array:
    """Events as groups by years, from draws by groups of their mean and variance.

    A count is Poisson with a gamma rate, so negative binomial. The gamma's scale is variance / mean
    − 1, which leaves a plain Poisson where the two are equal.
    """
    draw = draw_of_year(len(mean), years)
    counts = np.empty((mean.shape[1], years), dtype=np.int32)
    for group in range(len(counts)):
        rate = mean[draw, group]
        excess = np.maximum(variance[draw, group] / rate - 1, 1e-9)
        counts[group] = rng.poisson(rng.gamma(rate / excess, excess))
    return counts


def simulate(
    counts: Array, tail: ModelDraws, layers: Sequence[Layer], seed: int
) -> Iterator[tuple[int, Years]]:
    """Each group's simulated years, then their sum over the groups as `TOTAL`.

    Every family is given the same counts and seed, so that they differ by tail and not by chance.
    """
    size, likelihood, model = counts.shape[1], tail.likelihood, tail.model
    assert isinstance(likelihood, LossLikelihood)
    draw, rng = draw_of_year(len(tail), size), np.random.default_rng([seed, 8])
    locations, limit = model.group_locations(tail.draws), tail.observations.loss_bounds.limit[0]

    def empty(events: Array) -> Years:
        return Years(events, *np.zeros((3, size)), np.zeros((len(layers), size)))  # type: ignore[call-arg]

    together = empty(np.zeros(size, int))
    for group, count in enumerate(counts):
        years, struck = empty(count), np.flatnonzero(count)
        p = model.group_parameters(tail.draws, np.array([group]))
        p = {name: x[:, 0] for name, x in p.items()} | {"location": locations[:, group]}
        ceiling = p["ceiling"][0] if "ceiling" in p else likelihood.ceiling
        # About a million losses at a time, to bound the memory.
        for some in np.array_split(struck, 1 + count.sum() // 1_000_000) if struck.size else ():
            starts = np.cumsum(count[some]) - count[some]
            losses = likelihood.draw(rng, p | {"limit": limit}, np.repeat(draw[some], count[some]))
            years.largest[some] = np.maximum.reduceat(losses, starts)
            years.total[some] = np.add.reduceat(losses, starts)
            years.limited[some] = np.add.reduceat(losses.clip(max=ceiling), starts)
            for gross, layer in zip(years.in_layers, layers, strict=True):
                gross[some] = np.add.reduceat(in_layer(losses, layer), starts)
        together += years
        yield group, years
    yield TOTAL, together


def _batches(values: Array) -> Array:
    return values[: len(values) // BATCHES * BATCHES].reshape(BATCHES, -1)


def _error(by_batch: Array) -> Array:
    """The standard error of a mean, by the method of batch means."""
    return by_batch.std(axis=-1, ddof=1) / np.sqrt(BATCHES)


def mean_and_error(values: Array) -> tuple[float, float]:
    """The mean over years, and its Monte Carlo standard error."""
    return float(values.mean()), float(_error(_batches(values).mean(axis=1)))


def return_levels(values: Array, periods: Array, bounded: bool) -> pd.DataFrame:
    """The `loss` exceeded once in each number of `years`, and its Monte Carlo `error`.

    Where losses are `bounded`, so that it is finite, there is also the tail value at risk for
    return period T: `tvar` = loss + T · E(max(X − loss, 0)).
    """
    loss = np.quantile(values, 1 - 1 / periods, method="inverted_cdf")
    batches = _batches(values)
    # Find the error in the chance of exceeding each level, and convert it to an error in the loss.
    spread = _error(np.array([(batches > level).mean(axis=1) for level in loss]))
    low, high = np.quantile(values, np.clip([1 - 1 / periods + s for s in (-spread, spread)], 0, 1))
    tvar = tvar_error = np.full(len(periods), np.nan)
    if bounded:
        beyond = np.array([mean_and_error(np.maximum(values - level, 0)) for level in loss])
        tvar, tvar_error = loss + periods * beyond[:, 0], periods * beyond[:, 1]
    columns = {"years": periods, "loss": loss, "error": (high - low) / 2}
    return pd.DataFrame(columns | {"tvar": tvar, "tvar_error": tvar_error})
