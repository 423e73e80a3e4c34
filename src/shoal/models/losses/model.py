"""A regression for single losses, whose first fit respects their deductibles and limits."""

from dataclasses import replace

import numpy as np

from shoal.arrays import Array, Draws
from shoal.errors import ShoalError
from shoal.models.losses.likelihood import Losses
from shoal.models.model import Model
from shoal.models.moments import moments
from shoal.models.sample import Sample
from shoal.models.scales import Scale
from shoal.models.structure.cells import Cells
from shoal.models.structure.design import Design
from shoal.models.structure.formula import main_terms
from shoal.models.structure.pilot import Dispersion, Pilot, pilot
from shoal.models.structure.regression import Regression
from shoal.models.structure.scoring import FisherScoring
from shoal.models.structure.screening import screened
from shoal.models.structure.spreads import Spreads
from shoal.models.terms.term import Term
from shoal.spec import ModelSettings

FEWEST_LOSSES = 5
OWN_SHAPES = 200
"""With several factors, up to this many combinations of them each have a shape of their own."""
_SHAPE_SCALE = 0.3
"""Of the prior on how far groups' log shapes differ. A mean is very sensitive to the shape, so a
thin group should borrow it; the prior's long tail still lets an ample group stand apart."""
_ROUNDS = 15


class LossRegression(Regression):
    """The pilot is fitted to working values on the scale of the predictor."""

    def _pilot(self) -> Pilot:
        law, sample = self.law, self.sample.detailed
        assert isinstance(law, Losses)
        excess = sample.y - law.floor
        logs = np.log(np.where(excess > 0, excess, np.median(excess[excess > 0])))
        groups = moments(logs, sample.weight, sample.group, sample.n_groups)
        within = np.sqrt(groups.squares.sum() / max(groups.df.sum(), 1))
        self.scoring = scoring = FisherScoring(
            law, sample, groups.mean[sample.group], float(np.clip(within, 0.01, 2)), self._separate
        )

        def fit(terms: list[Term], cells: Cells, earlier: Pilot | None) -> Pilot:
            design = Design(terms, max(groups.total_sd, 0.1), by_level=False)
            for _ in range(_ROUNDS):
                rows, information = scoring.working()
                means = moments(rows.y, rows.weight, cells.index, len(cells))
                cells = replace(cells, sample=rows, moments=means)
                noise = Dispersion(cells, np.ones_like, 1 / information[cells.rows.group])
                earlier = pilot(design, cells, law.link, noise, True, None, earlier)
                if scoring.move_to(earlier.fitted[cells.index]):
                    break
            assert earlier
            return earlier

        return screened(sample.with_y(logs), main_terms(sample), fit)

    @property
    def _separate(self) -> bool:
        groups = self.sample.detailed.n_groups
        return groups > 1 and (self.sample.levels.shape[1] == 1 or groups <= OWN_SHAPES)

    def _spreads(self) -> Spreads:
        sample, (sigma, information) = self.sample.detailed, self.scoring.spreads()
        groups = moments(np.log(sample.y.clip(min=1e-300)), sample.weight, sample.group, len(sigma))
        # A normal's log spread has information 2 for each degree of freedom.
        df = information / 2 * (groups.n > 1)
        squares = df * sigma**2 * ~groups.tied
        return Spreads.add_to(self, groups, squares, df, self._separate, _SHAPE_SCALE)

    def row_parameters(self, draws: Draws, rows: Sample) -> Draws:
        """With each row's own deductible and limit."""
        return super().row_parameters(draws, rows) | rows.bound_parameters

    def cell_information(self, draws: Draws) -> Array:
        """That of the pilot fit."""
        return np.tile(self.first.information, (len(draws["location"]), 1))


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
    return LossRegression(sample, settings, law)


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
