"""The model of single losses, and the rows that it cannot hold."""

import numpy as np

from shoal.errors import ShoalError
from shoal.models.losses.likelihood import Losses
from shoal.models.model import Model
from shoal.models.sample import Sample
from shoal.models.scales import Scale
from shoal.models.structure.scored import ScoredRegression
from shoal.spec import ModelSettings

FEWEST_LOSSES = 5


def build(family: type[Losses], sample: Sample, settings: ModelSettings) -> Model:
    """The model of one family of losses."""
    bounds = sample.loss_bounds
    known = sample.y[(sample.y > bounds.floor) & (sample.y < bounds.limit)]
    if len(np.unique(known)) < FEWEST_LOSSES:
        raise ShoalError(
            f"Fewer than {FEWEST_LOSSES} distinct losses lie between their deductibles and their "
            "limits, which is too few to fit a distribution to. Check --limit and --deductible."
        )
    law = family(scale=Scale(log=True), floor=bounds.floor, ceiling=bounds.ceiling)
    return ScoredRegression(sample, settings, law)


def objection(sample: Sample, settings: ModelSettings) -> str | None:
    """Why a family of single losses cannot hold some rows."""
    if sample.weighted:
        return (
            f"The {settings.family} family takes one loss to a row, and these rows are totals or "
            "averages. Use a file of single losses, or family: means."
        )
    if (negative := sample.y < 0).any():
        return (
            f"A loss must be zero or more, which {sample.cite(negative)} not. Correct the file, or "
            "leave such rows out with --exclude nonpositive."
        )
    return None
