"""What the document calls things: the spec's nouns, or ones made from the column names."""

import re
from dataclasses import dataclass

from shoal import words
from shoal.spec import Spec


@dataclass(frozen=True)
class Nouns:
    """Every noun, filled in."""

    group: str
    groups: str
    row: str
    rows: str
    value: str
    event: str
    events: str
    exposure: str


def spoken(column: str) -> str:
    """A column's name as words in a sentence: `item_price` and `ItemPrice` give `item price`."""
    if not re.fullmatch(r"[^\W\d]\w*(?: \w+)*", column):
        return column
    parts = re.sub(r"(?<=[a-z])(?=[A-Z]|\d\d)", " ", column).replace("_", " ").split()
    return " ".join(p if p.isupper() and len(p) < 4 else p.lower() for p in parts) or column


def _unit(exposure: str) -> str:
    """`policy years` gives `policy year`, and `duration` gives `unit of duration`."""
    one = re.sub(r"(?<=[a-z]{2}[^aisu\W])s$", "", re.sub(r"ies$", "y", exposure))
    regular = one != exposure and words.plural(one) == exposure and not one.endswith(("he", "se"))
    return one if regular else f"unit of {exposure}"


def nouns_for(spec: Spec) -> Nouns:
    """The nouns of this spec."""
    given = spec.nouns
    named = "cell" if spec.group else "group"
    if len(spec.group) == 1:
        named = spoken(spec.group[0])
    group = given.group or (named if re.fullmatch(r"[A-Za-z ]{3,24}", named) else "group")
    row = given.row or ("event" if spec.catastrophe else "loss" if spec.bounded else "row")
    per = "year" if spec.catastrophe else row
    claims = "claim" in (spec.count or "").lower() or bool(spec.value and spec.count)
    event = given.event or ("success" if spec.trials else "claim" if claims else "event")
    return Nouns(
        group=group,
        groups=given.groups or words.plural(group),
        row=row,
        rows=given.rows or words.plural(row),
        value=given.value or spoken(spec.value or spec.count or "value"),
        event=event,
        events=given.events or words.plural(event),
        exposure=given.exposure or (_unit(spoken(spec.exposure)) if spec.exposure else per),
    )
