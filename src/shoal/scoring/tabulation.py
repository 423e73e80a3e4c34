"""A regression's terms as tables. Each term is evaluated, by its own `columns`, on a grid that
holds every point at which it changes, so the tables give the same predictor in every draw."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from shoal.arrays import Array, Draws
from shoal.models.moments import ratio
from shoal.models.observations import Observations
from shoal.models.structure.regression import Regression
from shoal.models.terms.curve import Curve
from shoal.models.terms.intercept import Intercept
from shoal.models.terms.pair import Bands, Categories, Pair
from shoal.models.terms.slope import Slope
from shoal.models.terms.term import Term
from shoal.models.terms.varying_slope import VaryingSlope
from shoal.scoring.axes import Knots, Levels, RiskRows
from shoal.scoring.table import BASE, EffectTable, Grid, matrix_of, merged

type Axes = Mapping[str, Levels | Knots]


def term_tables(
    model: Regression, draws: Draws, axes: Axes, rows: RiskRows, rng: np.random.Generator
) -> tuple[EffectTable, ...]:
    """A table for each term but the period effects, valued at its posterior mean.

    `rows` are those that were fitted. An unseen level of a pooled term is drawn from its
    population.
    """
    design, tables = model.design, []
    values = design.values(draws["location"])
    for term in (term for term in design.terms if not term.transient):
        grid, own = _grid(_axes_of(term, axes), rows), values[design.columns_of(term)]
        pooled = term.pooled and bool(grid.levels or isinstance(term, Pair))
        fresh = model.populations.draw(draws, term, rng, 1).T if pooled else 0 * own[:1]
        mean = np.append(own.mean(axis=1), 0)
        table = EffectTable(grid, mean, np.vstack([own, fresh]) - mean[:, None])
        tables.append(table.mapped(_columns(term, grid, model.observations), grid))
    return tuple(_with_any_category(table, model.observations, rng) for table in merged(tables))


def _axes_of(term: Term, axes: Axes) -> list[Levels | Knots]:
    """The axes along which a term varies."""
    match term:
        case Intercept():
            return []
        case Pair():
            return [axis for part in term.parts for axis in _axes_of(part, axes)]
        case VaryingSlope():
            return [axes[term.factor.label], axes[term.slope.source]]
        case Categories():
            return [axes[term.covariate.column]]
        case Curve() | Bands():
            axis = axes[term.slope.source]
            assert isinstance(axis, Knots)
            knots = _unstandardised(term.knots, term.slope, axis)
            return [replace(axis, values=knots, level_beyond=isinstance(term, Bands))]
    return [axes[term.source]]


def _unstandardised(knots: Array, slope: Slope, axis: Knots) -> tuple[float, ...]:
    """Knots in the covariate's own units, rounded to undo the error of standardising them."""
    values = knots * slope.scale + slope.centre
    if axis.log:
        found = [float(f"{value:.12g}") for value in np.exp(values)]
    else:
        found = values.round(12 - int(np.log10(np.abs(axis.values).max()))).tolist()
    ends = (axis.values[0], axis.values[-1])
    near = 1e-9 * (np.abs(ends) if axis.log else np.full(2, np.ptp(ends)))
    for known, gap in zip((*ends, axis.base), (*near, near[0]), strict=True):
        found = [known if abs(value - known) <= gap else value + 0.0 for value in found]
    return tuple(sorted(set(found)))


def _grid(axes: list[Levels | Knots], rows: RiskRows) -> Grid:
    """The grid on some axes. With several labelled ones, only the combinations that occur."""
    levels = tuple(axis for axis in axes if isinstance(axis, Levels))
    if len(levels) < 2:
        return Grid.along(*axes)
    codes = pd.DataFrame({axis.column: axis.locate(rows) for axis in levels})
    return Grid(levels, (), np.unique(codes.drop_duplicates().to_numpy(int), axis=0))


def _columns(term: Term, grid: Grid, observations: Observations) -> sparse.csr_array:
    """The grid's entries by the term's columns, with one more of each for unseen levels."""
    index, value = term.columns(_as_observations(grid.rows, observations))
    entry = np.repeat(np.arange(len(index)), index.shape[1])
    places = np.append(entry, len(index)), np.append(index.clip(max=term.width), term.width)
    return sparse.csr_array((np.append(value, 1), places), (len(grid), term.width + 1))


def _as_observations(rows: RiskRows, like: Observations) -> Observations:
    labels = {name: pd.Categorical(np.array(x.labels)[x.codes]) for name, x in rows.labels.items()}
    every, ones = np.arange(rows.size), np.ones(rows.size)
    levels = pd.DataFrame({name: labels[name] for name in map(str, like.levels) if name in labels})
    given = labels | dict(rows.numbers)
    covariates = {key: given[key.column] for key in like.covariates if key.column in given}
    return Observations(like.kind, ones, ones, every, levels, every, covariates=covariates)


def _with_any_category(
    table: EffectTable, observations: Observations, rng: np.random.Generator
) -> EffectTable:
    """Give a categorical covariate's table draws for an unseen category.

    Its categories have no population to draw from. An unseen one is valued at their average, and
    in each draw is like one of them, taken at random.
    """
    if table.grid.knots or table.grid.name not in (key.column for key in observations.covariates):
        return table
    deviations, n = table.deviations.copy(), table.deviations.shape[1]
    deviations[-1] = table.draws[rng.integers(len(deviations) - 1, size=n), np.arange(n)]
    return replace(table, deviations=deviations)


def centred(
    tables: tuple[EffectTable, ...], rows: RiskRows, weight: Array
) -> tuple[EffectTable, ...]:
    """The same sum, with each pair's main effects moved into its columns' own tables.

    They are averages over the rows, by `weight`, so a relativity holds for the rows as they are
    mixed.
    """
    found = []
    for table in tables:
        grid = table.grid
        if len(grid.axes) > 1:
            entries = matrix_of([grid], rows)
            for axis in reversed(grid.axes):
                own = Grid.along(
                    replace(axis, level_beyond=False) if isinstance(axis, Knots) else axis
                )
                shared = (matrix_of([own], rows).T * weight).tocsr() @ entries
                averaging = (
                    sparse.diags_array(ratio(np.ones(len(own)), shared.sum(axis=1))) @ shared
                )
                found.append(margin := table.mapped(averaging, own))
                table += -margin.on(grid)
        found.append(table)
    return merged(found)


def rebased(tables: tuple[EffectTable, ...]) -> tuple[EffectTable, ...]:
    """The same sum, with each column's own table at 0 for its base."""
    found = []
    for table in tables:
        if len(table.grid.axes) == 1:
            (axis,) = table.grid.axes
            at = axis.base if isinstance(axis, Levels) else axis.values.index(axis.base)
            chosen = sparse.csr_array(([1.0], ([0], [at])), (len(BASE), len(table.grid)))
            found.append(base := table.mapped(chosen, BASE))
            table += -base.on(table.grid)
        found.append(table)
    return merged(found)


def by_level(axis: Levels | Knots, values: Array, draws: Array) -> EffectTable:
    """A factor's table, from a value and draws for each level in the data and one for any other.

    Places with no data take that last entry too.
    """
    entry = np.arange(len(axis) + 1).clip(max=len(values) - 1)
    return EffectTable(Grid.along(axis), values[entry], (draws - values[:, None])[entry])


def constant(draws: Array) -> EffectTable:
    """A base rate's table, valued at the mean of some draws."""
    return EffectTable(BASE, np.zeros(2), np.array([draws, 0 * draws])).moved(
        np.array([draws.mean(), 0])
    )
