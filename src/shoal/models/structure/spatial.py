"""The neighbours' term in the first fit and in the sampler's coordinates.

Its effects φ have the sparse precision P = W + Q / λ², where W is the data's information, Q the
graph's structure and λ the term's scale. Factorised as L D L', P makes the combinations L'φ
independent. They are local contrasts at every distance, and so stay nearly independent at other
scales: each is measured from its own approximate conditional posterior. As elsewhere the change of
variables is exact, and costs one sparse triangular solve. With few places, eigenvectors serve
better, since they stay independent at every scale.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse

from shoal.arrays import Array
from shoal.inference.matrices import matrix_inputs, solved, times, triangle_inputs
from shoal.models.graph import Graph, factorised

_PROBES, _FINE_PROBES = 48, 256
"""The diagonals of inverses are estimated from this many vectors, in the first fit and for the
sampler. With no more places than that they are exact."""
_RIDGE = 1e-6
"""As a share of the prior's precision. It keeps P invertible where a component has no data."""
_FEW = 400
"""Up to this many places, a dense matrix of eigenvectors is affordable."""
_STEP = 0.05
"""The step of the finite difference that measures how the contrasts' means change with a variance
v. It is in (v − v₀) / (v + v₀), where v₀ is the pilot's value."""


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


class _Local:
    """Contrasts from the sparse factor, from the widest to the most local.

    The effects are `shapes` · (1 + `factor`)⁻¹ · contrasts. `members` marks, for each component,
    the contrasts that can move its sum.
    """

    def __init__(self, stage: SpatialStage) -> None:
        factors = stage.factors
        self.order, self.lower = np.argsort(factors.perm_c), sparse.csr_array(factors.L)
        self.factor = sparse.csr_array(sparse.triu(self.lower.T, 1))[::-1, ::-1]
        self.shapes = sparse.eye_array(stage.graph.size, format="csr")[:, self.order[::-1]]
        self.members = stage.graph.members @ self.shapes
        self.precision, self.lift = factors.U.diagonal()[::-1], stage.lift

    def scores(self, values: Array) -> Array:
        """Scores of the effects, as scores of the contrasts."""
        from scipy.sparse.linalg import spsolve_triangular

        return spsolve_triangular(self.lower, values[self.order], unit_diagonal=True)[::-1]

    def information(self, root: sparse.sparray) -> Array:
        """Each contrast's own part of the precision root' · root."""
        return (self.scores(root.T @ _probes(root.shape[0], _FINE_PROBES)) ** 2).sum(axis=1)

    def mean(self, stage: SpatialStage, score: Array) -> Array:
        """The contrasts' posterior mean at some other scales."""
        return (self.lower.T @ stage.factors.solve(score)[self.order])[::-1]


class _Eigenvectors:
    """Contrasts for few places: the generalised eigenvectors of W and Q, and a constant for each
    component. It has the attributes and methods of `_Local`."""

    def __init__(self, stage: SpatialStage) -> None:
        graph = stage.graph
        free = linalg.null_space(graph.members.toarray())
        both = (free.T * stage.information) @ free, free.T @ (graph.structure @ free)
        vectors = free @ linalg.eigh(*both)[1]
        self.shapes = np.hstack([vectors, graph.members.T.toarray()])
        self.members = sparse.eye_array(graph.members.shape[0], graph.size, k=graph.rank)
        self.factor = sparse.csr_array((graph.size, graph.size))
        self.lift = graph.members.T / graph.members.sum(axis=1)
        pooling = self.information(graph.differences)
        self.precision = stage.information @ self.shapes**2 + stage.prior * pooling

    def scores(self, values: Array) -> Array:
        return self.shapes.T @ values

    def information(self, root: sparse.sparray) -> Array:
        return ((root @ self.shapes) ** 2).sum(axis=0)

    def mean(self, stage: SpatialStage, score: Array) -> Array:
        return np.linalg.solve(self.shapes, stage.solve(score))


def spatial_inputs(
    stage: SpatialStage, score: Array, before: Array, own_scale: float
) -> dict[str, ArrayLike]:
    """The data of `spatial_effects`, given the first fit's coefficients `before` the term, and the
    scale at which it integrated the places' own effects out."""
    graph = stage.graph
    contrasts = _Eigenvectors(stage) if graph.size <= _FEW else _Local(stage)
    # The data's information is 1 / (1/W + κ²) at a scale κ of the places' own effects.
    undiluted = stage.information / (1 - stage.information * own_scale**2).clip(min=1e-9)
    roots = [sparse.diags_array(weight**0.5) for weight in (stage.information, undiluted)]
    now, most, pooling = map(contrasts.information, (*roots, graph.differences))
    exact = contrasts.precision / (now + stage.prior * pooling)
    now, most, pooling = now * exact, most * exact, pooling * exact
    dilution = (1 / now - 1 / most).clip(min=0) / own_scale**2
    residual, variances = score - stage.coupling @ before, np.array([own_scale**2, 1 / stage.prior])

    def target(own: float, spatial: float) -> Array:
        """What each contrast must be shrunk from to give its exact mean at these variances."""
        weight = 1 / (1 / undiluted + own)
        other = SpatialStage(stage.place, weight, None, graph, 1 / spatial)
        mean = contrasts.mean(other, residual * weight / stage.information)
        return mean * (1 + pooling / spatial * (1 / most + dilution * own))

    usual, stretched = target(*variances), variances * (1 + np.eye(2) * 2 * _STEP / (1 - _STEP))
    own_drift, drift = ((target(*both) - usual) / _STEP for both in stretched)
    sums = contrasts.scores(graph.members.T @ np.ones(graph.members.shape[0]))
    matrices = {
        "spatial_shapes": contrasts.shapes,
        "spatial_coupling": contrasts.scores(stage.coupling.toarray()) / now[:, None],
        "spatial_sums": contrasts.members * sums,
        "spatial_members": graph.members,
        "spatial_lift": contrasts.lift,
        "spatial_differences": graph.differences,
    }
    data: dict[str, ArrayLike] = {
        "spatial_target": contrasts.scores(score) / now,
        "spatial_noise": 1 / most,
        "spatial_dilution": dilution,
        "spatial_variances": variances,
        "spatial_own_drift": own_drift,
        "spatial_own_bend": target(0, variances[1]) - usual + own_drift,
        "spatial_drift": drift,
        "spatial_pooling": pooling,
        "spatial_weights": sums,
        "spatial_rank": float(graph.rank),
    }
    for name, matrix in matrices.items():
        data |= matrix_inputs(name, matrix)
    return data | triangle_inputs("spatial_factor", contrasts.factor)


def spatial_effects(data: Any, before: Any, own_scale: Any, scale: Any) -> Any:
    """The effects, from standard variables and the coefficients `before` them; and their prior."""
    import pymc as pm
    import pytensor.tensor as pt

    z = pm.Flat("spatial_z", shape=data.spatial_target.shape)
    information = 1 / (data.spatial_noise + data.spatial_dilution * own_scale**2)
    variance = 1 / (information + data.spatial_pooling * scale**-2)
    target = data.spatial_target - times(data, "spatial_coupling", before)
    first = data.spatial_variances
    own, shared = ((v**2 - first[k]) / (v**2 + first[k]) for k, v in enumerate([own_scale, scale]))
    # The bend makes the mean exact where the places' own effects vanish, as it is at the first fit.
    fall = pt.minimum(own, 0) ** 2
    target += data.spatial_own_drift * own + data.spatial_own_bend * fall
    target += data.spatial_drift * (shared * (1 - fall))
    noise = z * pt.sqrt(variance)
    contrasts = information * variance * target + noise
    free = times(data, "spatial_shapes", solved(data, "spatial_factor", contrasts))
    effects = free - times(data, "spatial_lift", times(data, "spatial_members", free))
    # Centring discards each component's sum. Any distribution will do for that, and this one
    # leaves z standard.
    spread = times(data, "spatial_sums", data.spatial_weights * variance)
    sums = (times(data, "spatial_sums", noise) ** 2 / spread + pt.log(spread)).sum()
    squares = (times(data, "spatial_differences", effects) ** 2).sum() / scale**2
    jacobian = pt.log(variance).sum()
    pm.Potential("spatial", (jacobian - sums - squares) / 2 - data.spatial_rank * pt.log(scale))
    return effects
