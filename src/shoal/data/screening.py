"""Which rows are used, which are left out, and why."""

from collections.abc import Mapping

import numpy as np

from shoal.data.conditions import meets
from shoal.data.furniture import find_furniture
from shoal.data.ledger import Ledger
from shoal.data.meanings import Meanings, column_roles
from shoal.data.numbers import NumberReader
from shoal.data.open_claims import apply_threshold, open_rows
from shoal.data.rules import LARGEST, apply_period, apply_rules
from shoal.data.table import Body, Column
from shoal.errors import ShoalError
from shoal.spec import Spec


def screen(
    spec: Spec,
    body: Body,
    columns: Mapping[str, Column],
    read: Meanings,
    reader: NumberReader,
    ledger: Ledger,
) -> tuple[float, float] | None:
    """Decide every row's fate, and give the span of time that passes the filter."""
    by_role = {role: columns[name] for role, name in column_roles(spec).items()}
    numeric = [(by_role[role], numbers) for role, numbers in read.roles.items()]
    measured = [(by_role[role], read.roles[role]) for role in spec.roles]
    for column, numbers in measured:
        if numbers.unreadable.any() and not np.isfinite(numbers.values).any():
            example = column.show(np.flatnonzero(numbers.unreadable)[:1])[0][:40]
            raise ShoalError(
                f"Column '{column.name}' holds text such as '{example}', not numbers. "
                "Name another column, remove any units from its cells, or check --decimal."
            )
        if 0 < max(np.fmax.reduce(numbers.values), -np.fmin.reduce(numbers.values)) < 1 / LARGEST:
            raise ShoalError(
                f"Column '{column.name}' is too near zero to compute with. Rescale it."
            )
    kinds, doubtful = find_furniture(body, [read.labels[name] for name in spec.group], measured)
    for kind, rows in kinds.items():
        ledger.skip(rows, kind)
    ledger.refuse(body.overlong, "more cells than the header has, so a separator lacks quotes")
    for condition in spec.conditions:
        column = columns[condition.column]
        met, compared = meets(condition, column, reader)
        if compared is not None:
            ledger.refuse(compared.unreadable, f"{column.name} cannot be compared", column)
            ledger.exclude(compared.missing, f"{column.name} is missing")
        ledger.exclude(~met, f"outside the filter {condition.text}", loss=False)
    ledger.refuse(doubtful, "called a total, but not the sum of the other rows", measured[0][0])

    values = {role: numbers.values for role, numbers in read.roles.items()}
    times = values["time"][ledger.used & np.isfinite(values["time"])] if spec.time else np.array([])
    apply_period(spec, values, ledger)
    unpriced = open_rows(spec, values)
    if spec.value and spec.count:
        # A blank amount beside a count of zero is nothing paid, not something unknown.
        values["value"][read.roles["value"].missing & (values["count"] == 0)] = 0
    numeric += [(columns[name], numbers) for name, numbers in read.measures.items()]
    for column, numbers in numeric:
        dates = read.dated and column is by_role["time"]
        form = "a date with a four-digit year" if dates else "a number"
        ledger.refuse(numbers.unreadable, f"{column.name} is not {form}", column)
    for name, labels in read.labels.items():
        ledger.exclude(labels.codes < 0, f"{columns[name].name} is missing")
    for column, numbers in numeric:
        if unpriced is None or numbers is not read.roles["value"]:
            ledger.exclude(numbers.missing, f"{column.name} is missing")
    apply_rules(spec, values, by_role, ledger)
    if spec.catastrophe and spec.catastrophe.threshold and spec.value and spec.time:
        factors = [read.labels[name].codes for name in spec.group]
        apply_threshold(spec.catastrophe.threshold, values, factors, ledger)
    return (float(times.min()), float(times.max())) if times.size else None
