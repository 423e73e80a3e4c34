"""Fibre types simulated from the two-level spatial probit."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from analyses.fibres.section import Section
from shoal.arrays import Array


@dataclass(frozen=True)
class Truth:
    """The parameters, named as in the model. Pairs are for the intercept, then the slope."""

    level: tuple[float, float] = (-0.2, 0.35)
    trend: tuple[float, float] = (0.3, 0.15)
    spread: tuple[float, float] = (0.35, 0.2)
    fascicle_rho: float = 0.9
    fibre_rho: float = 0.8
    share: float = 0.3


def car_covariance(neighbours: Array, rho: float) -> Array:
    """(D − ρW)⁻¹, given that the field's mean, weighted by neighbours, is zero."""
    degree = np.maximum(neighbours.sum(axis=1), 1)
    free = np.linalg.inv(np.diag(degree) - rho * neighbours)
    return free - np.outer(free @ degree, free @ degree) / (degree @ free @ degree)


def simulate(section: Section, truth: Truth, rng: Generator) -> tuple[Array, Array]:
    """Whether each fibre is slow-twitch, and the fascicles' intercepts and slopes (2 rows)."""
    count = len(section.fascicle_depth)
    between = car_covariance(section.fascicle_neighbours(), truth.fascicle_rho)
    # A trace of independent noise lets the singular covariance be factorised.
    between = between / np.diag(between).mean() + 1e-10 * np.eye(count)
    fields = np.linalg.cholesky(between) @ rng.normal(size=(count, 2))
    beta = (truth.level + np.outer(section.fascicle_depth, truth.trend) + fields * truth.spread).T

    within = [car_covariance(section.fibre_neighbours(f), truth.fibre_rho) for f in range(count)]
    error = np.empty(len(section.fascicle))
    average = sum(np.trace(block) for block in within) / len(error)
    for f, block in enumerate(within):
        covariance = truth.share * block / average + (1 - truth.share) * np.eye(len(block))
        error[section.members(f)] = np.linalg.cholesky(covariance) @ rng.normal(size=len(block))
    intercept, slope = beta[:, section.fascicle]
    return intercept + slope * section.fibre_depth + error > 0, beta
