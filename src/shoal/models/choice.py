"""Which family is fitted: the one that was named or implied, or else the default."""

from dataclasses import dataclass

from shoal.errors import ShoalError
from shoal.models.families import FAMILIES
from shoal.models.observations import Observations
from shoal.models.support import objection, resolved
from shoal.spec import ModelSettings, Priors

SAFE = next(family for family in FAMILIES.values() if family.safe)


@dataclass(frozen=True)
class Choice:
    """Which model is fitted first, and why."""

    settings: ModelSettings
    automatic: bool
    reason: str


def routine_settings(observations: Observations, like: ModelSettings) -> list[ModelSettings]:
    """The settings of each family that is fitted by default as a challenger and can fit these data.
    They keep the user's link and group priors; other priors belong to one family."""
    priors = Priors(groups=like.priors.groups)
    every = (
        ModelSettings(family=family.name, link=like.link, priors=priors)
        for family in FAMILIES.values()
        if (family.for_losses if observations.bounds else family.routine)
    )
    return [resolved(settings) for settings in every if objection(observations, settings) is None]


def choose(observations: Observations, given: ModelSettings) -> Choice:
    """The family that was named or implied, else the default."""
    if given.family:
        return Choice(resolved(given), False, "The family was named in the settings.")
    implied = next(
        (f for f in FAMILIES.values() if f.implied and f.implied(observations, given)), None
    )
    default = next(f for f in FAMILIES.values() if f.for_losses) if observations.bounds else SAFE
    settings = resolved(given.model_copy(update={"family": (implied or default).name}))
    if implied:
        reason = f"The columns and settings call for the {implied.title} model."
        return Choice(settings, False, reason)
    if not observations.counted and given.priors != Priors(groups=given.priors.groups):
        raise ShoalError(
            "A prior is on its model's scale, so priors need a family. Add one, such as "
            "`family: normal` or `family: lognormal`."
        )
    reason = (
        "No family was named. This model assumes no distribution for the rows, and leaves a "
        "group that is clearly apart where its own data put it."
    )
    if observations.bounds:
        reason = "No family was named, so each tail was fitted, and the data chose among them."
    return Choice(settings, True, reason)
