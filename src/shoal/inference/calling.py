"""Call a compiled graph on arrays that C code describes by their addresses and shapes.

The call is written in LLVM's own terms. In Python, with one `carray` for each of some sixty arrays,
Numba would take several times longer to compile the call than the graph.
"""

from typing import Any

import numpy as np

type Layout = list[tuple[str, int]]
"""Each array's type and rank."""


def caller(graph: Any, layout: Layout) -> Any:
    """`call(position, table)` for compiled code. `table` holds each further argument's address,
    followed by its shape."""
    from numba import from_dtype, typeof, types
    from numba.extending import intrinsic
    from numba.np.arrayobj import make_array, populate_array

    arrays = [types.Array(from_dtype(np.dtype(dtype)), rank, "C") for dtype, rank in layout]

    def call(typing: Any, position: Any, table: Any) -> Any:
        inner = typeof(graph).get_call_type(typing, (position, *arrays), {})

        def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            slots = range(sum(1 + kind.ndim for kind in arrays))
            places = (builder.gep(given[1], [context.get_constant(types.intp, k)]) for k in slots)
            numbers, arguments = map(builder.load, places), [given[0]]
            for kind in arrays:
                address, shape = next(numbers), [next(numbers) for _ in range(kind.ndim)]
                strides = [context.get_constant(types.intp, kind.dtype.bitwidth // 8)]
                for length in reversed(shape):
                    strides.insert(0, builder.mul(strides[0], length))
                array = make_array(kind)(context, builder)
                data = builder.inttoptr(address, array.data.type)
                populate_array(array, data, shape, strides[1:], strides[-1], meminfo=None)
                arguments.append(array._getvalue())
            return context.get_function(typeof(graph), inner)(builder, arguments)

        return inner.return_type(position, table), generate

    return intrinsic(call)
