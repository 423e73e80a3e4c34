"""The models whose evidence the validation section shows, and that evidence."""

import pandas as pd

from shoal import words
from shoal.checks.finding import Finding
from shoal.content import Context

MODEL = "Model"


def models(c: Context) -> dict[str, str]:
    """The requested model and any that replaces it: each one's name, and its heading."""
    found = c.part.validation
    names = dict.fromkeys([found.requested, found.recommended])
    return {name: heading(c, name) for name in names}


def heading(c: Context, name: str) -> str:
    """A model in a table or legend: `Gamma`, or the user's own name for it."""
    title = c.part.validation.titles.get(name, name)
    return name if title.startswith("“") else words.capital(words.without_model(title))


def findings(c: Context, check: str) -> dict[str, Finding]:
    """By heading, each shown model's result on a check that ran."""
    found = {title: c.part.validation.finding(name, check) for name, title in models(c).items()}
    return {title: finding for title, finding in found.items() if finding}


def evidence(c: Context, check: str, key: str, first: int | None = None) -> pd.DataFrame:
    """The table `key` from each shown model's `check`, stacked, with a `MODEL` column.

    Only the `first` rows of each are kept, if that is given. It is empty if the check did not run.
    """
    frames = [
        finding.evidence[key].iloc[:first].assign(**{MODEL: title})
        for title, finding in findings(c, check).items()
        if len(finding.evidence.get(key, ()))
    ]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def under(c: Context, stacked: pd.DataFrame) -> str:
    """` under the gamma model`, for a caption, where the rows do not name their model."""
    if stacked[MODEL].nunique() > 1:
        return ""
    name = next(name for name, title in models(c).items() if title == stacked[MODEL].iloc[0])
    return f" under the {c.part.validation.titles[name]}"


def columns(stacked: pd.DataFrame, headed: dict[str, object]) -> pd.DataFrame:
    """A table's columns, led by the model where there are two."""
    lead = {MODEL: stacked[MODEL]} if stacked[MODEL].nunique() > 1 else {}
    return pd.DataFrame(lead | headed)


def label_heading(c: Context) -> str:
    """The heading of a column of group labels, changed if it would clash with another column's."""
    name = words.capital(c.nouns.group)
    taken = (MODEL, "Row", "Value", "Count", "Change", "Estimate", "Distance")
    return f"{name} name" if name in taken else name
