"""Approximate a named family's likelihood on very many cells, as `blocks.py` does the default's.

A row's predictor is its block's plus a departure. The departure is fixed at its pilot value and
folded into the data as an offset, so the family's own likelihood can be computed by block. That is
exact in the blocks' predictors and in the spreads. The effect of changing the departures is taken
as quadratic, with the exact gradient at the pilot.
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
from shoal.models.structure.scoring import derivatives, predictor_score

_MOST_SPENT = 0.02
"""The offsets were fitted to the same rows, so they understate the residual variance by about their
degrees of freedom over the number of rows. Past this share, the exact likelihood is used."""


@dataclass(frozen=True, eq=False)
class Expansion:
    """The blocks, and what their likelihood is computed from."""

    likelihood: Likelihood
    first: Pilot
    rows: Observations
    absorbed: Observations
    """The rows with their offsets taken in, so that they share their block's predictor."""
    block: Array
    """Each cell's block."""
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
        within = predictor_score(likelihood, absorbed, p | {"location": shared})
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
                predictor_score(likelihood, self.rows, p | {"location": eta[cells.index]})
            )

        def of_blocks(eta: Array) -> Array:
            score = predictor_score(likelihood, self.absorbed, p | {"location": eta[block]})
            return np.bincount(block, score, len(eta))

        return self.blocks.shifts(self.first, values, of_cells, of_blocks)
