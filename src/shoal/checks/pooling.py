"""Part of the check of fit: has pooling carried a group far from all of its rows?

With long tails, a mean and a variance cannot tell a low group from one whose large amounts have
not yet come, so the default model pools both alike. The ranks of the rows can tell them apart.
"""

import numpy as np
from scipy import stats

from shoal import words
from shoal.checks.check import Outcome, Remedy
from shoal.checks.context import CheckContext
from shoal.checks.measures import chance, pair, two_sided
from shoal.models.moments import ratio

_FAR, _FEWEST_ROWS, _ZEROS = 2, 5, 0.05
"""A group is flagged only if its estimate is over `_FAR` times its average, and it has
`_FEWEST_ROWS` rows. The test is skipped if more than the share `_ZEROS` of all rows are zero."""


def overpooled(context: CheckContext) -> Outcome | None:
    """Find a group whose estimate is over twice its average, by more than its rows' scatter
    explains, and whose ratios of row to estimate rank low in a rank-sum test (Wilcoxon 1945)."""
    found = context.subject.residuals
    rows, groups = found.rows, found.rows.moments
    # Ranks are comparable only among rows of one shape, which weights and zeros would change.
    alike = rows.simple and not rows.weighted and (rows.y <= 0).mean() < _ZEROS
    if context.traits.distributional or context.traits.additive or not alike:
        return None
    expected, n, total = rows.y - found.gap, groups.n, len(rows)
    ranks = stats.rankdata(rows.y / expected) - (total + 1) / 2
    score = ratio(
        np.bincount(rows.group, ranks, len(n)), np.sqrt(n * (total - n) * (total + 1) / 12)
    )
    tested = n >= _FEWEST_ROWS
    p = two_sided(score.clip(max=0)) / 2 * tested.sum()
    estimate, error = context.model.figures.estimate, np.sqrt(ratio(groups.squares, groups.df * n))
    margin = error * stats.t.isf(context.level / len(n), groups.df.clip(min=1))
    far = (estimate > _FAR * groups.mean) & (estimate > groups.mean + margin)
    off = sorted(np.flatnonzero(tested & far & (p < context.level)), key=lambda j: p[j])
    if not off:
        return None
    j = int(off[0])
    place, (ours, own) = context.data.named(j), pair(estimate[j], groups.mean[j])
    under = int((rows.y < expected)[rows.group == j].sum())
    message = (
        f"The model puts {place} at {ours}, but its rows average {own}, and "
        f"{'all' if under == n[j] else words.out_of(under, n[j])} lie below the estimate. They "
        f"are lower throughout than pooling supposes ({chance(p[j])}), so it is probably too high."
    )
    if len(off) > 1:
        message += f" The same holds for {words.count(len(off) - 1, 'other group')}."
    remedy = Remedy("Limit the largest amounts with --cap, which keeps the groups further apart.")
    if context.observations.y.min() > 0:
        text = "Compare --family lognormal, which learns from small amounts too."
        remedy = Remedy(text, {"family": "lognormal"})
    return Outcome(
        "review",
        message,
        p[j],
        remedy,
        tuple(rows.labels[k] for k in off),
        place=place,
        figures={"estimate": estimate[j], "observed": groups.mean[j], "p": p[j]},
        summary="Pooling has carried a group far above its own rows.",
    )
