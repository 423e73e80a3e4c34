"""Which rows are used, which are left out, and why."""

from collections.abc import Mapping

import numpy as np

from shoal.arrays import Array
from shoal.data import remedies
from shoal.data.bounds import BOUNDS, check_bounds
from shoal.data.filtering import ConditionResult, count_removed
from shoal.data.ledger import Ledger
from shoal.data.non_data import find_non_data, name_rows
from shoal.data.numbers import MISSING, NumberReader, Numbers
from shoal.data.open_claims import apply_threshold, open_rows
from shoal.data.parsing import ParsedColumns, column_roles
from shoal.data.rules import LARGEST, apply_period, apply_rules
from shoal.data.table import Column, DataRows
from shoal.errors import ShoalError
from shoal.spec import Spec

_COUNTS = ("count", "trials")
_TIMES = "Write years, dates such as 2024-03-31, or periods such as 2024Q1 or FY2024"


def screen(
    spec: Spec,
    body: DataRows,
    columns: Mapping[str, Column],
    read: ParsedColumns,
    filters: list[ConditionResult],
    reader: NumberReader,
    ledger: Ledger,
    keyed: Array | None,
) -> tuple[float, float] | None:
    """Enter in the `ledger` why each row is left out, and return the times' range.

    The order of the steps matters, since a row keeps its first reason. With a claims file, `keyed`
    marks the rows that have a key.
    """
    by_role = {role: columns[name] for role, name in column_roles(spec).items()}
    measured = [(by_role[role], read.roles[role]) for role in spec.roles if role not in spec.joined]
    if not measured and keyed is not None:
        measured = [
            (columns[spec.key[0]], Numbers(np.where(keyed, 1.0, np.nan), np.zeros_like(keyed)))
        ]

    # Rows that are not data, rows that are misaligned, and rows outside the filter.
    if body.uncalculated is not None:
        ledger.skip(body.uncalculated, "total")  # `check_calculated` let only totals pass.
    for role, numbers in read.roles.items():
        _check_column(role, by_role[role], numbers, reader)
    kinds, doubtful = find_non_data(body, [read.labels[name] for name in spec.group], measured)
    for kind, rows in kinds.items():
        ledger.skip(rows & ledger.used, kind)
    if reader.table.separator == " ":
        reason = "another number of cells than the header has"
        fix = "Put quotes around any cell that holds a space, and write NA in any empty one"
    else:
        reason = "more cells than the header has, so a separator lacks quotes"
        fix = "Put quotes around any cell that holds the separator"
    ledger.refuse(body.misaligned, reason, fix=fix)
    count_removed(filters, ledger)
    ledger.refuse(doubtful, "called a total, but not the sum of the other rows", measured[0][0])

    values = {role: numbers.values for role, numbers in read.roles.items()}
    times = values["time"][ledger.used & np.isfinite(values["time"])] if spec.time else np.array([])
    apply_period(spec, values, read.dated, ledger)
    _count_merged_once(spec, by_role, ledger)
    if spec.value and spec.count:
        # A blank amount beside a count of zero is nothing paid, not something unknown.
        values["value"][read.roles["value"].missing & (values["count"] == 0)] = 0

    # Cells that cannot be read, and then cells that are empty.
    unpriced = open_rows(spec, values)
    numeric = [(role, by_role[role], numbers) for role, numbers in read.roles.items()]
    numeric += [("covariate", columns[name], numbers) for name, numbers in read.measures.items()]
    for role, column, numbers in numeric:
        rows = numbers.unreadable & ledger.used
        if role == "value" and unpriced is not None and ledger.lenient:
            # To drop the row would take a known claim out of frequency.
            rows &= ~unpriced
        if read.dated and column.name == by_role["time"].name:
            ledger.refuse(rows, f"{column.name} is not a date with a four-digit year", column)
        else:
            remedy = remedies.for_text(rows, column, reader, role in _COUNTS)
            ledger.refuse(rows, f"{column.name} is not a number", column, fix=remedy)
    for name, labels in read.labels.items():
        ledger.exclude(labels.codes < 0, f"{columns[name].name} is missing")
    if keyed is not None:
        ledger.exclude(~keyed, f"{' or '.join(columns[k].name for k in spec.key)} is missing")
    if spec.count and spec.kind != "severity" and not spec.claims:
        _check_blank_counts(by_role["count"], read, ledger)
    for role, column, numbers in numeric:
        if role not in BOUNDS and (role != "value" or unpriced is None):
            ledger.exclude(numbers.missing, f"{column.name} is missing")

    # Numbers that cannot be true, or that lie outside what is studied.
    apply_rules(spec, values, by_role, reader, ledger)
    if spec.bounded:
        check_bounds(spec, values, by_role, ledger)
    if spec.catastrophe and spec.catastrophe.threshold and spec.value and spec.time:
        factors = [read.labels[name].codes for name in spec.group] or [np.zeros(len(ledger.rows))]
        apply_threshold(spec.catastrophe.threshold, values, factors, ledger)
    if unpriced is not None and (unpriced & ledger.used).any():
        claimed = values["count"] > 0 if spec.count else True
        if not (claimed & ~unpriced & ledger.used).any():
            ledger.exclude(unpriced, f"{by_role['value'].name} is missing")
            ledger.raise_faults()
            raise ShoalError(
                f"No claim has an amount in '{spec.value}'. For frequency alone, remove --value."
            )
    return (float(times.min()), float(times.max())) if times.size else None


def _check_column(role: str, column: Column, numbers: Numbers, reader: NumberReader) -> None:
    """Refuse a column of which nothing can be used."""
    unreadable = column.among_kept(numbers.unreadable)
    if unreadable.any() and not np.isfinite(numbers.values).any():
        example = column.show(np.flatnonzero(unreadable)[:1])[0][:40]
        if role == "time":
            raise ShoalError(
                f"Column '{column.name}' holds text such as '{example}', not times. {_TIMES}."
            )
        figure = any(map(str.isdigit, example))
        fix = remedies.for_text(unreadable, column, reader, role in _COUNTS) if figure else None
        raise ShoalError(
            f"Column '{column.name}' holds text such as '{example}', not numbers. "
            f"{fix or 'Name another column'}."
        )
    if 0 < max(np.fmax.reduce(numbers.values), -np.fmin.reduce(numbers.values)) < 1 / LARGEST:
        raise ShoalError(f"Column '{column.name}' is too near zero to compute with. Rescale it.")


def _check_blank_counts(column: Column, read: ParsedColumns, ledger: Ledger) -> None:
    """Refuse blanks in a count that is never zero.

    They may mean zero, and to leave those rows out would then overstate every rate.
    """
    count = read.roles["count"]
    blank = count.missing & ledger.used
    if not blank.any() or not column.among_kept(count.values > 0).any():
        return
    if column.among_kept(count.values == 0).any():
        return
    for role, numbers in read.roles.items():
        if role == "value":
            blank &= np.nan_to_num(numbers.values) == 0
        elif role in ("exposure", "trials"):
            blank &= numbers.values > 0
    rows, texts = column.distinct
    spelt = {int(at): texts[int(at)].as_py() for at in np.unique(rows[blank])}
    open_to_doubt = set(MISSING.to_pylist()) - {code.lower() for code in column.codes}
    spelt = {at: text for at, text in spelt.items() if text.lower() in open_to_doubt}
    if spelt:
        where = name_rows(ledger.rows[blank & np.isin(rows, list(spelt))])
        options = (remedies.missing_option(f"{column.name}={text}") for text in spelt.values())
        raise ShoalError(
            f"Column '{column.name}' is blank in {where}, and is never 0, so a blank could mean "
            "either that nothing happened or that the count is unknown. If nothing happened, "
            "write 0 in those cells: to leave the rows out would overstate every rate. If the "
            f"count is unknown, give {' '.join(options)} to leave them out."
        )


def _count_merged_once(spec: Spec, columns: Mapping[str, Column], ledger: Ledger) -> None:
    """Count once an amount that is merged down several rows of a workbook."""
    outcome, *others = spec.roles
    volumes = [role for role in others if role in ("count", "exposure", "trials")]
    volumes += ["expected"] if spec.expected else []
    if all(columns[role].continued is None for role in (outcome, *volumes)):
        return
    continued = {role: columns[role].continued for role in (outcome, *volumes)}
    unmerged = np.zeros(len(ledger.rows), dtype=bool)
    merged = {role: unmerged if rows is None else rows for role, rows in continued.items()}
    whole = np.logical_and.reduce(list(merged.values()))
    ledger.exclude(whole, f"{columns[outcome].name} is merged with the row above", loss=False)
    for role, rows in merged.items():
        reason = f"{columns[role].name} is merged with the row above, and other figures are not"
        ledger.refuse(rows, reason, fix="Unmerge the cells, and give each row its own figures")
