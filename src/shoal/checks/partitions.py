"""Partitions of the rows: by group, level, pair, band, size and period.

A "place" in the checks is one part of a partition, such as a band of ages. It need not be
geographical.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from shoal import words
from shoal.arrays import Array
from shoal.models.observations import Observations

if TYPE_CHECKING:
    from shoal.checks.observed import CheckedRows

type PartitionKind = Literal[
    "group",
    "level",
    "pair",
    "covariate",
    "size of row",
    "size of group",
    "fitted value",
    "period",
    "group and period",
]
BANDS, PERIODS = 10, 50
"""A numeric column is cut into this many bands, and time into at most this many periods."""
_PAIR_BANDS, _MANY_LEVELS, _QUANTILED = 4, 20, 20_000
"""The bands of a numeric column within a pair; the fewest levels that are worth banding by their
size; and the most values from which the bands' edges are found."""


@dataclass(frozen=True)
class Partition:
    """A place for every row."""

    kind: PartitionKind
    columns: tuple[str, ...]
    codes: Array
    """Each group's place if `by_group`, and otherwise each row's."""
    size: int
    name: Callable[[int, int], str]
    """What to call the places from one code to another, which differ only if `edges` are given."""
    by_group: bool = False
    edges: Array | None = None
    """Where the places are bands, the values between them. A run of bands is then a place too."""

    def of_rows(self, rows: Observations) -> Array:
        """Each row's place."""
        return self.codes[rows.group] if self.by_group else self.codes


def periods(time: Array) -> tuple[Array, Array]:
    """Each row's period, and the periods' starts: the times, or `PERIODS` equal spans."""
    starts = np.sort(pd.unique(time))
    if len(starts) > PERIODS:
        starts = np.linspace(starts[0], starts[-1], PERIODS + 1)[:-1]
    return np.searchsorted(starts, time, side="right") - 1, starts


def banded(
    kind: PartitionKind, column: str, values: Array, phrase: str, bands: int = BANDS
) -> Partition:
    """Bands of about equal numbers. `phrase` opens their names: `rows with Age`."""
    some = values[:: 1 + len(values) // _QUANTILED]
    quantiles = np.quantile(some, np.arange(1, bands) / bands, method="inverted_cdf")
    above = some[some > some.min()]
    # If most rows have the smallest value, the quantiles coincide, so add an edge just above it.
    edges = np.append(
        quantiles, [above.min()] if 0 < len(above) < len(some) * (1 - 1 / bands) else []
    )
    # Edges of three figures read well, and are no row's own value.
    places = words.decimals(float(np.ptp(quantiles)) / 10) or 0
    edges = np.unique([_rounded(edge, places) for edge in edges])
    edges = edges[(edges > values.min()) & (edges <= values.max())]

    def name(first: int, last: int) -> str:
        low = f"at least {words.exact(edges[first - 1])}" if first else ""
        high = f"under {words.exact(edges[last])}" if last < len(edges) else ""
        return f"{phrase} {' and '.join(filter(None, [low, high]))}"

    codes = np.searchsorted(edges, values, side="right")
    return Partition(kind, (column,), codes, len(edges) + 1, name, edges=edges)


def _rounded(value: float, places: int) -> float:
    return round(float(value), max(places, words.decimals(value, 2) or 0))


def _levels(
    kind: PartitionKind, column: str, codes: Array, labels: list[str], always: bool
) -> Partition:
    def name(code: int, _: int) -> str:
        return words.named(column, labels[code], always=always)

    return Partition(kind, (column,), codes, len(labels), name)


def _crossed(
    kind: PartitionKind, a: Partition, b: Partition, rows: Observations, joiner: str
) -> Partition:
    by_group = a.by_group and b.by_group
    first, second = (p.codes if by_group else p.of_rows(rows) for p in (a, b))
    codes, known = first.astype(np.int64) * b.size + second, np.arange(0)
    if sparse := a.size * b.size > len(codes):
        codes, known = pd.factorize(codes)

    def name(code: int, _: int) -> str:
        i, j = divmod(int(known[code]) if sparse else code, b.size)
        return f"{a.name(i, i)} {joiner} {b.name(j, j)}"

    size = len(known) if sparse else a.size * b.size
    return Partition(kind, a.columns + b.columns, codes, size, name, by_group)


def partitions(data: "CheckedRows") -> list[Partition]:
    """Every partition that the data allow, but that by fitted value, which needs a model."""
    return [partition for partition in _partitions(data) if partition.size > 1]


def _partitions(data: "CheckedRows") -> Iterator[Partition]:
    rows, several = data.scanned, len(data.factors) > 1
    factors = [
        replace(_levels("level", name, codes, labels, always=True), by_group=True)
        for name, (codes, labels) in data.factors.items()
    ]
    if rows.combinations:
        factors = [replace(f, codes=f.codes[rows.detailed.group], by_group=False) for f in factors]
    groups = Partition(
        "group",
        tuple(data.factors),
        np.arange(rows.n_groups),
        rows.n_groups,
        lambda code, _: data.named(code),
        by_group=True,
    )
    # With two crossed factors the groups are the pairs.
    if len(factors) != 2 or rows.nested:
        yield groups
    if several:
        yield from factors[:-1] if rows.nested else factors
    crossed = factors[:1] if rows.nested else list(factors)
    for covariate, values in rows.covariates.items():
        column = covariate.column
        if isinstance(values, pd.Categorical):
            labels = list(map(str, values.categories))
            yield (own := _levels("covariate", column, values.codes, labels, always=True))
        else:
            yield banded("covariate", column, values, f"the rows with {column}")
            own = banded("covariate", column, values, column, _PAIR_BANDS)
        crossed.append(own)
    for a, b in combinations((p for p in crossed if p.size > 1), 2):
        yield _crossed("pair", a, b, rows, "with")
    yield from _sizes(data, factors)
    if rows.time is not None:
        codes, starts = periods(rows.time)
        labels = [f"{start:.6g}" for start in starts]
        period = _levels("period", data.spec.time or "period", codes, labels, always=True)
        yield period
        for factor in factors if several else [groups]:
            yield _crossed("group and period", factor, period, rows, "in")


def _sizes(data: "CheckedRows", factors: list[Partition]) -> Iterator[Partition]:
    rows, column = data.scanned, data.weight_column
    if rows.weighted:
        yield banded("size of row", column, rows.weight, f"the rows with {column}")
    measure = f"a total {column}" if rows.weighted else "a number of rows"
    for factor in factors:
        if factor.size >= _MANY_LEVELS:
            level = data.factors[factor.columns[0]][0]
            volume = np.bincount(level, data.observations.detailed.moments.weight, factor.size)
            phrase = f"the levels of {factor.columns[0]} with {measure}"
            bands = banded("size of group", factor.columns[0], volume, phrase)
            yield replace(bands, codes=bands.codes[factor.codes], by_group=factor.by_group)
