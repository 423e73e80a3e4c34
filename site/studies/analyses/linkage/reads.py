"""The forward algorithm as a PyTensor operation, so that PyMC can differentiate it."""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import disconnected_type
from pytensor.graph import Apply, Op
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_and_cache_key

from analyses.linkage.forward import forward_backward


class ReadLikelihood(Op):
    """Takes the arguments of `forward_backward`, and gives its three results."""

    __props__ = ()

    def make_node(self, *inputs: Any) -> Any:
        return Apply(self, list(inputs), [pt.dscalar(), pt.dvector(), pt.dvector()])

    def perform(self, node: Any, inputs: Any, output_storage: Any) -> None:
        for cell, result in zip(output_storage, forward_backward(*inputs), strict=True):
            cell[0] = np.asarray(result)

    def connection_pattern(self, node: Any) -> list[list[bool]]:
        return [[i < 2, False, False] for i in range(len(node.inputs))]

    def pullback(self, inputs: Any, outputs: Any, cotangents: Any) -> list[Any]:
        gradients = [cotangents[0] * gradient for gradient in outputs[1:]]
        return gradients + [disconnected_type() for _ in inputs[2:]]


@register_funcify_and_cache_key(ReadLikelihood)
def _for_numba(op: ReadLikelihood, **_: Any) -> tuple[Any, None]:
    """No cache key: Shoal keeps the whole kernel, under the source of this folder."""

    @numba_njit
    def reads(fraction: Any, error: Any, reference: Any, alternative: Any, dosage: Any) -> Any:
        result = forward_backward(fraction, error, reference, alternative, dosage)
        return np.array(result[0]), result[1], result[2]

    return reads, None
