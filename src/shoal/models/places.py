"""Where the levels of one factor lie."""

from dataclasses import dataclass, field
from typing import Literal

from shoal.arrays import Array
from shoal.models.graph import Graph


@dataclass(frozen=True, eq=False)
class Places:
    """The factor's own levels come first, in their order, and then the places with no data."""

    factor: str
    labels: list[str]
    n_levels: int
    graph: Graph
    source: Literal["neighbours", "coordinates", "map"]
    """The setting that says which places are neighbours."""
    smoothed: bool = True
    """Whether a model lets them borrow from each other."""
    unmatched: dict[str, list[str]] = field(default_factory=dict)
    """By setting, the levels that it gives no place."""
    remote: list[str] = field(default_factory=list)
    """Places with no data that lie far from any with data, and are left out."""
    points: Array | None = None
    """Places by x and y; NaN where unknown."""
    outlines: dict[int, list[Array]] = field(default_factory=dict)
    """By place, the outer ring of each of its parts, as corners by x and y."""
    aspect: float = 1.0
    """How much longer a unit of y is on the ground than a unit of x."""

    @property
    def empty(self) -> list[str]:
        """The places with no data."""
        return self.labels[self.n_levels :]
