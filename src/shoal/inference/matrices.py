"""Sparse matrices as the data of a compiled model."""

import inspect
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from shoal.store import digest


def matrix_inputs(name: str, matrix: Any) -> dict[str, ArrayLike]:
    """The data from which `times(data, name, ...)` reads a matrix."""
    rows = sparse.csr_array(matrix)
    index = np.concatenate([rows.shape, rows.indptr, rows.indices]).astype(np.int64)
    return {f"{name}_index": index, f"{name}_value": rows.data.astype(float)}


def times(data: Any, name: str, vector: Any) -> Any:
    """The named matrix times a PyTensor vector."""
    index, value = (getattr(data, f"{name}_{part}") for part in ("index", "value"))
    return _product()(transposed=False)(index, value, vector)


def _forward(index: Any, value: Any, vector: Any) -> Any:
    rows = index[0]
    starts, columns = index[2 : 3 + rows], index[3 + rows :]
    out = np.empty(rows)
    for row in range(rows):
        total = 0.0
        # Unsigned positions spare Numba the test for a negative index.
        for k in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            total += value[k] * vector[np.uint64(columns[k])]
        out[row] = total
    return out


def _backward(index: Any, value: Any, vector: Any) -> Any:
    rows = index[0]
    starts, columns = index[2 : 3 + rows], index[3 + rows :]
    out = np.zeros(index[1])
    for row in range(rows):
        share = vector[row]
        for k in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            out[np.uint64(columns[k])] += value[k] * share
    return out


@cache
def _product() -> Any:
    """PyTensor's own sparse types would have to be imported to load a compiled model."""
    import pytensor.tensor as pt
    from pytensor.gradient import disconnected_type
    from pytensor.graph import Apply, Op
    from pytensor.link.numba.dispatch import basic

    class SparseProduct(Op):
        __props__ = ("transposed",)

        def __init__(self, transposed: bool) -> None:
            self.transposed = transposed

        def make_node(self, *inputs: Any) -> Any:
            return Apply(self, [pt.as_tensor(x) for x in inputs], [pt.dvector()])

        def perform(self, node: Any, inputs: Any, outputs: Any) -> None:
            outputs[0][0] = (_backward if self.transposed else _forward)(*inputs)

        def infer_shape(self, *given: Any) -> Any:
            return [(given[-2].inputs[0][int(self.transposed)],)]

        def connection_pattern(self, node: Any) -> Any:
            return [[False], [False], [True]]

        def pullback(self, inputs: Any, outputs: Any, cotangents: Any) -> Any:
            back = SparseProduct(not self.transposed)(*inputs[:2], cotangents[0])
            return [disconnected_type(), disconnected_type(), back]

    @basic.register_funcify_and_cache_key(SparseProduct)
    def funcify(op: Any, **_: Any) -> Any:
        function = _backward if op.transposed else _forward
        return basic.numba_njit(function), digest(inspect.getsource(function))

    return SparseProduct
