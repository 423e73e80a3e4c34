"""A regression whose likelihood is not that of a generalised linear model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from shoal.arrays import Array, Draws
from shoal.models.moments import moments
from shoal.models.structure.cells import Cells
from shoal.models.structure.design import Design
from shoal.models.structure.formula import main_terms
from shoal.models.structure.pilot import Dispersion, Pilot, pilot, predictor_scale
from shoal.models.structure.regression import Regression
from shoal.models.structure.scoring import FisherScoring
from shoal.models.structure.screening import screened
from shoal.models.structure.spreads import Spreads
from shoal.models.terms.term import Term

_ROUNDS = 15
"""The most rounds of Fisher scoring. A pilot need not converge fully."""
_MAD_TO_SD, _FURTHEST = 1.48, 4.0
"""A normal's SD over its median absolute deviation; and how many of those a row may lie from its
group's median when the default priors are scaled."""


def deviations(values: Array, group: Array) -> tuple[Array, Array]:
    """Each row's group median, and the median distance from it in that group."""
    centre = pd.Series(values).groupby(group).transform("median").to_numpy()
    return centre, pd.Series(np.abs(values - centre)).groupby(group).transform("median").to_numpy()


class ScoredRegression(Regression):
    """The pilot is fitted by Fisher scoring, from each group's median. So it discounts outliers as
    the likelihood does, and respects any limits and deductibles."""

    def _pilot(self) -> Pilot:
        likelihood, observations = self.likelihood, self.observations.detailed
        values = likelihood.working(observations)
        centre, distance = deviations(values, observations.group)
        widths = np.zeros(observations.n_groups)
        widths[observations.group] = _MAD_TO_SD * distance
        measured = (widths > 0) & (observations.moments.n > 2)
        typical = np.median(widths[measured]) if measured.any() else values.std()
        widths = np.where(measured, widths, typical)
        reach = _FURTHEST * widths[observations.group]
        rough = observations.with_y(values.clip(centre - reach, centre + reach))
        unit = predictor_scale(rough.moments, likelihood.link)
        self.scoring = scoring = FisherScoring(
            likelihood, observations, centre, widths, self.separate_spreads
        )

        def fit(terms: list[Term], cells: Cells, earlier: Pilot | None) -> Pilot:
            design = Design(terms, unit, by_level=bool(self.own.given.any()))
            prior_rows = self.own.as_data(design, cells)
            for _ in range(_ROUNDS):
                scoring.refit_spreads()
                rows = scoring.working()
                means = moments(rows.y, rows.weight, cells.index, len(cells))
                cells = replace(cells, observations=rows, moments=means)
                noise = Dispersion(cells, np.ones_like, 1 / scoring.information[cells.rows.group])
                earlier = pilot(
                    design,
                    cells,
                    likelihood.link,
                    noise,
                    likelihood.heavy_populations,
                    prior_rows,
                    earlier,
                )
                if scoring.move_to(earlier.fitted[cells.index]):
                    break
            assert earlier
            return earlier

        return screened(rough, main_terms(rough), fit)

    def _spreads(self) -> Spreads:
        observations, (sigma, information) = self.observations.detailed, self.scoring.spreads()
        for name, (_, value) in self.scoring.shapes.items():
            self.starts[name] = self.priors[name].unconstrain(value)
        groups = observations.with_y(self.likelihood.working(observations)).moments
        # A normal's log spread has information 2 for each degree of freedom.
        df = np.where(groups.tied, groups.df, information / 2 * (groups.n > 1))
        return Spreads.add_to(self, groups, df * sigma**2 * ~groups.tied, df)

    def pilot_parameters(self) -> Draws:
        """The likelihood's parameters where Fisher scoring ended."""
        return self.scoring.parameters

    def cell_information(self, draws: Draws) -> Array:
        """Each cell's information in the pilot fit, repeated for every draw."""
        return np.tile(self.first.information, (len(draws["location"]), 1))
