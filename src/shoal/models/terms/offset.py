"""The user's own tariff, which the other terms multiply."""

import numpy as np

from shoal.arrays import Array
from shoal.models.description import Description
from shoal.models.observations import Observations


def offset(rows: Observations) -> Array | float:
    """What each row's tariff adds to its predictor. It has no coefficient."""
    return 0.0 if rows.tariff is None else np.log(rows.tariff)


def describe_offset(observations: Observations) -> Description:
    """Nothing, unless there is a tariff."""
    if observations.tariff is None:
        return Description()
    return Description(
        predictor=(r"\ln e_{ij}",),
        symbols={"e_{ij}": "what the user’s tariff expects of row i"},
        assumptions=(
            "The effects multiply the user’s expected values, so a group with little data stays "
            "near the tariff, adjusted for the overall level.",
        ),
    )
