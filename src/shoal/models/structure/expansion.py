"""A named family's likelihood on very many cells, expanded about the pilot fit.

The cells are gathered into blocks. Each row keeps, as a fixed offset, the pilot's departure of its
predictor from its block's. The family's own likelihood is computed for the blocks, so it is exact
in their predictors and in the spreads. What moves the departures is taken as quadratic, with the
exact gradient at the pilot. `blocks.py` does the same for the default model.
"""

from dataclasses import dataclass

import numpy as np

from shoal.arrays import Array, Draws
from shoal.models.likelihood import Likelihood
from shoal.models.moments import combined
from shoal.models.observations import Observations
from shoal.models.structure.blocks import (
    Blocks,
    averaging_of,
    finest_levels,
    spent_within,
    worth_blocking,
)
from shoal.models.structure.pilot import Pilot
from shoal.models.structure.scoring import derivatives

_MOST_SPENT = 0.02
"""Fixed offsets fit the rows too well, by about the share of their degrees of freedom that the
offsets spend. Past this share a learned spread would be too small, and the exact form is used."""


@dataclass(frozen=True, eq=False)
class Expansion:
    """The blocks, and what their likelihood is computed from."""

    likelihood: Likelihood
    first: Pilot
    rows: Observations
    absorbed: Observations
    """The rows with their offsets taken in, so that they share their block's predictor."""
    block: Array
    """Each cell's."""
    blocks: Blocks

    @classmethod
    def of(
        cls, first: Pilot, likelihood: Likelihood, rows: Observations, p: Draws, separate: bool
    ) -> "Expansion | None":
        """None where it would save little. `p` holds the rows' parameters at the pilot, and with
        `separate` spreads no block holds two groups."""
        cells, eta = first.cells, first.solution.predictor
        keys = [finest_levels(first), *[cells.rows.group] * separate]
        if likelihood.widest_block:
            keys.append(((eta - eta.min()) / likelihood.widest_block).astype(int))
        block = combined(*keys)
        overfitted = likelihood.spread != "none" and spent_within(first) > _MOST_SPENT * len(rows)
        if overfitted or not worth_blocking(len(cells), block.max() + 1):
            return None
        score, curvature = derivatives(likelihood, rows, p | {"location": eta[cells.index]})
        # An overdispersed count's information is not that of the pilot's Poisson or binomial.
        own = likelihood.discrete and likelihood.spread != "none"
        information = cells.total(curvature.clip(min=0)) if own else first.information
        averaging = averaging_of(block, information)
        centre = averaging @ eta
        shared = centre[block[cells.index]]
        absorbed = likelihood.absorb(rows, eta[cells.index] - shared)
        within = derivatives(likelihood, absorbed, p | {"location": shared})[0]
        counted = np.bincount(block[cells.index], within, averaging.shape[0])
        blocks = Blocks.about_pilot(
            first, averaging, information, cells.total(score), counted, centre
        )
        return cls(likelihood, first, rows, absorbed, block, blocks)

    def shifts(self, values: Array, p: Draws) -> Array:
        """See `Blocks.shifts`. `p` holds the rows' other parameters."""
        cells, likelihood = self.first.cells, self.likelihood
        block = self.block[cells.index]

        def of_cells(eta: Array) -> Array:
            return cells.total(
                derivatives(likelihood, self.rows, p | {"location": eta[cells.index]})[0]
            )

        def of_blocks(eta: Array) -> Array:
            score = derivatives(likelihood, self.absorbed, p | {"location": eta[block]})[0]
            return np.bincount(block, score, len(eta))

        return self.blocks.shifts(self.first, values, of_cells, of_blocks)
