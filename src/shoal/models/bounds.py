"""The deductibles and limits within which losses are recorded."""

from dataclasses import dataclass, replace

import numpy as np

from shoal.arrays import Array

REACH = 10
"""With no limit given, a mean is limited to this many times the largest loss. An unlimited mean
need not exist under a long tail, and under a short one it is the same as this."""
_ENOUGH_LOSSES = 5
"""With fewer losses than this, a group's largest is a poor guide to how large they can be."""


@dataclass(frozen=True, eq=False)
class Bounds:
    """A row's loss is recorded only if it reaches its deductible, and then only up to its limit.

    Estimates are of min(loss, `ceiling`), for a loss that reaches `floor`.
    """

    deductible: Array
    limit: Array
    """Infinite for a row with no limit."""
    floor: float
    ceiling: float
    stated: bool
    """Whether `ceiling` is a limit that the user gave."""
    ceilings: Array | None = None
    """A ceiling for each group, where their losses differ too much in size to share one."""

    @classmethod
    def of(
        cls, loss: Array, deductible: Array | float = 0, limit: Array | float = np.inf
    ) -> "Bounds":
        """The floor is the smallest deductible. The ceiling is the largest limit, unless no row
        has one or some unlimited loss is larger."""
        low, high = (np.broadcast_to(np.asarray(x, float), loss.shape) for x in (deductible, limit))
        largest, ceiling = float(loss.max()), float(high[np.isfinite(high)].max(initial=0))
        stated = ceiling >= largest
        if not stated:
            ceiling = _rounded_up(REACH * largest)
        return cls(low, high, float(low.min()), ceiling, stated)

    def by_group(self, largest: Array, n: Array) -> "Bounds":
        """With a ceiling for each group, from its largest loss and its number of losses.

        Under one ceiling, the mean of a small peril would be decided by the slight chance that it
        can cost as much as the greatest. A thin group's largest loss says little, so it counts as
        no less than the median group's.
        """
        if self.stated:
            return self
        largest = np.where(
            n >= _ENOUGH_LOSSES, largest, largest.clip(min=np.median(largest[largest > 0]))
        )
        ceilings = [_rounded_up(REACH * max(loss, self.floor)) for loss in largest]
        return replace(self, ceilings=np.array(ceilings))

    @property
    def uniform(self) -> bool:
        """Whether every row has the smallest deductible and no limit below the ceiling, so that the
        recorded amounts are of the very quantity that is estimated."""
        return bool((self.deductible == self.floor).all() and (self.limit >= self.ceiling).all())

    def take(self, index: Array) -> "Bounds":
        """Those of some rows, with the same floor and ceiling."""
        return replace(self, deductible=self.deductible[index], limit=self.limit[index])


def _rounded_up(amount: float) -> float:
    """To one significant figure."""
    unit = 10.0 ** np.floor(np.log10(amount))
    return float(f"{np.ceil(amount / unit - 1e-9) * unit:.1g}")
