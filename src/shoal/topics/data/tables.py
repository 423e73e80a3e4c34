"""The columns used, and the fate of every row and label."""

import pandas as pd

from shoal import words
from shoal.content import Context, Table, item
from shoal.content.items import Format
from shoal.models.observations import match_label
from shoal.topics.common.columns import fixed

_EXCLUDED_SHOWN = 30
"""About how many of the rows left out are listed, shared among the reasons."""
_ROLES = {
    "group": "Grouping factor",
    "value": "Value",
    "weight": "Weight",
    "se": "Standard error",
    "variance": "Variance",
    "expected": "Current tariff",
}


def _contents(c: Context, column: str, role: str) -> str:
    """A summary of a column's values: its number of labels, its range or its total."""
    observations, account = c.analysis.observations, c.analysis.account
    if (factor := match_label(column, list(map(str, observations.levels)))) is not None:
        return words.count(observations.detailed.levels.iloc[:, factor].nunique(), "label")
    if role == "time" and observations.time is not None:
        ends = observations.time.min(), observations.time.max()
        return " to ".join(f"{int(end) if account.dated else end:.10g}" for end in ends)
    for covariate, values in observations.covariates.items():
        if covariate.column == column and isinstance(values, pd.Categorical):
            return words.count(len(values.unique()), "label")
        if covariate.column == column:
            return f"{values.min():.10g} to {values.max():.10g}".replace("-", "−")
    if (amounts := observations.bound_parameters.get(role)) is not None:
        texts = (
            "none" if x == float("inf") else words.exact(x) for x in (amounts.min(), amounts.max())
        )
        return " to ".join(dict.fromkeys(texts))
    if column in account.totals:
        total = account.totals[column]
        return f"total {words.exact(round(total, 2) if abs(total) >= 100 else total)}"
    return ""


@item("tbl-variables")
def variables(c: Context) -> Table:
    """Each column used, with its role and a summary of its values."""
    described = {name.casefold(): text for name, text in c.spec.columns.items()}
    rows = [
        {
            "Column": column,
            "Role": _ROLES.get(role, words.capital(role))
            + (f" ({c.spec.units})" if role == "value" and c.spec.units else ""),
            "Meaning": described.get(column.casefold(), ""),
            "In the rows used": _contents(c, column, role),
        }
        for column, role in c.analysis.account.columns.items()
    ]
    frame = pd.DataFrame(rows)
    frame = frame.loc[:, (frame != "").any()]
    return Table(frame, "The columns used, with totals to check against the source.", brief=True)


@item("tbl-rows")
def rows(c: Context) -> Table | None:
    """The rows used and left out, by reason. With only one reason, a sentence gives it."""
    account = c.analysis.account
    if len(account.reasons) < 2:
        return None
    left = {f"Left out: {reason}": n for reason, n in account.reasons.items()}
    counts = {"Used": account.used} | left | {"Read": account.read}
    frame = pd.DataFrame({"Outcome": list(counts), "Rows": list(counts.values())})
    frame["Share"] = frame["Rows"] / account.read
    return Table(frame, "What became of the rows.", {"Share": words.percent}, footer=1)


@item("tbl-claims")
def claims(c: Context) -> Table | None:
    """The claims used and left out, in number and in amount."""
    found = c.analysis.account.claims
    if not (found and found.left_out):
        return None
    fates = (found.used, *found.left_out)
    outcomes = ["Used", *(f"Left out: {fate.outcome}" for fate in found.left_out), "Read"]
    frame = pd.DataFrame({"Outcome": outcomes, "Claims": [*(f.claims for f in fates), found.read]})
    frame["Share"] = frame["Claims"] / found.read
    formats: dict[str, Format] = {"Share": words.percent}
    note = ""
    if c.spec.value:
        amounts = pd.Series([fate.amount for fate in fates], dtype=float)
        frame["Amount"] = [*amounts, amounts.sum(skipna=False)]
        formats["Amount"] = fixed(2)
        note = "Claims outside the filter are only counted." * bool(amounts.isna().any())
    return Table(frame, "What became of the claims.", formats, note=note, footer=1)


@item("tbl-excluded")
def excluded(c: Context) -> Table | None:
    """The rows left out, as written."""
    account = c.analysis.account
    listed = account.excluded_rows
    if listed.empty:
        return None
    if len(listed) > _EXCLUDED_SHOWN:
        listed = listed.groupby("reason").head(max(3, _EXCLUDED_SHOWN // len(account.reasons)))
    caption = words.agree(account.excluded, "The row left out.", "The rows left out.")
    if len(listed) < account.excluded:
        caption = f"{len(listed):,} of the {account.excluded:,} rows left out."
    frame = listed.rename(columns={"row": "Row in the file", "reason": "Why left out"})
    return Table(frame, caption, {"Row in the file": str})


@item("tbl-labels")
def labels(c: Context) -> Table | None:
    """Each label that stands for several in the file."""
    account = c.analysis.account
    rows = [
        (factor, label, ", ".join(f"“{source}”" for source in sources), why)
        for why, merges in (("Spelling", account.spellings), ("The settings", account.merged))
        for factor, made in merges.items()
        for label, sources in made.items()
    ]
    frame = pd.DataFrame(rows, columns=["Column", "Label", "Stands for", "Merged by"])
    return Table(frame, "Labels that were merged.") if rows else None
