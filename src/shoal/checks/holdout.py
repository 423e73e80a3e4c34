"""Does the model predict a row that it has not seen?"""

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.checks.case import Case
from shoal.checks.check import SIGNIFICANCE, Check, Outcome, Remedy, Threshold, grade
from shoal.checks.finding import Untested
from shoal.checks.measures import chance

PARETO_K = Threshold("pareto_k", 0.7, "The Pareto k above which a held-out score is unreliable")
UNRELIABLE = 0.1
"""With more than this share of unreliable rows, the rest say too little about calibration."""
_NOTICEABLE = 1.1


def measure(case: Case) -> Outcome | Untested:
    """LOO-PIT where the model has a distribution, and the size of its errors where it has not."""
    loo, rows = case.subject.loo, case.data.held_out
    if loo is None:
        return Untested("Each group has one row, so leaving out a row leaves out its group.")
    bad = int((loo.pareto_k > case.limit(PARETO_K)).sum())
    if bad > UNRELIABLE * len(rows):
        return Untested(
            f"Leaving out a row changes the fit too much to be estimated reliably: Pareto k is "
            f"above {case.limit(PARETO_K):g} for {words.out_of(bad, len(rows))} rows."
        )
    table = pd.DataFrame({"row": rows.rows, "pareto_k": loo.pareto_k})
    if loo.pit is not None:
        table["pit"] = loo.pit
        measured, p = (
            (np.abs(loo.pit - 0.5) <= 0.45).mean(),
            stats.kstest(loo.pit, "uniform").pvalue,
        )
        shape = "do not follow" if p < case.level else "are consistent with"
        message = (
            f"Held-out rows {shape} their predictive distributions ({chance(p)}); "
            f"{words.percent(measured)} of {len(rows):,} fall in their 90% intervals."
        )
        remedy = case.default_or("Do not use this model to predict single rows.")
    else:
        assert loo.variance is not None
        excess = (rows.y - loo.prediction) ** 2 / loo.variance - 1
        measured = np.sqrt(1 + excess.mean())
        p = stats.norm.sf(excess.sum() / np.sqrt(max(excess @ excess, 2 * len(rows))))
        message = (
            f"The errors on {len(rows):,} held-out rows are {measured:.2f} times the size that "
            "the model expects"
        )
        if p < case.level:
            message += f" ({chance(p)})"
        elif measured > _NOTICEABLE:
            message += f", an excess that chance could explain ({chance(p)})"
        message += "."
        remedy = Remedy("Treat the intervals as too narrow, most of all for small groups.")
    if bad:
        message += f" Pareto k is above {case.limit(PARETO_K):g} for {words.count(bad, 'row')}."
    return Outcome(grade(p < case.level), message, measured, remedy, evidence={"rows": table})


CHECK = Check(
    "loo",
    "Held-out rows",
    measure,
    "It tests new rows from the same groups and period, not new groups or the future.",
    (SIGNIFICANCE, PARETO_K),
)
