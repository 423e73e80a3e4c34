"""How much of each estimate comes from its own data, and how much from the hierarchy?"""

import numpy as np
import pandas as pd

from shoal import words
from shoal.checks.check import Check, Outcome, Remedy, Threshold, grade
from shoal.checks.context import CheckContext

FEWEST_GROUPS = Threshold(
    "fewest_groups", 5, "The fewest levels of a factor from which the pooling counts as learned"
)
_OWN_DATA = 0.9
"""Above this weight on its own data, an estimate hardly depends on how the pooling was set."""


def measure(context: CheckContext) -> Outcome | None:
    """Each level's place between complete pooling (0) and no pooling (1)."""
    if context.spec.ungrouped:
        return None
    table = _weights(context)
    weight, least = table["weight"], table.iloc[int(table["weight"].argmin())]
    leaning = int((weight < 0.5).sum())
    noun = "group" if len(context.data.factors) == 1 else "level"
    low, high = words.percent(weight.min()), words.percent(weight.max())
    message = (
        f"The weight on a {noun}’s own data runs from {low}, for "
        f"{context.data.level_named(least['factor'], least['label'])}, to {high}"
        if low != high
        else f"The weight on each {noun}’s own data is {low}"
    )
    if leaning:
        share = "all" if leaning == len(table) else words.out_of(leaning, len(table))
        message += f"; {share} {words.agree(leaning, 'rests', 'rest')} mostly on the others"
    message, remedy, review = f"{message}.", "", False
    sizes = table.groupby("factor", sort=False)["weight"].agg(["size", "min"])
    few = sizes[sizes["size"] < context.limit(FEWEST_GROUPS)]
    if len(few):
        # Among several factors, one of few levels is usual, and `sensitivity` weighs its prior.
        review = len(sizes) == 1 and bool(few["min"].min() < _OWN_DATA)
        which = f"only {words.count(few['size'].max(), noun)}"
        if len(sizes) > 1:
            which = f"so few levels of {words.listing(few.index)}"
        slight = ", though little pooling is needed" * bool(few["min"].min() >= _OWN_DATA)
        message = f"With {which}, the prior drives the pooling{slight}. {message}"
        unnamed = context.traits.origin == "default" and not context.observations.counted
        setting = "Name the family, and set" if unnamed else "Set"
        remedy = f"{setting} priors.between from knowledge of similar groups, or add more groups."
    tied = np.flatnonzero(context.model.tied())
    if len(tied):
        names = words.listing((context.data.named(int(j)) for j in tied), 3)
        message = (
            f"Every value is the same within {names}, so the spread there, and with it the "
            f"interval, is assumed and not measured. {message}"
        )
        remedy = (
            f"Check whether the identical values are a limit or a fixed price. {remedy}".strip()
        )
    groups = tuple(context.observations.labels[j] for j in tied)
    status = grade(review or len(tied))
    return Outcome(status, message, weight.min(), Remedy(remedy), groups, {"weights": table})


def _weights(context: CheckContext) -> pd.DataFrame:
    tables = []
    for factor, weight in context.model.own_weights().items():
        level, labels = context.data.factors[factor]
        volume = np.bincount(level, context.observations.detailed.moments.weight)
        columns = {"label": labels, "volume": volume, "weight": weight}
        tables.append(pd.DataFrame({"factor": factor, **columns}))
    return pd.concat(tables, ignore_index=True).dropna()


CHECK = Check(
    "reliance",
    "Reliance on the hierarchy",
    measure,
    "It measures how far an estimate leans on the other groups, not whether they are alike.",
    (FEWEST_GROUPS,),
)
