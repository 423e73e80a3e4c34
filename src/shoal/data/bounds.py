"""Each row's limit and deductible, and the losses that contradict them."""

from collections.abc import Mapping

import numpy as np

from shoal import words
from shoal.arrays import Array
from shoal.data.ledger import Ledger
from shoal.data.remedies import missing_option
from shoal.data.table import Column
from shoal.spec import Spec

BOUNDS = {"limit": np.inf, "deductible": 0.0}
"""The two roles, and what a blank in each stands for."""


def bounds_of(spec: Spec, numbers: Mapping[str, Array]) -> tuple[Array, Array]:
    """Each row's limit and deductible, from a column, from an amount, or else none."""
    size, found = len(numbers["value"]), []
    for role, blank in BOUNDS.items():
        given = numbers[role] if role in numbers else np.full(size, getattr(spec, role) or blank)
        found.append(np.where(np.isnan(given), blank, given))
    return found[0], found[1]


def check_bounds(
    spec: Spec, numbers: Mapping[str, Array], columns: Mapping[str, Column], ledger: Ledger
) -> None:
    """Refuse the rows whose loss could not have been recorded as it is."""
    (limit, deductible), loss, value = bounds_of(spec, numbers), numbers["value"], columns["value"]
    name = {
        role: columns[role].name if role in columns else f"the {role} of {words.exact(given)}"
        for role in BOUNDS
        if (given := getattr(spec, role)) is not None
    }

    def refuse(rows: Array, reason: str, *roles: str, fix: str | None = None) -> None:
        ledger.refuse(rows, reason, *(columns[role] for role in roles if role in columns), fix=fix)

    refuse(loss < 0, f"{value.name} is negative", "value")
    if "deductible" in name:
        refuse(deductible < 0, f"{name['deductible']} is negative", "deductible")
    if "limit" in name:
        code = missing_option(f"{name['limit']}=0")
        refuse(
            limit == 0, f"{name['limit']} is zero", "limit", fix=f"If that means none, give {code}"
        )
        floor = name.get("deductible", "zero")
        fix = "A limit is measured from the ground up, so add the deductible to it"
        reason = f"{name['limit']} is not above {floor}"
        refuse(limit <= deductible, reason, *BOUNDS, fix=fix if "deductible" in name else None)
        cost = (
            "A loss is cut off at its limit. If the losses are known in full, remove --limit; "
            "to leave such rows out would understate the large losses"
        )
        shown = (columns[role] for role in ("value", "limit") if role in columns)
        ledger.refuse(loss > limit, f"{value.name} is above {name['limit']}", *shown, cost=cost)
    if "deductible" in name:
        cost = (
            "--value is the loss from the ground up. If it holds payments net of the deductible, "
            "add the deductible to each payment, and to any limit on the payment"
        )
        shown = (columns[role] for role in ("value", "deductible") if role in columns)
        reason = f"{value.name} is below {name['deductible']}"
        ledger.refuse(loss < deductible, reason, *shown, cost=cost)
