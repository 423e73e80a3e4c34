"""The default model. For row i, of weight w, in group j:

    η = α + the terms                   each term's effects ~ Student-t(ν, 0, its own scale)
    E(x) = m = e^η                      η itself if x is signed; logit⁻¹ η for a proportion
    Var(x) = s · (a·m/w + b·m² + c·m²/w), with a Poisson's or binomial's added for counts
    ln s = the sum of an effect for each factor's level, pooled
    P(x ≠ 0) = 1 − exp(−λw)             for amounts with zeros in one factor; ln λ is linear in η

The files beside this one hold the parts.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from shoal.arrays import Array, Draws
from shoal.models.description import Description
from shoal.models.families.means.likelihood import CEILING, Counts, MeanVariance
from shoal.models.families.means.link import choose_link
from shoal.models.families.means.refunds import net_cells, net_rows, plain_netting
from shoal.models.families.means.variance import Variance
from shoal.models.families.means.variance_fit import VarianceFit
from shoal.models.families.means.zeros import WithZeros
from shoal.models.moments import ratio
from shoal.models.observations import Observations
from shoal.models.structure.blocks import BLOCKED, MANY_CELLS, Blocks, quasi_score
from shoal.models.structure.cells import Cells
from shoal.models.structure.design import Design
from shoal.models.structure.formula import main_terms
from shoal.models.structure.group_priors import OwnPriors
from shoal.models.structure.pilot import Pilot, pilot, predictor_scale
from shoal.models.structure.populations import INTERCEPT_SD
from shoal.models.structure.regression import Regression
from shoal.models.structure.screening import screened
from shoal.models.terms.term import Term
from shoal.spec import ModelSettings


class Means(Regression):
    """A regression whose likelihood is made from its pilot fit's variance."""

    likelihood: MeanVariance

    def __init__(self, observations: Observations, settings: ModelSettings) -> None:
        link = choose_link(observations.detailed, settings)
        rows = observations.detailed.against_tariff()
        amounts = link.name == "log" and not observations.counted
        self.hurdle = amounts and observations.simple and not rows.y.all()
        """Whether the zeros call for a model of their own. It takes no negative row."""
        rows = net_rows(rows) if self.hurdle else rows
        likelihood = (Counts if observations.counted else MeanVariance)(
            link, fitted=Variance(link, observations.counted, np.zeros(3), np.ones(0))
        )
        own = OwnPriors.of(observations, settings, likelihood).on_scale_of(likelihood)
        unit = predictor_scale(rows.moments, link)

        def fit(terms: list[Term], cells: Cells, earlier: Pilot | None) -> Pilot:
            cells = net_cells(cells) if amounts else cells
            design = Design(terms, unit, by_level=bool(own.given.any()))
            noise = earlier.noise if earlier else VarianceFit(cells, link)
            return pilot(design, cells, link, noise, True, own.as_data(design, cells), earlier)

        first = screened(rows, main_terms(rows, without=()), fit)
        assert isinstance(first.noise, VarianceFit)
        volume = first.cells.moments.weight
        means = ratio(first.cells.by_group(volume * first.fitted), rows.moments.weight, 0.5)
        self.noise = first.noise
        likelihood = replace(likelihood, fitted=first.noise.fitted, first_means=means)
        self.blocks = Blocks.of(first, link)
        if self.hurdle and len(first.cells) <= max(MANY_CELLS, observations.n_groups):
            likelihood = WithZeros.of(first)
        super().__init__(observations, settings, likelihood, first)
        if not observations.combinations:
            self.tied = self.noise.tied

    @property
    def expansion(self) -> None:
        """None: `self.blocks` does for this model what an `Expansion` does for a named family."""
        return None

    def likelihood_inputs(self) -> dict[str, ArrayLike]:
        """The likelihood's data for each cell, or for each block where cells are very many."""
        blocks, cells = self.blocks, self.cells
        if isinstance(self.likelihood, WithZeros):
            blocks, data = Blocks.of_cells(self.first), dict(self.likelihood.data)
        else:
            share = blocks.average(self.noise.square_share(self.first.fitted))
            data = self.likelihood.inputs(blocks.fitted, blocks.information, blocks.residual, share)
        if self.likelihood.link.name == "log":
            share = 1 / cells.by_group(np.ones(len(cells)))[cells.rows.group]
            data["ceiling"] = self._ceiling
            data["ceiling_share"] = blocks.average(share)
            volume = blocks.total(cells.moments.weight)
            data |= {"tilt": self._tilt, "tilt_share": volume / volume.sum()}
        return blocks.inputs | data

    @property
    def _ceiling(self) -> float:
        prior_mean = np.exp(self.own.mean[self.own.given]).max(initial=0)
        return CEILING * max(self.cells.moments.mean.max(), prior_mean)

    @property
    def _tilt(self) -> float:
        """The power of the total by which the prior is divided, so that its posterior mean is
        unbiased. Where the data decide the total, it is the share of the total's variance that
        grows as the square of the mean; where the intercept's normal prior does, it is a half."""
        first, totals = self.first, self.cells.moments.weight * self.first.fitted
        by_cell = ratio(totals**2, first.information)
        square, variance = float(self.noise.square_share(first.fitted) @ by_cell), by_cell.sum()
        if isinstance(self.likelihood, WithZeros):
            square, variance = self.likelihood.total_variance(self.cells)
        from_data = 1 / (1 + variance / (totals.sum() * INTERCEPT_SD) ** 2)
        return float(from_data * square / variance + (1 - from_data) / 2)

    def plain(self) -> list[str]:
        """The regression's lines, with any refunds netted first, and `add_level_priors`."""
        if self.likelihood.link.name != "log":
            return super().plain()
        return [
            *(plain_netting(by_row=self.hurdle) if self.observations.y.min() < 0 else ()),
            *super().plain(),
            "# The prior fades out far above the largest average.",
            "in_group = pd.Series(group).groupby(group).transform('size').values",
            f"fade = (pt.exp(eta) / {self._ceiling:.3g}) ** 4 / in_group",
            'pm.Potential("ceiling", -fade.sum())',
            "# It is tilted, so that the posterior mean of the total is unbiased.",
            f'pm.Potential("tilt", -{self._tilt:.3f} * pt.log(volume @ pt.exp(eta)))',
        ]

    def approximation(self, draws: Draws) -> Array | None:
        """See `Blocks.shifts`. Under the identity link the quadratic is exact."""
        exact = isinstance(self.likelihood, WithZeros) or self.likelihood.link.name == "identity"
        if exact or self.blocks.averaging is None:
            return None
        share = self.noise.square_share(self.first.fitted) * (self.likelihood.link.name == "log")
        link, blocks = self.likelihood.link, self.blocks
        of_cells = partial(quasi_score, self.first, link, share)
        of_blocks = partial(quasi_score, blocks, link, blocks.average(share))
        return blocks.shifts(self.first, self.design.values(draws["location"]), of_cells, of_blocks)

    def cell_information(self, draws: Draws) -> Array:
        """By the variance of each cell's average, at each draw's mean."""
        eta = self.location(draws, self.cells.rows)
        link, fitted = self.likelihood.link, self.first.fitted
        if link.name != "log":
            return self.first.information + 0 * eta
        share = self.noise.square_share(fitted)
        return ratio(self.first.information, share + (1 - share) * fitted / link.inverse(eta))

    def describe(self) -> Description:
        """The regression's, and what is particular to this model."""
        notes = []
        if self.likelihood.link.name == "log" and self.observations.y.min() < 0:
            notes.append(
                "The negative values are taken as refunds: they reduce the payments of rows like "
                "them, and no estimate is negative."
            )
        if self.likelihood.link.name == "log":
            notes.append(
                f"The prior rules out means far above {CEILING} times the largest average."
            )
        approximate = self.blocks.averaging is not None and not isinstance(
            self.likelihood, WithZeros
        )
        return super().describe() + Description(
            assumptions=tuple(notes), method=(BLOCKED,) if approximate else ()
        )
