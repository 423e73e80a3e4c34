"""Rules by which `model.py` can leave out totals and other rows that are not data.

Shoal finds such rows by their position and by their adding up. A short script cannot, so this finds
a pattern in their labels or, failing that, lists their numbers.
"""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from shoal.arrays import Array
from shoal.data.bounds import BOUNDS
from shoal.data.ledger import Ledger
from shoal.data.open_claims import open_rows
from shoal.data.parsing import ParsedColumns, column_roles
from shoal.data.recipe import Recipe, Strays
from shoal.data.summaries import STATISTICS
from shoal.data.table import TOTALS, Column, DataRows, flags
from shoal.spec import Spec

_WORDS = (*TOTALS, *STATISTICS)


def find_strays(
    spec: Spec,
    recipe: Recipe,
    body: DataRows,
    columns: Mapping[str, Column],
    read: ParsedColumns,
    ledger: Ledger,
) -> Strays:
    """How to find the rows that only their place in the table excluded.

    Patterns come from a fixed list of words, since a subtotal's label may name a group.
    """
    used = ledger.used
    left = _left_over(spec, recipe, body, columns, read, ledger)
    labelled = {}
    for name in (name for name in spec.group if name in recipe.spellings and left.any()):
        rows, texts = columns[name].distinct
        strays = texts.take(np.unique(rows[left])).to_pylist()
        words = [w for w in _WORDS if any(re.search(rf"(?i)\b({w})\b", t) for t in strays)]
        for shape in (r"(?i)\b(?:{})\b", r"(?i)^(?:{})[.:]?$") if words else ():
            pattern = shape.format("|".join(re.sub(r"\(", "(?:", word) for word in words))
            found = flags(pc.match_substring_regex(texts, pattern))[rows]
            if (found & left).any() and not (found & used).any():
                labelled[name], left = pattern, left & ~found
                break
    worded = bool((left & body.says_total).any() and not (used & body.says_total).any())
    return Strays(labelled, worded, tuple(body.rows[left & ~(body.says_total & worded)].tolist()))


def _left_over(
    spec: Spec,
    recipe: Recipe,
    body: DataRows,
    columns: Mapping[str, Column],
    read: ParsedColumns,
    ledger: Ledger,
) -> Array:
    """The rows left out that neither the filter, a gap nor a rule on their numbers would remove."""
    odd = ledger.non_data | body.misaligned | body.says_total
    filled = {name: _blank(columns[name]) for name in recipe.merged_down}
    for blank in filled.values():
        odd = odd | blank  # Filling merged cells down would fill these too.
    values = {role: numbers.values for role, numbers in read.roles.items()}
    unpriced = open_rows(spec, values)
    optional = np.zeros(len(odd), dtype=bool) if unpriced is None else unpriced
    if spec.value and spec.count:
        unclaimed = values["count"] == 0
        odd, optional = odd | unclaimed & read.roles["value"].unreadable, optional | unclaimed
    if spec.value and (continued := columns[spec.value].continued) is not None:
        odd, optional = odd | continued, optional | continued & bool(spec.catastrophe)
        values["value"] = np.where(continued, np.nan, values["value"])
    for role in BOUNDS.keys() & values.keys():
        odd = odd | read.roles[role].unreadable  # A script would read it as no limit.
    odd = odd & ~ledger.used & ~ledger.private
    if not odd.any():
        return odd
    names = column_roles(spec)
    for role, column in values.items():
        if role not in BOUNDS and names[role] not in filled:
            odd &= np.isfinite(column) | (optional if role == "value" else False)
    for name, labels in read.labels.items():
        if name not in filled:
            odd &= labels.codes >= 0
    return odd


def _blank(column: Column) -> Array:
    return flags(pc.equal(column.cells, ""))
