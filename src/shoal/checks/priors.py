"""Could the priors have produced these data? (Gabry et al. 2019; Evans and Moshonov 2006)"""

import numpy as np
import pandas as pd

from shoal import words
from shoal.checks.case import Case
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Threshold, grade
from shoal.checks.measures import chance, movement, pair, pooled_rows, tail
from shoal.checks.panel import with_default_priors
from shoal.models.fit import Fit, interval

IMPOSSIBLE = Threshold(
    "impossible", 0.5, "The largest share of impossible or absurd prior draws that passes", 1
)
ABSURD = 1_000
"""A value is absurd if it lies this many times the data's whole range outside that range."""
QUANTILES = (0.025, 0.25, 0.5, 0.75, 0.975)
_DRAWS, _ROWS, _TAIL_DRAWS, _CELLS = 500, 200, 4_000, 2_000_000


def measure(case: Case) -> Outcome:
    """Simulate rows from the priors alone, then look for a prior that the data contradict."""
    fit, rng, rows = case.fit, case.rng("priors"), case.panel.rows
    some = rows.take(rng.choice(len(rows), _ROWS))
    with np.errstate(all="ignore"):
        values = np.nan_to_num(fit.prior(rng, _DRAWS).simulate(rng, some), nan=np.inf)
    low, high = case.sample.y.min(), case.sample.y.max()
    signed = low < 0 or case.sample.kind == "known-se"
    reach = ABSURD * ((high - low) or abs(high) or 1.0)
    absurd = (values > high + reach) | (values < low - reach)
    negative = (values < 0) & (not signed)
    # An additive model knows no origin, so its negative values are reported and not judged.
    share = (absurd if case.additive else absurd | negative).mean()
    spans = pd.DataFrame(
        # Prior draws may be infinite, and so cannot be interpolated.
        [np.quantile(rows.y, QUANTILES), np.quantile(values, QUANTILES, method="inverted_cdf")],
        columns=list(map(str, QUANTILES)),
    ).assign(
        source=["data", "prior"],
        negative=[(v < 0).mean() for v in (rows.y, values)],
        zero=[(v == 0).mean() for v in (rows.y, values)],
    )

    plain = with_default_priors(fit.settings)
    free = case.panel.case(plain) if plain != fit.settings else case
    reference = free.fit if free.converged else fit
    conflicts = _conflicts(case, reference, rng)
    worst = conflicts.iloc[int(conflicts["p"].argmin())]
    p = worst["p"] * len(conflicts)
    evidence = {"spans": spans, "conflicts": conflicts}
    if p < case.level:
        effect, groups = _effect(case, reference)
        message = f"The data contradict the prior for {worst['what']} ({chance(p)}).{effect}"
        remedy = f"Check the units and scale of {worst['key']}, or remove it."
        return Outcome(grade(True, effect), message, share, remedy, groups, evidence)

    vague = share > case.limit(IMPOSSIBLE)
    lead = "are far wider than the data" if vague else "do not conflict with the data"
    some_are = f"{words.percent(absurd.mean())} are" if absurd.any() else "none is"
    message = (
        f"The priors {lead}. Of the values that they imply, {some_are} absurd (beyond the data "
        f"by over {ABSURD:,} times their range)"
    )
    message += f", and {words.percent(negative.mean())} are negative." if negative.any() else "."
    remedy = "Set priors on the scale of the data."
    return Outcome(grade(vague), message, share, remedy, evidence=evidence)


def _effect(case: Case, reference: Fit) -> tuple[str, tuple[str, ...]]:
    """The figure that the user's priors move materially, if any, and the groups concerned."""
    moved = movement(case, reference)
    groups = tuple(case.sample.labels[j] for j in np.flatnonzero(moved.material))
    what, (ours, theirs) = case.named(moved.worst), moved.figures(moved.worst)
    if not groups:
        lower, upper = interval(reference.new_group)
        centre, new = np.median(reference.new_group), np.median(case.fit.new_group)
        if lower <= new <= upper or abs(new - centre) <= case.material * case.size(centre):
            return "", ()
        what, (ours, theirs) = "a new group", pair(new, centre)
    return f" It puts {what} at {ours}, against {theirs} with default priors.", groups


def _conflicts(case: Case, reference: Fit, rng: np.random.Generator) -> pd.DataFrame:
    """Per prior: the chance under it of a value less likely than the one that the data suggest."""
    fit, found = case.fit, []
    for name, prior in fit.model.priors.items():
        suggested = (reference if name in reference.model.priors else fit).thin(1_000).draws[name]
        own = np.sort(prior.scipy.logpdf(prior.draw(rng, _TAIL_DRAWS)).ravel())
        rank = np.searchsorted(own, prior.scipy.logpdf(suggested), side="right") / len(own)
        found.append((f"priors.{name}", prior.meaning.split(";")[0], rank.mean(axis=0).min()))
    if fit.settings.priors.groups:
        pooled = pooled_rows(fit, case.sample)
        fresh = fit.thin(max(_CELLS // case.sample.n_groups, 200)).marginal(rng)
        for label in fit.settings.priors.groups:
            j = case.sample.position(label, "priors.groups")
            if (own_row := pooled.group == j).any():
                p, _ = tail(*(side.mean(axis=0) for side in fresh.cdf(pooled.take(own_row))))
                found.append((f"priors.groups.{label}", case.named(j), float(p[0])))
    return pd.DataFrame(found, columns=["key", "what", "p"])


CHECK = Check(
    "priors",
    "Prior predictive",
    measure,
    "Default priors are scaled to the data, so their agreeing with the data proves little.",
    (SIGNIFICANCE, MATERIAL, IMPOSSIBLE),
)
