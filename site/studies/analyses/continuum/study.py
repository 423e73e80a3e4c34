"""Place the studies' models on a continuum, and check the one at its far end."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from analyses.abundance import model as abundance
from analyses.abundance.latent import Posterior
from analyses.abundance.survey import Survey, mallard_survey, plain_survey
from analyses.batting.stein import standard_error
from analyses.continuum.checking import passing_through, replicates
from analyses.continuum.sensitivity import Case, sensitivity
from analyses.fibres import model as fibres
from analyses.fibres.study import muscle
from analyses.fitting import Convergence, Fits, against
from analyses.linkage import model as linkage
from analyses.linkage.study import cross
from analyses.marginal.model import known_program, learned_program
from shoal.spec import Sampler

RESIDENT = 0.5
"""In the simulated survey, the share of the animals that are there on both visits."""


@dataclass(frozen=True)
class Continuum:
    """What the page shows."""

    sensitivities: pd.DataFrame
    mallard: pd.DataFrame
    """Replicates of the mallard survey under the Poisson model."""
    transient: pd.DataFrame
    """Replicates of the simulated survey, in which animals come and go."""
    per_site: pd.DataFrame
    """Its estimated and true abundance per site."""
    convergence: list[Convergence]


def cases(fish: pd.DataFrame, batting: pd.DataFrame, survey: Survey, rng: Generator) -> list[Case]:
    """The five models, each on the data of its own page."""
    fish = fish[fish["Weight"] > 0]
    averages, se = batting["hits"] / batting["at_bats"], standard_error(batting)
    (section, slow, _), (family, _, _) = muscle(), cross()
    return [
        Case(
            "Fish",
            "Mean log weight of a species",
            lambda held: learned_program(fish["Weight"].apply(np.log), fish["Species"], held),
            lambda d: d["kappa_mean"],
            lambda d: d["mu"],
        ),
        Case(
            "Batting",
            "A player's average",
            lambda held: known_program(averages, se, held=held),
            lambda d: d["kappa_mean"],
            lambda d: d["mu"],
        ),
        Case(
            "Muscle fibres",
            "A fascicle's intercept",
            lambda held: fibres.definition(section, slow, (held, 0.0)),
            lambda d: d["spread"][:, 0],
            lambda d: d["beta"][:, 0],
            longer=2,
        ),
        Case(
            "Genetic map",
            "Distance between markers",
            lambda held: linkage.definition(family, held=held),
            lambda d: d["spread"][:, 0],
            lambda d: d["distance"],
        ),
        Case(
            "Mallards",
            "Birds at a site",
            lambda held: abundance.definition(
                survey, abundance.Assumptions("Negative binomial", held=held)
            ),
            lambda d: d["spread"],
            lambda d: Posterior(survey, d).abundance(rng),
        ),
    ]


def run(
    fish: pd.DataFrame,
    batting: pd.DataFrame,
    mallard: pd.DataFrame,
    draws: int = 1000,
    seed: int = 1,
) -> Continuum:
    """The study, from the three shipped tables."""
    rng, survey = np.random.default_rng(seed), mallard_survey(mallard)
    fits = Fits(Sampler(draws=draws, target_accept=0.9), seed)
    rows = [(c.name, c.quantity, *sensitivity(c, fits)) for c in cases(fish, batting, survey, rng)]

    def poisson(name: str, counts: Survey) -> Posterior:
        return Posterior(
            counts, fits.fit(name, abundance.definition(counts, abundance.Assumptions()))
        )

    counts, present = passing_through(400, 4, RESIDENT, 0.8, rng)
    transient = poisson("Animals passing through", plain_survey(counts))
    return Continuum(
        pd.DataFrame(rows, columns=["model", "quantity", "each", "total"]),
        replicates(poisson("Mallards, Poisson", survey), rng),
        replicates(transient, rng),
        against(transient.abundance(rng).mean(axis=1), present.mean()),
        fits.log,
    )
