"""Apply the filter. A row that it removes is counted, and nothing else of it is kept."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from shoal.arrays import Array
from shoal.data.conditions import meets
from shoal.data.ledger import Ledger
from shoal.data.numbers import NumberReader, Numbers
from shoal.data.table import Column
from shoal.errors import ShoalError
from shoal.spec.selection import Condition


@dataclass(frozen=True)
class ConditionResult:
    """The rows that meet one condition, and the column's values where it compares sizes."""

    condition: Condition
    column: Column
    met: Array
    compared: Numbers | None


def evaluate(
    conditions: tuple[Condition, ...], columns: Mapping[str, Column], reader: NumberReader
) -> list[ConditionResult]:
    """Each condition's result.

    One that cannot be evaluated is tried again on the rows that the others keep: the obstacle may
    lie in a row that is removed anyway, and the message must not quote such a row.
    """
    found: dict[Condition, ConditionResult] = {}
    for condition in conditions:
        column = columns[condition.column]
        try:
            found[condition] = ConditionResult(condition, column, *meets(condition, column, reader))
        except ShoalError:
            continue
    for condition in conditions:
        if condition not in found:
            column = replace(columns[condition.column], kept=passing(list(found.values())))
            found[condition] = ConditionResult(condition, column, *meets(condition, column, reader))
    return [found[condition] for condition in conditions]


def passing(results: list[ConditionResult]) -> Array | None:
    """The rows that meet every condition; None where there is no condition."""
    return np.logical_and.reduce([result.met for result in results]) if results else None


def count_removed(results: list[ConditionResult], ledger: Ledger) -> None:
    """Enter the removed rows: first those that fail a condition, then those it cannot judge."""
    for each in results:
        judged = True if each.compared is None else np.isfinite(each.compared.values)
        ledger.exclude(~each.met & judged, f"outside the filter {each.condition.text}")
    for each in results:
        if each.compared is not None:
            name = each.column.name
            ledger.exclude(each.compared.missing, f"{name} is missing")
            ledger.refuse(each.compared.unreadable, f"{name} cannot be compared", each.column)
