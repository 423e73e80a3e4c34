"""Keep compiled models on disk, so that later runs neither compile nor import PyMC."""

import inspect
import json
import platform
import shutil
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import batched
from pathlib import Path
from types import ModuleType
from typing import Any

from filelock import FileLock

from shoal.folders import cache_folder
from shoal.inference.compiler import compile_program
from shoal.inference.program import Program
from shoal.store import MANIFEST, code_digest, digest, file_digest, prune

# nutpie calls two C functions. `table` holds each argument's address followed by its shape.
# Numba caches a function by its own source, so the compiled graphs `density` and `variables`
# need exist only the first time.
_BRIDGE = """
import numpy as np
from numba import carray, cfunc, types
from numba.extending import intrinsic

@intrinsic
def pointer(context, address):
    def generate(context, builder, signature, arguments):
        return builder.inttoptr(arguments[0], context.get_value_type(types.voidptr))
    return types.voidptr(address), generate

size, vector, integers = types.uint64, types.CPointer(types.double), types.CPointer(types.int64)

@cfunc(types.int64(size, vector, vector, vector, integers), cache=True)
def logp(n, position, gradient, value, table):
    try:
        (result,) = density(*((carray(position, (n,)),) + {arguments}))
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
        (result,) = variables(*((carray(position, (n,)),) + {arguments}))
    except Exception:
        return -1
    for i in range(min(np.int64(wanted), len(result))):
        out[i] = result[i]
    return 0
"""
_loaded: dict[str, "Kernel"] = {}


@dataclass(frozen=True)
class Kernel:
    """A program's C functions, and the rank of each variable that `expand` returns."""

    logp: Any
    expand: Any
    ranks: dict[str, int]


def kernel_for(program: Program) -> Kernel:
    """The compiled program, from memory, from disk, or newly compiled."""
    source = _BRIDGE.format(arguments=_arguments(program))
    form = (
        program.build.__module__,
        program.build.__qualname__,
        sorted(program.options.items()),
        sorted(program.data),
        source,
        _environment(Path(inspect.getfile(program.build)).parent),
    )
    key = digest(repr(form))
    if key not in _loaded:
        folder = cache_folder("kernels") / key
        with FileLock(folder.with_suffix(".lock")):
            _loaded[key] = _load(folder) or _compile(folder, source, program)
            folder.touch()
        prune(folder.parent)
    return _loaded[key]


def _arguments(program: Program) -> str:
    kinds = [("float64", 1), ("float64", 1), ("int64", 1)]
    kinds += [(array.dtype.name, array.ndim) for array in program.arrays.values()]
    views, slot = [], 0
    for dtype, rank in kinds:
        shape = "".join(f"table[{slot + 1 + axis}], " for axis in range(rank))
        views.append(f"carray(pointer(table[{slot}]), ({shape}), np.{dtype})")
        slot += 1 + rank
    # Numba cannot compile one call, or one tuple, of more than 30 items.
    return " + ".join(f"({', '.join(batch)},)" for batch in batched(views, 25))


@cache
def _environment(package: Path) -> tuple[str, ...]:
    """All that compiled code depends on: Shoal's models, the program's package, libraries, CPU."""
    from llvmlite.binding import get_host_cpu_features

    sources = code_digest("inference", "models"), _digest(sorted(package.rglob("*.py")))
    libraries = [version(name) for name in ("pymc", "pytensor", "numba", "numpy", "scipy")]
    machine = (platform.python_version(), get_host_cpu_features().flatten())
    return (*sources, *libraries, *machine)


def _digest(paths: list[Path]) -> str:
    return digest(*map(file_digest, paths))


def _stamp(folder: Path) -> str:
    """Changes if a file is damaged, or if Numba would take its cache to be stale."""
    bridge = folder / "bridge.py"
    return f"{_digest([bridge, *sorted(folder.rglob('*.nb[ci]'))])} {bridge.stat().st_mtime_ns}"


def _load(folder: Path) -> Kernel | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_text())
        whole = manifest["stamp"] == _stamp(folder)
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return _run_bridge(folder, manifest["ranks"]) if whole else None


def _compile(folder: Path, source: str, program: Program) -> Kernel:
    import pytensor

    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "bridge.py").write_text(source)
    # Fast maths lets each compilation round differently, and one seed would give other draws.
    with pytensor.config.change_flags(numba__fastmath=False):
        density, variables, ranks = compile_program(program)
        kernel = _run_bridge(folder, ranks, density=density, variables=variables)
    (folder / MANIFEST).write_text(json.dumps({"stamp": _stamp(folder), "ranks": ranks}))
    return kernel


def _run_bridge(folder: Path, ranks: dict[str, int], **graphs: Any) -> Kernel:
    import numba

    path = folder / "bridge.py"
    module = sys.modules[f"shoal_kernel_{folder.name}"] = ModuleType(f"shoal_kernel_{folder.name}")
    vars(module).update(graphs)
    # The machine code must lie beside the bridge, where the stamp covers it.
    elsewhere, numba.config.CACHE_DIR = numba.config.CACHE_DIR, ""
    try:
        exec(compile(path.read_text(), path, "exec"), vars(module))
    finally:
        numba.config.CACHE_DIR = elsewhere
    return Kernel(module.logp, module.expand, ranks)
