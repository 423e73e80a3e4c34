"""Do heavier rows vary less, as the model takes them to?"""

import numpy as np
from scipy import stats

from shoal import words
from shoal.checks.check import SIGNIFICANCE, Check, Outcome, Remedy, grade
from shoal.checks.context import CheckContext
from shoal.checks.measures import chance, two_sided
from shoal.checks.partitions import banded
from shoal.checks.scan import NOTICEABLE
from shoal.models.observations import Observations
from shoal.shell import quote

_BANDS, _IN_STEP, _RANKED = 4, 0.5, 20_000
"""The heaviest of this many bands of weight is compared with the rest. Values look like totals if
their rank correlation with weight, over at most `_RANKED` rows, reaches `_IN_STEP`."""


def measure(context: CheckContext) -> Outcome | None:
    """Values that are really totals, then the scatter of the heaviest rows against the rest."""
    rows, column = context.data.rows, context.data.weight_column
    bands = banded("size of row", column, rows.weight, f"the rows with {column}", _BANDS)
    if bands.size < 2:
        return None
    if context.spec.weight and (rank := in_step(rows, context.level)):
        said = (
            f"{context.data.column} rises in step with {column} (rank correlation {rank:.2f}), as "
            "totals do, but was treated as an average."
        )
        text = f"If the values are totals, replace --weight with --exposure {quote(column)}."
        return Outcome(
            "review",
            said,
            rank,
            Remedy(text, {"weight": None, "exposure": column}),
            summary="The values look like totals, but were treated as averages.",
        )

    found, heavy = context.subject.residuals, (bands.codes == bands.size - 1).astype(int)
    scores, widening = found.scores(heavy, 2), found.widening(heavy, 2)
    score = np.nanmax(
        [0, *(scores[name][0][1] for name in ("spread", "dispersion") if name in scores)]
    )
    p, place = float(two_sided(score)), bands.name(bands.size - 1, bands.size - 1)
    idle = p < context.level and widening[1] > NOTICEABLE * max(widening[0], 1)
    ours, rest = (words.number(x, digits=2) for x in widening[::-1])
    message = (
        f"{words.capital(place)} vary {ours} times as much as the model expects, and the lighter "
        f"rows {rest} times"
    )
    if idle:
        message += (
            f" ({chance(p)}). So {column} adds less precision than a weight should: the heavy rows "
            f"count for too much, and intervals that rest on them should be about {ours} times as "
            "wide"
        )
    remedy = context.default_or(f"Check that {column} is what it is taken to be.")
    figures = {"heavy": widening[1], "light": widening[0], "p": p}
    return Outcome(
        grade(idle),
        f"{message}.",
        widening[1],
        remedy,
        place=place,
        figures=figures,
        summary=f"Rows with more {column} are less precise than the model takes them to be.",
    )


def in_step(rows: Observations, level: float) -> float | None:
    """The rank correlation of value with weight, where it suggests that the values are totals."""
    step = max(1, len(rows) // _RANKED)
    y, weight = rows.y[::step], rows.weight[::step]
    if len(y) < 4 or np.ptp(weight) == 0 or np.ptp(y) == 0:
        return None
    rank = stats.spearmanr(y, weight, alternative="greater")
    # Averages may drift with size, but only totals become more alike when divided by it.
    steadier = stats.variation(np.abs(y) / weight) < stats.variation(np.abs(y))
    strong = rank.statistic >= _IN_STEP and rank.pvalue < level
    return float(rank.statistic) if strong and steadier else None


CHECK = Check(
    "weights",
    "Weights",
    measure,
    "The test of weights compares the heaviest quarter of the rows with the rest, and needs many "
    "rows to do so.",
    (SIGNIFICANCE,),
)
