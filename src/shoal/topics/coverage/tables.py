"""Limited expected values, increased limit factors, deductible credits and the tails compared."""

from collections.abc import Callable

import pandas as pd

from shoal import words
from shoal.content import Context, Table, item
from shoal.content.items import Format
from shoal.models.observations import TOTAL
from shoal.topics.common.columns import (
    INTERVAL,
    fixed,
    following_intervals,
    group_heading,
    percentage,
)


def _together(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[frame.group == TOTAL].reset_index(drop=True)


def _of_all(c: Context) -> str:
    return "" if c.spec.ungrouped else f", for all {c.nouns.groups} together"


def _by_group(
    c: Context, frame: pd.DataFrame, amount: str, write: Format, what: str
) -> Table | None:
    """A row for each group and amount."""
    if c.spec.ungrouped:
        return None
    rows = frame[frame.group != TOTAL].sort_values(["group", amount])
    labels = [c.analysis.observations.labels[group] for group in rows.group]
    columns = {group_heading(c): labels, f"At {amount}": rows[amount].to_numpy()}
    table = pd.DataFrame(columns | {new: rows[old].to_numpy() for old, new in INTERVAL.items()})
    formats: dict[str, Format] = dict.fromkeys(INTERVAL.values(), write)
    formats[table.columns[1]] = words.exact
    return Table(table, f"{what} by {c.nouns.group}, partially pooled.", formats, abridged=True)


@item("tbl-limits")
def limits(c: Context) -> Table | None:
    """Limited expected values and increased limit factors of all groups together."""
    if (found := c.analysis.limits) is None:
        return None
    means, factors = _together(found.limited), _together(found.factors)
    frame = pd.DataFrame({"Limit": means.limit})
    formats: dict[str, Format] = {"Limit": words.exact}
    digits: Callable[[float], str] = following_intervals(means.lower, means.upper)
    for name, source, write in (("LEV", means, digits), ("ILF", factors, fixed(3))):
        headings = {"estimate": name, "lower": f"{name}, lower", "upper": f"{name}, upper"}
        for column, heading in headings.items():
            frame[heading], formats[heading] = source[column], write
    caption = f"Limited expected values and increased limit factors{_of_all(c)}."
    note = (
        "LEV is the mean ground-up loss, cut off at the limit. ILF is its ratio to that at "
        f"{words.exact(found.basic_limit)}. Lower and upper are the ends of 95% intervals."
    )
    return Table(frame, caption, formats, note=note)


@item("tbl-group-limits")
def group_limits(c: Context) -> Table | None:
    """Each group's limited expected values."""
    if (found := c.analysis.limits) is None:
        return None
    digits = following_intervals(found.limited.lower, found.limited.upper)
    return _by_group(c, found.limited, "limit", digits, "Limited expected values")


@item("tbl-group-factors")
def group_factors(c: Context) -> Table | None:
    """Each group's increased limit factors."""
    if (found := c.analysis.limits) is None:
        return None
    factors = found.factors[found.factors.limit != found.basic_limit]
    what = f"Increased limit factors over {words.exact(found.basic_limit)}"
    return _by_group(c, factors, "limit", fixed(3), what)


@item("tbl-credits")
def credits(c: Context) -> Table | None:
    """Deductible credits of all groups together."""
    if (found := c.analysis.limits) is None:
        return None
    rows = _together(found.credits).drop(columns="group")
    frame = rows.rename(columns=INTERVAL | {"deductible": "Deductible", "estimate": "Credit"})
    formats: dict[str, Format] = dict.fromkeys(frame.columns[1:], percentage(1))
    base = found.smallest_deductible
    note = (
        "The share of the expected payments that the deductible removes, against "
        f"{f'one of {words.exact(base)}' if base else 'none'}, with losses cut off at "
        f"{words.exact(found.largest_limit)}."
    )
    caption = f"Deductible credits{_of_all(c)}."
    return Table(frame, caption, formats | {"Deductible": words.exact}, note=note)


@item("tbl-group-credits")
def group_credits(c: Context) -> Table | None:
    """Each group's deductible credits."""
    if (found := c.analysis.limits) is None:
        return None
    return _by_group(c, found.credits, "deductible", percentage(1), "Deductible credits")


@item("tbl-tail-choice")
def tail_choice(c: Context) -> Table | None:
    """Each family's leave-one-out score, average estimate and top increased limit factor."""
    if (found := c.analysis.limits) is None:
        return None
    families, leading = found.families, c.part.recommended.family.name
    top = f"ILF at {words.exact(found.largest_limit)}"
    names = [
        tail_standing(title, name == leading, plausible)
        for name, title, plausible in zip(
            families.index, families.title, families.plausible, strict=True
        )
    ]
    scores = {"Score gap": families.gap, "SE of gap": families.error}
    figures = {"Average estimate": families.average, top: families.factor}
    formats: dict[str, Format] = dict.fromkeys(scores, fixed(1))
    return Table(
        pd.DataFrame({"Tail": names} | scores | figures),
        "The figures under each family of loss.",
        formats | {top: fixed(3)},
        note="The gap is in leave-one-out log score, behind the best family.",
    )


def tail_standing(title: str, leads: bool, plausible: bool) -> str:
    """A family's name with its status: `Pareto (leads)`, `Weibull (ruled out)`."""
    name = words.capital(words.without_model(title))
    if plausible:
        return f"{name} (leads)" if leads else name
    return f"{name} (ruled out; leads)" if leads else f"{name} (ruled out)"
