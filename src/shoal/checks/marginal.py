"""Could the population have produced each group? (Marshall and Spiegelhalter 2003)"""

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.arrays import Array, Draws
from shoal.checks.case import Case
from shoal.checks.check import SIGNIFICANCE, Check, Outcome, Untested
from shoal.checks.measures import chance, pooled_rows, tail
from shoal.models.fit import Fit
from shoal.models.law import Law
from shoal.models.sample import Sample

REFITS = 8
"""With at most this many groups, each is left out in turn; with more, the two least likely."""
_FEWEST, _MANY, _CELLS, _MOST_GROUPS = 3, 100, 300_000, 1_000_000


def measure(case: Case) -> Outcome | Untested:
    """Place each group, or each level of a factor, in the population that the others imply."""
    table = _groups(case) if case.sample.simple else _levels(case)
    if table.empty:
        return Untested(f"It takes at least {words.count(_FEWEST, 'group')} to show a population.")
    table["p"] = (table["p"] * len(table)).clip(upper=1)
    table = table.iloc[np.argsort(-table["score"].abs().to_numpy(), kind="stable")]
    worst, odd = table.iloc[0], table[table["p"] < case.level]
    name, evidence = case.level_named(worst["factor"], worst["label"]), {"groups": table}
    side = "high" if worst["score"] > 0 else "low"
    if odd.empty:
        message = (
            f"Every group could have come from the population of the others. The least likely is "
            f"{name}, on the {side} side (adjusted {chance(worst['p'])})."
        )
        return Outcome("pass", message, worst["p"], evidence=evidence)
    message = (
        f"The average of {name} is too {side} to have come from the population of the others "
        f"({chance(worst['p'])}), so the pooling and the figure for a new group are in doubt."
    )
    if len(odd) > 1:
        message += f" The same holds for {words.count(len(odd) - 1, 'other group')}."
    remedy = (
        f"Check the rows of {name}. If it is of another kind, filter it out or give it a prior of "
        "its own."
    )
    return Outcome("review", message, worst["p"], remedy, tuple(odd["label"]), evidence)


def _groups(case: Case) -> pd.DataFrame:
    """Screen every group against the full fit, then look closely at the least likely."""
    fit, sample, rng = case.fit, case.sample, case.rng("marginal")
    pooled = pooled_rows(fit, sample)
    own = [sample.position(label, "priors.groups") for label in fit.settings.priors.groups]
    pooled = pooled.take(~np.isin(pooled.group, own))
    if (size := len(pooled)) < _FEWEST:
        return pd.DataFrame()
    evenness = np.sqrt(np.bincount(sample.group, sample.weight**2)[pooled.group]) / pooled.weight

    def place(belief: Fit, index: Array, n: int) -> tuple[Array, Array]:
        rows = pooled.take(index)
        new = _new_groups(belief, rows, n, rng) | fit.law.fixed(rows.group)
        return _place(fit.law, rows, new, evenness[index], rng)

    screened = max(_CELLS // size, 100)
    p, score = place(fit, np.arange(size), screened)
    # The screen cannot tell apart groups beyond all its draws; the furthest of those come first.
    resolution, level = 4 / screened, pooled.against_tariff().y
    p = np.maximum(p, resolution)
    score = np.sign(score) * stats.norm.isf(p / 2)
    order = np.lexsort((-np.abs(stats.rankdata(level) - (size + 1) / 2), p))
    refitted, rows = np.zeros(size, bool), case.panel.rows
    wanted = int(np.clip(20 * size / case.level, 20_000, _MOST_GROUPS))
    for rank, k in enumerate(order[:REFITS]):
        without = None
        if size <= REFITS or (rank < 2 and size <= _MANY):
            without = case.refit(rows.take(rows.group != pooled.group[k]))
        elif rank >= 2 and p[order[rank - 2 : rank]].min() * size >= case.level:
            break
        refitted[k] = without is not None
        p[[k]], score[[k]] = place(without or fit, np.array([k]), wanted)
    labels = np.array(sample.labels, dtype=object)[pooled.group]
    columns = {"label": labels, "score": score, "p": p, "refitted": refitted}
    return pd.DataFrame({"factor": next(iter(case.panel.factors)), **columns})


def _new_groups(fit: Fit, rows: Sample, n: int, rng: np.random.Generator) -> Draws:
    """The parameters of `n` groups drawn from the population, at each row's tariff."""
    model, pick = fit.model, np.linspace(0, len(fit) - 1, n).astype(int)
    fresh = model.generate({name: fit.draws[name][pick] for name in model.priors}, rng, 1)
    fresh |= fit.law.typical(fresh)
    offset = np.zeros(len(rows)) if rows.tariff is None else np.log(rows.tariff)
    location = model.group_locations(fresh) + offset
    return model.group_parameters(fresh, slice(1)) | {"location": location}


def _place(
    law: Law, rows: Sample, new: Draws, evenness: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Where each pooled row falls among the new groups, given the same volume."""
    with np.errstate(all="ignore"):
        if not (law.discrete and "sigma" in new):
            sides = law.cdf(rows.y, rows.weight, new)
        else:
            # Counts' extra variation averages out over a group's rows, and has no quick tail.
            values = law.simulate(rng, rows.weight, new | {"sigma": new["sigma"] * evenness})
            sides = values < rows.y * (1 - 1e-9), values <= rows.y * (1 + 1e-9)
    return tail(*(np.nanmean(side, axis=0) for side in sides))


def _levels(case: Case) -> pd.DataFrame:
    """In each draw, a level's effect against the mean and spread of its factor's other levels."""
    tables = []
    for factor, effect in case.fit.model.effects(case.fit.thin(201).draws).items():
        if (n := effect.shape[1]) < _FEWEST:
            continue
        centred = effect - effect.mean(axis=1, keepdims=True)
        gap = centred * np.sqrt(n / (n - 1))
        rest = ((centred**2).sum(axis=1, keepdims=True) - gap**2).clip(min=1e-300) / (n - 2)
        below = stats.t.cdf(np.median(gap / np.sqrt(rest), axis=0), n - 2)
        p, score = tail(below, below)
        columns = {"label": case.panel.factors[factor][1], "score": score, "p": p}
        tables.append(pd.DataFrame({"factor": factor, **columns, "refitted": False}))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


CHECK = Check(
    "population",
    "Fit between groups",
    measure,
    "With few groups almost any population fits, and two outlying groups can hide each other.",
    (SIGNIFICANCE,),
)
