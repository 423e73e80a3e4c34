"""Approximate the likelihood of very many cells by that of far fewer blocks.

A block holds the cells of one level of the term with most levels. The log likelihood is split in
two. The part for each block's average is kept exact, since a level with little data is far from
normal. The part for differences within blocks informs only coefficients that many blocks share, so
it is close to quadratic, and is replaced by its Taylor expansion about the pilot fit (X'WX and
X'Wz). `Blocks.shifts` measures the error.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from shoal.arrays import Array
from shoal.inference.matrices import matrix_inputs
from shoal.models.moments import systematic_sample
from shoal.models.scales import Link
from shoal.models.structure.gram import gram
from shoal.models.structure.pilot import Pilot
from shoal.models.terms.term import Term
from shoal.workers import in_threads

type Score = Callable[[Array], Array]
"""The derivative of the log likelihood in each cell's or block's predictor, given those
predictors."""

BLOCKED = (
    "For speed, the likelihood is exact only for the average of each level of the finest term, and "
    "quadratic in the differences within those levels."
)
MANY_CELLS = 1500
"""Up to this many cells, the exact likelihood is quick enough to sample."""
_SAVING = 3
"""Blocks are used past `MANY_CELLS`, where they are at least this many times fewer."""
_PAIRS, _MEASURED = 8, 500
"""The approximation is checked on this many pairs of draws, and this many cells."""


@dataclass(frozen=True)
class Blocks:
    """What the likelihood is computed on: the cells themselves, or blocks of them."""

    averaging: sparse.csr_array | None
    """Blocks by cells: each cell's share of its block's information."""
    fitted: Array
    information: Array
    residual: Array
    inputs: dict[str, Any]
    """The PyMC model's data: the blocks' design matrix and offset, and the quadratic
    within them."""

    @classmethod
    def of_cells(cls, first: Pilot) -> "Blocks":
        """Every cell is a block, and the likelihood is exact."""
        width = first.design.width
        inputs = _inputs(
            first.solution.matrix,
            np.zeros(len(first.cells)),
            first.design.basis @ first.solution.coefficients,
            np.zeros(width),
            sparse.csr_array((width, width)),
        )
        return cls(None, first.fitted, first.information, first.residual, inputs)

    @classmethod
    def of(cls, first: Pilot, link: Link) -> "Blocks":
        """For the default model: blocks where they save time, and otherwise the cells."""
        block, weight = finest_levels(first), first.information
        if not worth_blocking(len(block), block.max() + 1):
            return cls.of_cells(first)
        averaging = averaging_of(block, weight)
        counted = np.bincount(block, weight * first.residual)
        # Use the link of the cells' average mean. Averaging their predictors would be biased.
        centre = link.forward(averaging @ first.fitted)
        return cls.about_pilot(first, averaging, weight, weight * first.residual, counted, centre)

    @classmethod
    def about_pilot(
        cls,
        first: Pilot,
        averaging: sparse.csr_array,
        weight: Array,
        score: Array,
        counted: Array,
        centre: Array,
    ) -> "Blocks":
        """Expand the likelihood about the pilot fit.

        There the cells have information `weight` and gradient `score`, and the blocks have
        predictor `centre` and gradient `counted`. The quadratic gets the cells' gradient and
        information less the blocks', so that nothing is counted twice.
        """
        matrix, information = first.solution.matrix, (averaging != 0) @ weight
        averaged, whole = averaging @ matrix, gram(matrix, weight)
        within = sparse.coo_array(whole - gram(averaged, information))
        # Columns that are constant within every block leave only rounding.
        size = np.sqrt(whole.diagonal())
        within.data[np.abs(within.data) < 1e-11 * size[within.row] * size[within.col]] = 0
        within.eliminate_zeros()
        values = first.design.basis @ first.solution.coefficients
        offset = centre - averaged @ values
        if first.link.name == "log":
            # Cells that are uncertain by a variance v about their block raise its mean by v / 2.
            # On average, v is the degrees of freedom spent within blocks over the information.
            offset += spent_within(first) / weight.sum() / 2
        inputs = _inputs(averaged, offset, values, matrix.T @ score - averaged.T @ counted, within)
        fitted, residual = averaging @ first.fitted, averaging @ first.residual
        return cls(averaging, fitted, information, residual, inputs)

    def shifts(self, first: Pilot, values: Array, cell_score: Score, block_score: Score) -> Array:
        """How far the exact likelihood would move some cells' predictors, in their posterior
        standard deviations. `values` holds the posterior's draws, as columns by draws.

        To first order, the posterior mean moves by the posterior covariance times the mean gap
        between the exact and the approximate gradients. Each draw is paired with its mirror image,
        which cancels most of the noise in that mean.
        """
        assert self.averaging is not None
        matrix, inputs = first.solution.matrix, self.inputs
        averaged, centre = self.averaging @ matrix, values.mean(axis=1, keepdims=True)
        some = values[:, np.linspace(0, values.shape[1] - 1, _PAIRS).astype(int)]

        def gap_at(drawn: Array) -> Array:
            exact = matrix.T @ cell_score(matrix @ drawn)
            return exact - averaged.T @ block_score(averaged @ drawn + inputs["offset"])

        gaps = in_threads(gap_at, np.hstack([some, 2 * centre - some]).T)
        quadratic = inputs["slope_within"] - inputs["within"] @ (
            centre[:, 0] - inputs["expanded_at"]
        )
        gap = np.mean(gaps, axis=0) - quadratic
        volume = first.cells.moments.weight
        chosen = systematic_sample(volume, np.arange(len(volume)), _MEASURED)
        predictors = matrix[chosen] @ (values - centre)
        return predictors @ (gap @ (values - centre)) / values.shape[1] / predictors.std(axis=1)

    def total(self, values: Array) -> Array:
        """Each block's sum of a number for each cell."""
        return values if self.averaging is None else (self.averaging != 0) @ values

    def average(self, values: Array) -> Array:
        """Each block's average of a number for each cell."""
        return values if self.averaging is None else self.averaging @ values


def _finest(first: Pilot) -> Term:
    return max((term for term in first.design.pooled if term.disjoint), key=lambda term: term.width)


def finest_levels(first: Pilot) -> Array:
    """Each cell's level of the term that has most."""
    return _finest(first).columns(first.cells.rows).column[:, 0]


def spent_within(first: Pilot) -> float:
    """The effective degrees of freedom of the terms that vary within those levels."""
    source = _finest(first).source
    between = (term for term in first.design.pooled if term.source == source)
    return max(first.leverage.sum() - sum(map(first.solution.degrees_of_freedom, between)) - 1, 0)


def worth_blocking(cells: int, blocks: int) -> bool:
    """Whether blocks would save enough time to be worth their small error."""
    return cells > max(MANY_CELLS, _SAVING * blocks)


def averaging_of(block: Array, weight: Array) -> sparse.csr_array:
    """Blocks by cells: each cell's share of its block's weight."""
    weight = weight + 1e-12 * weight.mean()
    share = weight / np.bincount(block, weight)[block]
    return sparse.csr_array((share, (block, np.arange(len(block)))))


def quasi_score(units: "Pilot | Blocks", link: Link, square_share: Array, eta: Array) -> Array:
    """The quasi-likelihood's slope in each unit's predictor."""
    mean, slope = link.inverse(eta), link.slope(link.forward(units.fitted))
    widening = 1 + square_share * (mean / units.fitted - 1)
    return units.information * (units.residual - (mean - units.fitted) / slope) / widening


def _inputs(
    design: sparse.sparray, offset: Array, values: Array, slope: Array, within: sparse.sparray
) -> dict[str, Any]:
    quadratic = {"expanded_at": values, "slope_within": slope, "within": within}
    return matrix_inputs("design", design) | {"offset": offset} | quadratic
