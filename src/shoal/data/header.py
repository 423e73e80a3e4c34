"""Find the header among a file's first rows, and columns in the header."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from statistics import median_high

from shoal.errors import ShoalError, suggest

SEARCHED_ROWS = 200
"""The header is sought among this many first rows."""


def fold(name: str) -> str:
    """A column's name without case, spaces, hyphens or underscores, for loose matching."""
    return re.sub(r"[\s_\ufeff-]+", "", unicodedata.normalize("NFKC", name).casefold())


def tidy(cells: Sequence[str]) -> list[str]:
    """A header's names, each on one line."""
    return [" ".join(cell.split()) for cell in cells]


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> tuple[int, int]:
    """The header's position, and how many of the wanted names it holds.

    It is the first row that names most of them, or else the first as full as a typical row.
    """
    rows = rows[:SEARCHED_ROWS]
    keys = {fold(name) for name in wanted}
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    typical = median_high([count for count in filled if count > 1] or [1])
    # A header of three columns or more may leave one unnamed, as for row numbers.
    scores = [
        (len(keys.intersection(map(fold, row))), count >= typical - 1 > 1 or count >= typical)
        for row, count in zip(rows, filled, strict=True)
    ]
    best = max(scores, default=(0, False))
    return (scores.index(best) if scores else 0), best[0]


def header_names(
    rows: Sequence[Sequence[str]], at: int, wanted: Collection[str]
) -> tuple[list[str], list[str]]:
    """The names in the header, and the row above it.

    In a header of two rows, a column with one name may have it in the upper row.
    """
    names, above = tidy(rows[at]), tidy(rows[at - 1]) if at else []
    lacking = {fold(name) for name in wanted} - {fold(name) for name in names}
    for place, name in enumerate(above[: len(names)]):
        if not names[place] and fold(name) in lacking:
            names[place] = name
    return names, above


def matches(name: str, names: Sequence[str]) -> list[int]:
    """The positions of a name: spelt exactly if it occurs so, and otherwise loosely."""
    exact = [at for at, other in enumerate(names) if other == name]
    return exact or [at for at, other in enumerate(names) if other and fold(other) == fold(name)]


def locate(name: str, header: Sequence[str], source: str) -> int:
    """The position of the one column of this name."""
    found = matches(name, header)
    if not found:
        raise ShoalError(f"{source} has no column '{name}'. {suggest(name, filter(None, header))}")
    if len(found) > 1:
        places = " and ".join(str(at + 1) for at in found)
        raise ShoalError(f"Columns {places} of {source} are all named '{name}'. Rename one.")
    return found[0]
