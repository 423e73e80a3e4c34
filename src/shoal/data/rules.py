"""What a row's numbers must satisfy, by the roles that they play."""

from collections.abc import Mapping

import numpy as np

from shoal import words
from shoal.arrays import Array
from shoal.data.ledger import Ledger
from shoal.data.numbers import NumberReader
from shoal.data.remedies import for_fractions
from shoal.data.table import Column
from shoal.spec import Spec

LARGEST = 1e100
"""The models square numbers and add them up, which overflows not far beyond this."""


def apply_rules(
    spec: Spec,
    numbers: Mapping[str, Array],
    columns: Mapping[str, Column],
    reader: NumberReader,
    ledger: Ledger,
) -> None:
    """Refuse rows that cannot be true, and exclude those that carry no information."""
    name = {role: column.name for role, column in columns.items()}

    def refuse(rows: Array, reason: str, *roles: str, fix: str | None = None) -> None:
        ledger.refuse(rows, reason, *(columns[role] for role in roles), fix=fix)

    def refuse_outcome(rows: Array, reason: str, role: str, *roles: str) -> None:
        """Refuse rows that have claims, and say how much it would lose to leave them out."""
        if (rows & ledger.used).any():
            sizes = np.nan_to_num(np.abs(numbers[role])) * ledger.used
            share = words.percent(sizes[rows].sum() / (sizes.sum() or 1))
            cost = f"To leave such rows out would lose {share} of {name[role]}"
            ledger.refuse(rows, reason, *(columns[each] for each in roles), cost=cost)

    for role, values in numbers.items():
        refuse((values > LARGEST) | (values < -LARGEST), f"{name[role]} is too large", role)
    for role in ("count", "trials", "exposure"):
        if role in numbers:
            refuse(numbers[role] < 0, f"{name[role]} is negative", role)
    for role in ("count", "trials"):
        if role in numbers:
            broken = np.abs(numbers[role] - np.round(numbers[role])) > 1e-9
            fix = None
            if (broken & ledger.used).any():
                others = (columns[other] for other in spec.roles)
                fix = for_fractions(numbers[role][ledger.used], columns[role], others, reader)
            refuse(broken, f"{name[role]} is not a whole number", role, fix=fix)
    if spec.kind == "proportion" and "trials" not in numbers:
        (role,) = spec.roles
        other = (numbers[role] != 0) & (numbers[role] != 1)
        fix = "Give the events as --count and what they are out of as --trials, or write 0 or 1"
        refuse(other, f"{name[role]} is neither 0 nor 1, and no --trials is given", role, fix=fix)
    if "trials" in numbers:
        above = np.round(numbers["count"]) > np.round(numbers["trials"])
        refuse(above, f"{name['count']} is above {name['trials']}", "count", "trials")
        ledger.exclude(numbers["trials"] == 0, f"{name['trials']} is zero", loss=False)
    if "value" in numbers and "count" in numbers:
        unclaimed = (numbers["count"] == 0) & (numbers["value"] != 0)
        reason = f"{name['value']} has an amount but {name['count']} is zero"
        refuse_outcome(unclaimed, reason, "value", "value", "count")
    if "exposure" in numbers:
        idle = numbers["exposure"] == 0
        for role in ("count", "value"):
            if role in numbers:
                reason = f"{name['exposure']} is zero but {name[role]} is not"
                refuse_outcome(idle & (numbers[role] != 0), reason, role, "exposure", role)
        ledger.exclude(idle, f"{name['exposure']} is zero", loss=False)
    if spec.kind == "severity":
        ledger.exclude(numbers["count"] == 0, f"{name['count']} is zero", loss=False)
    for role in ("weight", "se", "variance", "expected"):
        if role in numbers:
            refuse(numbers[role] <= 0, f"{name[role]} is zero or negative", role)
    if "nonpositive" in spec.exclude and "value" in numbers:
        low = numbers["value"] <= 0
        if spec.kind == "pure-premium":
            # A policy without claims costs nothing, and dropping it would raise the premium.
            low &= numbers["count"] > 0 if "count" in numbers else numbers["value"] < 0
        ledger.exclude(low, f"{name['value']} is zero or negative")


def apply_period(spec: Spec, numbers: Mapping[str, Array], dated: bool, ledger: Ledger) -> None:
    """Keep a catastrophe study to its period."""
    study = spec.catastrophe
    if study and study.period and "time" in numbers:
        (first, last), (start, end) = study.period, study.span(dated)
        outside = (numbers["time"] < start) | (numbers["time"] >= end)
        ledger.exclude(outside, f"outside the period {first} to {last}", loss=False)
