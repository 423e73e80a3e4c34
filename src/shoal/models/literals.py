"""Numbers and tables as Python source. Users' words enter only through `repr`."""

from collections.abc import Iterable
from itertools import batched

import numpy as np

from shoal.arrays import Array

_WIDTH = 80


def number(value: float, digits: int = 5) -> str:
    """A literal. A location needs more `digits` than a scale, as it can lie far from zero."""
    return f"{value:.{digits}g}"


def listed(values: Iterable[float]) -> str:
    """A list."""
    return f"[{', '.join(map(number, values))}]"


def by_group(labels: list[str], values: Array, default: float, digits: int = 3) -> str:
    """An array with each cell's group's value. Groups that have the `default` are not listed."""
    kept = np.flatnonzero(~np.isclose(values, default, 0.1**digits, 0))
    entries = [f"{labels[j]!r}: {number(values[j], digits)}," for j in kept]
    each = max(_WIDTH // (1 + max(map(len, entries), default=0)), 1)
    table = "".join(f"\n    {' '.join(line)}" for line in batched(entries, each, strict=False))
    return f"pd.Series(group).map({{{table}\n}}).fillna({number(default)}).to_numpy(float)"
