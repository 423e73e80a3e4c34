"""The neighbours' term in the first fit and in the sampler's coordinates.

Its effects φ have the sparse precision P = W + Q / λ², where W is the data's information, Q the
graph's structure and λ the term's scale. Factorised as L D L', P makes the combinations L'φ
independent. They are local contrasts at every distance, and so stay nearly independent at other
scales: each is measured from its own approximate conditional posterior. As elsewhere the change of
variables is exact, and costs one sparse triangular solve.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from shoal.arrays import Array
from shoal.inference.matrices import matrix_inputs, solved, times
from shoal.models.graph import Graph, factorised

_PROBES, _FINE_PROBES = 48, 256
"""The diagonals of inverses are estimated from this many vectors, in the first fit and for the
sampler. With no more places than that they are exact."""
_RIDGE = 1e-6
"""As a share of the prior's precision. It keeps P invertible where a component has no data."""
_STEP = 0.05
"""How the contrasts' means drift with a variance v is measured at this (v − v₀) / (v + v₀)."""


class SpatialStage:
    """The term's step in an elimination, once the finer terms are integrated out."""

    def __init__(
        self, place: slice, information: Array, coupling: Any, graph: Graph, prior: float
    ) -> None:
        self.place, self.coupling, self.graph, self.prior = place, coupling, graph, prior
        self.information = information + _RIDGE * prior
        self.factors = factorised(sparse.diags_array(self.information) + prior * graph.structure)
        level = self.factors.solve(np.ones(graph.size))
        self.lift = sparse.csr_array((graph.members * level).T / (graph.members @ level))
        """Places by components: the likeliest way to raise each component's sum by 1."""

    def solve(self, score: Any) -> Array:
        """P⁻¹ times a score, given that each component sums to zero (Rue and Held 2005, 2.3.3)."""
        free = self.factors.solve(score.toarray() if sparse.issparse(score) else score)
        return free - self.lift @ (self.graph.members @ free)

    @cached_property
    def variances(self) -> Array:
        """Of each effect, given the coefficients before it (Bekas, Kokiopoulou and Saad 2007)."""
        probes = _probes(self.graph.size, _PROBES)
        return (probes * self.solve(probes)).sum(axis=1).clip(0, 1 / self.information)


def _probes(size: int, most: int) -> Array:
    """Columns whose outer products sum to the identity, but for noise off the diagonal."""
    rng, probes = np.random.default_rng(0), np.zeros((size, min(size, most)))
    probes[np.arange(size), rng.permutation(size) % most] = rng.choice([-1, 1], size)
    return probes


def spatial_inputs(
    stage: SpatialStage, score: Array, before: Array, own_scale: float
) -> dict[str, ArrayLike]:
    """The data of `spatial_effects`, given the first fit's coefficients `before` the term, and the
    scale at which it integrated the places' own effects out."""
    from scipy.sparse.linalg import spsolve_triangular

    graph, factors = stage.graph, stage.factors
    order, lower = np.argsort(factors.perm_c), sparse.csr_array(factors.L)

    def contrasts(values: Array) -> Array:
        """L⁻¹ times some columns, from the widest contrast to the most local."""
        return spsolve_triangular(lower, values[order], unit_diagonal=True)[::-1]

    def diagonal(root: sparse.sparray) -> Array:
        return (contrasts(root.T @ _probes(root.shape[0], _FINE_PROBES)) ** 2).sum(axis=1)

    # The data's information is 1 / (1/W + κ²) at a scale κ of the places' own effects.
    undiluted = stage.information / (1 - stage.information * own_scale**2).clip(min=1e-9)
    now, most = (diagonal(sparse.diags_array(w**0.5)) for w in (stage.information, undiluted))
    pooling = diagonal(graph.differences)
    exact = factors.U.diagonal()[::-1] / (now + stage.prior * pooling)
    now, most, pooling = now * exact, most * exact, pooling * exact
    dilution = (1 / now - 1 / most).clip(min=0) / own_scale**2
    residual, variances = score - stage.coupling @ before, np.array([own_scale**2, 1 / stage.prior])

    def target(own: float, spatial: float) -> Array:
        """What each contrast must be shrunk from to give its exact mean at these variances."""
        weight = 1 / (1 / undiluted + own)
        precision = sparse.diags_array(weight) + graph.structure / spatial
        mean = factorised(precision).solve(residual * weight / stage.information)
        return (lower.T @ mean[order])[::-1] * (1 + pooling / spatial * (1 / most + dilution * own))

    stretched = variances * (1 + np.eye(2) * 2 * _STEP / (1 - _STEP))
    drifts = [(target(*both) - target(*variances)) / _STEP for both in stretched]
    backwards = sparse.csr_array(sparse.triu(lower.T, 1))[::-1, ::-1]
    matrices = {
        "spatial_factor": backwards,
        "spatial_coupling": contrasts(stage.coupling.toarray()) / now[:, None],
        "spatial_sums": graph.members[:, order[::-1]] * contrasts(np.ones(graph.size)),
        "spatial_members": graph.members,
        "spatial_lift": stage.lift,
        "spatial_differences": graph.differences,
    }
    data: dict[str, ArrayLike] = {
        "spatial_position": graph.size - 1 - factors.perm_c.astype(np.int64),
        "spatial_target": contrasts(score) / now,
        "spatial_noise": 1 / most,
        "spatial_dilution": dilution,
        "spatial_variances": variances,
        "spatial_own_drift": drifts[0],
        "spatial_drift": drifts[1],
        "spatial_pooling": pooling,
        "spatial_weights": contrasts(np.ones(graph.size)),
        "spatial_rank": float(graph.rank),
    }
    for name, matrix in matrices.items():
        data |= matrix_inputs(name, matrix)
    return data


def spatial_effects(data: Any, before: Any, own_scale: Any, scale: Any) -> Any:
    """The effects, from standard variables and the coefficients `before` them; and their prior."""
    import pymc as pm
    import pytensor.tensor as pt

    z = pm.Flat("spatial_z", shape=data.spatial_position.shape)
    information = 1 / (data.spatial_noise + data.spatial_dilution * own_scale**2)
    variance = 1 / (information + data.spatial_pooling * scale**-2)
    target = data.spatial_target - times(data, "spatial_coupling", before)
    for at, (now, drift) in enumerate(
        [(own_scale**2, data.spatial_own_drift), (scale**2, data.spatial_drift)]
    ):
        target += drift * ((now - data.spatial_variances[at]) / (now + data.spatial_variances[at]))
    noise = z * pt.sqrt(variance)
    free = solved(data, "spatial_factor", information * variance * target + noise)
    free = free[data.spatial_position]
    effects = free - times(data, "spatial_lift", times(data, "spatial_members", free))
    # Centring discards each component's sum. Any distribution will do for that, and this one
    # leaves z standard.
    spread = times(data, "spatial_sums", data.spatial_weights * variance)
    sums = (times(data, "spatial_sums", noise) ** 2 / spread + pt.log(spread)).sum()
    squares = (times(data, "spatial_differences", effects) ** 2).sum() / scale**2
    jacobian = pt.log(variance).sum()
    pm.Potential("spatial", (jacobian - sums - squares) / 2 - data.spatial_rank * pt.log(scale))
    return effects
