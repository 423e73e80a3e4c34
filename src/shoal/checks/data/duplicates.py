"""Have rows been entered twice? Each copy counts as fresh evidence, and narrows the intervals."""

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.arrays import Array
from shoal.checks.check import SIGNIFICANCE, Check, Outcome, Remedy, Threshold
from shoal.checks.context import CheckContext
from shoal.models.observations import Observations

DUPLICATES = Threshold(
    "duplicates", 0.05, "The largest share of rows that may repeat another beyond chance", 1
)
_ROWS, _DISTINCT, _COPIES = 50_000, 12, 4
"""The most rows examined; the fewest distinct rows among which a pattern means anything; and how
many times the median count a row may occur and still be a copy, and not a fixed price."""
_NONE = "No more rows repeat one another than chance would explain."


def measure(context: CheckContext) -> Outcome:
    """Look for two patterns that chance does not give: every distinct row occurs a multiple of the
    same number of times; or some values recur only in rows that are identical throughout."""
    rows = _window(context.data.scanned)
    frame = _frame(rows)
    copies = frame.value_counts(sort=False, dropna=False)
    copies = copies[copies > 0]
    repeats = np.zeros(0, int)
    if len(copies) >= _DISTINCT and (times := np.gcd.reduce(copies.to_numpy())) > 1:
        repeats = np.full(len(rows) // times, times)
    # Where nothing but the value tells rows apart, a copy cannot be told from a round number.
    elif not rows.counted and len(copies) >= _DISTINCT and frame.nunique().iloc[:-1].max() > 1:
        repeats = _lone_repeats(copies, context.level)
    share = (repeats - 1).sum() / max(len(rows), 1)
    if share <= context.limit(DUPLICATES):
        return Outcome("pass", _NONE, share)
    widening = np.sqrt(1 + repeats @ (repeats - 1) / len(rows))
    among = "the rows" if context.observations.y.all() else "the rows that are not zero"
    message = (
        f"About {words.percent(share)} of {among} repeat another in every column used, far more "
        f"than chance would give. If they are copies, the intervals should be about "
        f"{words.number(widening, digits=2)} times as wide."
    )
    remedy = Remedy("Remove any rows that are copies, as from a join or a repeated export.")
    return Outcome(
        "review",
        message,
        share,
        remedy,
        figures={"share": share},
        summary="More rows repeat one another than chance would give.",
    )


def _window(rows: Observations) -> Observations:
    """The non-zero rows; or, if there are too many, those whose values are nearest the median.
    Unlike a random sample, this keeps each row together with its copies."""
    index = np.flatnonzero(rows.y)
    if len(index) > _ROWS:
        y, half = rows.y[index], _ROWS / len(index) / 2
        low, high = np.quantile(y[:: len(y) // _ROWS], [0.5 - half, 0.5 + half])
        index = index[(low <= y) & (y <= high)]
    return rows.take(index)


def _frame(rows: Observations) -> pd.DataFrame:
    """The columns that tell rows apart, with the value last."""
    covariates = (getattr(values, "codes", values) for values in rows.covariates.values())
    columns = [rows.detailed.group, rows.weight, rows.time, rows.tariff, *covariates]
    columns += rows.bound_parameters.values()
    named = {f"key {k}": values for k, values in enumerate(columns) if values is not None}
    return pd.DataFrame(named | {"value": rows.y})


def _lone_repeats(copies: pd.Series, level: float) -> Array:
    """The count of each value that looks copied: it occurs a few times, always in identical rows.

    A round number also occurs in rows that differ, and a fixed price occurs many times, so neither
    qualifies. Rounding alone gives about half as many exact ties as pairs one rounding step apart.
    So those pairs are counted, ties must clearly outnumber them, and half their number is deducted.
    """
    table = copies.rename("n").reset_index()
    table = table.sort_values(list(table.columns[:-1]))
    lone = table[~table["value"].duplicated(keep=False) & (table["n"] > 1)]
    lone = lone[lone["n"] <= _COPIES * table["n"].median()]
    steps = np.diff(np.unique(table["value"]))
    if lone.empty or not len(steps):
        return np.zeros(0, int)
    alike = (table.iloc[:, :-2].diff() == 0).all(axis="columns")
    gaps = table["value"].diff()[alike]
    # A few finer values, such as averages of two claims, must not hide the step of the rest.
    commonest = np.unique((gaps / steps.min()).round(), return_counts=True)[1].max(initial=0)
    near = int(max((gaps < 1.5 * steps.min()).sum(), commonest))
    beyond = stats.binom.sf(len(lone) - 1, len(lone) + near, 0.5) < level
    return np.sort(lone["n"])[near // 2 :] if beyond else np.zeros(0, int)


CHECK = Check(
    "duplicates",
    "Duplicated rows",
    measure,
    "It sees only the columns in use. Among counts, it finds only a file that is repeated whole.",
    (SIGNIFICANCE, DUPLICATES),
    "data",
)
