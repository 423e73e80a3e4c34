"""How each variable's distribution has shifted between the fitted rows and the later ones."""

import numpy as np
import pandas as pd
from scipy import special

from shoal.analysis.monitoring.cuts import by_variable
from shoal.arrays import Array
from shoal.scoring.axes import RiskRows
from shoal.scoring.storage import StoredModel

_FEWEST = 5
"""Classes with fewer rows than this, in the smaller of the two data sets, are tested as one."""


def shift_in_mix(model: StoredModel, rows: RiskRows, weight: Array) -> pd.DataFrame:
    """Each variable's population stability index, Σ (now − before) ln(now / before), over shares
    of volume. With no shift it is about χ² (1/n + 1/m) (Yurdakul 2018), for effective sizes."""
    sizes = np.array([model.baseline.effective_rows, weight.sum() ** 2 / (weight @ weight)])
    share, records = weight / weight.sum(), []
    unseen, outside = model.tariff.doubts(rows)
    for mix in model.baseline.mix:
        cut, beyond = by_variable(mix, rows), (unseen | outside)[mix.name]
        # Rows that are new or out of range make a last class, which the fitted rows lack.
        before = np.append(mix.shares, 0)
        now = np.bincount(np.where(beyond, len(mix.shares), cut.codes), share, len(before))
        small = sizes @ [before, now] / sizes.sum() * sizes.min() < _FEWEST
        both = np.array([np.append(x[~small], x[small].sum()) for x in (before, now)])
        # Half a row keeps an empty class finite.
        first, second = both[:, both.any(axis=0)] + 0.5 / sizes.min()
        index = float((second - first) @ np.log(second / first))
        moved = int(np.abs(now - before).argmax())
        last = "(new)" if mix.name in unseen else "(out of range)"
        records.append(
            {
                "variable": mix.name,
                "index": index,
                "p": special.chdtrc(max(len(first) - 1, 1), index / (1 / sizes).sum()),
                "unseen": now[-1] * (mix.name in unseen),
                "outside": now[-1] * (mix.name in outside),
                "level": [*mix.labels, last][moved],
                "before": before[moved],
                "now": now[moved],
            }
        )
    return pd.DataFrame(records)
