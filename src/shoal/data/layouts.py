"""Layouts that people use and Shoal does not read. Each is named, beside the one wanted."""

import re
from collections.abc import Sequence

from shoal.data.table import SourceTable
from shoal.errors import ShoalError

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FIGURE = re.compile(r"[-+(]?\W?\d[\d.,' ]*\W?")


def _cell(table: SourceTable, at: int, row: int) -> str:
    cells = table.head[at].cells
    return str(cells[row].as_py() or "").strip() if row < len(cells) else ""


def check_one_header(table: SourceTable, chosen: Sequence[int]) -> None:
    """Refuse a chosen column whose name spans several, with their own names in the next row."""
    for at in chosen:
        pair = (at, at + 1)
        if at + 1 < len(table.header) and not table.header[at + 1]:
            names, figures = ([_cell(table, i, row) for i in pair] for row in (0, 1))
            named = all(name and not _FIGURE.fullmatch(name) for name in names)
            if named and all(map(_FIGURE.fullmatch, figures)):
                raise _two_row_header(table, table.header[at], names)


def layout_fault(table: SourceTable) -> ShoalError | None:
    """The layout that may explain why a column cannot be found, or is there twice."""
    header, above = table.header, table.above
    for at in range(min(len(header), len(above)) - 1):
        if above[at] and not above[at + 1] and header[at] and header.count(header[at]) > 1:
            return _two_row_header(table, above[at], header[at : at + 2])
    return None


def _two_row_header(table: SourceTable, span: str, names: Sequence[str]) -> ShoalError:
    one, two = names
    return ShoalError(
        f"{table.source} has a header of two rows: '{span}' spans '{one}' and '{two}'. Shoal "
        f"needs one header row that names every column. Join the names, as in '{span} {one}', or "
        "give each block its own rows:\n"
        + _example_table(["group", "block", one, two], ["A", span, "…", "…"], ["B", span, "…", "…"])
    )


def period_columns(table: SourceTable, name: str | None = None) -> list[str]:
    """Columns named alike but for a number or a month, as in a table with a column per year.

    They are those of `name`, or with no name, those that are nothing but a period.
    """

    def pattern(text: str) -> str:
        return re.sub(rf"\d+|\b{_MONTH}\b", "#", text.casefold())

    wanted = re.escape(pattern(name)) if name else r"(fy|q)?[-/ #qh]+"
    alike = [n for n in table.header if "#" in pattern(n) and re.fullmatch(wanted, pattern(n))]
    return alike if len(alike) > 1 else []


def wide_layout(table: SourceTable, group: str, columns: Sequence[str]) -> str:
    """A description of the wide layout, and the long one that is wanted."""
    first, second = columns[:2]
    return (
        f"{table.source} is laid out wide, with a column for each of {first} to {columns[-1]}. "
        "Shoal needs the long layout, with one observation per row:\n"
        + _example_table(
            [group, "period", "value"], *([g, c, "…"] for g in "AB" for c in (first, second))
        )
        + "\nUnpivot those columns (Power Query in Excel, melt in pandas, pivot_longer in R), "
        "and name the new column with --value."
    )


def _example_table(*rows: Sequence[str]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join(f"  {line}" for line in lines)
