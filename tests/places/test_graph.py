"""Neighbours and their autoregression, against dense algebra."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from shoal.checks.clusters import moran
from shoal.data.coordinates import nearby_pairs
from shoal.models.graph import Graph
from shoal.models.structure.spatial import SpatialStage

# A ring with a chord, a chain, and an island.
BROKEN = Graph.of(
    9, [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (1, 3), (3, 1), (5, 6), (7, 6), (8, 8)]
)


def test_each_component_has_a_typical_variance_of_one_and_is_drawn_so():
    covariance = np.linalg.pinv(BROKEN.structure.toarray())
    logs = np.log(np.diag(covariance))
    assert np.bincount(BROKEN.component, logs) == pytest.approx([0, 0, 0], abs=1e-9)
    assert (len(BROKEN.edges), BROKEN.rank) == (8, 7)
    draws = BROKEN.draw(np.random.default_rng(1), 40_000)
    assert np.cov(draws.T) == pytest.approx(covariance, abs=0.06)


def test_a_solve_is_the_posterior_mean_under_the_constraints():
    rng = np.random.default_rng(2)
    information, score = rng.gamma(1, 3, 9) * (BROKEN.component != 1), rng.normal(size=9)
    stage = SpatialStage(slice(9), information, sparse.csr_array((9, 0)), BROKEN, 4.0)
    prior = np.linalg.pinv(4 * BROKEN.structure.toarray())
    covariance = np.linalg.solve(np.eye(9) + prior * information, prior)
    assert stage.solve(score) == pytest.approx(covariance @ score, abs=1e-4)
    assert stage.variances == pytest.approx(np.diag(covariance), abs=1e-4)


def test_points_are_neighbours_if_their_circle_is_empty():
    points = np.random.default_rng(3).normal(size=(60, 2)) * [5e5, 1e5] + 4e6
    squares = cdist(points, points, "sqeuclidean")
    blocked = (squares[:, None] + squares[None] < squares[..., None] * (1 - 1e-9)).any(axis=2)
    assert Graph.of(60, nearby_pairs(points)).edges.tolist() == (
        np.argwhere(np.triu(~blocked, 1)).tolist()
    )


@pytest.mark.parametrize(
    ("points", "pairs"),
    [
        ([(x, y) for x in range(3) for y in range(4)], 17),
        ([(x, 2 * x) for x in range(5)], 4),
        ([(0, 0), (0, 0), (1, 1)], 2),
    ],
)
def test_grids_lines_and_shared_spots_are_joined(points, pairs):
    graph = Graph.of(len(points), nearby_pairs(np.array(points, float)))
    assert (len(graph.edges), graph.component.max()) == (pairs, 0)


def test_morans_score_is_standard_on_independent_values():
    rng = np.random.default_rng(4)
    adjacency = Graph.of(50, nearby_pairs(rng.random((50, 2)))).adjacency
    scores = [moran(rng.normal(size=50), adjacency)[1] for _ in range(1_500)]
    assert (np.mean(scores), np.std(scores)) == pytest.approx((0, 1), abs=0.11)
