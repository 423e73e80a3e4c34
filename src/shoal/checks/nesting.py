"""Is one factor nested in another, though the model crosses them?"""

from itertools import permutations

import numpy as np
from scipy import stats

from shoal import words
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Remedy
from shoal.checks.context import CheckContext
from shoal.checks.measures import chance
from shoal.models.moments import moments, ratio

_SHARED = 0.05
"""Below this p, a label means much the same wherever it occurs, and so the factors are crossed."""


def measure(context: CheckContext) -> Outcome | None:
    """Look for a factor whose labels, such as transect 1 of each pond, have no effect of their own,
    though each combination with the outer factor has one."""
    factors = context.data.factors
    if len(factors) < 2 or context.observations.nested or context.traits.target != "mean":
        return None
    pairs = list(permutations(factors, 2))
    found = [(_examine(context, *both), both) for both in pairs]
    (p, share), (outer, inner) = min(found, key=lambda entry: entry[0][0])
    p = min(p * len(pairs), 1.0)
    if p >= context.level or share <= context.material:
        return Outcome("pass", "No factor behaves as if it were nested in another.", p)
    said = (
        f"{inner} behaves as if it were nested in {outer}: its labels mean nothing from one "
        f"{outer} to the next, yet the pairs differ by more than the model allows ({chance(p)})."
    )
    order = [outer, inner, *(name for name in factors if name not in (outer, inner))]
    remedy = Remedy(f"Give each pair of {outer} and {inner} a label of its own.")
    if len(factors) == 2 and context.traits.origin != "elsewhere":
        text = f"If it is nested, give --group {outer} --group {inner} --nested."
        remedy = Remedy(text, {"group": order, "nested": True})
    message = f"{said} Estimates would move by up to {words.percent(share)}."
    figures = {"share": share, "p": p}
    return Outcome(
        "review",
        message,
        p,
        remedy,
        (),
        {},
        f"{inner} in {outer}",
        figures,
        f"{inner} behaves as if it were nested in {outer}.",
    )


def _examine(context: CheckContext, outer: str, inner: str) -> tuple[float, float]:
    """The p of the pairs' residuals against the scatter within them, and the largest of those
    residuals; or (1, 0) if the inner labels have an effect of their own."""
    found = context.subject.residuals
    first, outers = context.data.factors[outer]
    second, inners = context.data.factors[inner]
    rows = found.rows
    known, pair_of = np.unique(first * len(inners) + second, return_inverse=True)
    codes, n = pair_of[rows.detailed.group], len(known)
    scale = np.sqrt(found.variance * rows.weight)
    cells = moments(found.gap / scale, rows.weight, codes, n)
    df = len(cells.seen) - len(outers) - len(inners) + 1
    if df < 2 or len(inners) > len(outers) or cells.df.sum() < df:
        return 1.0, 0.0
    within = cells.squares.sum() / cells.df.sum()
    # With few events, cell means are far from normal, so require an F ratio above 3 as well.
    between = cells.weight @ cells.mean**2 / df
    if not between > 3 * within:
        return 1.0, 0.0

    own = moments(rows.y, rows.weight, codes, n)
    parent, label = (codes_[own.seen] for codes_ in np.divmod(known, len(inners)))
    means, ones = stats.rankdata(own.mean[own.seen]), np.ones(len(own.seen))
    departure = means - moments(means, ones, parent, len(outers)).mean[parent]
    labels = moments(departure, ones, label, len(inners))
    shared = ratio(labels.n @ labels.mean**2 / (len(inners) - 1), labels.squares.sum() / df, np.inf)
    if stats.f.sf(shared, len(inners) - 1, df) < _SHARED:
        return 1.0, 0.0
    gaps = moments(found.gap, rows.weight, codes, n).mean
    share = np.abs(gaps) / context.size(own.mean - gaps)
    p = float(stats.f.sf(ratio(between, within, np.inf), df, cells.df.sum()))
    return p, share[own.seen].max()


CHECK = Check(
    "nesting",
    "Nesting",
    measure,
    "The test of nesting needs several rows for each pair of levels, and passes if the model "
    "already fits the pairs.",
    (SIGNIFICANCE, MATERIAL),
)
