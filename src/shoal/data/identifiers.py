"""Columns that the model does not use, but that say which patient or policy a row belongs to.

Only the check of independence reads them. It gets numbers in place of their cells, so no
identifier can reach a report.
"""

import re
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from shoal.arrays import Array
from shoal.data.table import Column, SourceTable
from shoal.errors import ShoalError

_UNITS = (
    "account|case|claim|claimant|client|contract|customer|employee|event|family|household"
    "|member|participant|patient|person|pol|policy|policyholder|pupil|student|subject|vehicle"
)
_UNIT_NAME = re.compile(rf"(id)?({_UNITS})(id|code|key|name|nbr|no|nr|num|number|ref|reference)?")
_ID_WORD = re.compile(r"(?<![A-Za-z])(?i:id)(?![a-z])|(?<=[a-z])I[Dd]$")
"""The word `id`, as in `id_police`, `IDnumber` or `DriverId`, but not in `Paid`."""
_MOST_COLUMNS, _MOST_ROWS = 3, 1_000_000
"""These bound the cost of columns that the user did not ask to have read."""
_FEWEST_UNITS, _MOST_ROWS_PER_UNIT = 30, 100
"""With fewer values, or more rows for each, a column is a factor such as a product code."""


def read_identifiers(
    table: SourceTable, modelled: Collection[int], used: Array, index: pd.Index
) -> pd.DataFrame | None:
    """Each identifier that repeats among the `used` rows, as codes. A blank is -1.

    `modelled` holds the positions of the model's columns, and `index` the used rows' numbers.
    """
    free = {at: name for at, name in enumerate(table.header) if at not in modelled}
    places = [at for at, name in free.items() if _UNIT_NAME.fullmatch(_letters(name))]
    places += [at for at, name in free.items() if _ID_WORD.search(name) and at not in places]
    if not places:
        return None
    codes, chosen = {}, np.flatnonzero(used)[:_MOST_ROWS]
    # A column that is not needed must not stop the report, even if it cannot be read.
    with suppress(ShoalError, pa.ArrowException):
        for column in table.read(sorted(places[:_MOST_COLUMNS])).columns.values():
            own = _codes(Column(column.name, column.cells.take(chosen)))
            filled, units = np.count_nonzero(own >= 0), own.max(initial=-1) + 1
            if max(_FEWEST_UNITS, filled / _MOST_ROWS_PER_UNIT) <= units < filled:
                codes[column.name] = own
    return pd.DataFrame(codes, index[:_MOST_ROWS]) if codes else None


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def _codes(column: Column) -> Array:
    position, texts = column.distinct
    blank = texts.index("").as_py()
    return pd.factorize(np.where(position == blank, np.nan, position))[0].astype(np.int32)
