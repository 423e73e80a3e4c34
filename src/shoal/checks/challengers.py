"""Does a simpler method or another family predict better, and would it report other figures?"""

from shoal import words
from shoal.checks.case import Case
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Untested
from shoal.checks.comparison import benchmarks, gain, losses
from shoal.checks.holdout import PARETO_K, UNRELIABLE
from shoal.checks.loo import difference
from shoal.checks.measures import critical, movement, pair
from shoal.models.moments import BALANCE

_WORSE = 0.02
"""A benchmark's error must be lower by this share before it counts as better."""


def measure(case: Case) -> Outcome | Untested:
    """A better score alone is no fault: the better model must also move an estimate."""
    panel = case.panel
    if case.loo is None:
        return Untested("Each group has one row, so no row can be held out to score the models.")
    own = losses(panel, case.loo.prediction)
    simple = {name: losses(panel, values) for name, values in benchmarks(panel).items()}
    best = min(simple, key=lambda name: simple[name].sum())
    error, rival = own.sum() ** 0.5, simple[best].sum() ** 0.5
    relative = error / rival if rival else 1.0
    ours, theirs = pair(error, rival)
    message = (
        f"The held-out error is {ours}, against {theirs} for {best}, the best of the simple methods"
    )
    excess, noise = difference(own, simple[best])
    beaten = excess > critical(2 * case.level, len(simple)) * noise and relative > 1 + _WORSE
    if beaten and case.law.target == "mean":
        remedy = "Prefer family: means, or find what this model assumes that the data do not bear."
        if best == "complete pooling":
            remedy = "The groups may not differ: consider one figure for all."
        elif case.fit.family.safe and case.sample.simple:
            remedy = f"Compare the estimates with those of {best} before using them."
        elif case.fit.family.safe:
            remedy = "Look for what the model’s structure leaves out, such as an interaction."
        return Outcome("review", f"{message}, which is better beyond chance.", relative, remedy)
    if (case.loo.pareto_k > case.limit(PARETO_K)).mean() > UNRELIABLE:
        return Untested("Pareto k is too high for the model’s held-out error to be trusted.")

    rivals = [other for other in panel.cases.values() if _could_lead(other) and other is not case]
    score = critical(2 * case.level, len(rivals))
    gains = [(found, other) for other in rivals if (found := gain(other, case))]
    better = [(found, other) for found, other in gains if found.value > 0 and found.clear(score)]
    if not better:
        return Outcome("pass", f"{message}.", relative)
    found, other = max(better, key=lambda entry: entry[0].value)
    message += (
        f". The {other.title} predicts rows better, by {words.number(found.value, places=1)} in "
        f"log density (SE {words.number(found.error, places=1)})"
    )
    moved = movement(case, other.fit)
    if not moved.material.any():
        return Outcome("pass", f"{message}, but moves no estimate materially.", relative)
    ours, theirs = moved.figures(moved.worst)
    message += f", and puts {case.named(moved.worst)} at {theirs}, not {ours}."
    groups = (case.sample.labels[moved.worst],)
    return Outcome("review", message, relative, f"Consider the {other.title}.", groups)


def _could_lead(case: Case) -> bool:
    sound = case.converged and not case.has("fail") and case.law.target == "mean"
    return sound and abs(case.fit.imbalance) <= BALANCE


CHECK = Check(
    "challengers",
    "Challengers",
    measure,
    "It ranks only the models that were tried, and all of them may share a fault.",
    (SIGNIFICANCE, MATERIAL),
)
