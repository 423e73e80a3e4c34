"""An audit's own tables."""

from typing import Any

import pandas as pd

from shoal import words
from shoal.content import Context, Table, item
from shoal.topics.common.columns import CONVERGENCE, fixed
from shoal.topics.validation.shown import evidence

_WORST = 8
"""The rows in a table of the worst parameters."""
_DIAGNOSTICS = {"rhat": "R-hat", "ess_bulk": "Bulk ESS", "ess_tail": "Tail ESS"}


@item("tbl-audit-priors")
def priors(c: Context) -> Table | None:
    """Each free variable's distribution, as the model declares it."""
    audit = c.analysis.audit
    if not (audit and audit.priors):
        return None
    data = pd.DataFrame({"Variable": list(audit.priors), "Prior": list(audit.priors.values())})
    note = "The arguments are in PyMC’s internal order, in which a gamma has a scale."
    return Table(data, "The model’s priors.", note=note, abridged=True)


@item("tbl-audit-mixing")
def mixing(c: Context) -> Table | None:
    """The parameters with the fewest effective draws."""
    if not c.analysis.audit:
        return None
    table = c.analysis.audit.parameters.table
    least = table[["ess_bulk", "ess_tail"]].fillna(0).min(axis="columns").nsmallest(_WORST)
    data = table.loc[least.index, ["name", *_DIAGNOSTICS]]
    data = data.rename(columns={"name": "Parameter", **_DIAGNOSTICS})
    return Table(data, "The parameters that mixed least well.", CONVERGENCE)


@item("tbl-audit-parameters")
def parameters(c: Context) -> Table | None:
    """Every parameter's posterior and diagnostics."""
    if not c.analysis.audit:
        return None
    table = c.analysis.audit.parameters.table
    figures = {"mean": "Mean", "sd": "SD", "lower": "2.5%", "upper": "97.5%"}
    data = table[["name", *figures, *_DIAGNOSTICS]]
    data = data.rename(columns={"name": "Parameter", **figures, **_DIAGNOSTICS})
    formats = {
        heading: list(map(words.number, table[column], table["sd"]))
        for column, heading in figures.items()
    }
    return Table(data, "The posterior of each parameter.", formats | CONVERGENCE, abridged=True)


@item("tbl-audit-sensitivity")
def sensitivity(c: Context) -> Table | None:
    """The parameters that power-scaling the priors moves most."""
    if not c.analysis.audit or (found := evidence(c, "sensitivity", "scaling")).empty:
        return None
    headings = {"label": "Parameter", "prior": "To the priors", "likelihood": "To the likelihood"}
    headings |= {"sds": "Shift, in SDs"}
    data = found.nlargest(_WORST, "prior")[list(headings)].rename(columns=headings)
    data = data.dropna(axis="columns", how="all")
    formats: dict[str, Any] = dict.fromkeys(data.columns[1:], fixed(3))
    note = "The shift is that of the posterior mean if the priors had twice their weight."
    return Table(data, "The parameters most sensitive to the priors.", formats, note=note)
