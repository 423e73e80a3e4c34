"""The default family. Its model, in `models/default`, is built on other families' laws."""

from shoal.models.model import Family, Model
from shoal.models.sample import Sample
from shoal.spec import ModelSettings


def _build(sample: Sample, settings: ModelSettings) -> Model:
    from shoal.models.default.model import Means

    return Means(sample, settings)


def _objection(sample: Sample, settings: ModelSettings) -> str | None:
    from shoal.models.default.link import is_signed

    if sample.tariff is None or not (sample.kind == "proportion" or is_signed(sample)):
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
