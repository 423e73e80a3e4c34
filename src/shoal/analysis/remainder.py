"""Where the combinations of factors are too many to list: the largest, and one group of the rest.

Only what is reported changes. The model still gives every combination its own figure.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from shoal.data.load import MAX_GROUPS
from shoal.errors import ShoalError
from shoal.models.observations import Combinations, Observations
from shoal.spec import Spec

LISTED = 1_000
"""The combinations with most volume, which stay groups of their own."""
OTHER = "(other)"


def with_remainder(observations: Observations, spec: Spec) -> Observations:
    """The observations with their smaller groups merged, if there are over `MAX_GROUPS`."""
    if observations.n_groups <= MAX_GROUPS:
        return observations
    if spec.suppress:
        raise ShoalError(
            f"{' by '.join(spec.group)} makes {observations.n_groups:,} groups, and --suppress "
            f"takes up to {MAX_GROUPS:,}. Group by fewer or coarser columns, or remove --suppress."
        )
    order = np.argsort(-observations.moments.weight, kind="stable")
    listed = np.sort(order[:LISTED])
    group_of = np.full(observations.n_groups, LISTED)
    group_of[listed] = np.arange(LISTED)
    levels = {
        name: pd.Categorical(
            [*labels.iloc[listed], OTHER], labels.cat.categories.union([OTHER], False)
        )
        for name, labels in observations.levels.items()
    }
    every = Combinations(observations.levels, group_of, np.append(listed, order[LISTED]))
    return replace(
        observations,
        group=group_of[observations.group],
        levels=pd.DataFrame(levels),
        combination=observations.group,
        combinations=every,
    )
