"""X'WX: all that a quadratic likelihood needs to know of the rows."""

from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from shoal.arrays import Array

_WORTH_COMPILING = 2e7
"""In multiplications. Over a fit, SciPy does this many in the time that compiling would take."""
_WIDEST = 3_000
"""Up to this many columns, a dense result fits in 72 MB."""


def gram(matrix: sparse.csr_array, weight: Array) -> sparse.csr_array:
    """The product for a sparse X and a diagonal W."""
    rows, width = matrix.shape
    if matrix.nnz**2 < _WORTH_COMPILING * max(rows, 1) or width > _WIDEST:
        return sparse.csr_array(matrix.T @ (sparse.diags_array(weight) @ matrix))
    half = np.zeros((width, width))
    _compiled()(matrix.indptr.astype(np.int64), matrix.indices, matrix.data, weight, half)
    return sparse.csr_array(half + half.T)


def _add_half(starts: Any, columns: Any, values: Any, weight: Any, half: Any) -> None:
    """Each product of two of a row's entries once, and half of each square."""
    for row in range(len(weight)):
        # Unsigned positions spare Numba the test for a negative index.
        end = np.uint64(starts[row + 1])
        for i in range(np.uint64(starts[row]), end):
            scaled, line = weight[row] * values[i], half[np.uint64(columns[i])]
            if scaled:
                line[np.uint64(columns[i])] -= scaled * values[i] / 2
                for j in range(i, end):
                    line[np.uint64(columns[j])] += scaled * values[j]


@cache
def _compiled() -> Any:
    import numba

    return numba.njit(_add_half, nogil=True)
