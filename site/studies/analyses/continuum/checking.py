"""Predictive checks of an N-mixture model, with and without its latent abundances."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from analyses.abundance.latent import Posterior
from analyses.abundance.survey import Survey
from shoal.arrays import Array


def statistics(survey: Survey, counts: Array) -> dict[str, Array]:
    """Features of a survey, for each row of counts."""
    totals = survey.by_site(counts)
    visits = np.bincount(survey.site)
    within = counts - (totals / visits)[:, survey.site]
    return {
        "Sites with none seen": (totals == 0).sum(axis=1),
        "SD between sites": (totals / visits).std(axis=1),
        "SD within sites": np.sqrt((within**2).sum(axis=1) / (visits - 1).sum()),
    }


def replicates(posterior: Posterior, rng: Generator) -> pd.DataFrame:
    """Each statistic in replicated surveys, beside its observed value.

    A conditional replicate keeps each site's fitted abundance; a marginal one draws it afresh.
    """
    survey = posterior.survey
    observed = statistics(survey, survey.count[None])
    kinds = {"Conditional": posterior.abundance(rng), "Marginal": posterior.fresh_abundance(rng)}
    return pd.concat(
        pd.DataFrame({"kind": kind, "statistic": name, "value": v, "observed": observed[name][0]})
        for kind, abundance in kinds.items()
        for name, v in statistics(survey, posterior.counts(abundance, rng)).items()
    )


def tail_areas(replicated: pd.DataFrame) -> pd.DataFrame:
    """Two-sided predictive p-values by statistic and kind, counting half of any ties."""
    above = (np.sign(replicated["value"] - replicated["observed"]) + 1) / 2
    keys = [replicated["statistic"], replicated["kind"]]
    share = pd.Series(above).groupby(keys, sort=False).mean()
    return (1 - (2 * share - 1).abs()).unstack(sort=False)


def passing_through(
    sites: int, mean: float, resident: float, detection: float, rng: Generator
) -> tuple[Array, Array]:
    """Counts on two visits, and the animals present, where only a share of them stay put.

    The counts have exactly the distribution of an N-mixture with abundance mean / resident.
    """
    stay = rng.poisson(mean * resident, (sites, 1))
    present = stay + rng.poisson(mean * (1 - resident), (sites, 2))
    return rng.binomial(present, detection), present
