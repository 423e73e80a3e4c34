"""Recombination fractions and error rates, each from a population across the markers."""

from typing import Any

import numpy as np

from analyses.linkage.family import Family
from shoal.inference.definition import ModelDefinition

CENTRE, VAGUE = -4.0, 3.0
"""On the link scales: the prior of each population's centre, and of every unpooled value."""


def genetic_map(data: Any) -> None:
    """cloglog(2r) and logit(e) are normal across markers. Without pooling, both are vague."""
    import pymc as pm
    import pytensor.tensor as pt

    from analyses.linkage.reads import ReadLikelihood

    markers = data.dosage.shape[0]
    centre = pt.switch(data.pooled, pm.Normal("centre", CENTRE, VAGUE, shape=2), CENTRE)
    learned = pm.HalfStudentT("spread", nu=3, sigma=1, shape=2)
    spread = pt.switch(data.held > 0, data.held, learned)
    rate = pt.exp(centre[0] + spread[0] * pm.Normal("fraction_z", shape=(markers - 1,)))
    odds = centre[1] + spread[1] * pm.Normal("error_z", shape=(markers,))
    # Haldane's distance, −50 ln(1 − 2r), is 50 times the exponential of cloglog(2r).
    pm.Deterministic("distance", 50 * rate)
    error = pm.Deterministic("error", pt.sigmoid(odds))
    reads = (data.reference, data.alternative, data.dosage)
    pm.Potential("reads", ReadLikelihood()(-pt.expm1(-rate) / 2, error, *reads)[0])


def definition(family: Family, pooled: bool = True, held: float = 0.0) -> ModelDefinition:
    """The map of one family. `held` fixes the spread of the recombination fractions."""
    markers = family.haplotypes.shape[1]
    data: dict[str, Any] = {
        "reference": family.reference.astype(float),
        "alternative": family.alternative.astype(float),
        "dosage": family.dosage,
        "pooled": int(pooled),
        "held": np.array([held, 0.0] if pooled else [VAGUE, VAGUE]),
    }
    start: dict[str, Any] = {
        "centre": (np.full(2, CENTRE), 0.3),
        "spread": (np.full(2, -0.3), 0.3),
        "fraction_z": (np.zeros(markers - 1), 0.5),
        "error_z": (np.zeros(markers), 0.5),
    }
    return ModelDefinition(genetic_map, data, start)
