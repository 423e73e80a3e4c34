"""A first fit by penalised quasi-likelihood (Breslow and Clayton 1993).

It tells the sampler where to look and how to scale its steps, and gives the residuals from which
variances are estimated and pairs are screened. No reported estimate comes from it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from shoal.arrays import Array
from shoal.models.moments import Moments, ratio
from shoal.models.scales import Link
from shoal.models.structure.cells import Cells
from shoal.models.structure.design import Design
from shoal.models.structure.penalised import Penalised, PriorRows

_ITERATIONS = 30
"""The most iterations. A fit that has not settled by then is still a good enough start."""
_SETTLED = 0.02
"""The fit stops when hardly a cell moves by this many of its standard errors, nor its variance by
this share of itself."""
_UNSETTLED = 0.002
"""This share of the cells may still move: among very many, some thin one always does."""
_LONGEST_STEP = 1.5
"""Under a link, a longer Newton step can overshoot."""


class CellVariance(Protocol):
    """How far the cells' averages scatter about their means."""

    def refit(self, fitted: Array, leverage: Array) -> None:
        """Estimate it afresh from the residuals."""

    def precision(self, fitted: Array) -> Array:
        """One over the variance of each cell's average; 0 for an empty cell."""


class Dispersion:
    """A variance function times a constant, which is estimated unless it is `known`."""

    def __init__(
        self, cells: Cells, function: Callable[[Array], Array], known: Array | float | None
    ) -> None:
        self.cells, self.function, self.known = cells.moments, function, known
        self.value = 1.0 if known is None else known

    def refit(self, fitted: Array, leverage: Array) -> None:
        """By Pearson's statistic."""
        if self.known is None:
            cells, unit = self.cells, self.function(fitted)
            squares = ((cells.squares + cells.weight * (cells.mean - fitted) ** 2) / unit).sum()
            floor = 1e-10 * cells.total_sd**2 * cells.row_weight.mean() / unit.max()
            self.value = max(squares / max(cells.n.sum() - leverage.sum(), 1), floor)

    def precision(self, fitted: Array) -> Array:
        """One over the variance of each cell's average."""
        return self.cells.weight / (self.value * self.function(fitted))


@dataclass(frozen=True, eq=False)
class Pilot:
    """The result of a pilot fit. The arrays are per cell."""

    cells: Cells
    solution: Penalised
    noise: CellVariance
    fitted: Array
    information: Array
    residual: Array
    """On the scale of the linear predictor."""
    leverage: Array
    link: Link

    @property
    def skew(self) -> float:
        """1 where rows scatter further upward than down, as amounts and rare events do; −1 for
        events that nearly always happen; and in between for other proportions."""
        if self.link.name in ("identity", "log"):
            return float(self.link.name == "log")
        return 1 - 2 * self.cells.moments.overall

    @property
    def design(self) -> Design:
        """The terms that were fitted."""
        return self.solution.design


def predictor_scale(cells: Moments, link: Link, dispersion: float | None = None) -> float:
    """The size of a large effect: the rows' spread, or 1 where the link removes the units."""
    if link.name != "identity":
        return 1.0
    known = 0.0 if dispersion is None else dispersion / np.median(cells.row_weight)
    return max(cells.total_sd, cells.mean[cells.seen].std(), float(np.sqrt(known)))


def pilot(
    design: Design,
    cells: Cells,
    link: Link,
    noise: CellVariance,
    heavy: bool = False,
    prior_rows: PriorRows | None = None,
    earlier: Pilot | None = None,
) -> Pilot:
    """Fit the cells' averages. If `heavy`, the populations have heavy tails. An `earlier` fit of
    the same cells with other terms gives a start."""
    average, groups = cells.moments.mean, cells.observations.moments
    centre = float(link.forward(np.array(groups.overall)))
    solution = Penalised(design, design.matrix(cells.rows), centre, heavy, prior_rows)
    # Start from each group's own average, with some volume at the overall one: a fifth of a row,
    # or where events are rare, as many rows as come with one event.
    events = max(int(np.count_nonzero(cells.observations.y)), 1)
    extra = max(0.2, len(cells.observations) / events - 1) * np.median(groups.row_weight)
    start = (cells.by_group(cells.moments.weight * average) + extra * groups.overall) / (
        groups.weight + extra
    )
    eta = link.forward(start)[cells.rows.group]
    leverage = 0.5 * ratio(cells.moments.weight, groups.weight[cells.rows.group])
    if earlier:
        eta, leverage = earlier.solution.predictor, earlier.leverage
        known = dict(zip(earlier.design.pooled, earlier.solution.scales, strict=True))
        for position, term in enumerate(design.pooled):
            solution.scales[position] = known.get(term, solution.scales[position])
    limit = np.inf if link.name == "identity" else _LONGEST_STEP
    information = step = gap = np.zeros(len(cells))
    moved = np.full(len(cells), np.inf)
    for iteration in range(_ITERATIONS + 1):
        fitted, slope = link.inverse(eta), link.slope(eta).clip(min=1e-100)
        noise.refit(fitted, leverage)
        before, information = information, noise.precision(fitted) * slope**2
        residual = np.where(information > 0, (average - fitted) / slope, 0)
        changed = np.maximum(moved, ratio(np.abs(information - before), information))
        settled = (changed > _SETTLED).mean() <= _UNSETTLED
        if (settled and np.array_equal(step, gap)) or iteration == _ITERATIONS:
            break
        solution.update(information, eta + residual)
        leverage, gap = solution.leverage(information), solution.predictor - eta
        moved = np.abs(gap) * np.sqrt(information / leverage.clip(min=1e-12))
        # Halve a step that undoes most of the last one, to damp oscillation.
        swinging = (iteration > 1) & (gap * step < -(step**2) / 2)
        last = settled or iteration == _ITERATIONS - 1
        step = gap if last else gap.clip(-limit, limit) / (1 + swinging)
        eta = eta + step
    return Pilot(cells, solution, noise, fitted, information, residual, leverage, link)
