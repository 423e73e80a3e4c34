"""One table of a tariff: what a column, or a combination of columns, adds to the predictor."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

import numpy as np
import pandas as pd
from scipy import sparse

from shoal.arrays import Array
from shoal.models.terms.term import DesignColumns
from shoal.scoring.axes import Knots, Labelled, Levels, RiskRows


@dataclass(frozen=True, eq=False)
class Grid:
    """A table's entries: each listed combination of labels at every combination of knots, and
    then one entry for any other labels. With no axes, it is the base rate's."""

    levels: tuple[Levels, ...]
    knots: tuple[Knots, ...]
    combinations: Array
    """The listed combinations of labels, one to a row, with a column for each of `levels`."""

    @classmethod
    def along(cls, *axes: Levels | Knots) -> "Grid":
        """Every combination of the axes."""
        levels = tuple(axis for axis in axes if isinstance(axis, Levels))
        knots = tuple(axis for axis in axes if isinstance(axis, Knots))
        return cls(levels, knots, _every([len(axis) for axis in levels]))

    def __len__(self) -> int:
        return len(self.combinations) * prod(map(len, self.knots)) + 1

    @property
    def axes(self) -> tuple[Levels | Knots, ...]:
        """Its axes: the levels, and then the knots."""
        return (*self.levels, *self.knots)

    @property
    def name(self) -> str:
        """Its columns, as `Zone × Age`."""
        return " × ".join(axis.column for axis in self.axes)

    @cached_property
    def positions(self) -> Array:
        """Each entry's position along each axis, leaving out the last entry."""
        knots = _every([len(axis) for axis in self.knots])
        repeated = np.repeat(self.combinations, len(knots), axis=0)
        return np.hstack([repeated, np.tile(knots, (len(self.combinations), 1))])

    @property
    def rows(self) -> RiskRows:
        """One row at each entry but the last."""
        labels, numbers = {}, {}
        for axis, at in zip(self.axes, self.positions.T, strict=True):
            if isinstance(axis, Levels):
                labels[axis.column] = Labelled(at, axis.labels)
            else:
                numbers[axis.column] = np.array(axis.values)[at]
        return RiskRows(len(self.positions), labels, numbers)

    def _key(self, codes: Iterable[Array], size: int) -> Array:
        """A number for each combination of levels, in which an unseen level is the digit 0."""
        key = np.zeros(size, np.int64)
        for axis, code in zip(self.levels, codes, strict=True):
            key = key * (len(axis) + 1) + code + 1
        return key

    @cached_property
    def _keys(self) -> pd.Index:
        return pd.Index(self._key(self.combinations.T, len(self.combinations)))

    def locate(self, rows: RiskRows) -> DesignColumns:
        """The entries that each row uses, and its weights on them, which sum to 1."""
        key = self._key((axis.locate(rows) for axis in self.levels), rows.size)
        listed = self._keys.get_indexer(pd.Index(key)) if self.levels else key
        entries, weights = [listed], [np.ones(rows.size)]
        for axis in self.knots:
            knot, share = axis.locate(rows)
            entries = [entry * len(axis) + knot[:, side] for entry in entries for side in (0, 1)]
            weights = [weight * share[:, side] for weight in weights for side in (0, 1)]
        entry = np.array(entries)
        entry[:, listed < 0] = len(self) - 1
        return DesignColumns(entry.T, np.array(weights).T)


def _every(sizes: Sequence[int]) -> Array:
    """Every combination of positions along axes of these sizes, one to a row."""
    return np.indices(sizes).reshape(len(sizes), prod(sizes)).T


def matrix_of(grids: Sequence[Grid], rows: RiskRows) -> sparse.csr_array:
    """The design matrix: each row's weight on each entry of the grids, side by side."""
    starts = np.cumsum([0, *map(len, grids)])
    located = [grid.locate(rows) for grid in grids]
    entry = np.hstack([each.column + start for each, start in zip(located, starts, strict=False)])
    weight = np.hstack([each.value for each in located])
    pointers = np.arange(rows.size + 1) * entry.shape[1]
    return sparse.csr_array((weight.ravel(), entry.ravel(), pointers), (rows.size, starts[-1]))


@dataclass(frozen=True, eq=False)
class EffectTable:
    """An effect for each entry of a grid, on the scale of the link."""

    grid: Grid
    values: Array
    deviations: Array
    """Each posterior draw less the value, as entries by draws."""

    @property
    def draws(self) -> Array:
        """Entries by draws."""
        return self.values[:, None] + self.deviations

    def at(self, rows: RiskRows) -> Array:
        """Each row's effect."""
        entry, weight = self.grid.locate(rows)
        return (self.values[entry] * weight).sum(axis=1)

    def mapped(self, matrix: Array | sparse.sparray, grid: Grid) -> "EffectTable":
        """The table on `grid` whose entries are these combinations of this one's."""
        return EffectTable(grid, matrix @ self.values, matrix @ self.deviations)

    def on(self, grid: Grid) -> "EffectTable":
        """The same effects on a grid that has these axes, and perhaps more entries or axes."""
        if grid is self.grid:
            return self
        other = len(self.grid) - 1 if self.grid.axes else 0
        last = sparse.csr_array(([1.0], ([0], [other])), (1, len(self.grid)))
        return self.mapped(sparse.vstack([matrix_of([self.grid], grid.rows), last]), grid)

    def moved(self, change: Array | float) -> "EffectTable":
        """The table with `change` added to its values, and its draws as they were."""
        change = np.broadcast_to(change, self.values.shape)
        return EffectTable(self.grid, self.values + change, self.deviations - change[:, None])

    def __add__(self, other: "EffectTable") -> "EffectTable":
        return EffectTable(
            self.grid, self.values + other.values, self.deviations + other.deviations
        )

    def __neg__(self) -> "EffectTable":
        return EffectTable(self.grid, -self.values, -self.deviations)


BASE = Grid.along()


def merged(tables: Iterable[EffectTable]) -> tuple[EffectTable, ...]:
    """The same sum, with one table for each set of axes: the base rate's first, and pairs last."""
    alike: dict[tuple[object, ...], list[EffectTable]] = {}
    for table in tables:
        ends = [axis.level_beyond for axis in table.grid.knots]
        alike.setdefault((table.grid.name, *ends), []).append(table)
    sums = []
    for first, *others in alike.values():
        grid = _union([table.grid for table in (first, *others)]) if others else first.grid
        sums.append(sum((table.on(grid) for table in others), first.on(grid)))
    return tuple(sorted(sums, key=lambda table: len(table.grid.axes)))


def _union(grids: Sequence[Grid]) -> Grid:
    """The grid with every knot and combination of levels that any of these has."""
    knots = tuple(
        replace(axes[0], values=tuple(sorted({value for axis in axes for value in axis.values})))
        for axes in zip(*(grid.knots for grid in grids), strict=True)
    )
    combinations = np.unique(np.vstack([grid.combinations for grid in grids]), axis=0)
    return Grid(grids[0].levels, knots, combinations)
