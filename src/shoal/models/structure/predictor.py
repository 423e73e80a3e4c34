"""A regression as the sampler sees it."""

from typing import Any

from shoal.inference.elementary import log1p
from shoal.inference.joining import joined
from shoal.inference.matrices import times
from shoal.models.priors import Forms, Hyperpriors
from shoal.models.structure.coordinates import coefficients_of
from shoal.models.structure.design import shortfall
from shoal.models.structure.spreads import group_spreads
from shoal.models.terms.place import place_scales
from shoal.models.terms.term import PLACE, POOLED


def regression(data: Any, forms: Forms, likelihood: Any, link: str, stages: int) -> None:
    """The terms' populations, the cells' predictors and the likelihood."""
    import pymc as pm
    import pytensor.tensor as pt
    from pytensor.gradient import disconnected_grad

    priors = Hyperpriors(data, forms)
    scales = joined(*(priors.declare(n, getattr(data, f"{n}_terms").shape) for n in POOLED))
    if places := PLACE in priors:
        both = place_scales(priors.declare(PLACE), priors.declare("spatial_share"))
        scales = joined(scales, pt.stack(both))
    coefficients = pm.Deterministic("location", coefficients_of(data, scales, stages, places))
    fixed = coefficients[data.fixed]
    priors.impose("mean", fixed[0])
    priors.impose("slope", fixed[1 : 1 + data.slope_terms.shape[0]])
    priors.impose("lean", fixed[1 + data.slope_terms.shape[0] :])

    # Only the parts of the density that vary by level are computed once for each level.
    standard = times(data, "pooled", coefficients) * times(data, "pooled_terms", 1 / scales)
    population = -(data.levels * pt.log(scales)).sum()
    if "tails" in priors:
        tails = priors.declare("tails")
        df = data.fixed_tails + times(data, "learned_tails", tails[None])
        constant = pt.gammaln((tails + 1) / 2) - pt.gammaln(tails / 2) - pt.log(tails) / 2
        population += data.n_learned * constant - (df + 1) @ log1p(standard**2 / df) / 2
    else:
        population -= standard @ standard / 2
    if places:
        own, scale = coefficients[data.place_columns], scales[-2]
        population -= (own**2).sum() / scale**2 / 2 + own.shape[0] * pt.log(scale)
    pm.Potential("population", population)

    levelled = times(data, "levelling", shortfall(times(data, "rises", coefficients), data.unit))
    values = times(data, "basis", coefficients) + levelled
    eta = times(data, "design", values) + data.offset
    sigma = group_spreads(data, priors)[data.cell_group] if "spread" in priors else None
    likelihood.observe(data, eta, sigma, link, priors)
    moved = values - data.expanded_at
    # What is quadratic: the likelihood within blocks, and the groups' own priors.
    # The matrix is symmetric, so one product gives both the quadratic and its gradient.
    pull = times(data, "within", fixed_moved := disconnected_grad(moved))
    pm.Potential("within_blocks", moved @ (data.slope_within - pull) + fixed_moved @ pull / 2)
