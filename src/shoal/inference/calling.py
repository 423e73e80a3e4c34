"""Arrays for compiled code, from the addresses and shapes that C code passes it.

This is written in LLVM's own terms. In Python, with one `carray` for each of some sixty arrays,
Numba would take several times longer to compile it than the model.
"""

from typing import Any

import numpy as np

type Layout = list[tuple[str, int]]
"""Each array's type and rank."""


def unpacked(table: Any, layout: Layout) -> list[Any]:
    """A PyTensor variable for each array. The vector `table` holds each one's address, followed by
    its shape."""
    import pytensor.tensor as pt
    from pytensor.graph import Apply, Op
    from pytensor.link.numba.dispatch import basic

    class Unpack(Op):
        def __init__(self) -> None:
            # As views of an input, the arrays are never written over.
            self.view_map = {k: [0] for k in range(len(layout))}

        def make_node(self, table: Any) -> Any:
            arrays = [pt.tensor(dtype=dtype, shape=(None,) * rank) for dtype, rank in layout]
            return Apply(self, [table], arrays)

        def perform(self, node: Any, inputs: Any, outputs: Any) -> None:
            raise NotImplementedError("Only compiled code can read an address.")

    unpack = _intrinsic(layout)
    compiled = basic.numba_njit(lambda table: unpack(table))
    basic.register_funcify_and_cache_key(Unpack)(lambda *_, **__: (compiled, None))
    return list(Unpack()(table))


def _intrinsic(layout: Layout) -> Any:
    from numba import from_dtype, types
    from numba.extending import intrinsic
    from numba.np.arrayobj import make_array, populate_array

    kinds = [types.Array(from_dtype(np.dtype(dtype)), rank, "C") for dtype, rank in layout]

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        slots = range(sum(1 + kind.ndim for kind in kinds))
        table = make_array(signature.args[0])(context, builder, given[0]).data
        places = (builder.gep(table, [context.get_constant(types.intp, k)]) for k in slots)
        numbers, arrays = map(builder.load, places), []
        for kind in kinds:
            address, shape = next(numbers), [next(numbers) for _ in range(kind.ndim)]
            strides = [context.get_constant(types.intp, kind.dtype.bitwidth // 8)]
            for length in reversed(shape):
                strides.insert(0, builder.mul(strides[0], length))
            array = make_array(kind)(context, builder)
            data = builder.inttoptr(address, array.data.type)
            populate_array(array, data, shape, strides[1:], strides[-1], meminfo=None)
            arrays.append(array._getvalue())
        return context.make_tuple(builder, signature.return_type, arrays)

    def unpack(typing: Any, table: Any) -> Any:
        return types.Tuple(kinds)(table), generate

    return intrinsic(unpack)
