"""Which rows meet a condition of the filter. Nothing is evaluated as code."""

import operator
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shoal.arrays import Array
from shoal.data.labels import label_keys
from shoal.data.numbers import NumberReader, Numbers
from shoal.data.table import Column, flags
from shoal.data.times import LAST_YEAR, decimal_years, read_dates
from shoal.errors import ShoalError, suggest
from shoal.spec.selection import Condition

ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_PLAIN = re.compile(r"[-+]?(\d[\d_]*\d|\d)?\.?\d+([eE][-+]?\d+)?")


def meets(
    condition: Condition, column: Column, reader: NumberReader
) -> tuple[Array, Numbers | None]:
    """The rows that meet the condition, and the column's values where it compares sizes."""
    if condition.operator in ORDER:
        values, bound = comparable(condition, condition.operands[0], column, reader)
        return ORDER[condition.operator](values.values, bound), values
    rows, texts = column.distinct
    keys = label_keys(texts)
    found = np.zeros(len(rows), dtype=bool)
    for operand in condition.operands:
        same = flags(pc.equal(keys, label_keys([operand])[0]))
        if same.any():
            found |= same[rows]
        elif re.fullmatch(r"[-+\d.]+", operand):
            values, wanted = comparable(condition, operand, column, reader)
            found |= values.values == wanted
        else:
            labels = texts.filter(column.quotable(rows, len(texts)))[:5000].to_pylist()
            valid = suggest(operand, filter(None, labels))
            raise ShoalError(f"filter '{condition.text}': no row has '{operand}'. {valid}")
    return found if condition.operator == "in" else ~found, None


def comparable(
    condition: Condition, operand: str, column: Column, reader: NumberReader
) -> tuple[Numbers, float]:
    """The column and an operand on one scale. Against a year, a date counts as its year."""
    number = float(operand.replace("_", "")) if _PLAIN.fullmatch(operand) else None
    is_year = number is not None and 1000 <= number <= LAST_YEAR and number % 1 == 0
    if (number is None or is_year) and (dates := read_dates(column)) is not None:
        if number is not None:
            return dates._replace(values=np.floor(dates.values)), number
        # A date such as 01/02/2024 has no column beside it to show which part is the day.
        if not re.match(r"\d\d?[-/.]\d", operand):
            day = float(decimal_years(pa.array([operand]), column.name)[0])
            if np.isfinite(day):
                return dates, day
    if number is None:
        raise ShoalError(
            f"filter '{condition.text}': compare with a plain number such as 1500.5, or a column "
            "of dates with a date such as 2024-03-31. Give each condition as its own filter."
        )
    values = reader.read(column)
    if not values.mostly_read:
        raise ShoalError(
            f"filter '{condition.text}': column '{column.name}' does not hold numbers, and no "
            f"row has '{operand}'. Choose labels with =, !=, in or not in."
        )
    return values, number
