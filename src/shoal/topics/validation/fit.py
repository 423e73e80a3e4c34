"""Whether the model could have produced the data: priors, groups, held-out rows and time."""

from functools import cached_property
from typing import Any

import pandas as pd

from shoal import words
from shoal.checks.finding import Finding
from shoal.checks.holdout import PARETO_K
from shoal.content import Context, Topic
from shoal.topics.validation.shown import MODEL, evidence, findings, models

_MOSTLY = 0.5
"""With at least this share of zeros, the median is no use for comparing data and priors."""


class PriorPredictive(Topic):
    """The data against values simulated from the priors."""

    per_part = in_audits = True

    def applies(self) -> object:
        return len(self._spans)

    @cached_property
    def _spans(self) -> pd.DataFrame:
        return evidence(self.c, "priors", "spans")

    @property
    def _implied(self) -> dict[str, Any]:
        spans, titles = self._spans, self.c.part.validation.titles
        priors = {row[MODEL]: row for _, row in spans[spans["source"] == "prior"].iterrows()}
        return {titles[name]: priors[own] for name, own in models(self.c).items() if own in priors}

    def mostly_zeros(self) -> bool:
        """Whether half of the data or more are zeros."""
        return bool(self._spans["zero"].iloc[0] >= _MOSTLY)

    def zero_share(self) -> str:
        """The share of the data that are zeros."""
        return words.percent(self._spans["zero"].iloc[0])

    def implied_zero_share(self) -> str:
        """The same of the simulated values: *90% under the Poisson model*."""
        implied = self._implied.items()
        return words.listing(f"{words.percent(p['zero'])} under the {name}" for name, p in implied)

    def median(self) -> str:
        """The data's median."""
        return self.c.amount(self._spans["0.5"].iloc[0])

    def median_lies(self) -> str:
        """Where that median lies: *inside the central 95% of the values implied by the priors of
        the gamma model*."""
        sides, span = [], "the central 95% of the values implied by the priors of"
        for title, prior in self._implied.items():
            inside = prior["0.025"] <= self._spans["0.5"].iloc[0] <= prior["0.975"]
            sides.append(f"{'inside' if inside else 'outside'} {span} the {title}")
            span = "that of"
        return ", and ".join(sides)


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


class GroupFit(Topic):
    """Whether each group's own parameters could have produced its rows."""

    per_part = True

    def applies(self) -> object:
        return findings(self.c, "fit")

    def departures(self) -> str:
        """For each model that is shown, a sentence on the groups that fit badly: *Under the gamma
        model, no single species fits badly*."""
        found = {name: self.c.part.validation.finding(name, "fit") for name in models(self.c)}
        return ". ".join(_departures(self.c, name, own) for name, own in found.items() if own)

    def assumes_no_distribution(self) -> bool:
        """Whether the leading model states only means and variances."""
        return not self.c.part.recommended.likelihood.distributional


class Scan(Topic):
    """Actual against expected, in each part of the data that the scan examines."""

    per_part = in_audits = True

    def applies(self) -> object:
        return len(evidence(self.c, "scan", "places"))

    def places_off(self) -> str:
        """For each model that is shown, a sentence on where actual and expected differ: *Under the
        gamma model, no place is off*."""
        c, places, said = self.c, evidence(self.c, "scan", "places"), []
        for name, heading in models(c).items():
            if len(own := places[places[MODEL] == heading]):
                kinds = words.listing(dict.fromkeys(own.loc[own["flagged"], "kind"]), 9)
                found = f"places are off by {kinds}" if kinds else "no place is off"
                said.append(f"Under the {c.part.validation.titles[name]}, {found}")
        return ". ".join(said)


class HeldOut(Topic):
    """Each row, predicted from the others."""

    per_part = in_audits = True

    def applies(self) -> object:
        return len(self._rows)

    @cached_property
    def _rows(self) -> pd.DataFrame:
        return evidence(self.c, "loo", "rows")

    @property
    def _largest(self) -> float:
        """The largest Pareto k. An audit has one for every row, and not just those held out."""
        scored = evidence(self.c, "pareto-k", "rows")
        return float((scored if len(scored) else self._rows)["pareto_k"].max())

    @property
    def _limit(self) -> float:
        return next(iter(findings(self.c, "loo").values())).thresholds[PARETO_K.name]

    def largest_pareto_k(self) -> str:
        """The largest Pareto k of any row."""
        return words.number(self._largest, places=2)

    def pareto_k_limit(self) -> str:
        """The largest that is reliable."""
        return f"{self._limit:g}"

    def is_reliable(self) -> bool:
        """Whether every row is within that limit."""
        return self._largest <= self._limit

    def has_distribution(self) -> bool:
        """Whether a row has a predictive distribution, and not just an error."""
        return "pit" in self._rows


class Backtest(Topic[Finding]):
    """The last periods, predicted from the earlier ones."""

    per_part = in_audits = True

    def applies(self) -> Finding | None:
        return self.c.part.validation.finding(self.c.part.validation.recommended, "backtest")

    @property
    def _errors(self) -> Any:
        return self.record.evidence["errors"].set_index("method")["error"]

    def error(self) -> str:
        """The model's root mean square error in the groups' averages."""
        return self.c.amount(self._errors["model"])

    def best_simple_method(self) -> str:
        """The simple method with the least error: *complete pooling*."""
        return str(self._errors.drop("model").idxmin())

    def best_simple_error(self) -> str:
        """That method's error."""
        return self.c.amount(self._errors[self.best_simple_method()])
