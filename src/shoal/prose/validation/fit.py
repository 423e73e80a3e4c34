"""Whether the model could have produced the data: priors, groups, held-out rows and time."""

from shoal import words
from shoal.checks.finding import Finding
from shoal.checks.holdout import PARETO_K
from shoal.content import Context, Prose, item, ref
from shoal.prose.validation.shown import MODEL, evidence, findings, models

_MOSTLY = 0.5
"""With this share of zeros, the median says nothing."""


@item("txt-prior-predictive", per_part=True)
def prior_predictive(c: Context) -> Prose:
    """The data's range against the priors'."""
    spans = evidence(c, "priors", "spans")
    if spans.empty:
        return None
    data, titles = spans.iloc[0], c.part.validation.titles
    priors = {row[MODEL]: row for _, row in spans[spans["source"] == "prior"].iterrows()}
    shown = {titles[name]: priors[own] for name, own in models(c).items() if own in priors}
    if data["zero"] >= _MOSTLY:
        shares = (f"{words.percent(p['zero'])} under the {title}" for title, p in shown.items())
        return (
            f"Zeros make up {words.percent(data['zero'])} of the data. Of the values that the "
            f"priors imply, they make up {words.listing(shares)} ({ref('tbl-prior-predictive')})."
        )
    sides, span = [], "the central 95% of the values implied by the priors of"
    for title, prior in shown.items():
        inside = prior["0.025"] <= data["0.5"] <= prior["0.975"]
        sides.append(f"{'inside' if inside else 'outside'} {span} the {title}")
        span = "that of"
    return (
        f"The data’s median, {c.amount(data['0.5'])}, lies {', and '.join(sides)} "
        f"({ref('tbl-prior-predictive')})."
    )


def _departures(c: Context, name: str, found: Finding) -> str:
    table = found.evidence["discrepancies"]
    faults = table[table["flagged"]]
    labels = [place for place in dict.fromkeys(faults["place"]) if place]
    where = f"{words.listing(labels, 4)} {words.agree(len(labels), 'fits', 'fit')} badly"
    said = f"Under the {c.part.validation.titles[name]}, "
    said += where if labels else f"no single {c.nouns.group} fits badly"
    if len(together := faults.loc[faults["label"] == "", "statistic"]):
        said += f"; taken together, the {c.nouns.rows} depart from it in {words.listing(together)}"
    return said


@item("txt-fit", per_part=True)
def fit(c: Context) -> Prose:
    """Which groups misfit, under which model."""
    found = {name: c.part.validation.finding(name, "fit") for name in models(c)}
    departures = [_departures(c, name, finding) for name, finding in found.items() if finding]
    if not departures:
        return None
    said = [
        *map(words.sentence, departures),
        f"{ref('fig-fit')} gives the scores.",
    ]
    if not c.part.recommended.law.distributional:
        said.append("That model assumes no distribution, so only means and variances are tested.")
    if len(evidence(c, "population", "groups")):
        said.append(f"{ref('tbl-population')} gives the marginal check.")
    return " ".join(said)


@item("txt-scan", per_part=True)
def scan(c: Context) -> Prose:
    """Which kinds of place are off, under which model."""
    places, said = evidence(c, "scan", "places"), []
    if places.empty:
        return None
    for name, heading in models(c).items():
        if len(own := places[places[MODEL] == heading]):
            kinds = words.listing(dict.fromkeys(own.loc[own["flagged"], "kind"]), 9)
            found = f"places are off by {kinds}" if kinds else "no place is off"
            said.append(f"Under the {c.part.validation.titles[name]}, {found}.")
    return f"{' '.join(said)} {ref('tbl-scan')} gives the least likely place of each kind."


@item("txt-loo", per_part=True)
def loo(c: Context) -> Prose:
    """Whether the approximation holds."""
    rows = evidence(c, "loo", "rows")
    if rows.empty:
        return None
    limit = next(iter(findings(c, "loo").values())).thresholds[PARETO_K.name]
    largest = rows["pareto_k"].max()
    said = f"The largest Pareto k is {words.number(largest, places=2)}, " + (
        f"below the limit of {limit:g}, so the approximation holds for each {c.nouns.row} held out."
        if largest <= limit
        else f"above the limit of {limit:g}, so not every {c.nouns.row} has a reliable score."
    )
    if "pit" in rows:
        return f"{said} {ref('fig-loo-pit')} shows where the held-out {c.nouns.rows} fall."
    return f"{said} With no distribution assumed, only the size of the errors can be tested."


@item("txt-time", per_part=True)
def time(c: Context) -> Prose:
    """The forecast against the simple methods."""
    drawn = f"{ref('fig-drift')} follows the gap from period to period."
    said = [drawn] if findings(c, "drift") else []
    found = c.part.validation.finding(c.part.validation.recommended, "backtest")
    if found:
        errors = found.evidence["errors"].set_index("method")["error"]
        best = str(errors.drop("model").idxmin())
        said.append(
            f"In the held-back periods the model misses the averages of the {c.nouns.groups} by "
            f"{c.amount(errors['model'])} (root mean square), and {best}, the best of the simple "
            f"methods, by {c.amount(errors[best])} ({ref('tbl-backtest')})."
        )
    return " ".join(said) or None
