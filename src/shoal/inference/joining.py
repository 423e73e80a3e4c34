"""Join the vectors of a compiled model."""

import inspect
from functools import cache, reduce
from typing import Any

import numpy as np

from shoal.store import digest


def joined(*vectors: Any) -> Any:
    """`pytensor.tensor.concatenate` for vectors. That and its gradient take Numba seconds to
    compile, for each number of vectors."""
    return reduce(_operation(), vectors)


def _append(first: Any, second: Any) -> Any:
    out = np.empty(len(first) + len(second))
    rest = out[len(first) :]
    for k in range(len(first)):
        out[k] = first[k]
    for k in range(len(second)):
        rest[k] = second[k]
    return out


@cache
def _operation() -> Any:
    import pytensor.tensor as pt
    from pytensor.graph import Apply, Op
    from pytensor.link.numba.dispatch import basic

    class Append(Op):
        __props__ = ()

        def make_node(self, *inputs: Any) -> Any:
            return Apply(self, inputs, [pt.dvector()])

        def perform(self, node: Any, inputs: Any, outputs: Any) -> None:
            outputs[0][0] = _append(*inputs)

        def infer_shape(self, *given: Any) -> Any:
            (first,), (second,) = given[-1]
            return [(first + second,)]

        def pullback(self, inputs: Any, outputs: Any, cotangents: Any) -> Any:
            cut = inputs[0].shape[0]
            return [cotangents[0][:cut], cotangents[0][cut:]]

    compiled = basic.numba_njit(_append), digest(inspect.getsource(_append))
    basic.register_funcify_and_cache_key(Append)(lambda *_, **__: compiled)
    return Append()
