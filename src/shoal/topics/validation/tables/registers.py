"""The registers of assumptions, limits of the checks, and diagnostics."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from shoal import words
from shoal.checks.fitted import quantity_name
from shoal.checks.table import THRESHOLDS
from shoal.content import Context, Table, item
from shoal.inference.diagnostics import diagnose
from shoal.models.fit import DIAGNOSED_GROUPS, Fit
from shoal.topics.common.columns import CONVERGENCE, abridged_if_long
from shoal.topics.validation.shown import MODEL, models

_CELLS = 10
"""With several factors, the most cells whose diagnostics are listed."""


def _entries(c: Context, fit: Fit) -> Iterator[tuple[str, str, str]]:
    """The register's rows for one model: the item, its value and where it comes from."""
    settings, asked = fit.settings, fit is c.part.requested
    named = asked and not c.part.choice.automatic
    basis = "Set in the settings" if named else "Default"
    yield "Family", words.capital(fit.family.title), basis if asked else "Replaces a failed model"
    if fit.likelihood.scale.log:
        given = asked and (c.spec.transform or c.spec.shift)
        yield (
            "Scale",
            str(fit.likelihood.scale),
            "Set in the settings" if given else "The family’s own",
        )
    for text in fit.description.assumptions:
        yield "Assumption", text, "Part of the model"
    for name, prior in fit.model.priors.items():
        low = prior.lower is not None and (prior.lower > 0 or not prior.distribution.positive)
        bounds = [f"above {prior.lower:g}"] if low else []
        bounds += [f"below {prior.upper:g}"] if prior.upper is not None else []
        value = ", ".join([str(prior.distribution), *bounds])
        basis = "Set in the settings" if prior.chosen else f"Default: {prior.basis}"
        yield f"Prior: {name}", f"{words.capital(prior.meaning)}: {value}", basis
    for name, constant in fit.model.constants.items():
        basis = "Set in the settings" if getattr(settings.priors, name) else "Default: fixed"
        yield f"Constant: {name}", words.exact(constant), basis
    for label, own in settings.priors.groups.items():
        value = f"Mean {words.exact(own.mean)}, standard deviation {words.exact(own.sd)}"
        yield f"Prior: {label}", value, "Set in the settings"
    if c.spec.cap and not fit.observations.counted:
        yield "Cap", f"{words.exact(c.spec.cap)} a claim", "Set in the settings"


@item("tbl-register", per_part=True)
def register(c: Context) -> Table:
    """Every assumption and prior of the models shown, the leading one first."""
    shown = models(c)
    rows = [
        (shown[name], *entry)
        for name in reversed(shown)
        for entry in _entries(c, c.part.fits[name])
    ]
    data = pd.DataFrame(rows, columns=[MODEL, "Item", "Value", "Basis"])
    data = data if len(shown) > 1 else data.drop(columns=MODEL)
    return Table(data, "The register of assumptions and priors. Priors are on the model’s scale.")


@item("tbl-thresholds")
def thresholds(c: Context) -> Table:
    """The limits that the checks used."""
    found = (f for p in c.analysis.parts for own in p.validation.findings.values() for f in own)
    used = {name: value for finding in found for name, value in finding.thresholds.items()}
    rows = [
        (name, limit.meaning, used[name], "Settings" if name in c.spec.thresholds else "Shoal")
        for name, limit in THRESHOLDS.items()
        if name in used
    ]
    data = pd.DataFrame(rows, columns=["Name", "Meaning", "Value", "Set by"])
    return Table(data, "The limits of the checks.", {"Value": words.exact})


def _diagnosed(fit: Fit) -> pd.DataFrame:
    """The fit's own table, with the levels' effects and the derived quantities added."""
    table = fit.diagnostics
    if fit.observations.levels.shape[1] > 1:
        # Cells are sums of the effects, which are listed below, so keep only the worst few.
        cells = table[table["quantity"].isin(["expected", "sigma"])]
        table = table.drop(cells.index.difference(cells.nsmallest(_CELLS, "ess_bulk").index))
    more = [(p.name, p.label, p.draws) for p in fit.parameters if not p.prior]
    more = more[:DIAGNOSED_GROUPS]
    for factor, effects in fit.model.effects(fit.draws).items():
        labels = fit.observations.factor(factor)[1][:DIAGNOSED_GROUPS]
        more += [("effect", f"{factor} {x}", effects[:, j]) for j, x in enumerate(labels)]
    if more:
        names = pd.DataFrame([entry[:2] for entry in more], columns=["quantity", "label"])
        values = np.column_stack([entry[2] for entry in more])
        table = pd.concat([table, names.join(diagnose(values, fit.trace))], ignore_index=True)
    return table


@item("tbl-diagnostics", per_part=True)
def diagnostics(c: Context) -> Table:
    """R-hat and effective sample sizes, quantity by quantity."""
    shown = models(c)
    found = pd.concat(
        [_diagnosed(c.part.fits[name]).assign(model=shown[name]) for name in reversed(shown)],
        ignore_index=True,
    )
    data = pd.DataFrame(
        ({MODEL: found["model"]} if len(shown) > 1 else {})
        | {
            "Quantity": list(map(quantity_name, found["quantity"], found["label"])),
            "R-hat": found["rhat"],
            "Bulk ESS": found["ess_bulk"],
            "Tail ESS": found["ess_tail"],
            "Monte Carlo error": found["mcse"],
        }
    )
    formats = CONVERGENCE | {"Monte Carlo error": words.percent}
    observations, caption = c.part.observations, "Convergence of each parameter and estimate."
    if observations.levels.shape[1] > 1:
        caption += f" Of the cells examined, only the {_CELLS} that mixed least well are shown."
    elif (total := len(observations.moments.seen)) > DIAGNOSED_GROUPS:
        caption += f" Shown: {DIAGNOSED_GROUPS} of the {c.groups(total)}, evenly spaced by size."
    return abridged_if_long(
        Table(data, caption, formats), -found["ess_bulk"].fillna(0), "Lowest bulk ESS"
    )
