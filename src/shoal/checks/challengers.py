"""Does a simpler method or another family predict better, and would it report other figures?"""

from shoal import words
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Remedy, Threshold
from shoal.checks.comparison import benchmarks, gain, losses
from shoal.checks.context import CheckContext
from shoal.checks.finding import Untested
from shoal.checks.holdout import PARETO_K, UNRELIABLE
from shoal.checks.loo import difference
from shoal.checks.measures import critical, movement, pair

WORSE = Threshold(
    "worse", 0.2, "The share by which a model’s held-out error may exceed a simple method’s"
)
_NOTICEABLE = 0.02
"""Below this share, an excess is not reported however sure it is."""


def measure(context: CheckContext) -> Outcome | Untested:
    """Compare held-out errors with the simple methods', then held-out densities with other models'.

    A few large rows make squared errors so noisy that hardly any excess is significant, so a large
    excess is flagged whatever its p-value. A better-scoring model is flagged only if it would move
    an estimate materially.
    """
    data, loo = context.data, context.subject.loo
    if loo is None or context.observations.moments.n.max() == 1 == len(data.factors):
        return Untested("Each group has one row, so no row can be held out to score the models.")
    own = losses(data, loo.prediction)
    simple = {name: losses(data, values) for name, values in benchmarks(data).items()}
    best = min(simple, key=lambda name: simple[name].sum())
    error, rival = own.sum() ** 0.5, simple[best].sum() ** 0.5
    relative = error / rival if rival else 1.0
    ours, theirs = pair(error, rival)
    message = (
        f"The held-out error is {ours}, against {theirs} for {best}, the best of the simple methods"
    )
    figures = {"error": error, "benchmark": rival}
    excess, noise = difference(own, simple[best])
    beyond = excess > critical(2 * context.level, len(simple)) * noise
    sure = bool(beyond and relative > 1 + _NOTICEABLE)
    if sure or relative > 1 + context.limit(WORSE):
        remedy = context.default_or(
            f"Compare the estimates with those of {best} before using them."
        )
        if best == "complete pooling" and context.traits.target == "mean":
            remedy = Remedy("The groups may not differ: consider one figure for all.")
        message += f": {words.percent(relative - 1)} worse{', and beyond chance' * sure}."
        return Outcome(
            "review",
            message,
            relative,
            remedy,
            place=best,
            figures=figures,
            summary=f"The model predicts worse than {best}.",
        )
    # A high Pareto k understates the model's error. So a bad result stands, but a good one does
    # not.
    if (loo.pareto_k > context.limit(PARETO_K)).mean() > UNRELIABLE:
        return Untested("Pareto k is too high for the model’s held-out error to be trusted.")

    rivals = [other for other in context.rivals if other.model.traits.target == "mean"]
    score = critical(2 * context.level, len(rivals))
    gains = [(found, other) for other in rivals if (found := gain(other, context.subject))]
    better = [(found, other) for found, other in gains if found.value > 0 and found.clear(score)]
    if not better:
        return Outcome("pass", f"{message}.", relative, figures=figures)
    found, other = max(better, key=lambda entry: entry[0].value)
    message += (
        f". The {other.title} predicts rows better, by {words.number(found.value, places=1)} in "
        f"log density (SE {words.number(found.error, places=1)})"
    )
    moved = movement(context, other.model)
    if not moved.material.any():
        message += ", but moves no estimate materially."
        return Outcome("pass", message, relative, figures=figures)
    (ours, theirs), place = moved.figures(moved.worst), data.named(moved.worst)
    message += f", and puts {place} at {theirs}, not {ours}."
    remedy = Remedy(f"Consider the {other.title}.")
    if other.family:
        remedy = Remedy(f"Consider --family {other.family}.", {"family": other.family})
    groups = (context.observations.labels[moved.worst],)
    return Outcome(
        "review",
        message,
        relative,
        remedy,
        groups,
        place=place,
        figures=figures,
        summary=f"The {other.title} predicts better, and gives other estimates.",
    )


CHECK = Check(
    "challengers",
    "Challengers",
    measure,
    "It ranks only the models that were tried, and all of them may share a fault.",
    (SIGNIFICANCE, MATERIAL, WORSE),
)
