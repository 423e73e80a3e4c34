"""A cap and its load; without one, the single claims that move an estimate."""

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.content import Context, Prose, code, item
from shoal.prose.base import named

_MATERIAL, _APART, _ROWS = 0.1, 3, 5


def dominant_claims(c: Context) -> pd.DataFrame:
    """Groups where one claim, far above the rest, carries over a tenth of the estimate.

    `share` is its credibility-weighted effect on the group's average, over the estimate.
    """
    sample, estimates = c.analysis.sample, c.analysis.estimates
    single = not sample.weighted if sample.claims is None else sample.claims.max() <= 1
    if c.spec.cap or sample.counted or c.kind == "known-se" or not single or sample.y.min() < 0:
        return pd.DataFrame()
    amounts = sample.y * sample.weight
    # Only a claim that is also extreme for the whole portfolio would be capped.
    extreme = _APART * stats.quantile(amounts[amounts > 0], 0.95)
    top = pd.Series(amounts[amounts > extreme], np.flatnonzero(amounts > extreme))
    rows = top.groupby(sample.group[top.index]).idxmax().to_numpy(int)
    groups = estimates.groups.iloc[sample.group[rows]].assign(
        amount=amounts[rows], row=sample.rows[rows]
    )
    last = c.analysis.parts[-1].recommended.credibility
    if last is None:
        return pd.DataFrame()
    weight = last.factor[sample.group[rows]]
    effect = np.minimum(weight * groups.amount / groups.volume, groups.estimate - groups.lower)
    groups["share"] = effect / groups.estimate
    return groups[groups.share > _MATERIAL].sort_values("share", ascending=False)


def _capped(c: Context, cap: float) -> Prose:
    sample, load = c.analysis.sample, c.analysis.estimates.load
    amounts = sample.y * sample.weight
    over, limit = int((amounts > cap).sum()), c.amount(cap, exact=True)
    if not over:
        return f"No claim exceeds the cap of {limit}, so it changes nothing."
    excess = float((amounts - cap).clip(min=0).sum())
    return (
        f"Claims were capped at {limit} before modelling. The cap binds on "
        f"{words.out_of(over, (amounts != 0).sum())} claims and removes "
        f"{c.amount(excess)}, or {words.percent(excess / amounts.sum())} of the total. That "
        f"excess is spread back over all {c.nouns.groups} as a load of "
        f"{words.percent(load - 1, 1)}: every headline estimate and interval is multiplied "
        f"by {words.number(load, places=4)}. Observed figures are uncapped. The load is taken as "
        f"known and as the same for every {c.nouns.group}, so the intervals leave out the "
        "uncertainty of the large claims themselves."
    )


@item("txt-cap")
def large_claims(c: Context) -> Prose:
    """The load, or the case for a cap."""
    if c.spec.cap:
        return _capped(c, c.spec.cap)
    claims = dominant_claims(c)
    if claims.empty or c.spec.catastrophe:
        return None
    worst = claims.iloc[0]
    others = ""
    if len(claims) > 1:
        names = words.listing((named(c, label) for label in claims.group[1:]), 3)
        others = f" A single {c.nouns.row} also carries over a tenth of the estimate for {names}."
    return (
        f"Row {worst.row}, at {c.amount(worst.amount)}, accounts for roughly "
        f"{words.percent(worst.share)} of the estimate for {named(c, worst.group)}.{others} Check "
        f"that such values are right. If they are, and could have fallen in any {c.nouns.group}, "
        f"{code('--cap')} limits them and spreads the excess over all."
    )
