"""Each factor's levels against a base level."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from shoal.analysis.excess import Excess
from shoal.arrays import Array
from shoal.models.fit import Fit, product, quantiles
from shoal.models.losses import LossLikelihood
from shoal.models.moments import ratio
from shoal.models.observations import Observations, find_label
from shoal.models.structure.regression import Regression


def base_levels(observations: Observations, chosen: Mapping[str, str]) -> dict[str, int]:
    """Each factor's base: the level that the user chose, or else the one with most volume."""
    factors = [str(name) for name in observations.levels]
    given = {factors[find_label(key, factors, "base")]: label for key, label in chosen.items()}
    bases = {}
    for factor in factors:
        level, labels = observations.detailed.factor(factor)
        largest = int(np.bincount(level, observations.detailed.moments.weight).argmax())
        bases[factor] = find_label(given[factor], labels, "base") if factor in given else largest
    return bases


def rating_table(
    observations: Observations,
    fits: Sequence[Fit],
    estimate: Array,
    base: dict[str, str],
    contrast: str,
    excess: Excess | None,
) -> pd.DataFrame:
    """One row per level. A relativity is a posterior median, with the other factors held equal."""
    groups, rates = observations.moments, observations.against_tariff().moments
    claims = groups.n
    if observations.claims is not None:
        claims = np.bincount(observations.group, observations.claims, observations.n_groups)
    sums = {
        "n": groups.n,
        "volume": groups.weight,
        "claims": claims,
        "actual": groups.weight * groups.mean,
        "fitted": groups.weight * estimate,
    }

    def against(values: Array, reference: Array) -> Array:
        return ratio(values, reference, np.nan) if contrast == "ratio" else values - reference

    tables = []
    for factor, position in base_levels(observations, base).items():
        level, labels = observations.factor(factor)
        table = pd.DataFrame({"factor": factor, "level": labels})
        for name, values in sums.items():
            table[name] = np.bincount(level, values).astype(values.dtype)
        one_way = ratio(table["actual"].to_numpy(), np.bincount(level, rates.weight), np.nan)
        loads = [excess.by_level[factor]] if excess else []
        draws = product([_level_values(fit, factor) for fit in fits] + loads)
        relative = against(draws, draws[:, [position]])
        table["one_way"] = against(one_way, one_way[[position]])
        table[["relativity", "lower", "upper"]] = quantiles(relative, 0.5, 0.025, 0.975).T
        table["base"] = table.index == position
        geometric = contrast == "ratio" and (draws > 0).all()
        average = np.exp(np.log(draws).mean(axis=1)) if geometric else draws.mean(axis=1)
        table["to_average"] = quantiles(against(draws, average[:, None]), 0.5)[0]
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def _level_values(fit: Fit, factor: str) -> Array:
    """The expected value at each level, where all else is as in the portfolio as a whole."""
    if fit.observations.simple:
        return fit.expected / fit.model.tariff
    likelihood, observations = fit.likelihood, fit.observations.detailed
    groups = observations.against_tariff().moments
    effect = fit.model.effects(fit.draws)[factor]
    share = np.bincount(observations.factor(factor)[0], groups.weight) / groups.weight.sum()
    if isinstance(likelihood, LossLikelihood):
        return _limited_means(fit, effect - (effect @ share)[:, None])
    centre = likelihood.link.forward(likelihood.scale.forward(np.array(groups.overall)))
    return likelihood.scale.back(
        likelihood.link.inverse(centre + effect - (effect @ share)[:, None])
    )


def _limited_means(fit: Fit, effect: Array) -> Array:
    """For losses: at the average predictor plus each effect, under the typical shape."""
    assert isinstance(fit.model, Regression)
    sigma = np.exp(np.log(fit.draws["sigma"]).reshape(len(fit), -1).mean(axis=1, keepdims=True))
    centre = fit.model.first.cells.moments.overall
    return fit.likelihood.mean(np.ones(1), {"location": centre + effect, "sigma": sigma})
