"""Refuse, before any work, what a family cannot fit; and name the nearest thing that it can."""

import numpy as np

from shoal.errors import ShoalError, suggest
from shoal.models.families import FAMILIES
from shoal.models.model import Family, Model
from shoal.models.observations import Observations
from shoal.spec import ModelSettings, Priors

_ESTIMATES = {
    "mean": "a mean",
    "known-se": "values with known standard errors",
    "frequency": "a frequency",
    "proportion": "a proportion",
    "severity": "a severity",
    "pure-premium": "a pure premium",
}


def family_named(name: str | None) -> Family:
    """The family of that name."""
    key = (name or "").lower().replace("_", "-")
    if key not in FAMILIES:
        raise ShoalError(f"There is no family '{name}'. {suggest(key, FAMILIES)}")
    return FAMILIES[key]


def resolved(settings: ModelSettings) -> ModelSettings:
    """The settings with the family's own name and default transform."""
    family = family_named(settings.family)
    transform = settings.transform or ("log" if settings.shift else family.transforms[0])
    return settings.model_copy(update={"family": family.name, "transform": transform})


def objection(observations: Observations, settings: ModelSettings) -> str | None:
    """Why the model that `settings` names cannot be fitted to the data, if it cannot."""
    settings = resolved(settings)
    family = family_named(settings.family)
    if lacking := _lacks(family, observations, settings):
        others = [FAMILIES[family.nearest], *FAMILIES.values()]
        able = next((f for f in others if not _lacks(f, observations, settings)), None)
        fix = f"The nearest that does is family: {able.name}." if able else "No family does both."
        return f"The {family.name} family does not take {lacking}. {fix}"
    if (
        settings.transform == "log"
        and not observations.bounds
        and (bad := observations.y + settings.shift <= 0).any()
    ):
        fix = (
            "Leave such rows out with --exclude nonpositive, shift them with a transform such as "
            "'log(x+1)', or give no family and transform"
        )
        if settings.shift < 0:
            fix = "Raise the shift, or give no family, transform and shift"
        elif observations.kind == "pure-premium":
            fix = "Exposure with no loss must count, so give no family and transform"
        return (
            f"A logarithm needs values above {-settings.shift + 0:g}, which "
            f"{observations.cite(bad)} not. {fix}."
        )
    return family.objection(observations, settings) if family.objection else None


def _lacks(family: Family, observations: Observations, settings: ModelSettings) -> str | None:
    if observations.kind not in family.kinds:
        return _ESTIMATES[observations.kind]
    if settings.transform not in family.transforms:
        return f"the {settings.transform} transform"
    if settings.shift and settings.transform != "log":
        return "a shift without a logarithm"
    if observations.smoothed and (settings.priors.groups or not family.structured):
        return f"{'a group’s own prior together with ' * family.structured}smoothing over places"
    if not (observations.simple or family.structured):
        return "several factors or covariates"
    if settings.priors.groups and not observations.simple:
        return "a group's own prior together with several factors or covariates"
    if observations.bounds and not family.for_losses:
        return "losses with a limit, a deductible or a threshold"
    if observations.bounds and (settings.shift or settings.priors.groups):
        return f"{'a shift' if settings.shift else 'a group’s own prior'} for such losses"
    asked = {
        "group prior": settings.priors.groups,
        "expected": observations.tariff is not None,
        "mixture": settings.mixture,
        "link": settings.link != "logit",
    }
    return next((f"`{key}`" for key in asked if asked[key] and key not in family.takes), None)


def check_estimable(observations: Observations, grouped: bool = True) -> None:
    """Refuse data from which no family could learn how much to pool."""
    for factor in observations.levels if grouped else ():
        if len(labels := observations.factor(str(factor))[1]) < 2:
            raise ShoalError(
                f"Column '{factor}' has only one group, '{labels[0]}', so there is nothing to "
                "pool. Group by a column with at least two labels."
            )
    if observations.counted:
        if not observations.y.any() or (
            observations.kind == "proportion" and (observations.y == 1).all()
        ):
            what = "every trial is an event" if observations.y.any() else "every count is zero"
            raise ShoalError(f"In these data {what}, so nothing tells the groups apart.")
    elif observations.kind != "known-se":
        if np.ptp(observations.y) == 0:
            raise ShoalError(
                f"All values equal {observations.y[0]:g}, so there is nothing to estimate."
            )
        contrasts = sum(len(observations.factor(str(f))[1]) - 1 for f in observations.levels)
        if len(observations) <= contrasts + 1:
            raise ShoalError(
                "Every row is a group of its own, so variation within groups cannot be told from "
                "variation between them. Give standard errors with --se, or use coarser groups."
            )


def prepare(observations: Observations, settings: ModelSettings) -> tuple[Family, Model]:
    """Build the model that `settings` names for these data, or refuse with the reason."""
    if reason := objection(observations, settings):
        raise ShoalError(reason)
    settings = resolved(settings)
    family = family_named(settings.family)
    model = ((observations.bounds and family.for_losses) or family.build)(observations, settings)
    used = [*model.priors, *model.constants, "groups"]
    for key in Priors.model_fields:
        if getattr(settings.priors, key) and key not in used:
            raise ShoalError(
                f"priors.{key} is no part of this {family.name} model. {suggest(key, used)}"
            )
    return family, model
