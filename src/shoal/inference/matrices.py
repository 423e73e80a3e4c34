"""Sparse matrices as the data of a compiled model."""

import inspect
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from shoal.store import digest

_RUN = 24
"""A row of this many adjacent entries is multiplied as a dense vector, which is far quicker."""


def matrix_inputs(name: str, matrix: Any) -> dict[str, ArrayLike]:
    """The data from which `times(data, name, ...)` reads a matrix."""
    rows = _with_runs(sparse.csr_array(matrix))
    index = np.concatenate([rows.shape, rows.indptr, rows.indices]).astype(np.int64)
    return {f"{name}_index": index, f"{name}_value": rows.data.astype(float)}


def _with_runs(matrix: sparse.csr_array) -> sparse.csr_array:
    """The matrix with sorted rows, and explicit zeros in the gaps of those that are mostly full."""
    matrix = matrix if matrix.has_canonical_format else sparse.coo_array(matrix).tocsr()
    long = np.flatnonzero((count := np.diff(matrix.indptr)) >= _RUN)
    first, last = matrix.indices[matrix.indptr[long]], matrix.indices[matrix.indptr[long + 1] - 1]
    if not (full := last - first < 3 * count[long]).any():
        return matrix
    entries, lengths = sparse.coo_array(matrix), (last - first + 1)[full]
    row = np.append(entries.row, np.repeat(long[full], lengths))
    column = np.concatenate([entries.col, *map(np.arange, first[full], last[full] + 1)])
    value = np.append(entries.data, np.zeros(lengths.sum()))
    return sparse.coo_array((value, (row, column)), matrix.shape).tocsr()


def times(data: Any, name: str, vector: Any) -> Any:
    """The named matrix times a PyTensor vector."""
    index, value = (getattr(data, f"{name}_{part}") for part in ("index", "value"))
    return _product()(transposed=False, inverse=False)(index, value, vector)


def solved(data: Any, name: str, vector: Any) -> Any:
    """The x for which x + N x is the vector, where the named matrix N is below its diagonal."""
    index, value = (getattr(data, f"{name}_{part}") for part in ("index", "value"))
    return _product()(transposed=False, inverse=True)(index, value, vector)


def _forward(index: Any, value: Any, vector: Any) -> Any:
    rows = index[0]
    starts, columns = index[2 : 3 + rows], index[3 + rows :]
    out = np.empty(rows)
    for row in range(rows):
        total, start, end = 0.0, starts[row], starts[row + 1]
        if end - start >= _RUN and columns[end - 1] - columns[start] == end - start - 1:
            run = np.ascontiguousarray(vector[columns[start] : columns[end - 1] + 1])
            out[row] = np.dot(np.ascontiguousarray(value[start:end]), run)
            continue
        # Unsigned positions spare Numba the test for a negative index.
        for k in range(np.uint64(start), np.uint64(end)):
            total += value[k] * vector[np.uint64(columns[k])]
        out[row] = total
    return out


def _backward(index: Any, value: Any, vector: Any) -> Any:
    rows = index[0]
    starts, columns = index[2 : 3 + rows], index[3 + rows :]
    out = np.zeros(index[1])
    for row in range(rows):
        share, start, end = vector[row], starts[row], starts[row + 1]
        if end - start >= _RUN and columns[end - 1] - columns[start] == end - start - 1:
            run, entries = out[columns[start] :], np.ascontiguousarray(value[start:end])
            for at in range(len(entries)):
                run[at] += entries[at] * share
            continue
        for k in range(np.uint64(start), np.uint64(end)):
            out[np.uint64(columns[k])] += value[k] * share
    return out


def _solve_forward(index: Any, value: Any, vector: Any) -> Any:
    rows = index[0]
    starts, columns, out = index[2 : 3 + rows], index[3 + rows :], np.empty(rows)
    for row in range(rows):
        total = vector[row]
        for k in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            total -= value[k] * out[np.uint64(columns[k])]
        out[row] = total
    return out


def _solve_backward(index: Any, value: Any, vector: Any) -> Any:
    rows = index[0]
    starts, columns, out = index[2 : 3 + rows], index[3 + rows :], vector.copy()
    for row in range(rows - 1, -1, -1):
        share = out[row]
        for k in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            out[np.uint64(columns[k])] -= value[k] * share
    return out


@cache
def _product() -> Any:
    """PyTensor's own sparse types would have to be imported to load a compiled model."""
    import pytensor.tensor as pt
    from pytensor.gradient import disconnected_type
    from pytensor.graph import Apply, Op
    from pytensor.link.numba.dispatch import basic

    class SparseProduct(Op):
        __props__ = ("transposed", "inverse")

        def __init__(self, transposed: bool, inverse: bool) -> None:
            self.transposed, self.inverse = transposed, inverse

        @property
        def function(self) -> Any:
            both = (_solve_forward, _solve_backward) if self.inverse else (_forward, _backward)
            return both[self.transposed]

        def make_node(self, *inputs: Any) -> Any:
            return Apply(self, [pt.as_tensor(x) for x in inputs], [pt.dvector()])

        def perform(self, node: Any, inputs: Any, outputs: Any) -> None:
            outputs[0][0] = self.function(*inputs)

        def infer_shape(self, *given: Any) -> Any:
            return [(given[-2].inputs[0][int(self.transposed)],)]

        def connection_pattern(self, node: Any) -> Any:
            return [[False], [False], [True]]

        def pullback(self, inputs: Any, outputs: Any, cotangents: Any) -> Any:
            back = SparseProduct(not self.transposed, self.inverse)(*inputs[:2], cotangents[0])
            return [disconnected_type(), disconnected_type(), back]

    @basic.register_funcify_and_cache_key(SparseProduct)
    def funcify(op: Any, **_: Any) -> Any:
        return basic.numba_njit(op.function), digest(inspect.getsource(op.function))

    return SparseProduct
