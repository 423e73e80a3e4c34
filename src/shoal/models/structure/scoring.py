"""Fisher scoring for a likelihood that is known only by its log density.

Each row gets the working value z = η + score / information, so that weighted least squares on z is
a Newton step on the likelihood (McCullagh and Nelder 1989, section 2.5). The derivatives are finite
differences. Only the pilot fit uses this, so no reported figure depends on its accuracy.
"""

import numpy as np

from shoal.arrays import Array
from shoal.models.law import Law
from shoal.models.sample import Sample

_STEP = 1e-3
_LONGEST = 1.0
"""A longer Newton step, in the predictor or in the log spread, can overshoot."""
_SETTLED = 0.1
"""The fit stops when no group moves by this many of its standard errors."""
_SPREAD_STEPS = 3
_POOLING = 4.0
"""The precision with which each log spread is held toward the groups' average."""


class FisherScoring:
    """Holds each row's predictor, and each group's log spread."""

    def __init__(self, law: Law, sample: Sample, eta: Array, sigma: float, separate: bool) -> None:
        self.law, self.sample, self.eta, self.separate = law, sample, eta, separate
        self.start = np.log(sigma)
        self.log_sigma = np.full(sample.n_groups, self.start)
        self.information = np.ones(sample.n_groups)

    def _derivatives(self, of_spread: bool) -> tuple[Array, Array]:
        """Each row's score, and each group's observed information."""
        sample, sigma = self.sample, np.exp(self.log_sigma)[self.sample.group]
        step = _STEP * (1.0 if of_spread else sigma.clip(max=1))
        low, centre, high = (
            self.law.log_density(
                sample.y,
                sample.weight,
                sample.bound_parameters
                | {"location": self.eta + move * (not of_spread)}
                | {"sigma": sigma * np.exp(move * of_spread)},
            )
            for move in (-step, 0 * step, step)
        )
        curvature = np.bincount(sample.group, (2 * centre - low - high) / step**2, sample.n_groups)
        return (high - low) / (2 * step), curvature.clip(min=0)

    def _spread_step(self) -> tuple[Array, Array]:
        score, information = self._derivatives(of_spread=True)
        return np.bincount(self.sample.group, score, len(information)), information

    def working(self) -> tuple[Sample, Array]:
        """Refit the spreads. Then give the working rows, and a row's information in each group."""
        for _ in range(_SPREAD_STEPS):
            score, information = self._spread_step()
            # One unit of precision toward the start keeps a flat likelihood from running away.
            common = (score.sum() + self.start - self.log_sigma.mean()) / (information.sum() + 1)
            step = np.full(len(score), np.clip(common, -_LONGEST, _LONGEST))
            if self.separate:
                pull = _POOLING * (self.log_sigma.mean() - self.log_sigma)
                step += (score - information * step + pull) / (information + _POOLING)
            self.log_sigma += step.clip(-_LONGEST / 2, _LONGEST / 2)
        score, information = self._derivatives(of_spread=False)
        n = self.sample.moments.n
        # A thin group's observed information can be near zero, so each has one average row more.
        self.information = (information + max(information.sum() / n.sum(), 1e-3)) / (n + 1)
        z = self.eta + score / self.information[self.sample.group]
        return self.sample.with_y(z), self.information

    def move_to(self, eta: Array) -> bool:
        """Step toward a fit of the working rows, and say whether the fit has settled."""
        step, group = eta - self.eta, self.sample.group
        self.eta = self.eta + step.clip(-_LONGEST, _LONGEST)
        return bool(np.bincount(group, step**2 * self.information[group]).max() < _SETTLED**2)

    def spreads(self) -> tuple[Array, Array]:
        """Each group's own estimate of its spread, and its information on the log of that."""
        score, information = self._spread_step()
        step = (score / (information + 1e-9)).clip(-_LONGEST, _LONGEST) * self.separate
        return np.exp(self.log_sigma + step), information
