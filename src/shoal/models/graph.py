"""Which places are neighbours, and the intrinsic autoregression that this defines."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from shoal.arrays import Array

_MEASURED = 2_000
"""A component's scale is a mean over its places, or over about this many of them."""
_CHUNK = 500
"""Columns solved at once, which bounds the memory used."""


@dataclass(frozen=True, eq=False)
class Graph:
    """Places are numbered from 0. An island is a place with no neighbour."""

    size: int
    edges: Array
    """Each pair of neighbours once, as pairs by 2."""

    @classmethod
    def of(cls, size: int, pairs: Array) -> "Graph":
        """From pairs in any order. Repeats, and places paired with themselves, are dropped."""
        pairs = np.sort(np.asarray(pairs, np.int64).reshape(-1, 2), axis=1)
        return cls(size, np.unique(pairs[pairs[:, 0] < pairs[:, 1]], axis=0))

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """Places by places: 1 between neighbours."""
        one_way = sparse.csr_array((np.ones(len(self.edges)), self.edges.T), (self.size,) * 2)
        return one_way + one_way.T

    @cached_property
    def component(self) -> Array:
        """For each place, the number of the connected set that it lies in."""
        from scipy.sparse.csgraph import connected_components

        return connected_components(self.adjacency)[1]

    @cached_property
    def island(self) -> Array:
        """Whether each place has no neighbour."""
        return np.bincount(self.component)[self.component] == 1

    @cached_property
    def members(self) -> sparse.csr_array:
        """Components by places, leaving out the islands."""
        joined = np.flatnonzero(~self.island)
        found, number = np.unique(self.component[joined], return_inverse=True)
        return sparse.csr_array((np.ones(len(joined)), (number, joined)), (len(found), self.size))

    @cached_property
    def differences(self) -> sparse.csr_array:
        """The matrix D for which spatial effects φ have the density exp(−|Dφ|² / 2).

        It has a row for each pair of neighbours, and one for each island, whose effect is standard
        normal. Each component is scaled so that the geometric mean of its effects' variances is 1
        (Sørbye and Rue 2014; Freni-Sterrantino, Ventrucci and Rue 2018).
        """
        unit, component = self._unit_differences, self.component
        measured = np.arange(self.size) % -(-self.size // _MEASURED) == 0
        measured |= np.bincount(component)[component] <= _MEASURED // 10
        at, solve = np.flatnonzero(measured), self._solver(unit)
        every, variances = sparse.eye_array(self.size, format="csc"), []
        for some in np.array_split(at, 1 + len(at) // _CHUNK):
            columns = solve(self.centred(every[:, some].toarray()))
            variances.append(columns[some, np.arange(len(some))])
        logs = np.bincount(component[at], np.log(np.concatenate(variances)))
        scale = np.exp(logs / np.bincount(component[at]))
        return sparse.csr_array(unit * np.sqrt(scale)[component])

    @cached_property
    def structure(self) -> sparse.csr_array:
        """The effects' precision, D'D."""
        return sparse.csr_array(self.differences.T @ self.differences)

    @property
    def rank(self) -> int:
        """The number of effects that are free, since those of a component sum to zero."""
        return self.size - self.members.shape[0]

    def centred(self, values: Array) -> Array:
        """Places by columns, less each component's mean."""
        members = self.members
        return values - members.T @ (members @ values / members.sum(axis=1)[:, None])

    def draw(self, rng: np.random.Generator, n: int) -> Array:
        """Independent sets of effects, as draws by places."""
        solve, differences = self._solver(self.differences), self.differences
        sizes = np.diff([*range(0, n, _CHUNK), n])
        noises = (rng.standard_normal((differences.shape[0], size)) for size in sizes)
        return np.vstack([solve(differences.T @ noise).T for noise in noises])

    @property
    def _unit_differences(self) -> sparse.csr_array:
        every = sparse.eye_array(self.size, format="csr")
        between = every[self.edges[:, 0]] - every[self.edges[:, 1]]
        return sparse.csr_array(sparse.vstack([between, every[np.flatnonzero(self.island)]]))

    def _solver(self, differences: sparse.csr_array) -> Any:
        """Multiplies centred columns by the pseudo-inverse of D'D. Holding one place of each
        component makes the matrix invertible, and changes the solution only by a constant."""
        held = np.zeros(self.size)
        held[self.members.indices[self.members.indptr[:-1]]] = 1
        factors = factorised(differences.T @ differences + sparse.diags_array(held))
        return lambda values: self.centred(factors.solve(values))


def factorised(matrix: sparse.sparray) -> Any:
    """A positive definite matrix as L · U, with U = diagonal · L', ordered to keep L sparse."""
    from scipy.sparse.linalg import splu

    options = {"SymmetricMode": True}
    return splu(sparse.csc_array(matrix), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)
