"""Would other priors or fixed settings change the estimates? (Kallioinen et al. 2024)"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from shoal import words
from shoal.arrays import Array
from shoal.checks.case import Case
from shoal.checks.check import MATERIAL, Check, Outcome, Threshold, grade
from shoal.checks.measures import movement
from shoal.checks.panel import with_default_priors
from shoal.models.fit import Fit

POWER = Threshold(
    "power_scaling", 0.05, "The largest sensitivity of an estimate to the priors that passes"
)
FACTOR = 5
"""Each fixed setting is divided and multiplied by this."""
GROUPS = 12
"""Power-scaling covers this many groups, from the smallest to the largest."""
_ALPHA, _DRAWS, _CELLS = 1.01, 4_000, 2_000_000


def measure(case: Case) -> Outcome:
    """Power-scale the priors and the likelihood, then refit over whatever was fixed by hand."""
    scaling = _power_scaling(case)
    worst = scaling.iloc[int(scaling["prior"].argmax())]
    records, written = [], {}
    for change, fit, chosen in _variants(case):
        moved = movement(case, fit)
        j = moved.worst
        figures = moved.ours[j], moved.theirs[j], moved.share[j], moved.material[j]
        written[change] = moved.figures(j)
        records.append((change, j, case.sample.labels[j], *figures, chosen))
    columns = ["change", "group", "label", "estimate", "refitted", "share", "material", "chosen"]
    refits = pd.DataFrame(records, columns=columns)
    evidence = {"scaling": scaling, "refits": refits}

    strong = worst["prior"] > case.limit(POWER) and worst["shift"] > case.material
    shift = words.number(max(scaling["sds"].max(), 0.01), places=2)
    every = len(scaling) == len(case.sample.moments.seen)
    message = (
        f"Doubling the priors’ weight would move "
        f"{'no estimate' if every else f'none of the {len(scaling)} estimates examined'} by more "
        f"than {shift} of its standard deviation (sensitivity {worst['prior']:.3f})."
    )
    if strong:
        message = (
            f"The estimate for {case.named(int(worst['group']))} depends on the priors: doubling "
            f"their weight would move it by {worst['sds']:.2f} of its standard deviation "
            f"(sensitivity {worst['prior']:.3f})."
        )
    remedy, groups = "Set priors that you can defend, and record why.", (worst["label"],)
    if len(refits):
        top = refits.sort_values(["material", "share"]).iloc[-1]
        ours, theirs = written[top["change"]]
        said = (
            f"With {top['change']}, {case.named(int(top['group']))} moves from {ours} to {theirs}"
        )
        if not top["material"]:
            message += " No refit with other settings moves an estimate materially."
        else:
            strong, groups, message = True, (top["label"],), f"{said}."
            if not top["chosen"]:
                setting = top["change"].partition(" = ")[0]
                remedy = f"Justify the value of {setting}, or use a family that needs none."
    return Outcome(grade(strong), message, worst["prior"], remedy, groups, evidence)


def _variants(case: Case) -> Iterator[tuple[str, Fit, bool]]:
    settings, sample = case.fit.settings, case.sample
    if (plain := with_default_priors(settings)) != settings:
        free = case.panel.case(plain)
        if free.converged:
            yield "default priors", free.fit, True
    fixed = case.fit.model.constants | ({"shift": settings.shift} if settings.shift else {})
    for name, value in fixed.items():
        for tried in (value / FACTOR, value * FACTOR):
            priors = settings.priors.model_copy(update={name: tried})
            update = {"shift": tried} if name == "shift" else {"priors": priors}
            if fit := case.refit(sample, settings.model_copy(update=update)):
                yield f"{name} = {words.exact(tried)} in place of {words.exact(value)}", fit, False


def _power_scaling(case: Case) -> pd.DataFrame:
    """The likelihood is scaled only where every row's density can be afforded."""
    from arviz_stats.base import array_stats

    sample, groups = case.sample, case.sample.moments
    by_size = groups.seen[np.argsort(groups.weight[groups.seen], kind="stable")]
    chosen = by_size[np.unique(np.linspace(0, len(by_size) - 1, GROUPS).astype(int))]
    kept = np.linspace(0, len(case.fit) - 1, min(_DRAWS, len(case.fit))).astype(int)
    values = case.fit.expected[:, chosen][kept].T
    values = values.clip(*np.quantile(values, [0.005, 0.995], axis=1, keepdims=True))
    values = (values - values.mean(axis=1, keepdims=True)) / (sd := values.std(axis=1))[:, None]

    def sensitivity(values: Array, density: Array) -> Array:
        # So small a power needs no Pareto smoothing of its weights.
        centred = (density - np.median(density)).clip(-1e3, 1e3)
        lower, upper = (
            np.broadcast_to(np.exp((alpha - 1) * centred), values.shape)[:, None]
            for alpha in (1 / _ALPHA, _ALPHA)
        )
        return array_stats.power_scale_sense(values[:, None], lower, upper, 1 / _ALPHA, _ALPHA)

    belief = case.fit.thin(_DRAWS)
    prior, likelihood = belief.log_prior(), np.full(len(chosen), np.nan)
    if (step := 1 + len(sample) * len(kept) // _CELLS) <= 8:
        draws = {name: draws[::step] for name, draws in belief.draws.items()}
        density = type(belief)(belief.model, draws).log_density(sample).sum(axis=1)
        likelihood = sensitivity(values[:, ::step], density)
    sds = np.abs(values @ (prior - prior.mean())) / len(prior)
    return pd.DataFrame(
        {
            "group": chosen,
            "label": [sample.labels[j] for j in chosen],
            "prior": sensitivity(values, prior),
            "likelihood": likelihood,
            "sds": sds,
            "shift": sds * sd / case.size(case.fit.estimate[chosen]),
        }
    )


CHECK = Check(
    "sensitivity",
    "Sensitivity",
    measure,
    "It varies one choice at a time, and keeps the form of the model.",
    (POWER, MATERIAL),
)
