"""The symbols, and the posterior of groups and hyperparameters."""

from collections import Counter

import numpy as np
import pandas as pd

from shoal import words
from shoal.arrays import Array
from shoal.content import Context, Table, item, math
from shoal.explore.distributions import hyperprior, variances
from shoal.explore.draws import mode, quantiles
from shoal.explore.rows import LINES, LISTED
from shoal.models.fit import Fit
from shoal.topics.common.columns import following_intervals
from shoal.topics.technical import helpers

_FIGURES = ("MAP", "Centre", "Spread", "2.5%", "97.5%")
_ONE_SD = (0.1587, 0.8413)
"""The quantiles of a normal distribution at one standard deviation from its mean."""
_PER_PARAMETER = 12
"""The most elements listed of one vector of hyperparameters."""


@item("tbl-symbols", per_part=True)
def symbols(c: Context) -> Table:
    """What each symbol in the equations means."""
    return _symbols(c.part.requested)


@item("tbl-replacement-symbols", per_part=True)
def replacement_symbols(c: Context) -> Table | None:
    """The same, for a challenger whose figures lead."""
    return None if c.part.recommended is c.part.requested else _symbols(c.part.recommended)


def _symbols(fit: Fit) -> Table:
    d = fit.description
    written = " ".join(d.likelihood + d.statistics + d.population + d.posterior + d.expected)
    used = {s: meaning for s, meaning in d.symbols.items() if s.split(", ")[0] in written}
    meanings = used | {p.symbol: p.meaning for p in fit.model.priors.values()}
    rows = [(math(symbol), words.capital(meaning)) for symbol, meaning in meanings.items()]
    caption = f"The symbols of the {fit.family.title} model."
    return Table(pd.DataFrame(rows, columns=["Symbol", "Meaning"]), caption, brief=True)


@item("tbl-index", per_part=True)
def index(c: Context) -> Table | None:
    """Which group each value of j stands for. With many groups, `tbl-posterior` gives j instead."""
    labels = c.part.observations.labels
    if len(labels) > LINES or labels == [str(j + 1) for j in range(len(labels))]:
        return None
    data = pd.DataFrame(
        {"Index, j": range(1, len(labels) + 1), words.capital(c.nouns.group): labels}
    )
    return Table(data, f"The index of each {c.nouns.group}.")


def _summarise(draws: Array, by_moments: bool) -> Array:
    """A row of `_FIGURES` for each group. Unless `by_moments`, centre and spread use quantiles."""
    lower, below, centre, above, upper = quantiles(
        draws, [0.025, _ONE_SD[0], 0.5, _ONE_SD[1], 0.975]
    )
    spread = (above - below) / 2
    if by_moments:
        centre, spread = draws.mean(axis=0), draws.std(axis=0)
    return np.column_stack([[mode(column) for column in draws.T], centre, spread, lower, upper])


def _written(figures: Array, lower: Array, upper: Array) -> list[list[str]]:
    """Each column's text, in digits that follow each row's own interval."""
    errors = list(map(words.interval_error, lower, upper))
    return [list(map(_figure, column, errors)) for column in figures.T]


def _figure(value: float, error: float) -> str:
    return words.number(value, max(error, abs(value) / 1000))


@item("tbl-posterior", per_part=True, rates=True)
def posterior(c: Context) -> Table:
    """Every group's mean and, where it has one of its own, its variance."""
    fit, (groups, said) = c.part.requested, helpers.shown(c, LISTED)
    has_mean = fit.likelihood.statistic == "mean"
    means = _summarise(fit.expected[:, groups], by_moments=has_mean)
    # Use the fit's own estimate and interval, so that this table matches the results exactly.
    means[:, [1, 3, 4]] = np.vstack([fit.estimate, fit.interval]).T[groups]
    blocks = {words.capital(fit.likelihood.target): means * c.per}
    if (spreads := variances(fit, groups)) is not None:
        blocks["Variance"] = _summarise(spreads * c.per**2, by_moments=False)
    figures = np.vstack(list(blocks.values()))
    data = pd.DataFrame(figures, columns=_FIGURES)
    if len(blocks) > 1:
        data.insert(0, "Quantity", np.repeat(list(blocks), len(groups)))
    heading = words.capital(c.nouns.group)
    data.insert(0, heading + " name" * (heading in data), helpers.labels(c, groups) * len(blocks))
    data.insert(0, "j", np.tile(groups + 1, len(blocks)))
    by_quantiles = "the posterior median and half the width of the central 68% interval"
    note = f"Centre and spread are {'the posterior mean and SD' if has_mean else by_quantiles}"
    note += f"; for a variance, {by_quantiles}." if has_mean and len(blocks) > 1 else "."
    what = helpers.target(c) + f" ({c.units})" * bool(c.units)
    if len(blocks) > 1:
        what += f" and of the variance of one {c.nouns.row}"
    # The means share their decimal places. Variances differ too widely for that.
    means, others = figures[: len(groups)], figures[len(groups) :]
    write, rest = following_intervals(*means.T[3:]), _written(others, *others.T[3:])
    formats = {name: [*map(write, means[:, i]), *rest[i]] for i, name in enumerate(_FIGURES)}
    return Table(
        data,
        f"Posterior of the {what}, by {c.nouns.group}.{said}{helpers.not_leading(c)}",
        formats,
        note=note,
        abridged=True,
    )


@item("tbl-hyperparameters", per_part=True)
def hyperparameters(c: Context) -> Table:
    """Each hyperparameter before and after the data, then what is derived from them."""
    fit, rows, counts = c.part.requested, [], Counter[str]()
    ranges = {n: quantiles(hyperprior(fit, p), [0.025, 0.975]) for n, p in fit.model.priors.items()}
    for p in fit.parameters:
        counts[p.name] += 1
        if counts[p.name] <= _PER_PARAMETER:
            prior = helpers.span(ranges[p.name]) if p.prior else words.MISSING
            meaning = words.capital(p.meaning) + f": {p.label}" * bool(p.label)
            rows.append((math(p.symbol), meaning, prior, *quantiles(p.draws, [0.5, 0.025, 0.975])))
    names = ["Median", "2.5%", "97.5%"]
    data = pd.DataFrame(rows, columns=["Symbol", "Meaning", "Prior, central 95%", *names])
    figures = data[names].to_numpy()
    caption = "The hyperparameters’ priors, and their posterior medians and 95% intervals."
    if max(counts.values()) > _PER_PARAMETER:
        caption += f" Shown: the first {_PER_PARAMETER} of each kind."
    return Table(data, caption, dict(zip(names, _written(figures, *figures.T[1:]), strict=True)))
