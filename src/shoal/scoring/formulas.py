"""From a fit to its formula: a base rate and tables.

The posterior mean of a product is not quite the product of posterior means. So a formula's values
are fitted by least squares to the model's estimates, with gaps measured in posterior standard
deviations. The base rate is then moved, by the off-balance, so that the two totals agree.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from shoal.arrays import Array
from shoal.models.draws import ModelDraws
from shoal.models.fit import Fit, summarise
from shoal.models.losses import LossLikelihood
from shoal.models.observations import Observations
from shoal.models.scales import LOG, Link
from shoal.models.structure.regression import Regression
from shoal.models.terms.curve import Curve
from shoal.scoring.axes import Knots, RiskRows
from shoal.scoring.table import EffectTable, Grid, matrix_of, merged
from shoal.scoring.tabulation import Axes, by_level, centred, constant, rebased, term_tables
from shoal.scoring.tariff import Formula

_ROWS, _DRAWS = 3_000, 1_000
"""The values are matched on about this many cells, besides a few for each entry of each table; and
past that many cells, on this many draws."""
_LOSS_DRAWS = 400
"""Limited means are slow to compute, so they are matched on fewer draws."""
_DAMPING = 0.03
"""The ridge penalty in that least-squares fit. It keeps an entry that few cells use near its
posterior mean."""
_FARTHEST = 230
"""Replaces an infinite value on the link's scale: exp(230) is about 1e100."""
_NEWTON_STEPS = 4
"""Steps to find the off-balance. It is small, so Newton's method converges at once."""


def formula_of(fit: Fit, axes: Axes, year: Observations | None = None) -> Formula:
    """The fit as tables, with any period effects averaged out.

    For a fit with a trend, `year` holds a row for each group in the target year.
    """
    likelihood, model = fit.likelihood, fit.model
    link = LOG if likelihood.scale.log else likelihood.link
    empty = Formula(fit.observations.kind, link, (), likelihood.scale.shift)
    if len(axes) == 1 and not (fit.observations.smoothed and fit.observations.smoothed.empty):
        return replace(empty, tables=_one_factor(fit, axes, link))
    assert isinstance(model, Regression)
    draws, cells = fit.draws, model.long_run.cells
    rows, weight = RiskRows.of(cells.rows), cells.moments.weight
    for name, values in RiskRows.of(year).numbers.items() if year is not None else ():
        axes = {**axes, name: Knots(name, (values[0] - 1, values[0]), values[0])}
    tables = term_tables(model, draws, axes, rows, np.random.default_rng([fit.seed, 3]))
    if year is not None:
        tables = tuple(_at_value(table, RiskRows.of(year).numbers) for table in tables)
    extra = [constant(model.long_run.periods(draws)[:, 0])]
    if isinstance(likelihood, LossLikelihood):
        tables, extra = _linearised(fit, (*tables, *extra), axes), []
    elif likelihood.scale.log:
        extra.append(_half_variance_table(ModelDraws(model, draws), axes))
    order = {name: place for place, name in enumerate(["", *axes])}
    tables = centred(merged([*tables, *extra]), rows, weight)
    tables = tuple(sorted(tables, key=lambda table: order.get(table.grid.name, len(order))))
    formula = replace(empty, tables=tables)
    formula = _monotone(_fitted_to_estimates(formula, fit, rows), model)
    return balanced(formula, rows, weight, float(fit.observations.moments.weight @ fit.estimate))


def _at_value(table: EffectTable, numbers: Mapping[str, Array]) -> EffectTable:
    """The table with its covariate fixed, so that only its labelled axes remain."""
    if not table.grid.knots:
        return table
    grid = replace(table.grid, knots=())
    rows = grid.rows
    at = replace(rows, numbers={name: np.full(rows.size, x[0]) for name, x in numbers.items()})
    unseen = sparse.csr_array((1, len(table.grid)))
    return table.mapped(sparse.vstack([matrix_of([table.grid], at), unseen]), grid)


def _one_factor(fit: Fit, axes: Axes, link: Link) -> tuple[EffectTable, ...]:
    """The groups' own figures, and the median for a new one."""
    observations, shift = fit.observations, fit.likelihood.scale.shift
    overall = observations.against_tariff().weight.sum() / observations.weight.sum()
    new = fit.new_group / overall
    values = np.append(fit.estimate / fit.model.tariff, np.median(new))
    draws = np.vstack([(fit.expected / fit.model.tariff).T, new])
    values, draws = (_forward(link, x + shift) for x in (values, draws))
    table = EffectTable(Grid.along(*axes.values()), values, draws - values[:, None])
    return rebased((table,))


def _forward(link: Link, figures: Array) -> Array:
    """The link of some figures, kept finite: one may have rounded to 0, or a proportion to 1."""
    with np.errstate(divide="ignore"):
        found = link.forward(figures)
    finite = np.isfinite(found).all()
    return found if finite else np.nan_to_num(found, posinf=_FARTHEST, neginf=-_FARTHEST)


def _half_variance(drawn: ModelDraws, group: Array, weight: Array) -> Array:
    """log E[y] less the location on a log scale, as draws by rows: σ²/2 for a lognormal."""
    p = drawn.model.group_parameters(drawn.draws, group)
    mean = drawn.likelihood.mean(weight, p | {"location": np.zeros((len(drawn), len(group)))})
    return _forward(LOG, mean + drawn.likelihood.scale.shift)


def _group_table(observations: Observations, axes: Axes, draws: Array) -> EffectTable:
    """The only factor's table, valued at the medians of some draws, given as groups by draws.

    The draws for an unseen level are taken from each group in turn.
    """
    every = np.arange(draws.shape[1])
    draws = np.vstack([draws, draws[every % len(draws), every]])
    return by_level(axes[str(observations.levels.columns[0])], np.median(draws, axis=1), draws)


def _half_variance_table(drawn: ModelDraws, axes: Axes) -> EffectTable:
    """`_half_variance` for a row of average weight: by level, if each has a spread of its own."""
    observations: Observations = drawn.observations
    average = observations.weight.mean(keepdims=True)
    if observations.levels.shape[1] > 1:
        return constant(_half_variance(drawn, np.zeros(1, int), average)[:, 0])
    groups = np.arange(observations.n_groups)
    own = _half_variance(drawn, groups, observations.moments.row_weight).T
    return _group_table(observations, axes, own)


def _linearised(fit: Fit, tables: tuple[EffectTable, ...], axes: Axes) -> tuple[EffectTable, ...]:
    """Tables for losses, whose limited mean is not proportional to exp(predictor).

    The log of the limited mean is replaced by its tangent at the average predictor: the tables are
    scaled by the slope, and the intercept is added. With one factor, each group has its own
    intercept.
    """
    assert isinstance(fit.model, Regression)
    observations, cells = fit.observations, fit.model.first.cells.observations.moments
    alone = observations.levels.shape[1] == 1
    p = fit.model.group_parameters(fit.draws, slice(None))
    centre = cells.mean if alone else np.array([cells.overall])
    if not alone:
        p = {name: np.exp(np.log(x).mean(axis=1, keepdims=True)) for name, x in p.items()}
    at, above = (
        np.log(fit.likelihood.mean(np.ones(1), p | {"location": centre + h})) for h in (0, 0.01)
    )
    slope = float(np.median(above - at) / 0.01)
    own = (at - slope * centre).T
    scaled = (replace(t, values=slope * t.values, deviations=slope * t.deviations) for t in tables)
    if not alone:
        return (*scaled, constant(own[0]))
    return (*scaled, _group_table(observations, axes, own))


def _fitted_to_estimates(formula: Formula, fit: Fit, rows: RiskRows) -> Formula:
    """The formula with its values moved as near as they can be to the cells' estimates.

    The change solves a ridge regression of each cell's gap, on the link's scale, on the entries
    that it uses. A cell's weight is the inverse of its posterior standard deviation.
    """
    grids, link = [table.grid for table in formula.tables], formula.link
    chosen = _representatives(grids, rows)
    some = rows.take(chosen)
    matrix, predictor = matrix_of(grids, some), formula.predictor(some)
    every = formula.deviations
    step = math.ceil(every.shape[1] / _DRAWS) if len(chosen) > _ROWS else 1
    few = every[:, ::step]
    few = few + (every.mean(axis=1) - few.mean(axis=1))[:, None]  # Keep the mean of all draws.
    gap, spread = np.empty((2, len(chosen)))
    for at in np.array_split(np.arange(len(chosen)), 1 + len(chosen) // 200):
        deviations = (matrix[at] @ few).T
        estimate = summarise(link.inverse(predictor[at] + deviations), fit.likelihood.statistic)
        gap[at], spread[at] = _forward(link, estimate) - predictor[at], deviations.std(axis=0)
    if isinstance(fit.likelihood, LossLikelihood):
        assert isinstance(fit.model, Regression)
        cells = replace(fit.model.long_run.cells.rows.take(chosen), bounds=None, time=None)
        gap = np.log(fit.thin(_LOSS_DRAWS).mean(cells).mean(axis=0)) - predictor
    elif fit.likelihood.scale.log and fit.observations.weighted:
        gap += _own_weights(fit, chosen)
    weight = np.median(spread) / spread
    # An entry that is less certain than a typical cell gets a weaker ridge penalty.
    freedom = (few.std(axis=1) / np.median(spread)).clip(min=1)
    scaled = sparse.diags_array(weight) @ matrix @ sparse.diags_array(freedom)
    change = freedom * lsqr(scaled, weight * gap, _DAMPING, iter_lim=300)[0]
    changes = np.split(change, np.cumsum([len(grid) for grid in grids])[:-1])
    tables = tuple(table.moved(own) for table, own in zip(formula.tables, changes, strict=True))
    return replace(formula, tables=rebased(tables))


def _own_weights(fit: Fit, chosen: Array) -> Array:
    """A correction for each cell: on a log scale, its mean depends on its rows' weights."""
    assert isinstance(fit.model, Regression)
    cells, few, observations = fit.model.long_run.cells, fit.thin(100), fit.observations
    group = cells.rows.group[chosen]
    alone = observations.levels.shape[1] == 1
    usual = (
        observations.moments.row_weight[group] if alone else observations.weight.mean(keepdims=True)
    )
    own = _half_variance(few, group, cells.moments.row_weight[chosen])
    return np.median(own - _half_variance(few, group, usual), axis=0)


def _representatives(grids: list[Grid], rows: RiskRows) -> Array:
    """Evenly spaced rows, and the first and the last that use each entry."""
    every = np.arange(rows.size)
    found = [every[:: math.ceil(rows.size / _ROWS)]]
    for grid in grids if rows.size > _ROWS else ():
        entry, weight = grid.locate(rows)
        nearest = entry[every, weight.argmax(axis=1)]
        for order in (every, every[::-1]):
            found.append(np.zeros(len(grid), int))
            found[-1][nearest[order]] = order
    return np.unique(np.concatenate(found))


def _monotone(formula: Formula, model: Regression) -> Formula:
    """Restore the direction of any curve set to rise or fall, which the fit may have bent."""
    directions = {curve.source: curve.direction for curve in model.design.of_kind(Curve)}
    tables = []
    for table in formula.tables:
        if direction := directions.get(table.grid.name):
            rising = direction * table.values[:-1]
            table = table.moved(np.append(direction * (np.maximum.accumulate(rising) - rising), 0))
        tables.append(table)
    return replace(formula, tables=rebased(tuple(tables)))


def balanced(formula: Formula, rows: RiskRows, weight: Array, total: float) -> Formula:
    """The formula with the base rate at which the rows' weighted figures sum to `total`."""
    predictor, change = formula.predictor(rows), 0.0
    for _ in range(_NEWTON_STEPS):
        short = total - weight @ formula.figure(predictor + change)
        change += short / (weight @ formula.link.slope(predictor + change))
    base, *others = formula.tables
    tables = (base.moved(np.array([change, 0])), *others)
    return replace(formula, tables=tables, off_balance=float(change))
