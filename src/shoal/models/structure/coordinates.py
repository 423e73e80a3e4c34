"""Coordinates in which a regression's coefficients are nearly independent and standard.

Each term is measured from its approximate conditional posterior, given the terms before it and the
populations' current scales. The map is triangular, so its Jacobian is a product, and the model is
unchanged however rough the approximation. The sampler then meets neither the funnel of a
hierarchical model nor the ridges between terms that can stand in for each other.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse

from shoal.inference.elementary import log
from shoal.inference.joining import joined
from shoal.inference.matrices import matrix_inputs, times
from shoal.models.priors import Prior
from shoal.models.structure.elimination import Elimination, Stage
from shoal.models.structure.penalised import Penalised
from shoal.models.structure.spatial import SpatialStage, spatial_effects, spatial_inputs


def coefficients_of(data: Any, scales: Any, stages: int, places: bool) -> Any:
    """The coefficients, from standard variables. With `places`, the last two scales are theirs."""
    import pymc as pm
    import pytensor.tensor as pt

    z = pm.Flat("coefficient_z", shape=data.score.shape)
    precision = data.information + times(data, "pooling", scales**-2)
    pm.Potential("jacobian", -log(precision).sum() / 2)
    variance = 1 / precision
    alone = data.score * variance + z * pt.sqrt(variance)

    end = data.rotation_index[0]
    # Each dense term follows the ones before it, which are first placed as at the pilot's scales.
    rough = alone[:end] - times(data, "first_pull", alone[:end]) * variance[:end]
    found = times(data, "rotation", alone[:end] - times(data, "pull", rough) * variance[:end])
    if places:
        found = joined(found, spatial_effects(data, found, scales[-2], scales[-1]))
    for stage in range(stages):
        pull = times(data, f"coupling{stage}", found)
        start, end = end, end + pull.shape[0]
        found = joined(found, alone[start:end] - pull * variance[start:end])
    return found


def coordinate_inputs(solution: Penalised, intercept: Prior) -> tuple[dict[str, ArrayLike], int]:
    """The data of `coefficients_of`, and its number of stages (one for each large term).

    The pilot's quadratic approximation gives a coefficient the conditional precision P =
    information + pooling / scale², and so

        coefficient = (score − coupling · earlier coefficients) / P + z / √P

    with z nearly standard normal. This computes the information, score and coupling by block
    Gaussian elimination. `pull` is the coupling between the small, dense terms.
    """
    design, prior, centre = solution.design, solution.prior, solution.centre.copy()
    # Where a factor's scale is large, only the intercept's own prior tells the two apart.
    low, centre[design.origin], high = intercept.scipy.ppf([0.16, 0.5, 0.84])
    prior[design.origin] = ((high - low) / 2) ** -2
    system, dense = Elimination(design, solution.gram, prior), design.n_dense
    score = system.reduced(solution.score + prior * centre)
    information, pooling = np.empty(design.size), solution.pooling.copy()
    data: dict[str, ArrayLike] = {}
    plain = np.ones(design.size, bool)
    for stage in system.stages:
        information[stage.place] = stage.information
        if isinstance(stage, SpatialStage):
            earlier = solution.coefficients[: stage.place.start]
            data |= spatial_inputs(stage, score[stage.place], earlier, solution.scales[-2])
            plain[stage.place] = False  # It has coordinates of its own.

    # Eliminate the dense terms in turn, each in the eigenvectors of its own information, where
    # any scale of its population only adds to a diagonal.
    gram, rotation, pull = system.dense.copy(), np.zeros((dense, dense)), np.zeros((dense, dense))
    fixed = slice(design.origin, dense)
    gram[fixed, fixed] += np.diag(prior[fixed])
    inverse_variance = np.append(solution.scales**-2, 0)[design.term_of[:dense]]
    for place in [fixed, *(design.place[term] for term in reversed(design.small))]:
        stretch, before = pooling[place] ** -0.5, slice(place.start)
        values, vectors = linalg.eigh(gram[place, place] * np.outer(stretch, stretch))
        rotation[place, place] = turn = stretch[:, None] * vectors
        information[place] = values.clip(min=1e-14 * np.abs(values).max())
        pull[place, before] = coupling = turn.T @ gram[place, before]
        score[place] = turn.T @ score[place]
        absorbed = coupling.T / (information[place] + inverse_variance[place])
        gram[before, before] -= absorbed @ coupling
        score[before] -= absorbed @ score[place]
    pooling[:dense] = 1

    pull = pull @ rotation
    triangle = np.eye(dense) + pull / (information[:dense] + inverse_variance)[:, None]
    data |= {"information": information[plain], "score": score[plain]}
    data |= matrix_inputs("pooling", design.membership.multiply(pooling[:, None]).tocsr()[plain])
    first_pull = linalg.solve_triangular(triangle.T, pull.T, unit_diagonal=True).T
    for name, matrix in {"rotation": rotation, "pull": pull, "first_pull": first_pull}.items():
        data |= matrix_inputs(name, matrix)
    # An empty stage lets one compiled model serve with a large term and without.
    nothing = Stage(slice(0), np.zeros(0), sparse.csr_array((0, dense)), np.zeros(0))
    stages = [stage for stage in system.stages[::-1] if isinstance(stage, Stage)] or [nothing]
    for number, stage in enumerate(stages):
        data |= matrix_inputs(f"coupling{number}", stage.coupling)
    return data, len(stages)
