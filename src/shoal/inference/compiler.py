"""Turn a PyMC model into two compiled functions of one flat vector."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from shoal.inference.calling import unpacked
from shoal.inference.definition import ModelDefinition
from shoal.inference.joining import joined


def compile_definition(definition: ModelDefinition) -> tuple[Any, Any, dict[str, int]]:
    """The log density with its gradient, the kept variables, and each kept variable's rank.

    Both functions take the position and a table of the arrays in `definition.layout`. The second
    returns the kept variables' shapes followed by their values.
    """
    import numba
    import pymc as pm
    import pytensor.tensor as pt
    from pymc.pytensorf import compile as compile_graph
    from pymc.pytensorf import rewrite_pregrad
    from pytensor.compile.mode import get_mode
    from pytensor.graph.replace import clone_replace
    from pytensor.link.numba.dispatch.basic import numba_funcify

    position, table = pt.dvector(), pt.lvector()
    centre, scale, edges, *arrays = unpacked(table, definition.layout)
    data = dict(zip(definition.arrays, arrays, strict=True))
    with pm.Model(check_bounds=False) as model:
        definition.build(SimpleNamespace(**data), **definition.options)
    free = {rv.name: model.rvs_to_values[rv] for rv in model.free_RVs}
    if set(free) != set(definition.start):
        raise ValueError(f"`start` names {sorted(definition.start)}; the model has {sorted(free)}.")

    values = _split(centre + scale * position, edges, [free[name] for name in sorted(free)])

    # A loop that also sums or looks up its numbers cannot work on several at once.
    mode = get_mode("NUMBA").excluding("fuse_indexed_into_elemwise")
    mode = mode.including("local_remove_all_assert")

    def jit(output: Any) -> Any:
        with model:
            function = compile_graph([position, table], output, mode=mode)
        # Any function around the graph would have LLVM optimise all of it once more, so the bare
        # graph is pasted into its caller.
        return numba.njit(numba_funcify(function.maker.fgraph).py_func, inline="always")

    logp = rewrite_pregrad(clone_replace(model.logp(), values))
    kept = [v for v in model.free_RVs if not v.name.endswith("_z")] + model.deterministics
    outputs = clone_replace(model.replace_rvs_by_values(kept), values)
    pieces = [v.shape for v in outputs if v.ndim] + [v.ravel() for v in outputs]
    return (
        jit(joined(logp[None], pt.grad(logp, position))),
        jit(joined(*(piece.astype(np.float64) for piece in pieces))),
        {v.name: v.ndim for v in kept},
    )


def _split(flat: Any, edges: Any, variables: list[Any]) -> dict[Any, Any]:
    """Cut a flat vector at the edges into the variables, each a number or a vector."""
    return {
        v: v.type.filter_variable(flat[edges[k] : edges[k + 1]] if v.ndim else flat[edges[k]])
        for k, v in enumerate(variables)
    }
