"""The geometry of a muscle's cross-section."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.cluster.vq import kmeans2
from scipy.spatial import KDTree

from shoal.arrays import Array


@dataclass(frozen=True)
class Section:
    """Fibres in fascicles. Distances are standardised, and grow inward from an edge."""

    position: Array
    fascicle: Array
    """Each fibre's fascicle, numbered from 0."""
    fibre_depth: Array
    """Each fibre's distance from the edge of its fascicle."""
    fascicle_depth: Array
    """Each fascicle's distance from the edge of the muscle."""
    touching: Array
    """Pairs of fibres that touch, whether or not they share a fascicle."""

    def members(self, fascicle: int) -> Array:
        """The fibres of one fascicle."""
        return np.flatnonzero(self.fascicle == fascicle)

    def fibre_neighbours(self, fascicle: int) -> Array:
        """The adjacency matrix of one fascicle's fibres."""
        inside = self.touching[(self.fascicle[self.touching] == fascicle).all(axis=1)]
        members = self.members(fascicle)
        return _adjacency(np.searchsorted(members, inside), len(members))

    def fascicle_neighbours(self) -> Array:
        """The adjacency matrix of the fascicles."""
        return _adjacency(self.fascicle[self.touching], len(self.fascicle_depth))


def round_section(fascicles: int, fibres_each: int, rng: Generator) -> Section:
    """A round muscle of closely packed fibres, cut into compact fascicles of similar size."""
    radius = np.sqrt(fascicles * fibres_each * np.sqrt(3) / (2 * np.pi))
    row, column = np.indices((2 * int(2 * radius),) * 2).reshape(2, -1) - int(2 * radius)
    lattice = np.column_stack([column + row % 2 / 2, row * np.sqrt(3) / 2])
    lattice = lattice[np.hypot(*lattice.T) < radius]
    position = lattice + rng.normal(0, 0.07, lattice.shape)
    centres, fascicle = kmeans2(position, fascicles, iter=30, minit="++", rng=rng)

    # A fascicle ends halfway to the next centre, or where the muscle does.
    squared = ((position[:, None] - centres) ** 2).sum(axis=2)
    apart = np.linalg.norm(centres[fascicle][:, None] - centres, axis=2)
    beyond = squared - squared.min(axis=1, keepdims=True)
    to_border = np.divide(beyond, 2 * apart, out=np.full_like(apart, np.inf), where=apart > 0)
    depth = np.minimum(to_border.min(axis=1), radius - np.hypot(*position.T))
    return Section(
        position,
        fascicle,
        _standardised(depth),
        _standardised(radius - np.hypot(*centres.T)),
        KDTree(lattice).query_pairs(1.1, output_type="ndarray"),
    )


def _adjacency(pairs: Array, size: int) -> Array:
    matrix = np.zeros((size, size))
    matrix[pairs[:, 0], pairs[:, 1]] = matrix[pairs[:, 1], pairs[:, 0]] = 1
    np.fill_diagonal(matrix, 0)
    return matrix


def _standardised(values: Array) -> Array:
    return (values - values.mean()) / values.std()
