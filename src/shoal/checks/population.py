"""Could the fitted population have produced each group?

Each level's effect is measured against the mean and spread of its factor's other levels, so an
outlier cannot hide behind the spread that it causes. The same measure on sets of levels drawn
afresh from the population says what is usual, whatever the population's shape. No likelihood
enters, so a thin group, whose posterior is much like the population, is never unusual.
"""

import numpy as np
import pandas as pd

from shoal import words
from shoal.arrays import Array
from shoal.checks.case import Case
from shoal.checks.check import SIGNIFICANCE, Check, Outcome, Remedy
from shoal.checks.finding import Untested
from shoal.checks.measures import chance

_FEWEST, _POSTERIOR, _CELLS = 3, 201, 4_000_000
_SETS = (500, 4_000)


def measure(case: Case) -> Outcome | Untested:
    """Set each level against the furthest level, on its side, of each fresh set."""
    table = _levels(case)
    if table.empty:
        return Untested(f"It takes at least {words.count(_FEWEST, 'group')} to show a population.")
    worst, odd = table.iloc[0], table[table["p"] < case.level]
    name, evidence = case.data.level_named(worst["factor"], worst["label"]), {"groups": table}
    side = "high" if worst["score"] > 0 else "low"
    if odd.empty:
        message = (
            f"Every group could have come from the fitted population. The least likely is {name}, "
            f"on the {side} side (adjusted {chance(worst['p'])})."
        )
        return Outcome("pass", message, worst["p"], evidence=evidence)
    message = (
        f"The estimate for {name} lies {words.number(abs(worst['score']), digits=2)} standard "
        f"deviations {'above' if side == 'high' else 'below'} the others, further than the fitted "
        f"population allows ({chance(worst['p'])}). So the pooling and the figure for a new group "
        "are in doubt."
    )
    if len(odd) > 1:
        message += f" The same holds for {words.count(len(odd) - 1, 'other group')}."
    lead = f"Check the rows of {name}. If it is of another kind, leave it out"
    remedy = case.leave_out(lead, worst["factor"], worst["label"])
    if case.sample.nested or worst["factor"] in case.spec.bands | case.spec.merge:
        remedy = Remedy(f"{lead}.")
    figures = {"score": worst["score"], "p": worst["p"]}
    return Outcome(
        "review",
        message,
        worst["p"],
        remedy,
        tuple(odd["label"]),
        evidence,
        name,
        figures,
        "A group lies further from the others than the fitted population allows.",
    )


def _levels(case: Case) -> pd.DataFrame:
    """factor, label, score and p of each level, least likely first."""
    sets = int(np.clip(_CELLS / case.sample.n_groups, *_SETS))
    fresh, tables = case.model.effects(sets, case.rng("population")), []
    for factor, effect in case.model.effects(_POSTERIOR).items():
        level, labels = case.data.factors[factor]
        kept = np.isfinite(effect[0]) & (np.bincount(level, case.sample.detailed.moments.n) > 0)
        if kept.sum() < _FEWEST:
            continue
        score, usual = (
            np.median(_studentised(effect[:, kept]), axis=0),
            _studentised(fresh[factor][:, kept]),
        )
        highest, lowest = np.sort(usual.max(axis=1)), np.sort(-usual.min(axis=1))
        beyond = np.where(
            score > 0, np.searchsorted(highest, score), np.searchsorted(lowest, -score)
        )
        p = 2 * (len(usual) - beyond + 0.25) / len(usual)
        columns = {"label": np.array(labels, object)[kept], "score": score, "p": p}
        tables.append(pd.DataFrame({"factor": factor, **columns}))
    if not tables:
        return pd.DataFrame()
    table = pd.concat(tables, ignore_index=True)
    table["p"] = (table["p"] * len(tables)).clip(upper=1)
    return table.iloc[np.lexsort((-table["score"].abs(), table["p"]))]


def _studentised(effect: Array) -> Array:
    """In each draw, every level's distance from the mean of the others, in their SDs."""
    n, centred = effect.shape[1], effect - effect.mean(axis=1, keepdims=True)
    gap = centred * np.sqrt(n / (n - 1))
    rest = ((centred**2).sum(axis=1, keepdims=True) - gap**2).clip(min=1e-300) / (n - 2)
    return np.nan_to_num(gap / np.sqrt(rest))


CHECK = Check(
    "population",
    "Fit between groups",
    measure,
    "With few groups almost any population fits, and two outlying groups can hide each other.",
    (SIGNIFICANCE,),
)
