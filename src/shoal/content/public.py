"""What the items of a report under `suppress` share."""

from typing import TYPE_CHECKING

import pandas as pd

from shoal.content.context import Context

if TYPE_CHECKING:
    from shoal.analysis.changes import Changes
    from shoal.analysis.records import Disclosure


def disclosure(c: Context) -> "Disclosure":
    """What was withheld."""
    assert c.analysis.disclosure
    return c.analysis.disclosure


def shown_groups(c: Context) -> pd.DataFrame:
    """The groups of which nothing is withheld."""
    return c.analysis.estimates.groups[~disclosure(c).withheld]


def public_movements(c: Context, changes: "Changes") -> pd.DataFrame | None:
    """The movements of groups shown in full in both runs; None if the earlier withheld less."""
    before = changes.previous.results
    if before.get("suppression", {}).get("minimum", 0) < disclosure(c).minimum:
        return None
    shown = {group["group"] for group in before["groups"] if not group["withheld"]}
    moved = changes.movements
    return moved[moved["group"].isin(shown & set(shown_groups(c).group))]
