"""Recover the abundances that the model summed out, and simulate counts from them."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from analyses.abundance.model import Assumptions, definition
from analyses.abundance.survey import Survey
from shoal.arrays import Array, Draws


@dataclass(frozen=True)
class Posterior:
    """A survey and its draws. Every result has one row per draw."""

    survey: Survey
    draws: Draws

    @property
    def detection(self) -> Array:
        """The chance of seeing an animal, by visit."""
        return expit(self.draws["detection"] @ self.survey.conditions.T)

    @property
    def expected_counts(self) -> Array:
        """The mean count, by visit."""
        mean = (1 - self.draws["empty"][:, None]) * self._occupied_mean
        return mean[:, self.survey.site] * self.detection

    @property
    def _occupied_mean(self) -> Array:
        return np.exp(self.draws["abundance"] @ self.survey.habitat.T)

    def abundance(self, rng: Generator) -> Array:
        """Each site's N given its counts: the animals seen, then those missed on every visit."""
        terms = definition(self.survey, Assumptions()).arrays
        owner, seen = terms["owner"], terms["seen"]
        mean, dispersion = self._occupied_mean, self.draws["dispersion"][:, None]
        missed = np.exp(self.survey.by_site(np.log1p(-self.detection)))
        damping = 1 + dispersion * mean * (1 - missed)
        rising = np.log1p(terms["previous"] * dispersion).cumsum(axis=1)
        score = (
            terms["constant"] + rising[:, seen] + seen * np.log(mean * missed / damping)[:, owner]
        )
        # The largest log weight plus Gumbel noise is a draw from each site's terms.
        score += rng.gumbel(size=score.shape)
        first = np.flatnonzero(np.diff(owner, prepend=-1))
        best = score == np.maximum.reduceat(score, first, axis=1)[:, owner]
        ever_seen = np.add.reduceat(best * seen, first, axis=1)
        quality = rng.gamma(1 / dispersion + ever_seen, dispersion / damping)
        likelihood = np.exp(self.draws["log_likelihood"])
        empty = rng.random(mean.shape) * likelihood < self.draws["empty"][:, None] * terms["blank"]
        return ever_seen + rng.poisson(quality * mean * missed) * ~empty

    def fresh_abundance(self, rng: Generator) -> Array:
        """N at new sites of the same habitat, from the population alone."""
        mean, dispersion = self._occupied_mean, self.draws["dispersion"][:, None]
        occupied = rng.random(mean.shape) >= self.draws["empty"][:, None]
        return rng.poisson(rng.gamma(1 / dispersion, dispersion * mean)) * occupied

    def counts(self, abundance: Array, rng: Generator) -> Array:
        """The survey again, had the sites held these animals."""
        return rng.binomial(abundance[:, self.survey.site], self.detection)
