"""How the mallards' abundance depends on what is assumed."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from analyses.abundance import single
from analyses.abundance.latent import Posterior
from analyses.abundance.model import MIXINGS, Assumptions, definition, maximum_likelihood
from analyses.abundance.survey import Survey, mallard_survey
from analyses.fitting import Convergence, Fits, summarise
from shoal.arrays import Array
from shoal.spec import Sampler

PRIORS = {"Vague": (0.0, 1.5)} | {f"Near {p:.0%}": (logit(p), 0.3) for p in (0.7, 0.3, 0.1)}
"""The centre and SD of the logit of detection on an average date."""
SITE = (50, 0.3, 5)
"""The simulated single site: its animals, the chance of seeing each, and its visits."""


@dataclass(frozen=True)
class Abundance:
    """What the page shows."""

    survey: Survey
    single: Array
    """Maximum-likelihood estimates of N from repeated surveys of one simulated site."""
    coefficients: Array
    """The Poisson model's maximum-likelihood estimates, then its negative log-likelihood."""
    fits: pd.DataFrame
    """Total abundance and measures of fit, by mixing distribution and prior."""
    convergence: list[Convergence]


def run(rows: pd.DataFrame, surveys: int = 1000, draws: int = 750, seed: int = 1) -> Abundance:
    """`rows` are the mallard counts."""
    rng, survey = np.random.default_rng(seed), mallard_survey(rows)
    animals, chance, visits = SITE
    alone = np.array([single.estimate(y) for y in rng.binomial(animals, chance, (surveys, visits))])
    best, loss = maximum_likelihood(survey, "Poisson")

    fits, table = Fits(Sampler(draws=draws), seed), []
    for mixing, (prior, drawn) in product(MIXINGS, PRIORS.items()):
        model = definition(survey, Assumptions(mixing, *drawn))
        posterior = Posterior(survey, fits.fit(f"{mixing}; {prior.lower()}", model))
        expected = posterior.expected_counts.mean(axis=0)
        total = summarise(posterior.abundance(rng).sum(axis=1))
        table.append(
            total.assign(
                mixing=mixing,
                prior=prior,
                detection=expit(posterior.draws["detection"][:, 0]).mean(),
                counted=expected.sum(),
                rmse=np.sqrt(np.mean((survey.count - expected) ** 2)),
                log_likelihood=posterior.draws["log_likelihood"].sum(axis=1).mean(),
            )
        )
    coefficients = np.r_[best["abundance"], best["detection"], loss]
    return Abundance(survey, alone, coefficients, pd.concat(table, ignore_index=True), fits.log)
