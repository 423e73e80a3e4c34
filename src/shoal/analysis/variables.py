"""Each factor and covariate as a set of classes: its levels, or the deciles of its values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shoal import words
from shoal.arrays import Array
from shoal.scoring.axes import RiskRows

DECILES = 10


@dataclass(frozen=True, eq=False)
class Variable:
    """Classes that were formed from the fitted rows, and into which any rows can be sorted."""

    name: str
    labels: list[str]
    edges: Array | None = None
    """For a number, the largest value of each class but the last."""

    def codes(self, rows: RiskRows) -> Array:
        """Each row's class. A level that the fitted rows lack comes after the last."""
        if self.edges is not None:
            return np.searchsorted(self.edges, rows.numbers[self.name])
        codes, labels = rows.labels[self.name]
        known = pd.Index(self.labels).get_indexer(pd.Index(labels))
        return np.where(known < 0, len(self.labels), known)[codes]


def variables_of(rows: RiskRows) -> list[Variable]:
    """The factors and categories, then the numbers."""
    found = [Variable(name, list(labels)) for name, (_, labels) in rows.labels.items()]
    return found + [_in_deciles(name, values) for name, values in rows.numbers.items()]


def sums_by_class(
    variables: list[Variable], rows: RiskRows, sums: dict[str, Array]
) -> pd.DataFrame:
    """variable, level, n and each of `sums`, for every class that has rows."""
    tables = []
    for variable in variables:
        codes, labels = variable.codes(rows), [*variable.labels, "(new)"]
        table = pd.DataFrame({"variable": variable.name, "level": labels})
        table["n"] = np.bincount(codes, minlength=len(labels))
        for name, values in sums.items():
            table[name] = np.bincount(codes, values, len(labels))
        tables.append(table[table["n"] > 0])
    return pd.concat(tables, ignore_index=True)


def _in_deciles(name: str, values: Array) -> Variable:
    distinct = tops = np.unique(values)
    if len(distinct) > DECILES:
        tops = np.unique(np.quantile(values, np.linspace(0, 1, DECILES + 1)[1:], method="lower"))
    lows = distinct[np.append(0, np.searchsorted(distinct, tops[:-1], "right"))]
    for digits in range(4, 16):
        ends = [[_rounded(end, digits) for end in pair] for pair in zip(lows, tops, strict=True)]
        labels = [" to ".join(dict.fromkeys(pair)) for pair in ends]
        if len(set(labels)) == len(labels):
            break
    return Variable(name, labels, tops[:-1])


def _rounded(value: float, digits: int) -> str:
    if value % 1 == 0 and 1000 <= value < 3000:
        return f"{value:.0f}"  # It may be a year.
    return words.exact(value if value % 1 == 0 else float(f"{value:.{digits}g}"))
