"""Do the rows of one patient or policy move together? The model takes each as fresh evidence."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.arrays import Array
from shoal.checks.check import SIGNIFICANCE, Check, Outcome, Remedy, Threshold
from shoal.checks.context import CheckContext
from shoal.checks.expectation import expectation
from shoal.checks.measures import chance
from shoal.models.moments import combined, moments, ratio

CLUSTERED = Threshold(
    "clustered", 1.15, "The factor by which related rows may leave the intervals too narrow"
)
_CLIPPED = 0.01
"""The share of residuals at each end that the test clips. Otherwise one very large unit would make
up most of its standard error, and hide the evidence of all the others."""


class DesignEffect(NamedTuple):
    """How far one identifier's clusters widen the intervals of one factor's levels."""

    widening: float
    p: float


def measure(context: CheckContext) -> Outcome | None:
    """None where the file has no identifier that repeats."""
    observations = context.observations
    if (identifiers := observations.identifiers) is None or context.spec.catastrophe:
        return None
    position = identifiers.index.get_indexer(pd.Index(observations.rows))
    if len(known := np.flatnonzero(position >= 0)) < 2:
        return None
    rows = observations if len(known) == len(observations) else observations.take(known)
    scanned = rows is context.data.scanned
    expected = context.subject.expected if scanned else expectation(context.model, rows)
    gap, variance = rows.y - expected.mean, expected.variance
    effects = {
        (str(name), factor): design_effect(
            gap, variance, rows.weight, level[rows.detailed.group], codes.to_numpy()
        )
        for name, codes in identifiers.iloc[position[known]].items()
        for factor, (level, _) in context.data.factors.items()
    }
    level = context.level / len(effects)
    (name, _), worst = max(effects.items(), key=lambda e: (e[1].p < level, e[1].widening))
    widening, p = worst.widening, min(worst.p * len(effects), 1.0)
    if p >= context.level or widening <= context.limit(CLUSTERED):
        names = words.listing(identifiers.columns, joiner="or")
        said = f"Rows with the same {names} are not alike enough to affect the intervals."
        return Outcome("pass", said, widening)
    message = (
        f"Rows with the same {name} are more alike than the model allows ({chance(p)}), so they "
        f"hold less evidence than it counts. The intervals should be about "
        f"{words.number(widening, digits=2)} times as wide, and the groups may differ less than "
        "they seem to."
    )
    return Outcome(
        "review",
        message,
        widening,
        Remedy(_remedy(context, name)),
        place=name,
        figures={"widening": widening, "p": p},
        summary=f"Rows with the same {name} are not independent.",
    )


def _remedy(context: CheckContext, name: str) -> str:
    if context.spec.bounded or context.spec.cap:  # These need each claim on a row of its own.
        return "Read the intervals as that much wider."
    if context.observations.kind == "mean" and not context.observations.weighted:
        how = "Average them, and give their number as --weight."
    elif context.data.totalled:
        how = "Add up their counts, amounts and volumes."
    else:
        how = "Average them by their weights."
    return f"Give one row for each {name} in each group. {how}"


def design_effect(
    gap: Array, variance: Array, weight: Array, level: Array, unit: Array
) -> DesignEffect:
    """The cluster-robust standard error of a level's mean, over that of independent rows.

    Let r be a row's total less what was expected, and S the sum of r over one unit's rows in one
    level. The ratio is √(ΣS² / Σr²) (Liang and Zeger 1986). If rows are independent, each unit's
    S² − Σr² has mean zero, and the p-value tests that. A `unit` of -1 is a row on its own.
    """
    size = level.max() + 1
    centred = weight * (gap - moments(gap, weight, level, size).mean[level])
    # Put the levels on one scale, so that those with large amounts do not decide alone.
    scale = np.sqrt(moments(weight**2 * variance, np.ones(len(gap)), level, size).mean)
    residual = ratio(centred, scale[level])
    cluster = combined(level, np.where(unit < 0, unit.max() + 1 + np.arange(len(unit)), unit))
    widening = np.linalg.norm(np.bincount(cluster, residual)) / (np.linalg.norm(residual) or 1.0)
    clipped = residual.clip(*np.quantile(residual, [_CLIPPED, 1 - _CLIPPED]))
    clipped -= moments(clipped, np.ones(len(gap)), level, size).mean[level]
    products = np.bincount(cluster, clipped) ** 2 - np.bincount(cluster, clipped**2)
    z = products.sum() / (np.linalg.norm(products) or 1.0)
    return DesignEffect(float(widening), float(stats.norm.sf(z)))


CHECK = Check(
    "independence",
    "Independence of rows",
    measure,
    "It sees only columns named like an identifier, such as Patient or PolicyID, and only the "
    "first million rows.",
    (SIGNIFICANCE, CLUSTERED),
)
