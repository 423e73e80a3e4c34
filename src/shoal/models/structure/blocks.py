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
        inputs = _inputs(averaged, link.forward(fitted) - averaged @ values, values, slope, within)
        return cls(averaging, fitted, information, residual, inputs)

    def total(self, values: Array) -> Array:
        """Each block's sum of a number for each cell."""
        return values if self.averaging is None else (self.averaging != 0) @ values

    def average(self, values: Array) -> Array:
        """Each block's average of a number for each cell."""
        return values if self.averaging is None else self.averaging @ values


def _inputs(
    design: sparse.sparray, offset: Array, values: Array, slope: Array, within: sparse.sparray
) -> dict[str, Any]:
    quadratic = {"expanded_at": values, "slope_within": slope, "within": within}
    return matrix_inputs("design", design) | {"offset": offset} | quadratic
