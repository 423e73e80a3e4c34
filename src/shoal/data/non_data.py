"""Rows of a table that are not data: blanks, units, totals and footnotes."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow.compute as pc

from shoal.arrays import Array
from shoal.data.labels import Labels
from shoal.data.numbers import Numbers
from shoal.data.summaries import summary_rows
from shoal.data.table import Column, DataRows, flags

ROUNDING = 1e-3
"""How far a printed total may lie from the sum of the printed rows, as a share."""
_NAMED = 5
"""The most row numbers that a message lists."""
_EXAMINED = 10_000
"""The most cells of text that are looked at one by one."""
_BLANK = "^$"
_SUBTOTAL = r"(?i)\s(sub-?)?total:?$|^(grand |sub-?)?totals?:?($| \(| for | all | - )"
"""Labels such as `North total` or `Total (all regions)`."""
_PROSE = r"^[#*†]|: |:$|^(\S+\s+){3}\S|^[-=_ ]{3,}$"
"""Labels that read as notes: a footnote mark, a colon, four words or more, or a ruled line."""


def find_non_data(
    body: DataRows, labels: Sequence[Labels], numbers: Sequence[tuple[Column, Numbers]]
) -> tuple[dict[str, Array], Array]:
    """The rows of each kind that is not data; and a last row that is called a total and is not one.

    `labels` holds the grouping columns, and `numbers` the columns of figures.
    """

    def labelled(pattern: str) -> Array:
        found = [flags(pc.match_substring_regex(f.texts, pattern))[f.spelling] for f in labels]
        # With no factor, every row's label is blank.
        return np.logical_or.reduce(found or [np.full(len(body.rows), pattern == _BLANK)])

    # Among the rows that hold a number: statistics and totals of the others.
    columns, says_total = [n.values for _, n in numbers], body.says_total | labelled(_SUBTOTAL)
    numeric = np.logical_or.reduce([np.isfinite(values) for values in columns])
    summaries = summary_rows(labels, columns, numeric & ~says_total)
    if summaries.any():
        columns = [np.where(summaries, np.nan, values) for values in columns]
    totals, doubtful = _totals(columns, numeric & ~summaries, says_total, labelled(_BLANK))
    blank = (body.filled == 0) & ~numeric
    kinds = {"blank": blank, "summary": summaries, "total": totals}
    if numeric.all() or not numeric.any():
        return kinds, doubtful

    # A row with no number is still data, with a gap, if its label is a known group's.
    known = np.zeros(len(numeric), dtype=bool)
    for f in labels:
        known |= np.isin(f.codes, np.unique(f.codes[numeric])) & (f.codes >= 0)
    stray = ~numeric & ~known & ~blank
    position = np.arange(len(numeric))
    first, last = np.flatnonzero(numeric & ~totals & ~summaries)[[0, -1]]
    column, read = numbers[0]

    def with_text(rows: Array, test: Callable[[str], bool]) -> Array:
        at = np.flatnonzero(rows)[:_EXAMINED]
        return np.isin(position, at[[test(text) for text in column.show(at)]])

    wordy = stray & read.unreadable
    kinds["repeated header"] = with_text(wordy, lambda text: _same(text, column.name))
    kinds["rule"] = with_text(wordy, lambda text: not text.strip("-=_*: "))

    # Units stand in the two rows under the header, with a label that is blank or in brackets.
    under = stray & (position < min(first, 2)) & labelled(r"^$|^[(\[]")
    kinds["units"] = under & (read.unreadable | with_text(under, lambda text: text in ("-", "–")))

    # A note follows the blank line or total that ends the table, or reads as prose.
    below, prose = position > last, labelled(_PROSE)
    after_the_end = np.cumsum((blank | totals) & below) > 0
    lone_cell = (body.filled == 1) & (prose | labelled(_BLANK) & below)
    kinds["note"] = stray & (after_the_end | lone_cell | below & prose)

    # A row keeps the first kind that fits it.
    taken = np.zeros(len(numeric), dtype=bool)
    for kind, rows in kinds.items():
        kinds[kind], taken = rows & ~taken, taken | rows
    return kinds, doubtful


def _same(text: str, name: str) -> bool:
    return text.casefold().split() == name.casefold().split()


def _totals(
    columns: Sequence[Array], numeric: Array, says_total: Array, unlabelled: Array
) -> tuple[Array, Array]:
    """The rows that are called a total and add up; and a last row that is called one and does not.

    A total may be of the whole table, or of the block above or below it. The first and last rows
    are also tried if they have no label.
    """
    totals, doubtful = np.zeros((2, len(numeric)), dtype=bool)
    if np.count_nonzero(numeric) < 3:
        return totals, doubtful
    ends = np.array([numeric.argmax(), len(numeric) - 1 - numeric[::-1].argmax()])
    marked = says_total & numeric
    marked[ends] |= unlabelled[ends]
    at = np.flatnonzero(marked)
    if not at.size or at.size == np.count_nonzero(numeric):
        return totals, doubtful

    def close(stated: Array, summed: Array, share: float = ROUNDING) -> Array:
        return np.isclose(stated, summed, rtol=share, atol=0) & (stated != 0)

    for values in map(np.nan_to_num, columns):
        running = np.cumsum(np.where(marked, 0, values))
        blocks = np.diff(running[at], prepend=0, append=running[-1])
        stated, whole = values[at], running[-1]
        adds = close(stated, whole) | close(stated, blocks[:-1]) | close(stated, blocks[1:])
        # Most must add up, or `Total` is a label like any other and the rest is chance.
        if 2 * adds.sum() > np.count_nonzero(stated):
            totals[at[adds | (stated == 0) & (adds.sum() > 1)]] = True
        elif (~adds).sum() > 1 and close(stated[~adds].sum(), whole, 1e-6):
            totals[at] = True  # Subtotals that stand apart from their rows, and sum to the whole.
        else:
            totals[ends] |= marked[ends] & close(values[ends], values.sum() - values[ends])
    doubtful[ends[1]] = at.size == 1 and says_total[ends[1]] and not totals[ends[1]]
    return totals, doubtful


def describe(kind: str, rows: Array) -> str:
    """Describe non-data rows by their numbers, and never their text, which may be private."""
    one, many = {
        "title": ("a line above the header", "lines above the header"),
        "blank": ("blank", "blank"),
        "total": ("a total of other rows", "totals of other rows"),
        "summary": ("a statistic of other rows", "statistics of other rows"),
        "repeated header": ("the header again", "the header again"),
        "rule": ("a ruled line", "ruled lines"),
        "units": ("units under the header", "units under the header"),
        "note": ("a note", "notes"),
    }[kind]
    return f"{name_rows(rows).capitalize()}: {one if len(rows) == 1 else many}"


def name_rows(rows: Array) -> str:
    """`row 3`, `rows 1 to 4`, or `rows 3, 8, 9, 12, 20 and 15 more`."""
    if len(rows) == 1:
        return f"row {rows[0]}"
    if len(rows) > 2 and rows[-1] - rows[0] == len(rows) - 1:
        return f"rows {rows[0]} to {rows[-1]}"
    names = [str(row) for row in rows[:_NAMED]]
    names += [f"{len(rows) - _NAMED:,} more"] if len(rows) > _NAMED else []
    return f"rows {', '.join(names[:-1])} and {names[-1]}"
