"""Sparse matrices as the data of a compiled model.

A design matrix has few entries in each row, but long runs of them: an intercept fills a column, a
factor with one cell to a level a diagonal, and a dense block its rows. A run is multiplied as a
dense vector, several times quicker than entries that are looked up one by one.

A matrix is two arrays. Its index holds its two lengths and its number of runs; then each run's
direction, first row, first column and length; and then the row and column of each other entry.
Its values lie in the same order.
"""

import inspect
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from shoal.arrays import Array
from shoal.store import digest

_RUN = 24
"""The fewest adjacent entries that are quicker as a run."""
_ACROSS, _DOWN, _DIAGONAL = range(3)


def selection(positions: Array, size: int) -> sparse.csr_array:
    """The matrix that picks these positions from a vector of this size."""
    return sparse.eye_array(size, format="csr")[positions]


def matrix_inputs(name: str, matrix: Any) -> dict[str, ArrayLike]:
    """The data from which `times(data, name, ...)` reads a matrix."""
    entries = sparse.coo_array(_filled(sparse.csr_array(matrix)))
    row, column, value = entries.row.astype(np.int64), entries.col.astype(np.int64), entries.data
    runs, values = [], []
    for direction in (_ACROSS, _DOWN, _DIAGONAL):
        line, along = [(row, column), (column, row), (column - row, row)][direction]
        first, lengths, members = _runs(line, along)
        runs.append(np.c_[np.full(len(first), direction), row[first], column[first], lengths])
        values.append(value[members])
        row, column, value = (np.delete(array, members) for array in (row, column, value))
    # Each row's first entry, then each row's second: no addition has to wait for the one before.
    order = np.argsort(np.arange(len(row)) - np.searchsorted(row, row), kind="stable")
    others = row[order], column[order], value[order]
    return _inputs(name, entries.shape, np.vstack(runs), values, *others)


def triangle_inputs(name: str, matrix: Any) -> dict[str, ArrayLike]:
    """The data from which `solved(data, name, ...)` reads a matrix: its entries, by column."""
    entries = sparse.coo_array(sparse.csc_array(matrix))
    others = entries.row, entries.col, entries.data
    return _inputs(name, entries.shape, np.zeros((0, 4)), [], *others)


def _inputs(
    name: str,
    shape: tuple[int, int],
    runs: Array,
    in_runs: list[Array],
    row: Array,
    column: Array,
    value: Array,
) -> dict[str, ArrayLike]:
    index = np.concatenate([shape, [len(runs)], runs.ravel(), np.c_[row, column].ravel()])
    values = np.concatenate([*in_runs, value], dtype=float)
    return {f"{name}_index": index.astype(np.int64), f"{name}_value": values}


def _runs(line: Array, along: Array) -> tuple[Array, Array, Array]:
    """Where entries on one line are adjacent along it: each long run's first entry, its length,
    and the entries of all of them in order."""
    order = np.argsort(line, kind="stable")
    follows = (np.diff(line[order]) == 0) & (np.diff(along[order]) == 1)
    starts = np.flatnonzero(np.append(len(line) > 0, ~follows))
    lengths = np.diff(starts, append=len(line))
    long = lengths >= _RUN
    return order[starts[long]], lengths[long], order[np.repeat(long, lengths)]


def _filled(matrix: sparse.csr_array) -> sparse.csr_array:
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
    return _product()(_multiply)(index, value, vector, np.int64(0))


def solved(data: Any, name: str, vector: Any) -> Any:
    """The x for which x + N x is the vector, where the named matrix N is below its diagonal."""
    index, value = (getattr(data, f"{name}_{part}") for part in ("index", "value"))
    return _product()(_substitute)(index, value, vector, np.int64(0))


def _multiply(index: Any, value: Any, vector: Any, transposed: int) -> Any:
    """`transposed` is 0 or 1, and so swaps each row with its column."""
    out, used, end = np.zeros(index[transposed]), 0, 3 + 4 * index[2]
    for at in range(3, end, 4):
        direction, length = index[at], index[at + 3]
        row, column = index[at + 1 + transposed], index[at + 2 - transposed]
        entries, given, found = value[used : used + length], vector[column:], out[row:]
        used += length
        if direction == _DIAGONAL:
            for k in range(length):
                found[k] += entries[k] * given[k]
        elif (direction == _DOWN) != transposed:
            share = given[0]
            for k in range(length):
                found[k] += entries[k] * share
        else:
            found[0] += np.dot(np.ascontiguousarray(entries), np.ascontiguousarray(given[:length]))
    rows, columns, entries = index[end + transposed :], index[end + 1 - transposed :], value[used:]
    for k in range(len(entries)):
        # Unsigned positions spare Numba the test for a negative index.
        pair = np.uint64(2 * k)
        out[np.uint64(rows[pair])] += entries[k] * vector[np.uint64(columns[pair])]
    return out


def _substitute(index: Any, value: Any, vector: Any, transposed: int) -> Any:
    """Forward substitution or, if `transposed`, backward."""
    out, rows, columns = vector.copy(), index[3 + transposed :], index[4 - transposed :]
    for step in range(len(value)):
        k = len(value) - 1 - step if transposed else step
        pair = np.uint64(2 * k)
        out[np.uint64(rows[pair])] -= value[np.uint64(k)] * out[np.uint64(columns[pair])]
    return out


@cache
def _product() -> Any:
    """PyTensor's own sparse types would have to be imported to load a compiled model."""
    import pytensor.tensor as pt
    from pytensor.gradient import disconnected_type
    from pytensor.graph import Apply, Op
    from pytensor.link.numba.dispatch import basic
    from pytensor.scalar import as_scalar

    class SparseProduct(Op):
        """Its inputs are a matrix's index and values, a vector, and 1 to transpose the matrix."""

        __props__ = ("function",)

        def __init__(self, function: Any) -> None:
            self.function = function

        def make_node(self, index: Any, value: Any, vector: Any, transposed: Any) -> Any:
            inputs = [*map(pt.as_tensor, (index, value, vector)), as_scalar(transposed)]
            return Apply(self, inputs, [pt.dvector()])

        def perform(self, node: Any, inputs: Any, outputs: Any) -> None:
            outputs[0][0] = self.function(*inputs)

        def infer_shape(self, *given: Any) -> Any:
            index, _, _, transposed = given[-2].inputs
            return [(index[int(transposed.data)],)]

        def connection_pattern(self, node: Any) -> Any:
            return [[False], [False], [True], [False]]

        def pullback(self, inputs: Any, outputs: Any, cotangents: Any) -> Any:
            back = self(*inputs[:2], cotangents[0], np.int64(1 - inputs[3].data))
            return [disconnected_type(), disconnected_type(), back, disconnected_type()]

    @basic.register_funcify_and_cache_key(SparseProduct)
    def funcify(op: Any, **_: Any) -> Any:
        return basic.numba_njit(op.function), digest(inspect.getsource(op.function))

    return SparseProduct
