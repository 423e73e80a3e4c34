"""Rows that lay a table out and are not data: blanks, units, totals and footnotes."""

from collections.abc import Sequence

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
_SUBTOTAL = r"(?i)\s(sub-?)?total:?$|^(grand |sub-?)?totals?:?($| \(| for | all | - )"
"""Labels such as `North total` or `Total (all regions)`."""
_PROSE = r"^[#*†]|: |:$|^(\S+\s+){3}\S|^[-=_ ]{3,}$"
"""Labels that read as notes: a footnote mark, a colon, four words or more, or a ruled line."""


def find_non_data(
    body: DataRows, labels: Sequence[Labels], numbers: Sequence[tuple[Column, Numbers]]
) -> tuple[dict[str, Array], Array]:
    """Each kind of non-data row with its rows, and any last row that only looks like a total."""

    def labelled(pattern: str) -> Array:
        found = [flags(pc.match_substring_regex(f.texts, pattern))[f.spelling] for f in labels]
        # With no factor, every row's label is blank.
        return np.logical_or.reduce(found or [np.full(len(body.rows), pattern == "^$")])

    figures = np.logical_or.reduce([np.isfinite(n.values) for _, n in numbers])
    blank = (body.filled == 0) & ~figures
    kinds = {"blank": blank}
    columns, worded = [n.values for _, n in numbers], body.worded | labelled(_SUBTOTAL)
    kinds["summary"] = summaries = summary_rows(labels, columns, figures & ~worded)
    if summaries.any():
        columns = [np.where(summaries, np.nan, values) for values in columns]
    totals, doubtful = _totals(columns, figures & ~summaries, worded, labelled("^$"))
    kinds["total"] = totals
    if figures.all() or not figures.any():
        return kinds, doubtful

    position = np.arange(len(figures))
    first, last = np.flatnonzero(figures & ~totals & ~summaries)[[0, -1]]
    known = np.zeros(len(figures), dtype=bool)
    for f in labels:
        known |= np.isin(f.codes, np.unique(f.codes[figures])) & (f.codes >= 0)
    stray = ~figures & ~known & ~blank
    column, read = numbers[0]
    wordy = np.flatnonzero(stray & read.unreadable)[:10_000]
    texts = np.array(column.show(wordy), dtype=object)
    kinds["repeated header"] = np.isin(position, wordy[[_same(t, column.name) for t in texts]])
    kinds["rule"] = np.isin(position, wordy[[not t.strip("-=_*: ") for t in texts]])
    under = stray & (position < min(first, 2)) & labelled(r"^$|^[(\[]")
    dashes = np.flatnonzero(under)[
        [text in ("-", "–") for text in column.show(np.flatnonzero(under))]
    ]
    kinds["units"] = under & (read.unreadable | np.isin(position, dashes))
    closed = np.cumsum((blank | totals) & (position > last)) > 0
    lone = (body.filled == 1) & (labelled(_PROSE) | labelled("^$") & (position > last))
    kinds["note"] = stray & (closed | lone | (position > last) & labelled(_PROSE))
    taken = np.zeros(len(figures), dtype=bool)
    for kind, rows in kinds.items():
        kinds[kind], taken = rows & ~taken, taken | rows
    return kinds, doubtful


def _same(text: str, name: str) -> bool:
    return text.casefold().split() == name.casefold().split()


def _totals(
    columns: Sequence[Array], figures: Array, worded: Array, unlabelled: Array
) -> tuple[Array, Array]:
    """Rows that are called a total and add up: the table, or the block above or below them."""
    totals, doubtful = np.zeros((2, len(figures)), dtype=bool)
    if np.count_nonzero(figures) < 3:
        return totals, doubtful
    ends = np.array([figures.argmax(), len(figures) - 1 - figures[::-1].argmax()])
    marked = worded & figures
    marked[ends] |= unlabelled[ends]
    at = np.flatnonzero(marked)
    if not at.size or at.size == np.count_nonzero(figures):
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
            totals[at] = True
        else:
            totals[ends] |= marked[ends] & close(values[ends], values.sum() - values[ends])
    doubtful[ends[1]] = at.size == 1 and worded[ends[1]] and not totals[ends[1]]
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
