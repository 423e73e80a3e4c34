"""Has a code for no value, such as −99, been used as a number?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from shoal import words
from shoal.arrays import Array
from shoal.checks.check import Check, Outcome, Remedy
from shoal.checks.context import CheckContext
from shoal.checks.measures import pair
from shoal.data.codes import suspect_codes
from shoal.data.remedies import missing_option
from shoal.models.moments import moments


def measure(context: CheckContext) -> Outcome:
    """Name the first suspect, and the average that it moves most."""
    columns = dict(_columns(context))
    found = [(name, *each) for name in columns for each in suspect_codes(columns[name]).items()]
    if not found:
        return Outcome("pass", "No value looks like a code for a missing one.", 0)
    column, code, times = found[0]
    text = f"{code:.15g}"
    message = (
        f"{column} is {text.replace('-', '−')} in {words.count(times, 'row')}, unlike its other "
        "values, and was used as a number."
    )
    rows, groups = context.data.scanned, tuple[str, ...]()
    if column == context.data.column:
        kept = columns[column] != code
        without = moments(rows.y[kept], rows.weight[kept], rows.group[kept], rows.n_groups)
        gap = np.abs(without.mean - rows.moments.mean) * (without.n > 0)
        j = int(np.argmax(gap))
        groups = tuple(rows.labels[k] for k in np.argsort(-gap)[:20] if gap[k] > 0)
        ours, theirs = pair(rows.moments.mean[j], without.mean[j])
        if gap[j]:
            message += f" Without it {context.data.named(j)} averages {theirs}, not {ours}."
    entries = [
        f"{code:.15g}" if len(columns) == 1 else f"{name}={code:.15g}" for name, code, _ in found
    ]
    remedy = Remedy(
        f"If it means no value, rerun with {' '.join(map(missing_option, entries))}.",
        {"missing": [*context.spec.missing, *entries]},
    )
    if context.traits.origin == "elsewhere":
        remedy = Remedy("If it means no value, leave those rows out and fit again.")
    summary = f"{column} holds what looks like a code for no value, which was used as a number."
    figures = {"value": code, "rows": times}
    return Outcome("review", message, times, remedy, groups, {}, column, figures, summary)


def _columns(context: CheckContext) -> Iterator[tuple[str, Array]]:
    """The numeric columns, each examined once where frequency and severity share them."""
    data, rows = context.data, context.data.scanned
    yield data.column, data.values(rows)
    if rows.kind == "severity" and context.spec.exposure:
        return
    if rows.weighted and rows.kind != "known-se":
        yield data.weight_column, rows.weight
    for covariate, values in rows.covariates.items():
        if not isinstance(values, pd.Categorical):
            yield covariate.column, values


CHECK = Check(
    "missing-code",
    "Codes for no value",
    measure,
    "It knows the usual codes, and cannot tell a true zero from one that stands for a blank.",
    scope="data",
)
