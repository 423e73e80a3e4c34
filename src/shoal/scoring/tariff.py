"""A model as a base rate and tables, and the figures that they give any rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from shoal.arrays import Array
from shoal.models.observations import Observations
from shoal.models.scales import LOG, Link
from shoal.scoring.axes import NEW, Knots, Labelled, Levels, RiskRows
from shoal.scoring.table import EffectTable, matrix_of, merged

LOAD = "load"
"""The name of the formula for the cost above a cap."""
_KEPT_NUMBERS, _FEWEST_DRAWS = 750_000, 250
"""A stored tariff keeps as many draws as make this many numbers, which take 3 MB."""
_DRAWS_PER_ROW = 400
"""The draws behind each interval where there is a numeric covariate. Nearly every row is then
distinct and needs its own, so fewer draws are used."""
_CHUNK = 50_000
"""Distinct rows scored at once, which bounds the memory used."""
_IN_CACHE = 200_000
"""Rows × draws sorted at once: few enough to stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Formula:
    """A row's figure is the inverse link of the sum of its tables' effects, less `shift`."""

    name: str
    """The kind of quantity, or `LOAD`."""
    link: Link
    tables: tuple[EffectTable, ...]
    """The base rate's table comes first."""
    shift: float = 0.0
    off_balance: float = 0.0
    """What the base rate includes, on the link's scale, to give the model's fitted total."""

    @property
    def multiplies(self) -> bool:
        """Whether the figure is a plain product of the base rate and relativities."""
        return self.link is LOG and not self.shift

    def table(self, name: str) -> EffectTable | None:
        """The table of one column."""
        return next((table for table in self.tables if table.grid.name == name), None)

    def predictor(self, rows: RiskRows) -> Array:
        """Each row's sum of effects."""
        return sum((table.at(rows) for table in self.tables), np.zeros(rows.size))

    def figure(self, predictor: Array) -> Array:
        """A predictor on the data's scale."""
        return self.link.inverse(predictor) - self.shift

    @cached_property
    def deviations(self) -> Array:
        """The tables' `deviations`, stacked as entries by draws."""
        return np.vstack([table.deviations for table in self.tables])

    def draws(self, rows: RiskRows) -> Array:
        """Draws of each row's predictor, as rows by draws."""
        matrix = matrix_of([table.grid for table in self.tables], rows)
        return self.predictor(rows)[:, None] + matrix @ self.deviations

    def thinned(self, n: int) -> "Formula":
        """At most `n` evenly spaced draws in single precision, shifted to keep their mean."""
        tables = []
        for table in self.tables:
            every = table.deviations
            few = every[:, np.linspace(0, every.shape[1] - 1, min(n, every.shape[1])).astype(int)]
            few = few + (every.mean(axis=1) - few.mean(axis=1))[:, None]
            tables.append(replace(table, deviations=np.ascontiguousarray(few, np.float32)))
        return replace(self, tables=tuple(tables))


@dataclass(frozen=True, eq=False)
class Tariff:
    """The product of some formulas: one model's, or frequency's and severity's; and any load."""

    parts: tuple[Formula, ...]

    @cached_property
    def formulas(self) -> tuple[Formula, ...]:
        """The same product, with the parts that multiply made into one."""
        plain = [part for part in self.parts if part.multiplies]
        if len(plain) < 2:
            return self.parts
        whole = replace(
            plain[0],
            name=" × ".join(part.name for part in plain),
            tables=merged(table for part in plain for table in part.tables),
            off_balance=sum(part.off_balance for part in plain),
        )
        return (whole, *(part for part in self.parts if not part.multiplies))

    @cached_property
    def axes(self) -> dict[str, Levels | Knots]:
        """Each column's levels, or knots that span its range in the data."""
        grids = (table.grid for table in self.parts[0].tables)
        return {grid.name: grid.axes[0] for grid in grids if len(grid.axes) == 1}

    def rate(self, rows: RiskRows) -> Array:
        """Each row's figure, before it is multiplied by any `expected` column."""
        return np.prod([each.figure(each.predictor(rows)) for each in self.formulas], axis=0)

    def estimate(self, rows: Observations) -> Array:
        """Each row's long-run estimate per unit of volume."""
        return self.rate(RiskRows.of(rows)) * (1.0 if rows.tariff is None else rows.tariff)

    def respelt(self, rows: RiskRows) -> RiskRows:
        """The same rows with the tariff's own labels, so that none need be matched again. One
        last label stands for all that the model has not seen."""
        labels = {}
        for name, axis in self.axes.items():
            if isinstance(axis, Levels):
                level = axis.locate(rows)
                labels[name] = Labelled(np.where(level < 0, len(axis), level), (*axis.labels, NEW))
        return replace(rows, labels=labels)

    def doubts(self, rows: RiskRows) -> tuple[dict[str, Array], dict[str, Array]]:
        """By column, the rows with an unseen level; and those outside the fitted range."""
        unseen, outside = {}, {}
        for name, axis in self.axes.items():
            if isinstance(axis, Levels):
                unseen[name] = axis.locate(rows) < 0
            else:
                values = rows.numbers[name]
                outside[name] = (values < axis.values[0]) | (values > axis.values[-1])
        return unseen, outside

    def thinned(self) -> "Tariff":
        """The same with few enough draws to store."""
        entries = sum(len(table.grid) for part in self.parts for table in part.tables)
        n = max(_KEPT_NUMBERS // entries, _FEWEST_DRAWS)
        return Tariff(tuple(part.thinned(n) for part in self.parts))

    def figures(self, rows: RiskRows) -> Array:
        """Each row's `rate`, and the two ends of its 95% interval, as three rows."""
        formulas = [f.thinned(_DRAWS_PER_ROW) if rows.numbers else f for f in self.formulas]
        rows = self.respelt(rows)
        first, place = rows.distinct()
        found = np.empty((3, len(first)))
        for start in range(0, len(first), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            found[:, chunk] = _figures(formulas, rows.take(first[chunk]))
        return found[:, place]


def _figures(formulas: Sequence[Formula], rows: RiskRows) -> Array:
    """As `Tariff.figures`. A link is monotone, so with one formula the quantiles are found on the
    predictor's scale and only they are transformed."""
    matrices = [matrix_of([table.grid for table in f.tables], rows) for f in formulas]
    centres = [
        matrix @ np.concatenate([table.values for table in f.tables])
        for f, matrix in zip(formulas, matrices, strict=True)
    ]
    matrices = [matrix.astype(np.float32, copy=False) for matrix in matrices]
    deviations = [f.deviations.astype(np.float32, copy=False) for f in formulas]
    ends, step = np.empty((2, rows.size)), max(_IN_CACHE // deviations[0].shape[1], 1)
    for some in (slice(start, start + step) for start in range(0, rows.size, step)):
        drawn = [matrix[some] @ each for matrix, each in zip(matrices, deviations, strict=True)]
        if len(formulas) == 1:
            ends[:, some] = formulas[0].figure(centres[0][some] + _ends(drawn[0]))
        else:
            each = zip(formulas, centres, drawn, strict=True)
            ends[:, some] = _ends(np.prod([f.figure(c[some, None] + d) for f, c, d in each], 0))
    rate = np.prod([f.figure(c) for f, c in zip(formulas, centres, strict=True)], axis=0)
    return np.vstack([rate, ends])


def _ends(draws: Array) -> Array:
    """The 2.5% and 97.5% points of each row. NumPy sorts in far less time than it selects."""
    draws.sort(axis=1)
    place = np.array([0.025, 0.975]) * (draws.shape[1] + 1) - 1
    below = place.astype(int).clip(0, draws.shape[1] - 2)
    low, high = draws[:, below], draws[:, below + 1]
    return (low + (place - below).clip(0, 1) * (high - low)).T
