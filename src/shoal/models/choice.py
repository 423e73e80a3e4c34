"""Choose a family from the columns and the data, before any sampling."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import special, stats

from shoal import words
from shoal.errors import ShoalError
from shoal.models.belief import Belief
from shoal.models.dispersion import measure_dispersion, quasi_link
from shoal.models.families import FAMILIES
from shoal.models.fit import Fit, fit_model
from shoal.models.model import Family
from shoal.models.moments import BALANCE, ratio
from shoal.models.sample import Sample
from shoal.models.support import objection, prepare, resolved
from shoal.spec import ModelSettings, Priors, Sampler

SAFE = next(family for family in FAMILIES.values() if family.safe)
_GROUP_ROWS, _ROWS, _SCREENED = 8, 50, 20_000
_SHAPE_LEVEL, _MEAN_LEVEL, _IMPOSSIBLE = 0.1, 0.05, 0.005
_MANY_GROUPS = 1000
"""A distribution samples a spread per group, which past this many is slow."""
_OVERDISPERSED, _EXCESS = 1.1, 2.33


@dataclass(frozen=True)
class Choice:
    """Which model is fitted first, and why."""

    settings: ModelSettings
    automatic: bool
    reason: str
    candidates: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Where amounts were screened: family, title, score (log density per row), imbalance,
    shape_p, and fault (why it was passed over; empty if it was not)."""


def routine_settings(sample: Sample, like: ModelSettings) -> list[ModelSettings]:
    """The families fitted unasked that can hold the sample, with the priors that carry over."""
    priors = Priors(groups=like.priors.groups)
    every = (
        ModelSettings(family=family.name, link=like.link, priors=priors)
        for family in FAMILIES.values()
        if family.routine
    )
    return [resolved(settings) for settings in every if objection(sample, settings) is None]


def choose(sample: Sample, given: ModelSettings) -> Choice:
    """The family that was named or implied, else the one that the data support."""
    if given.family:
        return Choice(resolved(given), False, "The family was named in the settings.")
    if implied := next(
        (f for f in FAMILIES.values() if f.implied and f.implied(sample, given)), None
    ):
        settings = resolved(given.model_copy(update={"family": implied.name}))
        return Choice(
            settings, False, f"The columns and settings call for the {implied.title} model."
        )
    names = [str(settings.family) for settings in routine_settings(sample, given)]
    rivals = [FAMILIES[name] for name in names if name != SAFE.name]
    if given.transform:
        rivals = [family for family in rivals if given.transform in family.transforms]
    if sample.counted:
        family, reason = _for_counts(sample, given, rivals)
        return Choice(_with(given, family), True, reason)
    if given.priors != Priors(groups=given.priors.groups):
        raise ShoalError(
            "A prior is on its model's scale, so priors need a family. Add one, such as "
            "`family: normal` or `family: lognormal`."
        )
    return _for_amounts(sample, given, rivals)


def fit_choice(
    sample: Sample, choice: Choice, sampler: Sampler, seed: int, careful: bool = True
) -> tuple[Choice, Fit]:
    """Fit the chosen model. One that Shoal chose gives way if it proves unsound."""
    fit = fit_model(sample, choice.settings, sampler, seed, careful)
    free = choice.automatic and not (
        fit.family.safe or sample.counted or fit.settings.priors.groups
    )
    if free and abs(fit.imbalance) > BALANCE:
        fault = f"once fitted, its total missed the actual total by {abs(fit.imbalance):.1%}"
    elif free and sample.y.min() >= 0 > fit.interval.min():
        fault = "once fitted, it gave a group an interval that reaches below zero"
    else:
        return choice, fit
    table = choice.candidates.copy()
    table.loc[table["family"] == fit.family.name, "fault"] = fault
    reason = f"The {fit.family.title} model suited the data best, but {fault}. {_SAFE_LEADS}"
    settings = _with(choice.settings.model_copy(update={"transform": None}), SAFE)
    choice = replace(choice, settings=settings, reason=reason, candidates=table)
    return choice, fit_model(sample, settings, sampler, seed, careful)


_SAFE_LEADS = f"The {SAFE.title} model is used, since it assumes no distribution."


def _with(given: ModelSettings, family: Family) -> ModelSettings:
    return resolved(given.model_copy(update={"family": family.name}))


def _for_counts(sample: Sample, given: ModelSettings, rivals: list[Family]) -> tuple[Family, str]:
    if not rivals:
        return SAFE, _SAFE_LEADS
    plain = rivals[0]
    if sample.simple and not sample.moments.df.any():
        return plain, f"With one count per group, the {plain.title} model is the natural one."
    if sample.kind == "proportion" and not sample.weighted:
        return plain, f"Each row is one trial, so the {plain.title} model is the natural one."
    measured = measure_dispersion(sample.against_tariff(), quasi_link(sample, given))
    times = f"{measured.overall:,.2f} times as much as the {plain.title} model allows"
    if measured.overall > _OVERDISPERSED and measured.excess > _EXCESS:
        return SAFE, (
            f"The counts vary {times}, which is beyond chance. The {SAFE.title} model widens the "
            "intervals to match, and still balances the totals."
        )
    if measured.overall <= 1:
        return plain, f"The counts vary no more than the {plain.title} model allows."
    slight = "too little to matter" if measured.excess > _EXCESS else "within chance"
    return plain, f"The counts vary {times}, which is {slight}."


def _for_amounts(sample: Sample, given: ModelSettings, rivals: list[Family]) -> Choice:
    safe = _with(given, SAFE)
    large = sample.moments.n[sample.group] >= (_GROUP_ROWS if sample.levels.shape[1] == 1 else 1)
    if sample.weighted:
        reason = "Rows that are averages do not show the shape of what lies behind them."
        return Choice(safe, True, f"{reason} {_SAFE_LEADS}")
    if sample.simple and sample.n_groups > _MANY_GROUPS:
        reason = f"Past {_MANY_GROUPS:,} groups, a distribution is fitted only when asked for."
        return Choice(safe, True, f"{reason} {_SAFE_LEADS}")
    if not rivals:
        return Choice(safe, True, f"No distributional family takes these settings. {_SAFE_LEADS}")
    if large.sum() < max(_ROWS, len(sample) / 2):
        reason = "The groups have too few rows to show the shape of a distribution."
        return Choice(safe, True, f"{reason} {_SAFE_LEADS}")
    index = np.flatnonzero(large)
    if len(index) > _SCREENED:
        index = np.random.default_rng(0).choice(index, _SCREENED, replace=False)
    rows = sample.take(index)
    table = pd.DataFrame([_screen(sample, rows, _with(given, family)) for family in rivals])
    table = table.sort_values("score", ascending=False, ignore_index=True)
    best = table.iloc[0]
    table.loc[(table["fault"] == "") & (table.index > 0), "fault"] = "another family fits better"
    tried = words.spelt(len(table))
    lead = f"Of the {tried} distributions tried, the {best['title']} fits the rows best"
    if len(table) == 1:
        lead = f"Of the distributions tried, only the {best['title']} can hold these values"
    if best["fault"]:
        return Choice(safe, True, f"{lead}, but {best['fault']}. {_SAFE_LEADS}", table)
    reason = f"{lead}; its shape is not rejected, and its means agree with the data's."
    return Choice(_with(given, FAMILIES[best["family"]]), True, reason, table)


def _screen(sample: Sample, rows: Sample, settings: ModelSettings) -> dict[str, str | float]:
    """Judge a family at rough estimates of its parameters."""
    family, model = prepare(sample, settings)
    rough, groups = Belief(model, model.rough()), sample.moments
    implied = rough.expected[0]
    imbalance = groups.imbalance(implied)
    shape_p = stats.cramervonmises(rough.cdf(rows)[0][0], "uniform").pvalue
    large = (groups.n >= _GROUP_ROWS) & ~groups.tied
    errors = np.sqrt(ratio(groups.squares, groups.df * groups.weight))[large]
    gap = (np.abs(implied - groups.mean)[large] / errors).max(initial=0) if sample.simple else 0
    negative = 0.0
    if sample.y.min() >= 0 and not model.law.scale.log:
        negative = rough.cdf(rows.with_y(np.zeros(len(rows))))[0].mean()
    fault = ""
    if abs(imbalance) > BALANCE:
        fault = f"at a rough first fit its total misses the actual total by {abs(imbalance):.1%}"
    elif gap > -special.ndtri(_MEAN_LEVEL / 2 / max(len(errors), 1)):
        fault = f"it puts one group's mean {gap:.1f} standard errors from that group's average"
    elif negative > _IMPOSSIBLE:
        fault = f"it gives negative values a chance of {negative:.1%}, and none occurs"
    elif not shape_p >= _SHAPE_LEVEL:
        fault = "the rows do not have its shape"
    return {
        "family": family.name,
        "title": family.title,
        "score": rough.log_density(rows).mean(),
        "imbalance": imbalance,
        "shape_p": shape_p,
        "fault": fault,
    }
