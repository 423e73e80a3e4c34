"""What moving from the current tariff to the model would do to each row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shoal.analysis.variables import sums_by_class, variables_of
from shoal.models.observations import Observations
from shoal.scoring.axes import RiskRows
from shoal.scoring.tariff import Tariff

EDGES = (-0.3, -0.2, -0.1, -0.05, 0.05, 0.1, 0.2, 0.3)
"""The edges of the bands into which the rows' changes are sorted."""


@dataclass(frozen=True)
class Impact:
    """The changes after rescaling to the current total, which shows who pays more and who less."""

    overall: float
    """The change in the total, which comes on top."""
    rising: float
    """The share of rows whose figure rises once that is included."""
    quantiles: dict[str, float]
    """Of the rows' changes, by percentage point: `5`, `25`, `50`, `75` and `95`."""
    bands: pd.DataFrame
    """The changes `from` and `to`; n, volume; the totals `current`, `indicated` and `actual`."""
    by_variable: pd.DataFrame
    """variable, level, the same sums, and `change`."""


def impact_of(observations: Observations, tariff: Tariff) -> Impact | None:
    """None without a current tariff, or where the model's figures are not all positive."""
    if observations.tariff is None or (rate := tariff.estimate(observations)).min() <= 0:
        return None
    current, indicated = observations.tariff * observations.weight, rate * observations.weight
    level = indicated.sum() / current.sum()
    change = rate / observations.tariff / level - 1
    sums = {
        "volume": observations.weight,
        "current": current,
        "indicated": indicated / level,
        "actual": observations.y * observations.weight,
    }
    band, ends = np.searchsorted(EDGES, change), [-np.inf, *EDGES, np.inf]
    bands = pd.DataFrame({"from": ends[:-1], "to": ends[1:]})
    for name, values in {"n": None, **sums}.items():
        bands[name] = np.bincount(band, values, len(bands))
    rows = RiskRows.of(observations)
    classes = sums_by_class(variables_of(rows), rows, sums)
    return Impact(
        float(level - 1),
        float(np.mean(rate > observations.tariff)),
        {str(point): float(np.percentile(change, point)) for point in (5, 25, 50, 75, 95)},
        bands,
        classes.assign(change=classes["indicated"] / classes["current"] - 1),
    )
