"""The families of single losses, set against each other and against the losses themselves."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.checks.context import CheckedModel
from shoal.checks.holdout import PARETO_K

CLEAR_GAP, CLEAR_ERRORS = 4.0, 2.0
"""A family is ruled out if its score trails by this much, and by this many standard errors."""
MISFIT = 0.1
"""A statistic is not reproduced if it lies in the outer tenth of its replicates."""
_REPLICATES, _CELLS = (300, 1_000), 2_000_000
"""The fewest and the most replicated data sets, and the replicates × rows that decide
between them."""
_REPLICATED_ROWS = 8_000
"""More rows than this are thinned evenly before they are replicated."""
_DRAWS = 20
"""The fewest draws from which each row's WAIC score is found."""
MIDDLE, _TIE = "lognormal", 2.0
"""The family whose tail lies between the others'. It is chosen if it trails the best score by less
than `_TIE`."""


def replicated(subject: CheckedModel) -> tuple[float, float]:
    """The shares of replicated data sets with a larger worst loss, and a larger total, than the
    real one. A tie, as at a limit, counts half."""
    rows = subject.data.rows
    rows = rows.take(np.arange(0, len(rows), 1 + len(rows) // _REPLICATED_ROWS))
    draws = subject.model.posterior.thin(int(np.clip(_CELLS / len(rows), *_REPLICATES)))
    losses = draws.simulate(subject.rng("tails"), rows)
    largest, total = losses.max(axis=1), losses.sum(axis=1)
    tied = np.mean(largest == rows.y.max())
    above = np.mean(largest > rows.y.max())
    return float(np.clip(0.5, above, above + tied)), float(np.mean(total > rows.y.sum()))


def reproduces(chances: Array) -> Array:
    """Whether every posterior predictive p-value along the last axis is within 0.05 and 0.95."""
    return (np.abs(np.asarray(chances) - 0.5) <= (1 - MISFIT) / 2).all(axis=-1)


def _scores(subject: CheckedModel) -> tuple[Array, Array]:
    """Each row's log density when it is left out, and whether that is reliable.

    Where the rows are too many to leave out one by one, each matters so little that the score is
    its log density's posterior mean less half its variance (Watanabe 2010).
    """
    data, loo = subject.data, subject.loo
    if loo and loo.density is not None and 2 * len(data.held_out) > len(data.rows):
        return loo.density, loo.pareto_k <= PARETO_K.value(data.spec)
    few = subject.model.posterior.thin(max(_CELLS // 2 // len(data.rows), _DRAWS))
    density = few.log_density(data.rows)
    return density.mean(axis=0) - density.var(axis=0) / 2, np.ones(len(data.rows), bool)


def compare(subjects: Mapping[str, CheckedModel]) -> pd.DataFrame:
    """By name: the `gap` behind the best score, its `error`, and whether the family is `plausible`;
    how many rows' scores are `unreliable`; and `p_largest` and `p_total`, as `replicated` gives.

    A family is ruled out only if it trails clearly both with and without the unreliable rows.
    """
    found = [_scores(subject) for subject in subjects.values()]
    scores, reliable = np.array([f[0] for f in found]), np.all([f[1] for f in found], axis=0)
    gaps = scores[scores.sum(axis=1).argmax()] - scores

    def trails(gaps: Array) -> tuple[Array, Array, Array]:
        gap = gaps.sum(axis=1)
        error = np.sqrt(((gaps - gap[:, None] / max(gaps.shape[1], 1)) ** 2).sum(axis=1))
        return gap, error, gap > np.maximum(CLEAR_GAP, CLEAR_ERRORS * error)

    gap, error, clear = trails(gaps)
    plausible = ~(clear & trails(gaps[:, reliable])[2])
    table = pd.DataFrame({"gap": gap, "error": error, "plausible": plausible}, list(subjects))
    table["unreliable"] = np.count_nonzero(~reliable)
    table[["p_largest", "p_total"]] = [replicated(subject) for subject in subjects.values()]
    return table


def contenders(table: pd.DataFrame) -> pd.Series:
    """The gaps of the plausible families. If any reproduce the largest loss and the total, only
    those are kept, since the log score mostly reflects ordinary losses and not the tail."""
    plausible = table[table["plausible"]]
    sound = plausible[reproduces(plausible[["p_largest", "p_total"]].to_numpy())]
    return (sound if len(sound) else plausible)["gap"]


def best(table: pd.DataFrame) -> str:
    """The family to report: the contender with the best score. A near tie goes to the lognormal,
    which errs least if another family is right."""
    gaps = contenders(table)
    return MIDDLE if gaps.get(MIDDLE, np.inf) < gaps.min() + _TIE else str(gaps.idxmin())
