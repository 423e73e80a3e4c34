"""A PyMC model, kept apart from the numbers that it is fitted to."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shoal.arrays import Array
from shoal.inference.calling import Layout


@dataclass(frozen=True)
class ModelDefinition:
    """A model that is compiled once and then sampled with data of any size.

    `build(data, **options)` runs inside a PyMC model and finds each array of `data` as an
    attribute of its first argument. It must take every size and number from there. The draws
    hold each deterministic, and each free variable whose name does not end in `_z`.
    """

    build: Callable[..., Any]
    data: dict[str, ArrayLike]
    start: dict[str, tuple[ArrayLike, ArrayLike]]
    """For every free variable, a rough centre and scale on its unconstrained scale. The centre
    has the variable's shape: a number or a vector."""
    options: dict[str, Hashable] = field(default_factory=dict)
    """Choices that change the model's form; each combination is compiled apart."""

    @property
    def layout(self) -> Layout:
        """The compiled code reads the start's centre, its scale and where each free variable
        begins, and then the data."""
        start = [("float64", 1), ("float64", 1), ("int64", 1)]
        return start + [(array.dtype.name, array.ndim) for array in self.arrays.values()]

    @cached_property
    def arrays(self) -> dict[str, Array]:
        """The data as the compiled code reads it: contiguous, 64-bit, in order of name."""
        given = {name: np.asarray(self.data[name]) for name in sorted(self.data)}
        return {
            name: np.require(array, "int64" if array.dtype.kind in "iu" else "float64", ["C", "W"])
            for name, array in given.items()
        }
