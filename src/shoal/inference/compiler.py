"""Turn a PyMC model into two compiled functions of one flat vector."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from shoal.inference.definition import ModelDefinition


def compile_definition(definition: ModelDefinition) -> tuple[Any, Any, dict[str, int]]:
    """The log density with its gradient, the kept variables, and each kept variable's rank.

    Both functions take the position, its centre and scale, the free variables' sizes, and
    then the data. The second returns the kept variables' shapes followed by their values.
    """
    import pymc as pm
    import pytensor.tensor as pt
    from pymc.pytensorf import compile as compile_graph
    from pymc.pytensorf import rewrite_pregrad
    from pytensor.compile.mode import get_mode
    from pytensor.graph.replace import clone_replace
    from pytensor.link.numba.dispatch.basic import numba_funcify

    with pm.Model(check_bounds=False) as model:
        data = {name: pm.Data(f"data.{name}", a) for name, a in definition.arrays.items()}
        definition.build(SimpleNamespace(**data), **definition.options)
    free = {rv.name: model.rvs_to_values[rv] for rv in model.free_RVs}
    if set(free) != set(definition.start):
        raise ValueError(f"`start` names {sorted(definition.start)}; the model has {sorted(free)}.")

    position, centre, scale = pt.dvector(), pt.dvector(), pt.dvector()
    sizes = pt.lvector()
    inputs = {v: pt.tensor(dtype=v.dtype, shape=(None,) * v.ndim) for v in data.values()}
    values = _split(centre + scale * position, sizes, [free[name] for name in sorted(free)])

    # A loop that also sums or looks up its numbers cannot work on several at once.
    mode = get_mode("NUMBA").excluding("fuse_indexed_into_elemwise")
    mode = mode.including("local_remove_all_assert")

    def jit(output: Any) -> Any:
        arguments = [position, centre, scale, sizes, *inputs.values()]
        with model:
            function = compile_graph(arguments, output, mode=mode, on_unused_input="ignore")
        # The bare graph: each wrapper around it would have LLVM optimise all of it once more.
        return numba_funcify(function.maker.fgraph)

    logp = rewrite_pregrad(clone_replace(model.logp(), inputs | values))
    kept = [v for v in model.free_RVs if not v.name.endswith("_z")] + model.deterministics
    outputs = clone_replace(model.replace_rvs_by_values(kept), inputs | values)
    pieces = [v.shape for v in outputs if v.ndim] + [v.ravel() for v in outputs]
    return (
        jit(pt.concatenate([logp[None], pt.grad(logp, position)])),
        jit(pt.concatenate([piece.astype(np.float64) for piece in pieces])),
        {v.name: v.ndim for v in kept},
    )


def _split(flat: Any, sizes: Any, variables: list[Any]) -> dict[Any, Any]:
    """Cut a flat vector into the variables, each a number or a vector."""
    import pytensor.tensor as pt

    pieces = pt.split(flat, sizes, n_splits=len(variables)) if len(variables) > 1 else [flat]
    return {
        variable: variable.type.filter_variable(piece if variable.ndim else piece[0])
        for variable, piece in zip(variables, pieces, strict=True)
    }
