"""The model of single losses, and the rows that it cannot hold."""

import numpy as np

from shoal.errors import ShoalError
from shoal.models.losses import LossLikelihood
from shoal.models.model import Model
from shoal.models.observations import Observations
from shoal.models.scales import Scale
from shoal.models.structure.scored import ScoredRegression
from shoal.spec import ModelSettings

FEWEST_LOSSES = 5
"""Distinct uncensored losses that are needed to fit two parameters, with a few to spare."""


def build(
    family: type[LossLikelihood], observations: Observations, settings: ModelSettings
) -> Model:
    """The model of one family of losses."""
    bounds = observations.loss_bounds
    known = observations.y[(observations.y > bounds.floor) & (observations.y < bounds.limit)]
    if len(np.unique(known)) < FEWEST_LOSSES:
        raise ShoalError(
            f"Fewer than {FEWEST_LOSSES} distinct losses lie between their deductibles and their "
            "limits, which is too few to fit a distribution to. Check --limit and --deductible."
        )
    likelihood = family(scale=Scale(log=True), floor=bounds.floor, ceiling=bounds.ceiling)
    return ScoredRegression(observations, settings, likelihood)


def objection(observations: Observations, settings: ModelSettings) -> str | None:
    """Why a family of single losses cannot hold some rows."""
    if observations.weighted:
        return (
            f"The {settings.family} family takes one loss to a row, and these rows are totals or "
            "averages. Use a file of single losses, or family: means."
        )
    if (negative := observations.y < 0).any():
        return (
            f"A loss must be zero or more, which {observations.cite(negative)} not. Correct the "
            "file, or leave such rows out with --exclude nonpositive."
        )
    return None
