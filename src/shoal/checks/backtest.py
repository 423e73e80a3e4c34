"""Fitted to the earlier periods, would the model have predicted the last ones?"""

import numpy as np
import pandas as pd

from shoal import words
from shoal.checks.case import Case
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Untested, grade
from shoal.checks.drift import periods
from shoal.checks.measures import chance, pair, tail
from shoal.models.buhlmann import buhlmann_straub
from shoal.models.fit import interval, summarise
from shoal.models.moments import ratio

HELD_BACK = 0.2
_ROWS, _FEWEST = 2_000, 3


def measure(case: Case) -> Outcome | Untested | None:
    """Refit without the last fifth of the periods, and simulate them."""
    rows, rng = case.panel.rows, case.rng("backtest")
    if rows.time is None:
        return None
    period = periods(rows.time)
    known = np.unique(period)
    late = period >= known[-max(round(HELD_BACK * len(known)), 1)]
    past = rows.take(~late)
    earlier = case.refit(past) if len(known) >= _FEWEST else None
    if earlier is None:
        return Untested("The earlier periods hold too little to fit the model to.")
    index = np.flatnonzero(late)
    test = rows.take(rng.choice(index, _ROWS, replace=False) if len(index) > _ROWS else index)
    share = test.weight / test.weight.sum()
    replicas, actual = earlier.simulate(rng, test) @ share, test.y @ share
    predicted = summarise(earlier.mean(test), case.law.statistic)
    rounding = 1e-9 * abs(actual)
    below, upto = (replicas < actual - rounding).mean(), (replicas <= actual + rounding).mean()
    p = min(float(tail(below, upto)[0]) + 2 / len(replicas), 1.0)
    centre = predicted @ share if case.law.target == "mean" else np.median(replicas)
    gap = float((actual - centre) / case.size(np.array(centre)))

    before, tariff = past.against_tariff().moments, 1.0 if test.tariff is None else test.tariff
    own = np.where(before.n > 0, before.mean, before.overall)
    forecasts = {"model": predicted, "no pooling": own[test.group] * tariff}
    forecasts["complete pooling"] = np.full(len(test), before.overall) * tariff
    if classical := buhlmann_straub(past.against_tariff()):
        forecasts["Bühlmann–Straub"] = classical.premium[test.group] * tariff
    after = test.moments
    errors = {}
    for name, forecast in forecasts.items():
        means = ratio(np.bincount(test.group, test.weight * forecast, len(own)), after.weight)
        errors[name] = np.sqrt(np.average((means - after.mean) ** 2, weights=after.weight))
    lower, upper = interval(replicas)
    total = {"start": rows.time[late].min(), "actual": actual, "predicted": centre}
    evidence = {
        "total": pd.DataFrame([total | {"lower": lower, "upper": upper}]),
        "errors": pd.DataFrame({"method": list(errors), "error": list(errors.values())}),
    }
    ours, theirs = pair(centre, actual)
    held = len(np.unique(period[late]))
    message = (
        f"Fitted without the last {'period' if held == 1 else words.count(held, 'period')}, the "
        f"model predicts an average of {ours} there (95% range {words.interval(lower, upper)}); "
        f"the actual was {theirs} ({chance(p)})."
    )
    remedy = "Do not use the estimates as a forecast until the change has been allowed for."
    status = grade(p < case.level and abs(gap) > case.material)
    return Outcome(status, message, gap, remedy, evidence=evidence)


CHECK = Check(
    "backtest",
    "Back-test",
    measure,
    "It is one forecast, and a future that differs from the whole record would not show in it.",
    (SIGNIFICANCE, MATERIAL),
)
