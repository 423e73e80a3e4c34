"""What tables share: digits that follow the uncertainty, and statuses as words."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shoal import words
from shoal.content import Context, Table
from shoal.content.items import LONG
from shoal.models.observations import JOINER

STATUS = {"pass": "Pass", "review": "Review", "fail": "Fail"}
_OURS = {"Observed", "Credibility", "Estimate", "Actual", "Fitted", "Tariff", "Volume"} | {
    "Frequency",
    "Severity",
    "Product",
}


def following(errors: Iterable[float]) -> Callable[[float], str]:
    """A column's format: the places that show two figures of the smallest error.

    Figures far larger than that error's keep five digits, so that one tiny group does not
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
    """The same, for estimates whose uncertainty is given as intervals."""
    return following(map(words.interval_error, lower, upper))


def group_heading(c: Context) -> str:
    """`Zone`; with several factors, their names in the order of each label's parts."""
    several = len(c.spec.group) > 1
    heading = JOINER.join(c.spec.group) if several else words.capital(c.nouns.group)
    return f"{heading} (data)" if heading in _OURS else heading


def identity(c: Context, groups: pd.DataFrame) -> pd.DataFrame:
    """The columns that open a table of groups: the label, the rows and any volume."""
    frame = pd.DataFrame({group_heading(c): groups["group"]})
    if (groups["n"] > 1).any():
        frame[distinct(words.capital(c.nouns.rows), frame)] = groups["n"]
    if c.kind == "known-se":
        frame["Standard error"] = groups["volume"] ** -0.5
    elif c.volume:
        frame[distinct(c.volume, frame)] = groups["volume"]
    return frame


def supporting(table: Table, sizes: Any, first: str = "Largest") -> Table:
    """A table that supports the estimates. If long, it runs from the greatest of `sizes` down,
    and paper shows only its opening rows."""
    if len(table.data) <= LONG:
        return table
    order = np.argsort(-np.asarray(sizes), kind="stable")
    caption = f"{table.caption} {first} first."
    return replace(table, data=table.data.iloc[order], caption=caption, abridged=True)


def distinct(heading: str, frame: pd.DataFrame) -> str:
    """A heading from the user's own words, kept apart from those that Shoal adds."""
    taken = heading in frame or heading in _OURS
    return f"{heading} (data)" if taken else heading
