"""Fitted to the earlier periods, would the model have predicted the last ones?"""

import numpy as np
import pandas as pd

from shoal import words
from shoal.checks.challengers import WORSE
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Remedy, grade
from shoal.checks.context import CheckContext
from shoal.checks.finding import Untested
from shoal.checks.loo import difference
from shoal.checks.measures import chance, critical, pair, tail
from shoal.checks.partitions import periods
from shoal.models.buhlmann import buhlmann_straub
from shoal.models.moments import ratio

HELD_BACK = 0.2
"""The share of the periods that is held back: the usual 80/20 split."""
_ROWS, _FEWEST = 2_000, 3
"""The most held-back rows that are simulated, for speed; and the fewest periods, so that two remain
to fit to."""


def measure(context: CheckContext) -> Outcome | Untested | None:
    """Refit without the last fifth of the periods, and simulate them."""
    rows, rng = context.data.rows, context.rng("backtest")
    if rows.time is None:
        return None
    period = periods(rows.time)[0]
    known = np.unique(period)
    late = period >= known[-max(round(HELD_BACK * len(known)), 1)]
    past = rows.take(~late)
    earlier = context.model.refit(past) if len(known) >= _FEWEST else None
    if earlier is None:
        return Untested("The earlier periods hold too little to fit the model to.")
    index = np.flatnonzero(late)
    test = rows.take(rng.choice(index, _ROWS, replace=False) if len(index) > _ROWS else index)
    share = test.weight / test.weight.sum()
    draws = earlier.posterior
    replicas, actual = draws.simulate(rng, test) @ share, test.y @ share
    predicted = context.traits.summarise(draws.thin(200).mean(test))
    rounding = 1e-9 * abs(actual)
    below, upto = (replicas < actual - rounding).mean(), (replicas <= actual + rounding).mean()
    p = min(float(tail(below, upto)[0]) + 2 / len(replicas), 1.0)
    centre = predicted @ share if context.traits.target == "mean" else np.median(replicas)
    gap = float((actual - centre) / context.size(np.array(centre)))

    before, tariff = past.against_tariff().moments, 1.0 if test.tariff is None else test.tariff
    own = np.where(before.n > 0, before.mean, before.overall)
    forecasts = {"model": predicted, "no pooling": own[test.group] * tariff}
    forecasts["complete pooling"] = np.full(len(test), before.overall) * tariff
    if classical := buhlmann_straub(past.against_tariff()):
        forecasts["Bühlmann–Straub"] = classical.premium[test.group] * tariff
    after = test.moments
    losses, relative = {}, {}
    for name, forecast in forecasts.items():
        means = ratio(np.bincount(test.group, test.weight * forecast, len(own)), after.weight)
        losses[name] = after.weight * (means - after.mean) ** 2 / after.weight.sum()
        # Rescale each forecast to the actual total. A bad year for all groups is one observation,
        # and would otherwise count once for every group.
        level = means @ after.weight / after.weight.sum()
        moved = (
            means + actual - level
            if context.traits.additive or level <= 0
            else means * actual / level
        )
        relative[name] = after.weight * (moved - after.mean) ** 2
    errors = {name: np.sqrt(loss.sum()) for name, loss in losses.items()}
    lower, upper = np.quantile(replicas, [0.025, 0.975])
    total = {"start": rows.time[late].min(), "actual": actual, "predicted": centre}
    evidence = {
        "total": pd.DataFrame([total | {"lower": lower, "upper": upper}]),
        "errors": pd.DataFrame({"method": list(errors), "error": list(errors.values())}),
    }
    ours, theirs = pair(centre, actual)
    held = len(np.unique(period[late]))
    if context.spec.catastrophe and context.observations.counted:
        ours += " events a year" + " for each group" * bool(context.spec.group)
    message = (
        f"Fitted without the last {'period' if held == 1 else words.count(held, 'period')}, the "
        f"model predicts an average of {ours} there (95% range {words.interval(lower, upper)}); "
        f"the actual was {theirs} ({chance(p)})."
    )
    remedy = Remedy("Do not use the estimates as a forecast until the change has been allowed for.")
    missed = p < context.level and abs(gap) > context.material
    said = f"the model {'misses' if missed else 'predicts'} their average"
    best = min(set(errors) - {"model", "complete pooling"}, key=lambda name: errors[name])
    worse = len(own) > 1 and errors["model"] > (1 + context.limit(WORSE)) * errors[best]
    if worse:
        excess, noise = difference(relative["model"], relative[best])
        worse = excess > critical(2 * context.level) * noise
    if worse := worse and context.traits.target == "mean":
        times = words.number(errors["model"] / errors[best], digits=2)
        message += f" Its error for the groups is {times} times that of {best}."
        said += f", and does worse for the groups than {best}"
        remedy = (
            remedy if missed else context.default_or(f"Compare the estimates with those of {best}.")
        )
    return Outcome(
        grade(missed or worse),
        message,
        gap,
        remedy,
        evidence=evidence,
        figures={"actual": actual, "predicted": centre, "p": p},
        summary=f"Fitted without the last periods, {said}.",
    )


CHECK = Check(
    "backtest",
    "Back-test",
    measure,
    "It is one forecast, and a future that differs from the whole record would not show in it.",
    (SIGNIFICANCE, MATERIAL, WORSE),
)
