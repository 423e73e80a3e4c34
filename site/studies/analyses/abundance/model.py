"""The N-mixture model, with every site's abundance summed out exactly.

The usual sum over N must stop somewhere, and its limit matters just when detection is poor.
Here the sum is over M, the number of different animals ever seen, which lies between the
largest count and the total. M is a thinned N, so it has N's distribution with a smaller mean.
"""

from dataclasses import dataclass, replace
from functools import cache
from math import comb, lgamma, log, prod
from typing import Any

import numpy as np
from scipy import optimize

from analyses.abundance.survey import Survey
from shoal.arrays import Array
from shoal.inference.definition import ModelDefinition
from shoal.inference.sampling import Bound

MIXINGS = ("Poisson", "Zero-inflated Poisson", "Negative binomial")
_POISSON = 1e-9
"""A dispersion at which the negative binomial is the Poisson."""


@dataclass(frozen=True)
class Assumptions:
    """The distribution of abundance, and the normal prior on the logit of detection."""

    mixing: str = "Poisson"
    detection_centre: float = 0.0
    detection_sd: float = 1.5
    held: float = 0.0
    """Fixes the negative binomial's spread: the coefficient of variation of a site's mean."""


@cache
def log_histories(counts: tuple[int, ...], seen: int) -> float:
    """The log of the ways for `seen` animals, each seen at least once, to give these counts."""
    ways = (
        (-1) ** missed * comb(seen, missed) * prod(comb(seen - missed, y) for y in counts)
        for missed in range(seen - max(counts) + 1)
    )
    return log(sum(ways))


def n_mixture(data: Any) -> None:
    """Abundance is zero-inflated negative binomial; the data switch either feature off."""
    import pymc as pm
    import pytensor.tensor as pt

    abundance = pm.Normal("abundance", 0, 3, shape=(data.habitat.shape[1],))
    detection = pm.Normal("detection", data.centre, data.sd, shape=data.centre.shape)
    spread = pt.switch(data.held > 0, data.held, pm.HalfNormal("spread", 2))
    dispersion = pm.Deterministic("dispersion", data.dispersed * spread**2 + _POISSON)
    empty = pm.Deterministic("empty", data.inflated * pm.Uniform("inflation", 0, 1))

    log_mean, logit = data.habitat @ abundance, data.conditions @ detection
    zeros = pt.zeros_like(log_mean)
    log_missed = zeros[data.site].inc(-pt.softplus(logit))
    seen_mean = -pt.exp(log_mean) * pt.expm1(log_missed)
    log_damping = pt.log1p(dispersion * seen_mean)
    rising = pt.cumsum(pt.log1p(data.previous * dispersion))
    each = log_mean + log_missed - log_damping
    terms = data.constant + rising[data.seen] + data.seen * each[data.owner]
    # Measured from each site's middle term, the exponentials stay in range.
    middle = terms[data.middle]
    occupied = (
        middle
        + pt.log(zeros[data.owner].inc(pt.exp(terms - middle[data.owner])))
        + zeros[data.site].inc(data.count * logit)
        - log_damping / dispersion
        + pt.log1p(-empty)
    )
    # Multiplied by the flag, so that the branch not taken cannot underflow and spoil a gradient.
    blank = pt.log(empty + pt.exp(occupied * data.blank))
    site = pm.Deterministic("log_likelihood", pt.switch(data.blank, blank, occupied))
    pm.Potential("counts", data.weight * site)


def definition(survey: Survey, assumptions: Assumptions) -> ModelDefinition:
    """The model of one survey."""
    sites = [tuple(survey.count[survey.site == i].tolist()) for i in range(survey.sites)]
    terms = [(i, m) for i, y in enumerate(sites) for m in range(max(y), sum(y) + 1)]
    owner, seen = np.array(terms).T
    sizes, slopes = np.bincount(owner), survey.conditions.shape[1] - 1
    centre = np.r_[assumptions.detection_centre, np.zeros(slopes)]
    data: dict[str, Any] = {
        **vars(survey),
        "owner": owner,
        "seen": seen,
        "constant": np.array([log_histories(sites[i], m) - lgamma(m + 1) for i, m in terms]),
        "middle": sizes.cumsum() - (sizes + 1) // 2,
        "previous": np.maximum(np.arange(seen.max() + 1.0) - 1, 0),
        "blank": np.array([int(not any(y)) for y in sites]),
        "centre": centre,
        "sd": np.r_[assumptions.detection_sd, np.full(slopes, 1.5)],
        "inflated": float(MIXINGS.index(assumptions.mixing) == 1),
        "dispersed": float(MIXINGS.index(assumptions.mixing) == 2),
        "held": assumptions.held,
        "weight": 1.0,
    }
    level = np.log(survey.count.mean() * (1 + np.exp(-centre[0])))
    start: dict[str, Any] = {
        "abundance": (np.r_[level, np.zeros(survey.habitat.shape[1] - 1)], 0.3),
        "detection": (centre, min(0.3, assumptions.detection_sd)),
        "spread": (0.0, 0.3),
        "inflation": (0.0, 0.5),
    }
    return ModelDefinition(n_mixture, data, start)


def maximum_likelihood(survey: Survey, mixing: str) -> tuple[dict[str, Array], float]:
    """The estimates, on their unconstrained scales, and the negative log-likelihood there."""
    model = definition(survey, Assumptions(mixing))
    posterior, prior = Bound(model), Bound(replace(model, data=model.data | {"weight": 0.0}))

    def loss(position: Array) -> tuple[float, Array]:
        (both, gradient), (alone, own) = posterior.logp(position), prior.logp(position)
        return alone - both, own - gradient

    best = optimize.minimize(loss, np.zeros(posterior.size), jac=True, options={"gtol": 1e-6})
    start = sorted(model.start.items())
    steps = np.split(best.x, np.cumsum([np.size(centre) for _, (centre, _) in start])[:-1])
    pairs = zip(start, steps, strict=True)
    return {name: centre + scale * step for (name, (centre, scale)), step in pairs}, float(best.fun)
