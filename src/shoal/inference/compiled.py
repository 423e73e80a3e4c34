"""Keep compiled models on disk, so that later runs neither compile nor import PyMC."""

import inspect
import json
import os
import platform
import sys
import tempfile
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any

from shoal import store
from shoal.folders import open_own
from shoal.inference.compiler import compile_definition
from shoal.inference.definition import ModelDefinition

# nutpie calls two C functions. `table` holds each argument's address followed by its shape.
# Numba caches a function by its own source, so the compiled graphs `density` and `variables`
# need exist only the first time.
_BRIDGE = """
import numpy as np
from numba import carray, cfunc, types

size, vector, integers = types.uint64, types.CPointer(types.double), types.CPointer(types.int64)

@cfunc(types.int64(size, vector, vector, vector, integers), cache=True)
def logp(n, position, gradient, value, table):
    try:
        (result,) = density(carray(position, (n,)), carray(table, (1,)))
    except Exception:
        return -1
    value[0] = result[0]
    for i in range(np.int64(n)):
        # nutpie aborts where a gradient is exactly zero, as rounding can make it.
        gradient[i] = result[i + 1] if result[i + 1] != 0 else 1e-30
    for number in result:
        if not np.isfinite(number):
            return 3
    return 0

@cfunc(types.int64(size, size, vector, vector, integers), cache=True)
def expand(n, wanted, position, out, table):
    try:
        (result,) = variables(carray(position, (n,)), carray(table, (1,)))
    except Exception:
        return -1
    for i in range(min(np.int64(wanted), len(result))):
        out[i] = result[i]
    return 0
"""
_WRITTEN = 1_000_000_000
"""The time that every bridge bears. Numba takes its cache to be stale if the time changes."""
before_compiling: ContextVar[Callable[[], None]] = ContextVar(
    "before_compiling", default=lambda: None
)
"""Called when a model is not in the cache, before any lock is taken."""
_loaded: dict[str, "CompiledModel"] = {}


@dataclass(frozen=True)
class CompiledModel:
    """A model's C functions, and the rank of each variable that `expand` returns."""

    logp: Any
    expand: Any
    ranks: dict[str, int]


def compiled_for(definition: ModelDefinition) -> CompiledModel:
    """The compiled model, from memory, from disk, or newly compiled."""
    form = (
        definition.build.__module__,
        definition.build.__qualname__,
        sorted(definition.options.items()),
        sorted(definition.data),
        definition.layout,
        _environment(Path(inspect.getfile(definition.build)).parent),
    )
    key = store.digest(repr(form))

    def build(folder: Path) -> None:
        _loaded[key] = _compile(folder, key, definition)

    if key not in _loaded:
        if not store.existing("models", key):
            before_compiling.get()()
        folder = store.entry("models", key, build)
        if key not in _loaded:
            _loaded[key] = _load(folder, key)
    return _loaded[key]


@cache
def _environment(package: Path) -> tuple[str, ...]:
    """All that compiled code depends on: the models' code, the libraries and the processor."""
    from numba.core.registry import cpu_target

    own = store.digest(*map(store.file_digest, sorted(package.rglob("*.py"))))
    libraries = map(version, ("pymc", "pytensor", "numba", "llvmlite", "numpy", "scipy"))
    # The key of Numba's own cache: the target triple, and the processor's name and features.
    machine = cpu_target.target_context.codegen().magic_tuple()
    python = platform.python_version()
    return (store.code_digest("inference", "models"), own, *libraries, python, *machine)


def _load(folder: Path, key: str) -> CompiledModel:
    """Numba opens its files by name, so it is given copies that no one else can swap."""
    with tempfile.TemporaryDirectory(prefix="shoal-") as private:
        (code := Path(private, "__pycache__")).mkdir()
        for path in (folder / code.name).iterdir():
            with open_own(path) as file:
                (code / path.name).write_bytes(file.read())
        ranks = json.loads((folder / "ranks.json").read_bytes())
        return _run_bridge(code.parent, key, ranks)


def _compile(folder: Path, key: str, definition: ModelDefinition) -> CompiledModel:
    import pytensor

    # Fast maths lets each compilation round differently, and one seed would give other draws.
    with pytensor.config.change_flags(numba__fastmath=False):
        density, variables, ranks = compile_definition(definition)
        compiled = _run_bridge(folder, key, ranks, density=density, variables=variables)
    (folder / "ranks.json").write_text(json.dumps(ranks), encoding="utf-8")
    return compiled


def _run_bridge(folder: Path, key: str, ranks: dict[str, int], **graphs: Any) -> CompiledModel:
    import numba

    path = folder / "bridge.py"
    path.write_text(_BRIDGE, encoding="utf-8")
    os.utime(path, (_WRITTEN, _WRITTEN))
    module = sys.modules[f"shoal_kernel_{key}"] = ModuleType(f"shoal_kernel_{key}")
    vars(module).update(graphs)
    # The machine code must lie beside the bridge, where the entry's manifest covers it.
    elsewhere, numba.config.CACHE_DIR = numba.config.CACHE_DIR, ""
    try:
        exec(compile(_BRIDGE, path, "exec"), vars(module))
    finally:
        numba.config.CACHE_DIR = elsewhere
    return CompiledModel(module.logp, module.expand, ranks)
