"""Could the priors have produced these data? (Gabry et al. 2019; Evans and Moshonov 2006)"""

import numpy as np
import pandas as pd

from shoal import words
from shoal.arrays import Array
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Remedy, Threshold, grade
from shoal.checks.context import CheckContext, CheckedModel
from shoal.checks.measures import chance, movement, pair
from shoal.spec import Priors

IMPOSSIBLE = Threshold(
    "impossible", 0.5, "The largest share of impossible or absurd prior draws that passes", 1
)
ABSURD = 1_000
"""A value is absurd if it lies this many times the data's whole range outside that range."""
QUANTILES = (0.025, 0.25, 0.5, 0.75, 0.975)
_DRAWS, _ROWS, _MISSED = 500, 200, 0.001
"""The prior predictive has this many draws of this many rows. It misses the data if less than the
share `_MISSED` of it lies on one side of their median."""


def measure(context: CheckContext) -> Outcome:
    """Simulate rows from the priors alone, then look for a prior that the data contradict."""
    rng, rows = context.rng("priors"), context.data.rows
    some = rows.take(rng.choice(len(rows), _ROWS))
    with np.errstate(all="ignore"):
        values = np.nan_to_num(context.model.prior(rng, _DRAWS).simulate(rng, some), nan=np.inf)
    low, high = context.observations.y.min(), context.observations.y.max()
    signed = low < 0 or context.observations.kind == "known-se"
    reach = ABSURD * ((high - low) or abs(high) or 1.0)
    absurd = (values > high + reach) | (values < low - reach)
    negative = (values < 0) & (not signed)
    # An additive model cannot know that values are positive, so negative ones do not count against
    # it.
    share = (absurd if context.traits.additive else absurd | negative).mean()
    spans = pd.DataFrame(
        # Prior draws may be infinite, and so cannot be interpolated.
        [np.quantile(rows.y, QUANTILES), np.quantile(values, QUANTILES, method="inverted_cdf")],
        columns=list(map(str, QUANTILES)),
    ).assign(
        source=["data", "prior"],
        negative=[(v < 0).mean() for v in (rows.y, values)],
        zero=[(v == 0).mean() for v in (rows.y, values)],
    )
    conflicts = _conflicts(context, rng)
    evidence = {"conflicts": conflicts, "spans": spans}
    if (p := conflicts["p"].min() * len(conflicts)) < context.level:
        worst = conflicts.iloc[int(conflicts["p"].argmin())]
        effect, groups = _effect(context)
        message = f"The data contradict the prior for {worst['what']} ({chance(p)}).{effect}"
        status = grade(True, effect)
        return Outcome(
            status,
            message,
            share,
            conflict_remedy(worst["key"], context.traits.origin == "elsewhere"),
            groups,
            evidence,
            worst["key"],
            {"p": p},
            "The data contradict a prior.",
        )

    vague = share > context.limit(IMPOSSIBLE)
    missed = not vague and _misses(rows.y, values)
    lead = "are far wider than the data" if vague else "do not conflict with the data"
    some_are = f"{words.percent(absurd.mean())} are" if absurd.any() else "none is"
    message = (
        f"The priors {lead}. Of the values that they imply, {some_are} absurd (beyond the data "
        f"by over {ABSURD:,} times their range)"
    )
    message += f", and {words.percent(negative.mean())} are negative." if negative.any() else "."
    if missed:
        side = "above" if np.median(rows.y) > np.median(values) else "below"
        message = f"Most of the data lie {side} nearly every value that the priors imply."
    remedy = Remedy("Set priors on the scale of the data.")
    return Outcome(grade(vague or missed), message, share, remedy, evidence=evidence)


def conflict_remedy(key: str, audited: bool) -> Remedy:
    """What to do about a prior that the data contradict. Not every prior has a setting."""
    if audited:
        return Remedy("Check that prior’s units and scale, and widen it.")
    if key.split(".")[1] in Priors.model_fields:
        return Remedy(f"Check the units and scale of {key}, or remove it.")
    return Remedy(
        "That prior is built in. Look for groups or periods that are in other units or of another "
        "kind, and compare the estimates with the groups’ own averages."
    )


def _misses(y: Array, values: Array) -> bool:
    centre = np.median(y)
    return bool(min((values <= centre).mean(), (values >= centre).mean()) < _MISSED)


def _effect(context: CheckContext) -> tuple[str, tuple[str, ...]]:
    """The figure that the user's priors move materially, if any, and the groups concerned."""
    if context.plain is None:
        return "", ()
    moved = movement(context, context.plain.model)
    groups = tuple(context.observations.labels[j] for j in np.flatnonzero(moved.material))
    what, (ours, theirs) = context.data.named(moved.worst), moved.figures(moved.worst)
    if not groups:
        own, free = (_new_groups(subject) for subject in (context.subject, context.plain))
        (lower, centre, upper), new = np.quantile(free, [0.025, 0.5, 0.975]), np.median(own)
        if lower <= new <= upper or abs(new - centre) <= context.material * context.size(centre):
            return "", ()
        what, (ours, theirs) = "a new group", pair(new, centre)
    return f" It puts {what} at {ours}, against {theirs} with default priors.", groups


def _new_groups(subject: CheckedModel) -> Array:
    return subject.model.replicas(subject.rng("new groups"), 200)[1]


def _conflicts(context: CheckContext, rng: np.random.Generator) -> pd.DataFrame:
    """Per prior: the chance under it of a value less likely than the one that the data suggest."""
    free = {own.key: own for own in context.plain.model.hyperpriors(rng)} if context.plain else {}
    found: list[tuple[str, str, float]] = []
    for own in context.model.hyperpriors(rng):
        if own.group is None and own.log_density is None:
            # A scale near zero is in the lower tail of its prior but at its mode, so is no
            # conflict.
            below = np.searchsorted(np.sort(own.prior), own.posterior).mean() / len(own.prior)
            p = 1 - below if own.prior.min() >= 0 else 2 * min(below, 1 - below)
            found.append((own.key, own.meaning, p))
        elif own.group is None:
            assert own.log_density
            suggested, usual = free.get(own.key, own).posterior, own.log_density(own.prior)
            rank = np.searchsorted(np.sort(usual.ravel()), own.log_density(suggested), "right")
            found.append((own.key, own.meaning, rank.mean(axis=0).min() / usual.size))
        else:
            suggested = (context.plain or context.subject).model.figures.draws[:, own.group]
            below = np.searchsorted(np.sort(own.prior), suggested).mean() / len(own.prior)
            found.append((own.key, context.data.named(own.group), 2 * min(below, 1 - below)))
    return pd.DataFrame(found, columns=["key", "what", "p"])


CHECK = Check(
    "priors",
    "Prior predictive",
    measure,
    "Priors that are scaled to the data, as default ones are, will always agree with them.",
    (SIGNIFICANCE, MATERIAL, IMPOSSIBLE),
)
