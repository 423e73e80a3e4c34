"""Number formats and headings that several tables use."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from shoal import words
from shoal.content import Context, Table
from shoal.content.items import LONG, Format
from shoal.models.observations import JOINER

STATUS = {"pass": "Pass", "review": "Review", "fail": "Fail"}
INTERVAL = {"estimate": "Estimate", "lower": "Lower 95%", "upper": "Upper 95%"}
_RESERVED = {"Observed", "Credibility", "Estimate", "Actual", "Fitted", "Tariff", "Volume"}
_RESERVED |= {"Frequency", "Severity", "Product"}
"""Shoal's own headings, which a column named after the user's data must not repeat."""


def fixed(places: int) -> Callable[[float], str]:
    """A column's number format, with this many decimal places."""
    return partial(words.number, places=places)


def percentage(places: int, *, signed: bool = False) -> Callable[[float], str]:
    """A column's format for shares; if `signed`, for changes such as `+4.1%`."""
    return partial(words.percent, places=places, signed=signed)


CONVERGENCE: dict[str, Format] = {
    "R-hat": fixed(3),
    "Bulk ESS": words.integer,
    "Tail ESS": words.integer,
}
"""The formats of the sampler's diagnostics."""


def following(errors: Iterable[float]) -> Callable[[float], str]:
    """A column's number format, with the decimal places that give its smallest error two digits.

    Much larger values are cut to five significant digits, so that one very precise group does not
    lengthen every other.
    """
    known = [places for error in errors if (places := words.decimals(error)) is not None]
    if not known:
        return words.number
    finest, coarsest = max(known), min(known)

    def write(value: float) -> str:
        five = words.decimals(value, 5)
        return words.number(
            value, places=finest if five is None else min(finest, max(five, coarsest))
        )

    return write


def following_intervals(lower: Iterable[float], upper: Iterable[float]) -> Callable[[float], str]:
    """`following`, for estimates whose uncertainty is given as intervals."""
    return following(map(words.interval_error, lower, upper))


def group_heading(c: Context) -> str:
    """The heading of the group column: `Zone`, or the names of several factors in order."""
    several = len(c.spec.group) > 1
    heading = JOINER.join(c.spec.group) if several else words.capital(c.nouns.group)
    return f"{heading} (data)" if heading in _RESERVED else heading


def group_columns(c: Context, groups: pd.DataFrame) -> pd.DataFrame:
    """The columns that open a table of groups: the label, the rows and any volume."""
    frame = pd.DataFrame({group_heading(c): groups["group"]})
    if (groups["n"] > 1).any():
        frame[data_heading(words.capital(c.nouns.rows), frame)] = groups["n"]
    if c.kind == "known-se":
        frame["Standard error"] = groups["volume"] ** -0.5
    elif c.volume:
        frame[data_heading(c.volume, frame)] = groups["volume"]
    return frame


def abridged_if_long(table: Table, sizes: Any, first: str = "Largest") -> Table:
    """A secondary table, shortened if it is long.

    It is then sorted by `sizes`, largest first, and paper shows only its opening rows.
    """
    if len(table.data) <= LONG:
        return table
    order = np.argsort(-np.asarray(sizes), kind="stable")
    caption = f"{table.caption} {first} first."
    return replace(table, data=table.data.iloc[order], caption=caption, abridged=True)


def data_heading(heading: str, frame: pd.DataFrame) -> str:
    """A heading from the user's data, with ` (data)` added if Shoal uses the same one."""
    taken = heading in frame or heading in _RESERVED
    return f"{heading} (data)" if taken else heading
