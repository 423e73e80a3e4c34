"""For a model that cannot be refitted: does its posterior hang on single observations?"""

import numpy as np
import pandas as pd
from scipy import special

from shoal import words
from shoal.checks.check import Check, Outcome, Remedy, grade
from shoal.checks.context import CheckContext
from shoal.checks.holdout import PARETO_K, UNRELIABLE
from shoal.checks.loo import smoothed

_CHUNK = 1_000
"""Rows scored at once, which bounds the memory used."""


def measure(context: CheckContext) -> Outcome | None:
    """PSIS-LOO of every row. From a k of 1, the weights that leave a row out have no mean."""
    if context.traits.origin != "elsewhere":
        return None
    rows, tables = context.data.rows, []
    for start in range(0, max(len(rows), 1), _CHUNK):
        some = rows.take(np.arange(start, min(start + _CHUNK, len(rows))))
        density = np.ascontiguousarray(context.model.posterior.log_density(some).T).clip(min=-1e100)
        log_weights, k = smoothed(density)
        elpd = special.logsumexp(log_weights + density, axis=1)
        fitted = special.logsumexp(density, axis=1) - np.log(density.shape[1])
        columns = {"row": some.rows, "pareto_k": k, "elpd": elpd, "p_loo": fitted - elpd}
        tables.append(pd.DataFrame(columns))
    table, limit = pd.concat(tables, ignore_index=True), context.limit(PARETO_K)
    high = table[table["pareto_k"] > limit].sort_values("pareto_k", ascending=False)
    largest = table["pareto_k"].max()
    figures = {"elpd": table["elpd"].sum(), "p_loo": table["p_loo"].sum(), "high_k": len(high)}
    figures["se"] = np.sqrt(len(table) * table["elpd"].var())
    elpd, se, p_loo = (words.number(figures[key], places=1) for key in ("elpd", "se", "p_loo"))
    message = (
        f"The leave-one-out log density of {words.count(len(rows), 'row')} is {elpd} (SE {se}), "
        f"with {p_loo} effective parameters. "
    )
    doubted = largest > max(1, limit) or len(high) > max(UNRELIABLE * len(rows), 2)
    if high.empty:
        message += f"The largest Pareto k is {words.number(largest, places=2)}."
    else:
        named = f"{words.agree(len(high), 'row', 'rows')} {words.listing(high['row'], 3)}"
        message += (
            f"Pareto k is above {limit:g} for {named}, up to {words.number(largest, places=2)}"
        )
        message += (
            ", so the fit hangs on single rows and that score is too kind" * bool(doubted) + "."
        )
    remedy = Remedy(
        "Check those rows against their source. If each has a parameter of its own, score the "
        "model by K-fold cross-validation; otherwise try a likelihood with heavier tails."
    )
    return Outcome(grade(doubted), message, largest, remedy, (), {"rows": table}, figures=figures)


CHECK = Check(
    "pareto-k",
    "Leave-one-out score",
    measure,
    "The score means something only against another model’s, on the same observations.",
    (PARETO_K,),
)
