"""One measure, for any model, of how far its estimates rest on its hierarchy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analyses.fitting import Fits
from shoal.arrays import Array, Draws
from shoal.inference.definition import ModelDefinition


@dataclass(frozen=True)
class Case:
    """A model whose spread between groups can be held fixed."""

    name: str
    quantity: str
    definition: Callable[[float], ModelDefinition]
    """Takes the spread to hold, or 0 to learn it."""
    spread: Callable[[Draws], Array]
    groups: Callable[[Draws], Array]
    """Draws of the quantity, one column per group."""
    longer: int = 1


def sensitivity(case: Case, fits: Fits) -> tuple[float, float]:
    """How far the estimates move as the spread goes from half its estimate to double.

    The first figure is the root mean square over groups, the second is for their total. Both
    are in posterior SDs of the model that learns the spread.
    """
    learned = fits.fit(f"{case.name}, spread learned", case.definition(0.0), case.longer)
    spread, usual = float(np.median(case.spread(learned))), case.groups(learned)
    half, double = (
        fits.fit(f"{case.name}, spread {name}", case.definition(factor * spread), case.longer)
        for name, factor in (("halved", 0.5), ("doubled", 2))
    )
    moved = case.groups(double).mean(axis=0) - case.groups(half).mean(axis=0)
    each = np.sqrt(np.mean(moved**2) / usual.var(axis=0).mean())
    return float(each), float(abs(moved.sum()) / usual.sum(axis=1).std())
