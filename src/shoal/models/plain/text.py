"""Numbers and tables as Python source. Users' words enter only through `repr`."""

from collections.abc import Iterable

import numpy as np

from shoal.arrays import Array


def number(value: float, digits: int = 5) -> str:
    """A literal. A location needs more `digits` than a scale, as it can lie far from zero."""
    return f"{value:.{digits}g}"


def listed(values: Iterable[float], digits: int = 5) -> str:
    """A list."""
    return f"[{', '.join(number(value, digits) for value in values)}]"


def by_group(labels: list[str], values: Array, default: float, digits: int = 3) -> str:
    """An array with each cell's group's value. Groups that have the `default` are not listed."""
    kept = np.flatnonzero(~np.isclose(values, default, 0.1**digits, 0, equal_nan=True))
    entries = ", ".join(f"{labels[j]!r}: {number(values[j], digits)}" for j in kept)
    rest = "" if np.isnan(default) else f".fillna({number(default)})"
    return f"pd.Series(group).map({{{entries}}}){rest}.to_numpy(float)"
