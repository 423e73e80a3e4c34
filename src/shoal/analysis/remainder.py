"""Where the combinations of factors are too many to list: the largest, and one group of the rest.

Only what is reported changes. The model still gives every combination its own figure.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from shoal.data.load import MAX_GROUPS
from shoal.errors import ShoalError
from shoal.models.sample import Combinations, Sample
from shoal.spec import Spec

LISTED = 1_000
OTHER = "(other)"


def with_remainder(sample: Sample, spec: Spec) -> Sample:
    """The sample itself, if its groups are few enough."""
    if sample.n_groups <= MAX_GROUPS:
        return sample
    if spec.suppress:
        raise ShoalError(
            f"{' by '.join(spec.group)} makes {sample.n_groups:,} groups, and --suppress takes up "
            f"to {MAX_GROUPS:,}. Group by fewer or coarser columns, or remove --suppress."
        )
    order = np.argsort(-sample.moments.weight, kind="stable")
    listed = np.sort(order[:LISTED])
    group_of = np.full(sample.n_groups, LISTED)
    group_of[listed] = np.arange(LISTED)
    levels = {
        name: pd.Categorical(
            [*labels.iloc[listed], OTHER], labels.cat.categories.union([OTHER], False)
        )
        for name, labels in sample.levels.items()
    }
    every = Combinations(sample.levels, group_of, np.append(listed, order[LISTED]))
    return replace(
        sample,
        group=group_of[sample.group],
        levels=pd.DataFrame(levels),
        combination=sample.group,
        combinations=every,
    )
