"""A probit for fibre type, with conditional autoregressive (CAR) errors at two levels."""

from typing import Any

import numpy as np
from scipy.stats import norm

from analyses.fibres.section import Section
from shoal.arrays import Array
from shoal.inference.definition import ModelDefinition


def car_basis(neighbours: Array) -> tuple[Array, Array]:
    """B and λ such that the field's covariance is B diag(1 / (1 − ρλ)) Bᵀ, whatever ρ is.

    The sampler then moves independent standard normals, and never factorises a matrix.
    The constant vector is left out, because an intercept already does its work.
    """
    root = np.sqrt(np.maximum(neighbours.sum(axis=1), 1))
    constant = root / np.linalg.norm(root)
    # Eigenvalues lie within ±1, so moving the constant's from 1 to −2 puts it first.
    shifted = neighbours / np.outer(root, root) - 3 * np.outer(constant, constant)
    eigenvalues, vectors = np.linalg.eigh(shifted)
    eigenvalues[0], vectors[:, 0] = 0, 0
    return vectors / root[:, None], eigenvalues


def _amplitudes(rho: Any, eigenvalues: Any, weights: Any) -> Any:
    """The SD of each basis vector, scaled so that the field's variance averages one."""
    variance = 1 / (1 - rho * eigenvalues)
    return (variance / (weights * variance).sum()) ** 0.5


def spatial_probit(data: Any) -> None:
    """The latent error has variance one, of which `share` is spatial."""
    import pymc as pm
    import pytensor.tensor as pt

    level, trend = pm.Normal("level", 0, 1, shape=2), pm.Normal("trend", 0, 1, shape=2)
    learned = pm.HalfNormal("spread", 0.5, shape=2)
    spread = pt.switch(data.held > 0, data.held, learned)
    rho = pm.Uniform("fascicle_rho", 0, 1)
    z = pm.Normal("fascicle_z", shape=(2 * data.fascicle_depth.shape[0],)).reshape((2, -1))
    fields = (z * _amplitudes(rho, data.fascicle_values, data.fascicle_weights)) @ data.basis.T
    line = level[:, None] + trend[:, None] * data.fascicle_depth
    beta = pm.Deterministic("beta", line + spread[:, None] * fields)

    share, rho = pm.Beta("share", 2, 6), pm.Uniform("fibre_rho", 0, 1)
    amplitudes = _amplitudes(rho, data.fibre_values, data.fibre_weights)
    # Each score is standard normal a priori, but the data place it differently at each `share`,
    # which could then move only as fast as all the scores follow. So the sampler moves each
    # score's distance from its posterior mean under the working values, in posterior SDs.
    signal = share * amplitudes**2 * data.fibre_weights * data.sign.shape[0]
    noise = data.working_variance - share
    sd = pt.sqrt(noise / (signal + noise))
    z = pt.sqrt(signal + 1e-12) / (signal + noise) * data.working_scores
    z = z + sd * pm.Flat("fibre_z", shape=data.sign.shape)
    pm.Potential("scores", pt.log(sd) - z**2 / 2)
    scores = z * amplitudes
    field = pt.matvec(data.blocks, scores[data.slots])[data.fascicle, data.place]
    mean = beta[0][data.fascicle] + beta[1][data.fascicle] * data.fibre_depth
    score = data.sign * (mean + pt.sqrt(share) * field) / pt.sqrt(1 - share)
    pm.Potential("types", pt.log(pt.erfc(-score / np.sqrt(2)) / 2))


def _working_values(section: Section, slow: Array) -> tuple[Array, float]:
    """Residuals on the latent scale from a rough fit, and their variance, as in Fisher scoring.

    They only guide the sampler: the posterior is the same whatever they are.
    """
    design = np.column_stack(
        [np.eye(len(section.fascicle_depth))[section.fascicle], section.fibre_depth]
    )
    chance = np.clip(design @ np.linalg.lstsq(design, slow.astype(float))[0], 0.05, 0.95)
    density, variance = norm.pdf(norm.ppf(chance)), chance * (1 - chance)
    information = float(np.mean(density**2 / variance))
    return (slow - chance) * density / variance / information, 1 / information


def definition(
    section: Section, slow: Array, held: tuple[float, float] = (0.0, 0.0)
) -> ModelDefinition:
    """The model of one section. `held` fixes the spreads of the intercepts and the slopes."""
    fascicles, fibres = len(section.fascicle_depth), len(slow)
    largest = np.bincount(section.fascicle).max()
    blocks = np.zeros((fascicles, largest, largest))
    slots, place = np.zeros((fascicles, largest), int), np.empty(fibres, int)
    values, weights = np.empty(fibres), np.empty(fibres)
    working, working_variance = _working_values(section, slow)
    scores = np.empty(fibres)
    for f in range(fascicles):
        members = section.members(f)
        size = len(members)
        blocks[f, :size, :size], values[members] = car_basis(section.fibre_neighbours(f))
        weights[members] = (blocks[f, :size, :size] ** 2).sum(axis=0) / fibres
        scores[members] = working[members] @ blocks[f, :size, :size]
        slots[f, :size], place[members] = members, np.arange(size)
    basis, fascicle_values = car_basis(section.fascicle_neighbours())
    data: dict[str, Any] = {
        "sign": np.where(slow, 1.0, -1.0),
        "fascicle": section.fascicle,
        "fibre_depth": section.fibre_depth,
        "fascicle_depth": section.fascicle_depth,
        "blocks": blocks,
        "slots": slots,
        "place": place,
        "fibre_values": values,
        "fibre_weights": weights,
        "working_scores": scores / np.sqrt(np.maximum(weights * fibres, 1e-12)),
        "working_variance": working_variance,
        "basis": basis,
        "fascicle_values": fascicle_values,
        "fascicle_weights": (basis**2).mean(axis=0),
        "held": np.array(held, float),
    }
    start: dict[str, Any] = {
        "level": (np.zeros(2), 0.1),
        "trend": (np.zeros(2), 0.1),
        "spread": (np.full(2, -1.3), 0.3),
        "fascicle_rho": (0.5, 1.0),
        "fibre_rho": (0.5, 1.0),
        "share": (-1.0, 0.5),
        "fascicle_z": (np.zeros(2 * fascicles), 1.0),
        "fibre_z": (np.zeros(fibres), 1.0),
    }
    return ModelDefinition(spatial_probit, data, start)
