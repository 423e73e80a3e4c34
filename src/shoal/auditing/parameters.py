"""Each parameter's summary and diagnostics, and any funnel among them."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
import xarray as xr

from shoal.arrays import Array
from shoal.auditing.tree import SAMPLE, Tree, elements, flat

MOST = 10_000
"""Of a variable with more elements than this, about this many are examined."""
_SCALES, _VECTOR, _TRACED = 50, 3, 2
"""The most positive parameters tried as a funnel's scale; the fewest elements of a vector of
effects; and the parameters whose traces are plotted."""


@dataclass(frozen=True)
class Funnel:
    """Effects whose spread narrows with a scale, at whose small values the sampler struggles."""

    scale: str
    effects: str
    draws: pd.DataFrame
    """scale, effect (one of them, less their average) and diverging."""


@dataclass(frozen=True)
class Parameters:
    """The parameters' summaries, diagnostics and traces, and any funnel."""

    table: pd.DataFrame
    """name, variable, mean, sd, lower, upper, rhat, ess_bulk, ess_tail. Constants are left out."""
    traces: dict[str, Array]
    """The draws of the parameters that mixed least well, each as chains by draws."""
    funnel: Funnel | None


def names(name: str, values: xr.DataArray) -> list[str]:
    """Each element's name, such as `theta[Choate]`."""
    labels = [list(map(str, values[dim].to_numpy())) for dim in values.dims if dim not in SAMPLE]
    return [f"{name}[{', '.join(place)}]" if place else name for place in product(*labels)]


def thinned(values: xr.DataArray, most: int = MOST) -> xr.DataArray:
    """About `most` elements at the most, evenly spaced along the longest dimension."""
    if elements(values) <= most:
        return values
    longest = max((dim for dim in values.dims if dim not in SAMPLE), key=values.sizes.__getitem__)
    labelled = values.assign_coords({longest: values[longest]})
    return labelled.isel({longest: slice(None, None, math.ceil(elements(values) / most))})


def examine(tree: Tree, diverging: Array | None, energy: Array | None) -> Parameters:
    """Summarise every parameter. Variables are read one at a time, to bound the memory used."""
    tables, traces, scales, spreads = [], dict[str, Array](), dict[str, Array](), {}
    for name, whole in tree.parameters.items():
        values = thinned(whole)
        draws, own = flat(values), names(name, values)
        by_chain = draws.T.reshape(len(own), values.sizes["chain"], -1)
        with np.errstate(all="ignore"):
            table = _summary(by_chain).assign(name=own, variable=name)
            if len(own) >= _VECTOR:
                spreads[name] = np.log(draws.std(axis=1)), draws[:, 0] - draws.mean(axis=1)
        tables.append(table)
        varying = table[table["sd"] != 0]
        traces |= {own[j]: by_chain[j].copy() for j in _worst(varying).index}
        positive = [j for j in varying.index[:_SCALES] if draws[:, j].min() > 0]
        scales |= {own[j]: draws[:, j].copy() for j in positive[: _SCALES - len(scales)]}
    table = pd.concat(tables, ignore_index=True)
    # A constant, such as the diagonal of a correlation matrix, has nothing to converge to.
    table = table[table["sd"] != 0] if table["sd"].any() else table
    worst = {name: traces[name] for name in _worst(table)["name"] if name in traces}
    worst = {name: draws for name, draws in worst.items() if np.isfinite(draws).all()}
    return Parameters(table, worst, _funnel(scales, spreads, diverging, energy))


def _worst(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("ess_bulk", na_position="first", kind="stable")[:_TRACED]


def _summary(chains: Array) -> pd.DataFrame:
    """Each element's summary and diagnostics, from draws as (elements, chains, draws).

    A lone chain is split in two, so that R-hat has something to compare.
    """
    from arviz_stats.base import array_stats

    draws = chains.reshape(len(chains), -1)
    if chains.shape[1] == 1:
        chains = draws[:, : draws.shape[1] // 2 * 2].reshape(len(chains), 2, -1)
    lower, upper = np.quantile(draws, [0.025, 0.975], axis=1)
    bulk = array_stats.ess(chains, method="bulk")
    # The ranks of a two-valued parameter cannot be folded, and it has no tails.
    if np.isnan(rhat := array_stats.rhat(chains)).any():
        rhat = np.fmax(rhat, array_stats.rhat(chains, method="z_scale"))
    columns = {
        "mean": draws.mean(axis=1),
        "sd": np.where(np.ptp(draws, axis=1) <= 1e-12 * np.abs(upper), 0, draws.std(axis=1)),
        "lower": lower,
        "upper": upper,
        "rhat": rhat,
        "ess_bulk": bulk,
        "ess_tail": array_stats.ess(chains, method="tail", prob=(0.05, 0.95)),
    }
    return pd.DataFrame(columns).fillna({"ess_tail": pd.Series(bulk)})


def _funnel(
    scales: dict[str, Array],
    spreads: dict[str, tuple[Array, Array]],
    diverging: Array | None,
    energy: Array | None,
) -> Funnel | None:
    """Find a funnel: a positive parameter whose log has a correlation of 0.6 or more with the log
    spread of some vector, and with which the sampler struggles.

    It struggles if the divergences lie mostly in the parameter's lowest third, or if the parameter
    is correlated with the sampler's energy. In a non-centred model it would not be.
    """
    diverged = np.zeros(0, bool) if diverging is None else diverging.ravel()
    found = []
    for scale, draws in scales.items():
        logs, ranks = np.log(draws), draws.argsort().argsort() / len(draws)
        low = diverged.sum() >= 3 and np.median(ranks[diverged]) < 1 / 3
        if low or (energy is not None and _correlation(logs, energy.ravel()) > 0.5):
            others = (name for name in spreads if not scale.startswith(f"{name}["))
            found += [(_correlation(logs, spreads[name][0]), scale, name) for name in others]
    strength, scale, name = max(found, default=(0, "", ""))
    if strength < 0.6:
        return None
    columns = {"scale": scales[scale], "effect": spreads[name][1]}
    return Funnel(scale, name, pd.DataFrame(columns | {"diverging": diverged.any() and diverged}))


def _correlation(first: Array, second: Array) -> float:
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.corrcoef(first, second)[0, 1]))
