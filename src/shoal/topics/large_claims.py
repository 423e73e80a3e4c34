"""A cap and its load; without one, the single claims that move an estimate."""

import numpy as np
import pandas as pd

from shoal import words
from shoal.content import Context, Prose, Topic, code, public_value
from shoal.models.fit import interval
from shoal.topics.common.phrases import named

_MATERIAL = 0.1
"""A claim is reported if it accounts for more than this share of its group's estimate."""
_EXTREME = 3
"""A claim is extreme if it is over this many times the 95th percentile of all claims."""


def dominant_claims(c: Context) -> pd.DataFrame:
    """Groups where one extreme claim accounts for over a tenth of the estimate.

    `share` is credibility × amount ÷ volume, as a share of the estimate. The effect is limited to
    the distance from the estimate to the lower end of its interval.
    """
    observations, estimates = c.analysis.observations, c.analysis.estimates
    if c.spec.cap or observations.counted or c.kind == "known-se" or observations.y.min() < 0:
        return pd.DataFrame()
    claims = observations.claims
    if observations.weighted if claims is None else claims.max() > 1:
        return pd.DataFrame()  # A row holds several claims, so no single one can be seen.
    amounts = observations.y * observations.weight
    # Only a claim that is also extreme for the whole portfolio would be capped.
    extreme = _EXTREME * np.quantile(amounts[amounts > 0], 0.95, overwrite_input=True)
    large = np.flatnonzero(amounts > extreme)
    top = pd.Series(amounts[large], large)
    rows = top.groupby(observations.group[top.index]).idxmax().to_numpy(int)
    groups = estimates.groups.iloc[observations.group[rows]].assign(
        amount=amounts[rows], row=observations.rows[rows]
    )
    last = c.analysis.parts[-1].recommended.credibility
    if last is None:
        return pd.DataFrame()
    weight = last.factor[observations.group[rows]]
    effect = np.minimum(weight * groups.amount / groups.volume, groups.estimate - groups.lower)
    groups["share"] = effect / groups.estimate
    return groups[groups.share > _MATERIAL].sort_values("share", ascending=False)


def _capped(c: Context, cap: float) -> Prose:
    """A paragraph on the cap, and on the load that spreads the excess back."""
    observations, fitted = c.analysis.observations, c.analysis.excess
    amounts = observations.single_claims()[1]
    over, limit = int((amounts > cap).sum()), c.amount(cap, exact=True)
    if not (over and fitted):
        return f"No claim exceeds the cap of {limit}, so it changes nothing."
    excess = float((amounts - cap).clip(min=0).sum())
    loads, (low, high) = fitted.loads.mean(axis=0) - 1, interval(fitted.overall) - 1
    least, most = (
        f"{words.percent(loads[j], 1)} for {named(c, observations.labels[j])}"
        for j in (loads.argmin(), loads.argmax())
    )
    return (
        f"Claims were capped at {limit} before modelling. The cap binds on "
        f"{words.out_of(over, (amounts != 0).sum())} claims and removes "
        f"{c.amount(excess)}, or {words.percent(excess / amounts.sum())} of the total. That "
        f"excess has a model of its own. It starts from what each {c.nouns.group} would have if "
        "claims differed only in scale, and pools the actual excess around that, as the default "
        f"model does. The result is a load of {words.percent(c.analysis.estimates.load - 1, 1)} "
        f"in all (95% interval {words.percent(low, 1)} to {words.percent(high, 1)}), from {least} "
        f"to {most}. Every headline estimate carries its load, and every interval the load’s "
        "uncertainty. Observed figures are uncapped."
    )


def _case_for_a_cap(c: Context) -> str | None:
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
        f"{code('--cap')} limits them and pools the excess."
    )


class LargeClaims(Topic):
    """The largest single amounts."""

    def account(self) -> Prose:
        """A paragraph on the cap and its load, or on the case for a cap."""
        cap = self.c.spec.cap
        return _capped(self.c, cap) if cap else _case_for_a_cap(self.c)


class Cap(Topic):
    """A cap on large claims, where it binds."""

    def applies(self) -> object:
        return self.c.spec.cap and self.c.analysis.estimates.load != 1

    @public_value
    def amount(self) -> str:
        """The cap."""
        return self.c.amount(self.c.spec.cap or 0, exact=True)

    @public_value
    def load(self) -> str:
        """The load that spreads the excess back: *4.2%*."""
        return words.percent(self.c.analysis.estimates.load - 1)
