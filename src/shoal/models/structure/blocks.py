"""A likelihood of very many cells, computed from far fewer blocks.

The cells of each level of the finest term make a block. The block's average keeps the likelihood's
own shape, which matters where a level is thin. What the cells say beyond that is quadratic in the
coefficients to a close approximation, since each of the other coefficients draws on many blocks;
so X'WX and X'Wz stand for it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from shoal.arrays import Array
from shoal.inference.matrices import matrix_inputs
from shoal.models.moments import ratio
from shoal.models.scales import Link
from shoal.models.structure.gram import gram
from shoal.models.structure.pilot import Pilot

MANY_CELLS = 1500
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
    """The predictor of each, and the quadratic that is left."""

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
        """Blocks where they save time; otherwise the cells."""
        finest = max((t for t in first.design.pooled if t.disjoint), key=lambda term: term.width)
        if len(first.cells) <= max(MANY_CELLS, _SAVING * finest.width):
            return cls.of_cells(first)
        block, weight = finest.columns(first.cells.rows).column[:, 0], first.information
        information = np.bincount(block, weight, finest.width)
        share = ratio(weight, information[block], 1.0)
        averaging = sparse.csr_array((share, (block, np.arange(len(block)))))
        matrix, solution = first.solution.matrix, first.solution
        averaged, residual = averaging @ matrix, averaging @ first.residual
        whole = gram(matrix, weight)
        within = sparse.coo_array(whole - gram(averaged, information))
        # Columns that are constant within every block leave only rounding.
        size = np.sqrt(whole.diagonal())
        within.data[np.abs(within.data) < 1e-11 * size[within.row] * size[within.col]] = 0
        within.eliminate_zeros()
        slope = matrix.T @ (weight * (first.residual - residual[block]))
        values, fitted = first.design.basis @ solution.coefficients, averaging @ first.fitted
        offset = link.forward(fitted) - averaged @ values
        if link.name == "log":
            # Cells that are uncertain by a variance v about their block raise its mean by v / 2.
            # On average, v is the degrees of freedom spent within blocks over the information.
            between = [term for term in first.design.pooled if term.source == finest.source]
            spent = first.leverage.sum() - sum(map(solution.degrees_of_freedom, between))
            offset += max(spent - 1, 0) / weight.sum() / 2
        inputs = _inputs(averaged, offset, values, slope, within)
        return cls(averaging, fitted, information, residual, inputs)

    def shifts(self, first: Pilot, values: Array, square_share: Array) -> Array:
        """How far the exact likelihood would move some cells' predictors, in their posterior
        standard deviations. `values` holds the posterior's draws, as columns by draws.

        To first order, the posterior mean moves by the posterior covariance times the mean gap
        between the exact and the approximate gradients. Each draw is paired with its mirror image,
        which cancels most of the noise in that mean.
        """
        assert self.averaging is not None
        matrix, inputs, link = first.solution.matrix, self.inputs, first.link
        averaged, centre = self.averaging @ matrix, values.mean(axis=1, keepdims=True)
        some = values[:, np.linspace(0, values.shape[1] - 1, _PAIRS).astype(int)]
        of_cells, of_blocks = np.zeros(len(first.cells)), np.zeros(len(self.fitted))
        share = self.average(square_share)
        for drawn in np.hstack([some, 2 * centre - some]).T:
            of_cells += _score(first, link, matrix @ drawn, square_share) / (2 * _PAIRS)
            eta = averaged @ drawn + inputs["offset"]
            of_blocks += _score(self, link, eta, share) / (2 * _PAIRS)
        quadratic = inputs["slope_within"] - inputs["within"] @ (
            centre[:, 0] - inputs["expanded_at"]
        )
        gap = matrix.T @ of_cells - averaged.T @ of_blocks - quadratic
        volume = first.cells.moments.weight.cumsum()
        chosen = np.searchsorted(volume, (np.arange(_MEASURED) + 0.5) / _MEASURED * volume[-1])
        predictors = matrix[chosen] @ (values - centre)
        return predictors @ (gap @ (values - centre)) / values.shape[1] / predictors.std(axis=1)

    def total(self, values: Array) -> Array:
        """Each block's sum of a number for each cell."""
        return values if self.averaging is None else (self.averaging != 0) @ values

    def average(self, values: Array) -> Array:
        """Each block's average of a number for each cell."""
        return values if self.averaging is None else self.averaging @ values


def _score(units: "Pilot | Blocks", link: Link, eta: Array, square_share: Array) -> Array:
    """The quasi-likelihood's slope in each unit's predictor."""
    mean, slope = link.inverse(eta), link.slope(link.forward(units.fitted))
    widening = 1 + square_share * (mean / units.fitted - 1)
    return units.information * (units.residual - (mean - units.fitted) / slope) / widening


def _inputs(
    design: sparse.sparray, offset: Array, values: Array, slope: Array, within: sparse.sparray
) -> dict[str, Any]:
    quadratic = {"expanded_at": values, "slope_within": slope, "within": within}
    return matrix_inputs("design", design) | {"offset": offset} | quadratic
