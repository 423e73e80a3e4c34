"""Sample a model with nutpie."""

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np

from shoal.arrays import Array, Draws
from shoal.errors import ShoalError
from shoal.inference.compiled import compiled_for
from shoal.inference.definition import ModelDefinition
from shoal.spec import Sampler

DEFAULT_DRAWS = 1000
_LARGE = 2_000
"""With more parameters than this, the sampler's long paths make each draw worth two or more."""
_FOR_LARGE = {"draws": 750, "tune": 150, "target_accept": 0.75}


@dataclass(frozen=True)
class Trace:
    """How the sampler ran. The arrays are chains by draws."""

    settings: Sampler
    diverging: Array
    energy: Array
    steps: Array

    def by_chain(self, values: Array) -> Array:
        """Split an array with one row per draw into chains."""
        return values.reshape(*self.energy.shape, *values.shape[1:])

    def joined(self, values: Array, later: "Trace", more: Array) -> Array:
        """This run's draws of something, each chain followed by the same chain of a later run."""
        both = np.concatenate([self.by_chain(values), later.by_chain(more)], axis=1)
        return both.reshape(len(values) + len(more), *values.shape[1:])

    def __add__(self, later: "Trace") -> "Trace":
        names = ("diverging", "energy", "steps")
        arrays = [np.hstack([getattr(self, name), getattr(later, name)]) for name in names]
        return Trace(self.settings.model_copy(update={"draws": arrays[0].shape[1]}), *arrays)


class Bound:
    """A compiled model with its data attached."""

    def __init__(self, definition: ModelDefinition) -> None:
        self.compiled = compiled_for(definition)
        start = [np.broadcast_arrays(*definition.start[name]) for name in sorted(definition.start)]
        centre, scale = (np.concatenate([s[i].ravel() for s in start], dtype=float) for i in (0, 1))
        edges = np.cumsum([0, *(s[0].size for s in start)], dtype=np.int64)
        self.size = len(centre)
        self.arrays = [centre, scale, edges, *definition.arrays.values()]
        self.table = np.array([n for a in self.arrays for n in (a.ctypes.data, *a.shape)], np.int64)

    def logp(self, position: Array) -> tuple[float, Array]:
        """The log density and its gradient at a position measured from the start, in scales."""
        value, gradient = np.empty(1), np.empty(self.size)
        self._call(self.compiled.logp, (self.size,), position, gradient, value)
        return float(value[0]), gradient

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each kept variable."""
        header = np.zeros(sum(self.compiled.ranks.values()))
        self._call(self.compiled.expand, (self.size, len(header)), np.zeros(self.size), header)
        lengths = iter(header.astype(int).tolist())
        ranks = self.compiled.ranks.items()
        return {name: tuple(next(lengths) for _ in range(rank)) for name, rank in ranks}

    def _call(self, function: Any, sizes: tuple[int, ...], *vectors: Array) -> None:
        pointers = [v.ctypes.data_as(ctypes.POINTER(ctypes.c_double)) for v in vectors]
        table = self.table.ctypes.data_as(ctypes.POINTER(ctypes.c_int64))
        if function.ctypes(*sizes, *pointers, table) < 0:
            raise RuntimeError("The compiled model raised an error: its shapes do not agree.")


def _for_size(settings: Sampler, parameters: int) -> Sampler:
    """The settings with the number of draws filled in.

    A model of very many parameters starts in coordinates that are already near standard, so it
    needs little warm-up; and slightly longer steps halve the length of each path. Both apply only
    where the user has left the sampler alone.
    """
    if settings.draws or parameters <= _LARGE:
        return settings.model_copy(update={"draws": settings.draws or DEFAULT_DRAWS})
    usual, own = Sampler(), dict(_FOR_LARGE)
    kept = {name for name in own if getattr(settings, name) != getattr(usual, name)}
    return settings.model_copy(update={name: own[name] for name in own.keys() - kept})


def sample(
    definition: ModelDefinition, settings: Sampler, seed: int, cores: int | None = None
) -> tuple[Draws, Trace]:
    """Draw from the posterior. The result depends on the seed, and not on the number of cores."""
    import nutpie
    import pyarrow

    bound = Bound(definition)
    settings = _for_size(settings, bound.size)
    draws = settings.draws
    assert draws
    shapes = bound.shapes()
    sizes = [sum(map(len, shapes.values())), *(int(np.prod(s)) for s in shapes.values())]
    try:
        results = nutpie.sample(
            _for_nutpie(bound, sum(sizes)),
            draws=settings.draws,
            tune=settings.tune,
            chains=settings.chains,
            target_accept=settings.target_accept,
            adaptation="diag",
            seed=seed,
            cores=cores,
            save_warmup=False,
            progress_bar=False,
            return_raw_trace=True,
        )
    except RuntimeError as error:
        raise ShoalError(
            "The sampler could not start: the priors give the data no probability. "
            "Check that each prior is in the model's units, or remove it."
        ) from error
    chains, statistics = results.get_arrow_trace()
    kept_draws = [pyarrow.array(s.column("tuning")).false_count for s in statistics]
    if kept_draws != [draws] * settings.chains:
        raise KeyboardInterrupt  # nutpie swallows the interrupt, and returns what it has.

    def gather(batches: list[Any], column: str) -> Array:
        kept = [pyarrow.array(batch.column(column))[-draws:] for batch in batches]
        flat = [c.flatten() if hasattr(c, "flatten") else c for c in kept]
        return np.stack([c.to_numpy(zero_copy_only=False) for c in flat])

    # Each quantity's draws lie together in memory, which is how they are summarised.
    table = np.asfortranarray(gather(chains, "all").reshape(-1, sum(sizes)))
    values = np.split(table, np.cumsum(sizes)[:-1], axis=1)
    pairs = zip(shapes.items(), values[1:], strict=True)
    named = {name: value.reshape(len(value), *shape) for (name, shape), value in pairs}
    trace = Trace(settings, *(gather(statistics, c) for c in ("diverging", "energy", "n_steps")))
    return named, trace


def _for_nutpie(bound: Bound, width: int) -> Any:
    from nutpie.compile_pymc import CompiledPyMCModel

    return CompiledPyMCModel(
        compiled_logp_func=bound.compiled.logp,
        compiled_expand_func=bound.compiled.expand,
        initial_point_func=lambda seed: np.random.default_rng(seed).uniform(-1, 1, bound.size),
        user_data=bound.table,
        n_expanded=width,
        shape_info=(["all"], None, [(width,)]),
        _n_dim=bound.size,
        _shapes={"all": (width,)},
        _coords={},
        dims={},
        shared_data={},
        shared_var_keys={},
        logp_func=None,
        expand_func=None,
    )
