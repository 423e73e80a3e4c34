"""The model against other families, simple methods and the user's alternatives."""

import pandas as pd

from shoal import words
from shoal.content import Bullets, Context, Prose, item, ref, strong


def _errors(c: Context, table: pd.DataFrame) -> str:
    errors = table.set_index("name")["error"].dropna()
    found = c.part.validation
    own = errors.get(found.recommended) if found.finding(found.recommended, "challengers") else None
    if not own or not errors.get("no pooling") or not errors.get("complete pooling"):
        return ""

    def against(method: str) -> str:
        change = own / errors[method] - 1
        side = f"{words.percent(abs(change))} {'above' if change > 0 else 'below'}"
        return f"{side if abs(change) >= 0.0005 else 'level with'} that of {method}"

    # With one row to a cell, no pooling has nothing of its own to predict from.
    methods = errors[["complete pooling", "no pooling"]].drop_duplicates().index
    title = c.part.recommended.family.title
    return f" The held-out error of the {title} model is {', and '.join(map(against, methods))}."


@item("txt-challengers", per_part=True)
def challengers(c: Context) -> Prose:
    """Who predicts best, and whether that can be told from chance."""
    found = c.part.validation
    table = found.comparison
    if len(table) < 2:
        return None
    said = f"{ref('tbl-comparison')} sets the {found.titles[found.requested]} against the others."
    said += _errors(c, table)
    others = table[table["name"] != found.requested].dropna(subset="gain")
    others = others[~others["name"].isin([extension.name for extension in found.extensions])]
    if others.empty:
        return said
    clear = others[others["clear"].astype(bool)]
    better = clear[clear["gain"] > 0].sort_values("gain", ascending=False)
    gains = [
        f"the {found.titles[row['name']]} (by {words.number(row['gain'], places=1)}, "
        f"SE {words.number(row['gain_se'], places=1)})"
        for _, row in better.iterrows()
    ]
    asked = found.titles[found.requested]
    if gains:
        return f"{said} In log density the {asked} is beaten by {words.listing(gains)}."
    if len(clear) == len(others):
        return f"{said} The log density of the {asked} is clearly above every challenger’s."
    return f"{said} No challenger’s log density is clearly and reliably higher."


@item("txt-extensions", per_part=True)
def extensions(c: Context) -> Prose:
    """Whether each of the user's alternatives helps."""
    return (
        Bullets(
            [
                f"{strong(f'{found.name}: {found.verdict}.')} {found.message}"
                for found in c.part.validation.extensions
            ]
        )
        if c.part.validation.extensions
        else None
    )
