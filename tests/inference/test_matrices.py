import numpy as np
import pytest
from scipy import linalg, sparse

from shoal.inference.matrices import _multiply, _substitute, matrix_inputs, triangle_inputs


def patchwork(rng):
    """Blocks that are diagonal, dense, one column wide or nearly empty, with stray entries."""
    sizes = rng.integers(1, 60, 6)
    blocks = [np.eye(sizes[0]), np.ones(sizes[1:3]), np.ones((sizes[3], 1)), np.zeros(sizes[4:])]
    pattern = linalg.block_diag(*(blocks[k] for k in rng.permutation(4)))
    flipped = rng.uniform(size=pattern.shape) < rng.choice([0, 0.01, 0.3])
    return (pattern.astype(bool) ^ flipped) * rng.normal(size=pattern.shape)


@pytest.mark.parametrize("seed", range(20))
def test_a_product_is_the_dense_one_either_way_round(seed):
    rng = np.random.default_rng(seed)
    matrix = patchwork(rng)
    for transposed, dense in enumerate([matrix, matrix.T]):
        vector = rng.normal(size=dense.shape[1])
        found = _multiply(*matrix_inputs("m", matrix).values(), vector, transposed)
        assert found == pytest.approx(dense @ vector)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (2, 2)])
def test_an_empty_matrix_gives_zeros(shape):
    inputs = matrix_inputs("m", sparse.csr_array(shape)).values()
    assert _multiply(*inputs, np.ones(shape[1]), 0).tolist() == [0] * shape[0]


def test_an_intercept_and_a_factor_are_two_runs():
    index, _ = matrix_inputs("m", np.c_[np.ones(100), np.zeros((100, 1)), np.eye(100)]).values()
    assert index[2] == 2 and len(index) == 3 + 2 * 4


def test_a_triangular_system_is_solved_either_way_round():
    rng = np.random.default_rng(0)
    below = np.tril(rng.normal(0, 0.3, (40, 40)) * (rng.uniform(size=(40, 40)) < 0.2), -1)
    vector = rng.normal(size=40)
    for transposed, dense in enumerate([below, below.T]):
        found = _substitute(*triangle_inputs("m", below).values(), vector, transposed)
        assert found + dense @ found == pytest.approx(vector)
