"""Helpers for the figures, tables and values of a report under `suppress`."""

from typing import TYPE_CHECKING

import pandas as pd

from shoal.content.context import Context

if TYPE_CHECKING:
    from shoal.analysis.changes import Changes
    from shoal.analysis.records import Disclosure


def disclosure(c: Context) -> "Disclosure":
    """The record of what `suppress` withheld."""
    assert c.analysis.disclosure
    return c.analysis.disclosure


def shown_groups(c: Context) -> pd.DataFrame:
    """The groups of which nothing is withheld."""
    return c.analysis.estimates.groups[~disclosure(c).withheld]


def known_movements(changes: "Changes") -> pd.DataFrame:
    """The changes in the estimates, without any group that the earlier run withheld."""
    before = changes.previous.results["groups"]
    withheld = [group["group"] for group in before if group.get("withheld")]
    return changes.movements[~changes.movements["group"].isin(withheld)]


def public_movements(c: Context, changes: "Changes") -> pd.DataFrame | None:
    """The movements of groups shown in full in both runs.

    None if the earlier run had a lower `suppress` minimum, so that its figures may not be safe.
    """
    before = changes.previous.results
    if before.get("suppression", {}).get("minimum", 0) < disclosure(c).minimum:
        return None
    moved = known_movements(changes).dropna(subset="before")
    return moved[moved["group"].isin(shown_groups(c).group)]
