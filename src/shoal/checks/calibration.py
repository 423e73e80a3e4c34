"""On data simulated from the fitted model, do its intervals hold the truth? (Talts et al. 2018)

The hyperparameters are drawn from the posterior and not from the prior, whose wide tails would
test the model on data unlike these. Each refit then sets its default priors as a user's would.
"""

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.checks.check import SIGNIFICANCE, Check, Outcome, Remedy, Threshold, grade
from shoal.checks.context import CheckContext
from shoal.checks.finding import Untested
from shoal.checks.measures import chance

COVERAGE = Threshold(
    "coverage", 0.93, "The coverage that 95% intervals must not fall clearly below", 1
)
REPLICATES, _FEWEST, _GROUPS = 100, 20, 20_000
"""The most and the fewest simulated data sets. Between those, there are enough to hold `_GROUPS`
groups in all, which measures the coverage to well under one point."""


def measure(context: CheckContext) -> Outcome | Untested | None:
    """Draw new groups of these sizes, simulate their rows, refit, and rank each true value."""
    if context.spec.validation != "full":
        return None
    rows, rng = context.data.rows, context.rng("calibration")
    wanted = int(np.clip(_GROUPS / rows.n_groups, _FEWEST, REPLICATES))
    (fresh, truths), seen = context.model.replicas(rng, wanted), rows.moments.seen
    ranks = []
    for y, truth in zip(fresh.simulate(rng, rows), truths, strict=True):
        if refit := context.model.refit(rows.with_y(y)):
            ranks.append((refit.figures.draws < truth).mean(axis=0)[seen])
    if len(ranks) < len(truths) / 2:
        return Untested("The model could not be fitted to most of the data that it simulated.")
    rank = np.array(ranks)
    covered = (np.abs(rank - 0.5) <= 0.475).mean(axis=1)
    coverage, error = covered.mean(), covered.std(ddof=1) / np.sqrt(len(covered))
    short = context.limit(COVERAGE) - coverage > stats.norm.isf(context.level / 2) * error
    # Ranks within one data set are dependent, so the test takes one group from each.
    single = rank[np.arange(len(rank)), rng.integers(len(seen), size=len(rank))]
    p = stats.kstest(single, "uniform").pvalue
    ranked = "are uneven" if p < context.level / 2 else "show no departure from an even spread"
    message = (
        f"In {len(rank)} simulated data sets with these group sizes, the 95% intervals hold the "
        f"true value {words.percent(coverage, 1)} of the time (SE {words.percent(error, 1)}), and "
        f"its ranks {ranked} ({chance(p)})."
    )
    counts, edges = np.histogram(rank, 20, (0, 1))
    table = pd.DataFrame({"rank": (edges[1:] + edges[:-1]) / 2, "share": counts / rank.size})
    remedy = Remedy("Read the intervals as approximate, and check the priors.")
    return Outcome(
        grade(short or p < context.level / 2), message, coverage, remedy, (), {"ranks": table}
    )


CHECK = Check(
    "calibration",
    "Calibration",
    measure,
    "The simulated data obey the model, so this tests the computation and not the assumptions.",
    (SIGNIFICANCE, COVERAGE),
)
