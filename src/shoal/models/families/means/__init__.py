"""The default family. Its model is built on other families' likelihoods."""

from shoal.models.model import Family, Model
from shoal.models.observations import Observations
from shoal.spec import ModelSettings


def _build(observations: Observations, settings: ModelSettings) -> Model:
    from shoal.models.families.means.model import Means

    return Means(observations, settings)


def _objection(observations: Observations, settings: ModelSettings) -> str | None:
    from shoal.models.families.means.link import is_signed

    if observations.tariff is None or not (
        observations.kind == "proportion" or is_signed(observations)
    ):
        return None
    return (
        "`expected` scales a tariff, so it needs a frequency or amounts that are not signed. Give "
        "a proportion's trials as --exposure, or remove --expected."
    )


FAMILY = Family(
    "means",
    "mean–variance",
    ("mean", "severity", "pure-premium", "frequency", "proportion"),
    _build,
    takes=("group prior", "expected", "link"),
    objection=_objection,
    safe=True,
    routine=True,
)
