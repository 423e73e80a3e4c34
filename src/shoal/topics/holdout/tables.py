"""The scores on held-out rows, and those rows in bands."""

import numpy as np
import pandas as pd

from shoal import words
from shoal.analysis.holdout import NAMES, HoldoutScores
from shoal.content import Context, Table, item, public_item
from shoal.content.items import Format
from shoal.topics.common.columns import data_heading, fixed, following, percentage
from shoal.topics.holdout.prose import detail, deviance_format, standing


@public_item("tbl-holdout")
@item("tbl-holdout")
def scores(c: Context) -> Table | None:
    """Each predictor's deviance and Gini index."""
    if not c.analysis.holdout:
        return None
    every = c.analysis.holdout.scores
    frame = pd.concat([_predictors(c, each) for each in every], ignore_index=True)
    formats: dict[str, Format] = {
        "Deviance": [deviance_format(s)(value) for s in every for value in s.table["deviance"]],
        "Against null": percentage(2, signed=True),
    }
    if frame["Gini"].isna().all():
        frame = frame.drop(columns="Gini")
    else:
        formats["Gini"] = fixed(3)
    if len(every) == 1:
        frame, measures = frame.drop(columns="Quantity"), every[0].measure.title
    else:
        measures = words.listing(f"{s.measure.title} for {_quantity(s)}" for s in every)
    caption = f"Scores on the held-out {c.nouns.rows}: mean {measures}."
    return Table(frame, caption, formats, note="A lower deviance is better.")


def _quantity(scores: HoldoutScores) -> str:
    return scores.kind.replace("-", " ")


def _predictors(c: Context, scores: HoldoutScores) -> pd.DataFrame:
    table = scores.table
    names = (NAMES[name].removeprefix("a ").removeprefix("the ") for name in table.index)
    return pd.DataFrame(
        {
            "Quantity": words.capital(_quantity(scores)),
            "Predictor": list(map(words.capital, names)),
            "Deviance": table["deviance"],
            "Against null": table["deviance"] / (table["deviance"]["null"] or np.nan) - 1,
            "Gini": table["gini"],
            "This model is": ["", *(standing(c, row) for _, row in table.iloc[1:].iterrows())],
        }
    )


@item("tbl-lift", rates=True)
def lift(c: Context) -> Table | None:
    """The numbers behind the lift chart."""
    if not (found := detail(c)) or len(bands := found.lift) < 2:
        return None
    frame, per = pd.DataFrame({"Band": bands["band"]}), c.per / bands["volume"]
    frame[data_heading(c.volume_heading, frame)] = bands["volume"]
    rates = {"Estimate": bands["expected"] * per, "Actual": bands["actual"] * per}
    formats = dict.fromkeys(rates, following(bands["margin"] * per / 2))
    caption = f"{c.axis()} of the held-out {c.nouns.rows}, from the lowest estimates up."
    return Table(frame.assign(**rates), caption, formats)
