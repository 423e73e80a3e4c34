"""The tariff's base and tables, other than what the rating table holds."""

import pandas as pd

from shoal import words
from shoal.content import Context, Table, item
from shoal.content.items import Format
from shoal.scoring import listing
from shoal.scoring.table import EffectTable
from shoal.scoring.tariff import Formula
from shoal.topics.common.rating import in_rating_table, shown_tariff

_MOST_PAIRED = 400
"""The most entries of pairs that the report lists. `tariff.xlsx` has them all."""
_ENDS = {"lower": "Lower 95%", "upper": "Upper 95%"}


def _entries(formula: Formula, table: EffectTable) -> pd.DataFrame:
    """A table's entries and labels. An entry is `clear` if its interval shows an effect."""

    def written(place: str | float | None) -> str:
        return place if isinstance(place, str) else words.exact(float(f"{place:.6g}"))

    found = listing.figures(formula, table)
    each = zip(*listing.places(table), strict=True)
    at = [" × ".join(written(p) for p in own if p is not None) for own in each] or [""]
    if table.grid.levels:
        at[-1] = listing.OTHER
    if len(table.grid.axes) == 1:
        at = [
            f"{own} (base)" if base else own
            for own, base in zip(at, found.lower.isna(), strict=True)
        ]
    no_effect = int(listing.in_multipliers(formula))
    # Multipliers near 1 are printed to fixed places, and other entries to significant digits.
    relative = bool(no_effect and table.grid.axes) & found.value.between(0.01, 100)
    return found.assign(
        part=words.capital(formula.name),
        term=table.grid.name or "Base",
        at=at,
        heading=listing.heading(formula),
        relative=relative,
        clear=(found.lower > no_effect) | (found.upper < no_effect),
    )


def _table(c: Context, rows: pd.DataFrame, caption: str, note: str, abridged: bool) -> Table:
    figures = {"value": " or ".join(rows.heading.unique()).capitalize(), **_ENDS}
    names = {"part": "Part", "term": "Table", "at": "At", **figures}
    assert c.analysis.tariff
    if len(c.analysis.tariff.formulas) == 1:
        del names["part"]
    data = rows[list(names)].rename(columns=names)
    formats: dict[str, Format] = {
        name: [
            words.number(value, places=3) if relative else words.number(value, digits=4)
            for value, relative in zip(rows[key], rows.relative, strict=True)
        ]
        for key, name in figures.items()
    }
    return Table(data, caption, formats, note=note, abridged=abridged)


@item("tbl-multipliers")
def multipliers(c: Context) -> Table | None:
    """The base, and the table of each variable."""
    if not (tariff := shown_tariff(c)):
        return None
    elsewhere = c.spec.group if in_rating_table(c) else ()
    tables = [
        _entries(formula, table)
        for formula in tariff.formulas
        for table in formula.tables
        if len(table.grid.axes) < 2 and table.grid.name not in elsewhere
    ]
    if len(tables) == 1 and not c.spec.expected:
        return None
    which = "each covariate" if elsewhere else "each variable"
    caption = f"The tariff’s base{f', and the table of {which}' * (len(tables) > 1)}."
    note = f"The figures are per {c.base}." if c.spec.per else ""
    return _table(c, pd.concat(tables, ignore_index=True), caption, note, abridged=False)


@item("tbl-pairs")
def pairs(c: Context) -> Table | None:
    """The entries of the pairs' tables that clearly have an effect."""
    tariff = shown_tariff(c)
    every = [(f, table) for f in (tariff.formulas if tariff else ()) for table in f.tables]
    if not (tables := [_entries(f, table) for f, table in every if len(table.grid.axes) > 1]):
        return None
    rows = pd.concat(tables, ignore_index=True)
    note = f"All {len(rows):,} entries are in tariff.xlsx."
    caption, rows = "The entries of the pairs that clearly have an effect.", rows[rows.clear]
    if rows.empty:
        return None
    if len(rows) > _MOST_PAIRED:
        caption += f" Shown: the first {_MOST_PAIRED} of {len(rows):,}."
    return _table(c, rows[:_MOST_PAIRED], caption, note, abridged=True)
