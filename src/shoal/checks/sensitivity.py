"""Would other priors or fixed settings change the estimates? (Kallioinen et al. 2024)"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from shoal import words
from shoal.arrays import Array
from shoal.checks.check import MATERIAL, Check, Outcome, Remedy, Threshold, grade
from shoal.checks.context import CheckContext
from shoal.checks.measures import movement
from shoal.checks.protocol import CheckableModel, LackingError

POWER = Threshold(
    "power_scaling", 0.05, "The largest sensitivity of an estimate to the priors that passes"
)
GROUPS, PARAMETERS = 12, 200
"""Power-scaling covers this many groups, from the smallest to the largest; or parameters."""
_ALPHA, _DRAWS, _FEWEST_DRAWS, _CELLS = 1.01, 4_000, 500, 2_000_000
"""The power to which the prior or the likelihood is raised, as in the paper; the draws used; the
fewest with which the likelihood is scaled; and the most draws × rows of log density."""
_NOTICEABLE = 0.5
"""An estimate that moves by fewer standard deviations than this stays well inside its interval."""


def measure(context: CheckContext) -> Outcome:
    """Power-scale the priors and the likelihood, then refit over whatever was fixed by hand."""
    scaling, figures = _power_scaling(context), context.model.figures
    sensitive = (scaling["prior"] > context.limit(POWER)) & (scaling["shift"] > context.material)
    if figures.grouped:
        sensitive &= scaling["sds"] > _NOTICEABLE
    worst = scaling.iloc[np.lexsort((scaling["prior"], sensitive))[-1]]
    records, written = [], {}
    for setting, change, other in _variants(context):
        moved = movement(context, other)
        j = moved.worst
        numbers = moved.ours[j], moved.theirs[j], moved.share[j], moved.material[j]
        written[change] = setting, moved.figures(j)
        records.append((change, j, context.observations.labels[j], *numbers, not setting))
    columns = ["change", "group", "label", "estimate", "refitted", "share", "material", "chosen"]
    refits = pd.DataFrame(records, columns=columns)
    evidence = {"scaling": scaling, "refits": refits}

    shift, noun = max(scaling["sds"].max(), 0.01), "estimate" if figures.grouped else "parameter"
    every = len(scaling) == (
        len(context.observations.moments.seen)
        if figures.grouped
        else len(context.model.chains.table)
    )
    message = (
        f"Doubling the priors’ weight would move "
        f"{f'no {noun}' if every else f'none of the {len(scaling)} {noun}s examined'} by more than "
        f"{words.number(shift, places=2)} of its standard deviation (sensitivity "
        f"{scaling['prior'].max():.3f})."
    )
    place = context.data.named(int(worst["group"])) if figures.grouped else worst["label"]
    if strong := bool(sensitive.any()):
        message = (
            f"The estimate {'for' if figures.grouped else 'of'} {place} depends on the priors: "
            f"doubling their weight would move it by {worst['sds']:.2f} of its standard deviation "
            f"(sensitivity {worst['prior']:.3f})."
        )
        if (more := int(sensitive.sum()) - 1) and not figures.grouped:
            message += (
                f" So {words.agree(more, 'does', 'do')} {words.count(more, 'other parameter')}."
            )
    remedy = "Set priors that you can defend, and record why."
    groups: tuple[str, ...] = (worst["label"],)
    if len(refits):
        top = refits.sort_values(["material", "share"]).iloc[-1]
        setting, (ours, theirs) = written[top["change"]]
        if not top["material"]:
            message += " No refit with other settings moves an estimate materially."
        else:
            strong, groups, place = True, (top["label"],), context.data.named(int(top["group"]))
            message = f"With {top['change']}, {place} moves from {ours} to {theirs}."
            if setting:
                remedy = f"Justify the value of {setting}, or use a family that needs none."
    groups = groups if figures.grouped else ()
    return Outcome(grade(strong), message, worst["prior"], Remedy(remedy), groups, evidence, place)


def _variants(context: CheckContext) -> Iterator[tuple[str, str, CheckableModel]]:
    if context.plain:
        yield "", "default priors", context.plain.model
    yield from context.model.variants()


def _power_scaling(context: CheckContext) -> pd.DataFrame:
    """The likelihood is scaled only where every row's density can be afforded."""
    model, figures = context.model, context.model.figures
    prior = model.log_prior(_DRAWS)
    chosen = np.arange(min(len(figures.names), PARAMETERS))
    if figures.grouped:
        by_size = context.observations.moments.by_size
        chosen = by_size[np.unique(np.linspace(0, len(by_size) - 1, GROUPS).astype(int))]

    def standardised(n: int) -> tuple[Array, Array]:
        values = figures.draws[:, chosen][np.linspace(0, len(figures.draws) - 1, n).astype(int)].T
        values = values.clip(*np.quantile(values, [0.005, 0.995], axis=1, keepdims=True))
        sd = values.std(axis=1).clip(min=1e-300)
        return (values - values.mean(axis=1, keepdims=True)) / sd[:, None], sd

    (values, sd), likelihood = standardised(len(prior)), np.full(len(chosen), np.nan)
    with suppress(LackingError):
        n = min(_CELLS // max(len(context.observations), 1), len(prior))
        if n >= min(_FEWEST_DRAWS, len(prior)):
            density = model.posterior.thin(n).log_density(context.observations).sum(axis=1)
            likelihood = _sensitivity(standardised(n)[0], density)
    sds = np.abs(values @ (prior - prior.mean())) / len(prior)
    # Without groups, a parameter's shift is measured in its posterior standard deviations. That
    # estimate is noisy, so three Monte Carlo standard errors are subtracted.
    shift = sds - 3 * prior.std() / np.sqrt(len(prior))
    if figures.grouped:
        shift = sds * sd / context.size(figures.estimate[chosen])
    return pd.DataFrame(
        {
            "group": chosen,
            "label": [figures.names[j] for j in chosen],
            "prior": _sensitivity(values, prior),
            "likelihood": likelihood,
            "sds": sds,
            "shift": shift,
        }
    )


def _sensitivity(values: Array, density: Array) -> Array:
    from arviz_stats.base import array_stats

    # So small a power needs no Pareto smoothing of its weights.
    centred = (density - np.median(density)).clip(-1e3, 1e3)
    lower, upper = (
        np.broadcast_to(np.exp((alpha - 1) * centred), values.shape)[:, None]
        for alpha in (1 / _ALPHA, _ALPHA)
    )
    return array_stats.power_scale_sense(values[:, None], lower, upper, 1 / _ALPHA, _ALPHA)


CHECK = Check(
    "sensitivity",
    "Sensitivity",
    measure,
    "It varies one choice at a time, and keeps the form of the model.",
    (POWER, MATERIAL),
)
