"""Every check's verdict, and the numbers behind some of them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from shoal import words
from shoal.analysis.records import Part
from shoal.checks.finding import Finding
from shoal.checks.priors import QUANTILES
from shoal.checks.scan import SUMMED
from shoal.checks.table import CHECKS
from shoal.content import Context, Table, item
from shoal.topics.common.columns import STATUS, fixed, percentage
from shoal.topics.common.phrases import model_name
from shoal.topics.common.rating import level_names
from shoal.topics.validation.review import beside
from shoal.topics.validation.shown import MODEL, columns, evidence, heading, label_heading, under

_LEAST_LIKELY = 4
"""The groups that `tbl-population` lists for each model."""
_OF_EVERY_MODEL = {check.id for check in CHECKS if check.scope == "every model"}


def _verdicts(
    c: Context,
    found: Sequence[Finding],
    model: Callable[[Part], str],
    caption: str,
    *,
    advise: bool = True,
) -> Table:
    """A table of findings, and of the checks not made. `model` names each part's model."""
    parts, review = c.analysis.parts, c.analysis.review

    def of(part: Part | None) -> str:
        return f" ({part.observations.kind})" if part and len(parts) > 1 else ""

    def text(finding: Finding) -> str:
        if not advise:
            return finding.message
        return " ".join(filter(None, [finding.message, finding.remedy, beside(review, finding)]))

    owners = {id(f): part for part in parts for f in part.validation.findings.get(model(part), ())}
    rows = [(f.title + of(owners.get(id(f))), STATUS[f.status], text(f)) for f in found]
    for part in parts:
        skipped = part.validation.untested.get(model(part), ())
        rows += [(check.title + of(part), "Not tested", check.reason) for check in skipped]
    tones: Any = [f.status for f in found] + [None] * (len(rows) - len(found))
    data = pd.DataFrame(rows, columns=["Check", "Status", "Finding"])
    return Table(data, caption, tones={"Status": tones})


@item("tbl-checks")
def checks(c: Context) -> Table:
    """The checks of the reported figures."""
    caption = (
        f"The checks of the {model_name(c)}{', worst first' * (c.analysis.verdict != 'pass')}."
    )
    return _verdicts(c, c.analysis.findings, lambda part: part.validation.recommended, caption)


@item("tbl-checks-set-aside")
def set_aside(c: Context) -> Table | None:
    """The checks of a model that was replaced, without remedies, which no longer apply."""

    def replaced(part: Part) -> str:
        found = part.validation
        return found.requested if found.requested != found.recommended else ""

    parts = [part for part in c.analysis.parts if replaced(part)]
    if not parts:
        return None
    found = [f for part in parts for f in part.validation.findings[replaced(part)]]
    titles = " and the ".join(part.validation.titles[replaced(part)] for part in parts)
    return _verdicts(c, found, replaced, f"The checks of the {titles}, set aside.", advise=False)


def _rough(value: float) -> str:
    """A quantile of a prior predictive distribution, which a vague prior can make absurd."""
    if 0 < abs(value) < 1e-30:
        return "near 0"
    if value >= 1e15:
        return "over 1e15"
    return words.number(float(f"{value:.3g}") if abs(value) >= 1e9 else value)


@item("tbl-prior-predictive", per_part=True)
def prior_predictive(c: Context) -> Table | None:
    """Quantiles of the rows, and of rows simulated from the priors."""
    spans = evidence(c, "priors", "spans")
    if spans.empty:
        return None
    spans = spans[(spans["source"] == "prior") | (spans.index == 0)]
    names = np.where(spans["source"] == "data", "The data", spans[MODEL] + " priors")
    heads = {f"{100 * q:g}%": spans[str(q)] for q in QUANTILES}
    shares = {"Zero": spans["zero"]} if spans["zero"].iloc[0] else {}
    shares |= {"Negative": spans["negative"]} if spans["negative"].any() else {}
    data = pd.DataFrame({"Source": names, **heads, **shares})
    formats: dict[str, Any] = dict.fromkeys(heads, _rough) | dict.fromkeys(shares, words.percent)
    units = f" ({c.units})" * bool(c.units)
    return Table(data, f"Quantiles of single values{units}: observed, and implied.", formats)


@item("tbl-scan", per_part=True)
def scan(c: Context) -> Table | None:
    """For each way of dividing the data, the part where actual is furthest from expected."""
    found = evidence(c, "scan", "places")
    if found.empty:
        return None
    found = found.drop_duplicates([MODEL, "kind"])
    per = 1 if c.part.observations.kind in SUMMED else found["volume"]
    data = columns(
        found,
        {
            "By": found["kind"].str.capitalize(),
            "Least likely place": found["place"].map(words.capital),
            "Actual": found["actual"] / per,
            "Expected": found["expected"] / per,
            "Adjusted p": found["p"],
            "Off": np.where(found["flagged"], "Yes", "No"),
        },
    )
    formats: dict[str, Any] = {"Adjusted p": words.p_value}
    formats |= {"Actual": words.integer} if c.part.observations.counted else {}
    what = "totals" if c.part.observations.kind in SUMMED else "averages"
    note = "A place is off if its gap is both material and beyond chance."
    return Table(data, f"Actual and expected {what}{under(c, found)}.", formats, note=note)


@item("tbl-population", per_part=True)
def population(c: Context) -> Table | None:
    """The groups that the population is least likely to have produced."""
    found = evidence(c, "population", "groups", _LEAST_LIKELY)
    if found.empty:
        return None
    several = len(c.spec.group) > 1
    labels = {"Level": level_names(found.rename(columns={"label": "level"}))}
    data = columns(
        found,
        (labels if several else {label_heading(c): found["label"]})
        | {"Distance": found["score"], "Adjusted p": found["p"]},
    )
    note = "The distance is from the mean of the others, in their standard deviations."
    formats: Any = {"Distance": fixed(1), "Adjusted p": words.p_value}
    what = "levels" if several else c.nouns.groups
    return Table(data, f"The least likely {what}{under(c, found)}.", formats, note=note)


@item("tbl-backtest", per_part=True)
def backtest(c: Context) -> Table | None:
    """Each method's error in the held-back periods."""
    found = c.part.validation.finding(c.part.validation.recommended, "backtest")
    if found is None:
        return None
    errors = found.evidence["errors"]
    own = heading(c, c.part.validation.recommended)
    methods = [own if name == "model" else words.capital(name) for name in errors["method"]]
    data = pd.DataFrame({"Method": methods, c.axis("error"): errors["error"]})
    note = f"The root mean square over {c.nouns.groups}, weighted by volume."
    return Table(data, "Errors in the held-back periods.", note=note)


@item("tbl-comparison", per_part=True)
def comparison(c: Context) -> Table | None:
    """Every model and simple method, on the same held-out rows."""
    found = c.part.validation
    table = found.comparison
    if len(table) < 2:
        return None
    names, statuses, tones = [], [], list[Any]()
    for name, fitted in zip(table["name"], table["fitted"], strict=True):
        own = found.findings[name] if fitted else ()
        worst = next((f for f in own if f.status == "fail" or f.id in _OF_EVERY_MODEL), None)
        names.append(heading(c, name) if fitted else words.capital(name))
        stalled = worst and worst.id == "convergence" and worst.status == "fail"
        statuses.append("Not converged" if stalled else STATUS[worst.status] if worst else "–")
        tones.append(worst and worst.status)
    asked = table["name"] == found.requested
    data = pd.DataFrame(
        {
            MODEL: names,
            "Checks": statuses,
            "Total off by": table["imbalance"],
            "Error": table["error"],
            "Log density": table["elpd"],
            "Gain": table["gain"].mask(asked),
            "SE": table["gain_se"].mask(asked),
            "High k": table["high_k"],
        }
    ).dropna(axis="columns", how="all")
    formats: dict[str, Any] = {
        "Total off by": percentage(1, signed=True),
        "Error": lambda error: words.number(error, digits=4),
        **dict.fromkeys(["Log density", "Gain", "SE"], fixed(1)),
        "High k": words.integer,
    }
    meanings = {
        "Checks": "The status is any failure, or else the worst of the checks that every model "
        "faces: convergence, fit within groups, actual against expected, and balance.",
        "Error": "Error is the root mean square for a held-out row, weighted by volume.",
        "Log density": "Log density is on the data’s scale, and higher is better.",
        "Gain": f"Gain is over the {found.titles[found.requested]}.",
        "High k": "High k counts the rows whose score is unreliable.",
    }
    return Table(
        data,
        "The models and the simple methods compared.",
        {name: form for name, form in formats.items() if name in data},
        {"Checks": tones},
        " ".join(text for name, text in meanings.items() if name in data),
    )


@item("tbl-refits", per_part=True)
def refits(c: Context) -> Table | None:
    """The estimate that moves most under each other setting."""
    found = evidence(c, "sensitivity", "refits")
    if found.empty:
        return None
    headed = {"Change": found["change"], "Moves most": found["label"]}
    headed |= {"From": found["estimate"], "To": found["refitted"]}
    data = columns(found, {**headed, "Material": np.where(found["material"], "Yes", "No")})
    note = "A change is material if it is large and also lies beyond the refit’s 95% interval."
    return Table(data, f"Refits with other settings{under(c, found)}.", note=note)


@item("tbl-influence", per_part=True)
def influence(c: Context) -> Table | None:
    """The estimate with and without each of the most influential rows."""
    found = evidence(c, "influence", "rows")
    if found.empty:
        return None
    yearly = c.spec.catastrophe and c.part.observations.counted
    value = "Count" if c.part.observations.counted else "Value"
    headed = {} if yearly else {"Row": found["row"]}
    headed |= {label_heading(c): found["label"], value: found["value"]}
    data = columns(found, {**headed, "Estimate": found["estimate"], "Without it": found["without"]})
    what = "years" if yearly else "rows"
    formats: dict[str, Any] = {"Count": words.integer} if value == "Count" else {}
    formats |= {} if yearly else {"Row": str}
    return Table(data, f"The most influential {what}{under(c, found)}.", formats)
