"""The formulas of `tariff.xlsx`, which look a row up in the tables as `predict` does.

They use only functions that every spreadsheet program has. `#` stands for the row's number.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from shoal.data.labels import label_keys
from shoal.data.recipe import band_edges, merges
from shoal.models.observations import JOINER
from shoal.scoring.axes import Knots, Labelled, Levels, RiskRows
from shoal.scoring.listing import in_multipliers, shown
from shoal.scoring.storage import StoredModel
from shoal.scoring.table import EffectTable, Grid
from shoal.scoring.tariff import Formula

LOOKUPS = "Lookups"
"""The sheet that lists the levels, knots and bands."""
EXAMPLES = 12
"""The calculator's example rows."""


@dataclass
class SheetColumn:
    """A column of the calculator: an input if it has no formula. `values` are the example rows'."""

    heading: str
    values: Sequence[Any]
    formula: str = ""


def block(sheet: str, column: int, rows: int, first: int = 2) -> str:
    """An absolute reference to `rows` cells of one column of another sheet."""
    letter = xl_col_to_name(column)
    return f"'{sheet}'!${letter}${first}:${letter}${first + rows - 1}"


class Calculator:
    """The calculator sheet's columns: inputs, estimate, each table's effect, then workings."""

    def __init__(self, model: StoredModel, entries: dict[EffectTable, str]) -> None:
        """`entries` gives the cells that hold each table's values."""
        self.model, self.entries, tariff = model, entries, model.tariff
        self.rows = _examples(model)
        self.columns: list[SheetColumn] = []
        self.lookups: list[tuple[str, Sequence[Any]]] = []
        self._inputs = {name: self._add(name, self._typed(name)) for name in tariff.axes}
        offset = []
        if expected := model.spec.expected:
            offset = [self._add(f"{expected} per unit", [1] * EXAMPLES)]
        self.inputs = len(self.columns)
        estimate, new = (SheetColumn(name, []) for name in ("Estimate", "Unseen levels"))
        self.columns += [estimate, new]
        several, effects = len(tariff.formulas) > 1, {}
        for formula in tariff.formulas:
            for table in formula.tables:
                name = f"{formula.name}: " * several + (table.grid.name or "base")
                cell = self._add(name, shown(formula, table.at(self.rows)))
                effects[table] = cell, self.columns[-1]
        self.shown = len(self.columns)
        self._labels: dict[str, str] = {}
        self._levels = {n: self._level(a) for n, a in tariff.axes.items() if isinstance(a, Levels)}
        self._knots: dict[Knots, tuple[str, str]] = {}
        factors = []
        for formula in tariff.formulas:
            for table in formula.tables:
                effects[table][1].formula = self._effect(formula, table)
            factors.append(_figure(formula, [effects[table][0] for table in formula.tables]))
        filled = f"COUNTA(A#:{xl_col_to_name(self.inputs - 1)}#)<{self.inputs}"
        estimate.formula = f'IF({filled},"",{"*".join([*factors, *offset])})'
        estimate.values = list(tariff.rate(self.rows))
        new.formula = "+".join(f"IF({cell}=0,1,0)" for cell in self._levels.values())
        new.values = [0] * EXAMPLES

    def _add(self, heading: str, values: Any, formula: str = "") -> str:
        """Add a column, and return a reference to its cell in any row."""
        self.columns.append(SheetColumn(heading, list(values), formula))
        return f"{xl_col_to_name(len(self.columns) - 1)}#"

    def _list(self, heading: str, cells: Sequence[Any]) -> str:
        """Add a list to the lookup sheet, and return a reference to it."""
        self.lookups.append((heading, cells))
        return block(LOOKUPS, len(self.lookups) - 1, len(cells))

    def _own_labels(self, name: str) -> list[str]:
        """Each example's label, without those of the factors that it is nested in."""
        spec, (codes, labels) = self.model.spec, self.rows.labels[name]
        own = [labels[code] for code in codes]
        if not spec.nested or name not in spec.group[1:]:
            return own
        outer, above = self.rows.labels[spec.group[spec.group.index(name) - 1]]
        return [text[len(above[at] + JOINER) :] for text, at in zip(own, outer, strict=True)]

    def _typed(self, name: str) -> Sequence[Any]:
        """What a user would type for each example: for a band, a number in it."""
        if name in self.rows.numbers:
            return list(self.rows.numbers[name])
        if not (edges := band_edges(self.model.spec, name)):
            return self._own_labels(name)
        inside = dict(zip(self._banded(name), (edges[0] - 1, *edges), strict=True))
        return [inside[label] for label in self._own_labels(name)]

    def _banded(self, name: str) -> list[str]:
        """Each band's label, once merged."""
        merged, bands = _merged(self.model, name), self.model.bands[name]
        merged |= {new: new for new in merged.values()}
        into = dict(zip(label_keys(list(merged)).to_pylist(), merged.values(), strict=True))
        return list(map(into.get, label_keys(bands).to_pylist(), bands))

    def _level(self, axis: Levels) -> str:
        """The cell that holds a row's position among the levels, or 0."""
        name, spec = axis.column, self.model.spec
        typed, label = self._inputs[name], f'TRIM({self._inputs[name]}&"")'
        if edges := band_edges(self.model.spec, name):
            starts = self._list(f"{name}: edges", edges)
            bands = self._list(f"{name}: bands", self._banded(name))
            label = f"INDEX({bands},IF({typed}<MIN({starts}),0,MATCH({typed},{starts},1))+1)"
        elif merged := _merged(self.model, name):
            found = _match(label, self._list(f"{name}: merged", list(merged)), list(merged))
            into = self._list(f"{name}: merged into", list(merged.values()))
            label = f"IFERROR(INDEX({into},{found}),{label})"
        if spec.nested and name in spec.group[1:]:
            label = f'{self._labels[spec.group[spec.group.index(name) - 1]]}&"{JOINER}"&{label}'
        codes = self.rows.labels[name].codes
        self._labels[name] = self._add(f"{name}: label", np.array(axis.labels)[codes], label)
        found = _match(self._labels[name], self._list(name, axis.labels), axis.labels)
        return self._add(f"{name}: level", codes + 1, f"IFERROR({found},0)")

    def _between(self, axis: Knots) -> tuple[str, str]:
        """The cells with the knot below a row's value, and its fraction of the way to the next."""
        if axis not in self._knots:
            name, typed = axis.column, self._inputs[axis.column]
            knots, (knot, share) = self._list(f"{name}: knots", axis.values), axis.locate(self.rows)
            below = f"IF({typed}<MIN({knots}),1,MIN(MATCH({typed},{knots},1),{len(axis) - 1}))"
            first = self._add(f"{name}: knot", knot[:, 0] + 1, below)
            low, high = f"INDEX({knots},{first})", f"INDEX({knots},{first}+1)"
            way = f"({typed}-{low})/({high}-{low})"
            way = f"LN({typed}/{low})/LN({high}/{low})" if axis.log else way
            way = f"MAX(0,MIN(1,{way}))" if axis.level_beyond else way
            self._knots[axis] = first, self._add(f"{name}: share", share[:, 1], way)
        return self._knots[axis]

    def _combination(self, grid: Grid) -> str:
        """The cell that holds a row's place among a table's combinations of levels, or 0."""
        cells = [self._levels[axis.column] for axis in grid.levels]
        if len(cells) == 1:
            return cells[0]
        sizes = [len(axis) + 1 for axis in grid.levels]
        scales = [prod(sizes[at + 1 :]) for at in range(len(sizes))]
        keys = self._list(f"{grid.name}: keys", list((grid.combinations + 1) @ scales))
        key = "+".join(f"{cell}*{scale}" for cell, scale in zip(cells, scales, strict=True))
        entry = grid.locate(self.rows).column[:, 0]
        place = np.where(entry < len(grid) - 1, entry + 1, 0)
        return self._add(f"{grid.name}: entry", place, f"IFERROR(MATCH({key},{keys},0),0)")

    def _effect(self, formula: Formula, table: EffectTable) -> str:
        """A formula that interpolates a table's entries, geometrically if they are multipliers."""
        grid, cells = table.grid, self.entries[table]
        if not grid.axes:
            return cells.partition(":")[0]
        listed, terms = self._combination(grid) if grid.levels else "", []
        for sides in product((0, 1), repeat=len(grid.knots)):
            entry, weights = listed, []
            for axis, side in zip(grid.knots, sides, strict=True):
                knot, share = self._between(axis)
                entry = f"({entry}-1)*{len(axis)}+" * bool(entry) + knot + "+1" * side
                weights.append(share if side else f"(1-{share})")
            power = f"{'^' if in_multipliers(formula) else '*'}({'*'.join(weights)})"
            terms.append(f"INDEX({cells},{entry})" + power * bool(weights))
        effect = ("*" if in_multipliers(formula) else "+").join(terms)
        return f"IF({listed}=0,INDEX({cells},{len(grid)}),{effect})" if listed else effect


def _merged(model: StoredModel, name: str) -> dict[str, str]:
    return {old: new for new, members in merges(model.spec, name).items() for old in members}


def _match(label: str, cells: str, labels: Sequence[str]) -> str:
    """An exact MATCH. `~`, `*` and `?` are escaped, since MATCH reads them as wildcards."""
    for mark in "~*?" if re.search(r"[~*?]", "".join(labels)) else "":
        label = f'SUBSTITUTE({label},"{mark}","~{mark}")'
    return f"MATCH({label},{cells},0)"


def _figure(formula: Formula, cells: list[str]) -> str:
    """A formula that combines the tables' effects and applies the inverse link."""
    joined = ("*" if in_multipliers(formula) else "+").join(cells)
    forms = {"logit": f"1/(1+1/({joined}))", "probit": f"NORMSDIST({joined})"}
    shift = f"{-formula.shift:+}" * bool(formula.shift)
    return f"({forms.get(formula.link.name, joined)}{shift})"


def _examples(model: StoredModel) -> RiskRows:
    """The base, and then made-up rows that step through every column."""
    labels, numbers, step = {}, {}, np.arange(EXAMPLES)
    for name, axis in model.tariff.axes.items():
        if isinstance(axis, Levels):
            labels[name] = Labelled((axis.base + step) % len(axis), axis.labels)
        else:
            knots = np.linspace(0, len(axis) - 1, EXAMPLES - 1).astype(int)
            numbers[name] = np.append(axis.base, np.array(axis.values)[knots])
    group = model.spec.group if model.spec.nested else ()
    for inner, outer in zip(group[::-1], group[-2::-1], strict=False):
        (codes, within), above = labels[inner], labels[outer].labels
        owners = [
            max(
                (at for at, own in enumerate(above) if within[code].startswith(own + JOINER)),
                key=lambda at: len(above[at]),
            )
            for code in codes
        ]
        labels[outer] = Labelled(np.array(owners), above)
    return RiskRows(EXAMPLES, labels, numbers)
