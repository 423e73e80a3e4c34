"""From a fit to its formula.

The posterior mean of a product is not quite the product of posterior means. So a formula's values
are those that come closest to the model's estimates, measured in posterior standard deviations, and
its base rate then takes up whatever still separates the two totals: the off-balance.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from shoal.arrays import Array
from shoal.models.belief import Belief
from shoal.models.fit import Fit, summarise
from shoal.models.losses.likelihood import Losses
from shoal.models.sample import Sample
from shoal.models.scales import LOG, Link
from shoal.models.structure.regression import Regression
from shoal.models.terms.curve import Curve
from shoal.scoring.axes import Knots, Rows
from shoal.scoring.table import Grid, Table, matrix_of, merged
from shoal.scoring.tabulation import Axes, by_level, centred, constant, rebased, term_tables
from shoal.scoring.tariff import Formula

_ROWS, _DRAWS = 3_000, 1_000
"""The values are matched on about this many cells, besides a few for each entry of each table; and
past that many cells, on this many draws."""
_LOSS_DRAWS = 400
_DAMPING = 0.03
"""Keeps an entry that few cells use at its posterior mean."""
_NEWTON_STEPS = 4


def formula_of(fit: Fit, axes: Axes, year: Sample | None = None) -> Formula:
    """The fit's long-run figures.

    A fit that is carried to the target `year` of a trend has a row for each group there.
    """
    law, model = fit.law, fit.model
    link = LOG if law.scale.log else law.link
    empty = Formula(fit.sample.kind, link, (), law.scale.shift)
    if len(axes) == 1 and not (fit.sample.smoothed and fit.sample.smoothed.empty):
        return replace(empty, tables=_one_factor(fit, axes, link))
    assert isinstance(model, Regression)
    draws, cells = fit.draws, model.long_run.cells
    rows, weight = Rows.of(cells.rows), cells.moments.weight
    for name, values in Rows.of(year).numbers.items() if year is not None else ():
        axes = {**axes, name: Knots(name, (values[0] - 1, values[0]), values[0])}
    tables = term_tables(model, draws, axes, rows, np.random.default_rng([fit.seed, 3]))
    if year is not None:
        tables = tuple(_held(table, Rows.of(year).numbers) for table in tables)
    extra = [constant(model.long_run.periods(draws)[:, 0])]
    if isinstance(law, Losses):
        tables, extra = _linearised(fit, (*tables, *extra), axes), []
    elif law.scale.log:
        extra.append(_skew(Belief(model, draws), axes))
    order = {name: place for place, name in enumerate(["", *axes])}
    tables = centred(merged([*tables, *extra]), rows, weight)
    tables = tuple(sorted(tables, key=lambda table: order.get(table.grid.name, len(order))))
    formula = replace(empty, tables=tables)
    formula = _monotone(_matched(formula, fit, rows), model)
    return balanced(formula, rows, weight, float(fit.sample.moments.weight @ fit.estimate))


def _held(table: Table, numbers: Mapping[str, Array]) -> Table:
    """A table at one value of its covariate."""
    if not table.grid.knots:
        return table
    grid = replace(table.grid, knots=())
    rows = grid.rows
    at = replace(rows, numbers={name: np.full(rows.size, x[0]) for name, x in numbers.items()})
    unseen = sparse.csr_array((1, len(table.grid)))
    return table.mapped(sparse.vstack([matrix_of([table.grid], at), unseen]), grid)


def _one_factor(fit: Fit, axes: Axes, link: Link) -> tuple[Table, ...]:
    """The groups' own figures, and the median for a new one."""
    sample, shift = fit.sample, fit.law.scale.shift
    overall = sample.against_tariff().weight.sum() / sample.weight.sum()
    new = fit.new_group / overall
    values = np.append(fit.estimate / fit.model.tariff, np.median(new))
    draws = np.vstack([(fit.expected / fit.model.tariff).T, new])
    values, draws = (_forward(link, x + shift) for x in (values, draws))
    table = Table(Grid.along(*axes.values()), values, draws - values[:, None])
    return rebased((table,))


def _forward(link: Link, figures: Array) -> Array:
    """A figure can have rounded to the end of its range, where the link is infinite."""
    with np.errstate(divide="ignore"):
        return np.nan_to_num(link.forward(figures), posinf=230, neginf=-230)


def _half_variance(belief: Belief, group: Array, weight: Array) -> Array:
    """What a log scale's spread adds to the log of the mean, as draws by rows."""
    p = belief.model.group_parameters(belief.draws, group)
    mean = belief.law.mean(weight, p | {"location": np.zeros((len(belief), len(group)))})
    return _forward(LOG, mean + belief.law.scale.shift)


def _skew(belief: Belief, axes: Axes) -> Table:
    """That, for a row of average weight: by level where each has a spread of its own."""
    sample: Sample = belief.sample
    average = sample.weight.mean(keepdims=True)
    if sample.levels.shape[1] > 1:
        return constant(_half_variance(belief, np.zeros(1, int), average)[:, 0])
    groups = np.arange(sample.n_groups)
    own = _half_variance(belief, groups, sample.moments.row_weight).T
    draws = np.vstack([own, own[np.arange(len(belief)) % len(own), np.arange(len(belief))]])
    values = np.median(draws, axis=1)
    return by_level(axes[str(sample.levels.columns[0])], values, draws)


def _linearised(fit: Fit, tables: tuple[Table, ...], axes: Axes) -> tuple[Table, ...]:
    """For losses, whose limited mean rises more slowly than their scale: the tangent to its log at
    the average predictor, for each group's shape where there is one factor."""
    assert isinstance(fit.model, Regression)
    sample, cells = fit.sample, fit.model.first.cells.sample.moments
    alone = sample.levels.shape[1] == 1
    p = fit.model.group_parameters(fit.draws, slice(None))
    centre = cells.mean if alone else np.array([cells.overall])
    if not alone:
        p = {name: np.exp(np.log(x).mean(axis=1, keepdims=True)) for name, x in p.items()}
    at, above = (np.log(fit.law.mean(np.ones(1), p | {"location": centre + h})) for h in (0, 0.01))
    slope = float(np.median(above - at) / 0.01)
    own = (at - slope * centre).T
    scaled = (replace(t, values=slope * t.values, deviations=slope * t.deviations) for t in tables)
    if not alone:
        return (*scaled, constant(own[0]))
    draws = np.vstack([own, own[np.arange(len(fit)) % len(own), np.arange(len(fit))]])
    grid, values = Grid.along(axes[str(sample.levels.columns[0])]), np.median(draws, axis=1)
    return (*scaled, Table(grid, values, draws - values[:, None]))


def _matched(formula: Formula, fit: Fit, rows: Rows) -> Formula:
    """The values that come closest to the model's estimates of its cells."""
    grids, link = [table.grid for table in formula.tables], formula.link
    chosen = _representatives(grids, rows)
    some = rows.take(chosen)
    matrix, predictor = matrix_of(grids, some), formula.predictor(some)
    every = formula.deviations
    few = every[:, :: -(-every.shape[1] // _DRAWS) if len(chosen) > _ROWS else 1]
    few = few + (every.mean(axis=1) - few.mean(axis=1))[:, None]
    gap, spread = np.empty((2, len(chosen)))
    for at in np.array_split(np.arange(len(chosen)), 1 + len(chosen) // 200):
        deviations = (matrix[at] @ few).T
        estimate = summarise(link.inverse(predictor[at] + deviations), fit.law.statistic)
        gap[at], spread[at] = _forward(link, estimate) - predictor[at], deviations.std(axis=0)
    if isinstance(fit.law, Losses):
        assert isinstance(fit.model, Regression)
        cells = replace(fit.model.long_run.cells.rows.take(chosen), bounds=None, time=None)
        gap = np.log(fit.thin(_LOSS_DRAWS).mean(cells).mean(axis=0)) - predictor
    elif fit.law.scale.log and fit.sample.weighted:
        gap += _own_weights(fit, chosen)
    weight = np.median(spread) / spread
    # An entry that is less certain than a typical cell is held less firmly.
    freedom = (few.std(axis=1) / np.median(spread)).clip(min=1)
    scaled = sparse.diags_array(weight) @ matrix @ sparse.diags_array(freedom)
    change = freedom * lsqr(scaled, weight * gap, _DAMPING, iter_lim=300)[0]
    changes = np.split(change, np.cumsum([len(grid) for grid in grids])[:-1])
    tables = tuple(table.moved(own) for table, own in zip(formula.tables, changes, strict=True))
    return replace(formula, tables=rebased(tables))


def _own_weights(fit: Fit, chosen: Array) -> Array:
    """Under a log scale, a cell's mean depends on the weight of its own rows."""
    assert isinstance(fit.model, Regression)
    cells, few, sample = fit.model.long_run.cells, fit.thin(100), fit.sample
    group = cells.rows.group[chosen]
    alone = sample.levels.shape[1] == 1
    usual = sample.moments.row_weight[group] if alone else sample.weight.mean(keepdims=True)
    own = _half_variance(few, group, cells.moments.row_weight[chosen])
    return np.median(own - _half_variance(few, group, usual), axis=0)


def _representatives(grids: list[Grid], rows: Rows) -> Array:
    """Evenly spaced rows, and the first and the last that use each entry."""
    every = np.arange(rows.size)
    found = [every[:: -(-rows.size // _ROWS)]]
    for grid in grids if rows.size > _ROWS else ():
        entry, weight = grid.locate(rows)
        nearest = entry[every, weight.argmax(axis=1)]
        for order in (every, every[::-1]):
            found.append(np.zeros(len(grid), int))
            found[-1][nearest[order]] = order
    return np.unique(np.concatenate(found))


def _monotone(formula: Formula, model: Regression) -> Formula:
    """Matching must not turn a curve that was set to rise or to fall."""
    directions = {curve.source: curve.direction for curve in model.design.of_kind(Curve)}
    tables = []
    for table in formula.tables:
        if direction := directions.get(table.grid.name):
            rising = direction * table.values[:-1]
            table = table.moved(np.append(direction * (np.maximum.accumulate(rising) - rising), 0))
        tables.append(table)
    return replace(formula, tables=rebased(tuple(tables)))


def balanced(formula: Formula, rows: Rows, weight: Array, total: float) -> Formula:
    """With the base rate at which some rows' figures sum to `total`."""
    predictor, change = formula.predictor(rows), 0.0
    for _ in range(_NEWTON_STEPS):
        short = total - weight @ formula.figure(predictor + change)
        change += short / (weight @ formula.link.slope(predictor + change))
    base, *others = formula.tables
    tables = (base.moved(np.array([change, 0])), *others)
    return replace(formula, tables=tables, off_balance=float(change))
