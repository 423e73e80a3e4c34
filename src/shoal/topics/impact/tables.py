"""The rows by their change from the current tariff, and the classes that move most."""

import pandas as pd

from shoal import words
from shoal.analysis.impact import Impact
from shoal.content import Context, Table, item
from shoal.topics.common.columns import data_heading
from shoal.topics.impact.prose import SMALLEST, band_names, movers, signed, varied


def _table(c: Context, found: Impact, first: pd.DataFrame, sums: pd.DataFrame, of: str) -> Table:
    """Some leading columns, then the size and the change of each set of rows."""
    whole = found.bands[["current", "actual"]].sum()
    first[data_heading(words.capital(c.nouns.rows), first)] = sums["n"]
    share = sums["current"] / whole["current"]
    changes = {
        "Indicated change": sums["indicated"] / sums["current"] - 1,
        "Own experience": sums["actual"] / whole["actual"] / share - 1,
    }
    return Table(
        first.assign(**{"Share of tariff": share}, **changes),
        of,
        {"Share of tariff": words.percent} | dict.fromkeys(changes, signed),
        note="Own experience is the change that the actual figures alone would call for.",
    )


@item("tbl-impact")
def bands(c: Context) -> Table | None:
    """One row for each band of change that has any rows."""
    if not (found := varied(c)):
        return None
    filled = found.bands[found.bands["n"] > 0]
    first = pd.DataFrame({"Change": band_names(filled)}, filled.index)
    caption = f"The {c.nouns.rows} by their change from the current tariff, at an unchanged total."
    return _table(c, found, first, filled, caption)


@item("tbl-movers")
def greatest_moves(c: Context) -> Table | None:
    """Who pays more, and who less."""
    if not (found := varied(c)) or (classes := movers(found)).empty:
        return None
    first = pd.DataFrame({"Variable": classes["variable"], "Class": classes["level"]})
    caption = (
        "The classes that rise and fall most at an unchanged total, of those with at least "
        f"{words.percent(SMALLEST, 0)} of the tariff."
    )
    return _table(c, found, first, classes, caption)
