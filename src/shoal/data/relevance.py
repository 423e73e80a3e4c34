"""Refuse settings that can have no effect on a run, since they suggest a misunderstanding."""

from collections.abc import Iterator

from shoal.data.header import matches
from shoal.errors import ShoalError
from shoal.spec import Spec
from shoal.spec.settings import PLACE_FILES


def check_effect(spec: Spec) -> None:
    """Refuse the first setting that can have no effect, given the others."""
    for setting, reason in _without_effect(spec):
        raise ShoalError(f"{setting} can have no effect: {reason}. Remove it.")


def _without_effect(spec: Spec) -> Iterator[tuple[str, str]]:
    """Each setting that can have no effect, with the reason."""
    if spec.nested and len(spec.group) < 2:
        yield "--nested", "it puts each --group inside the one before, and there are not two"
    if not spec.group and any(isinstance(entry, str) for entry in spec.predict):
        yield "--predict", "it names a group, and there is no --group"
    if spec.holdout and spec.catastrophe:
        yield "--holdout", "a catastrophe study counts every event of its period"
    located = [f"--{key}" for key in (*PLACE_FILES, "coordinates") if getattr(spec, key)]
    if located and spec.catastrophe:
        yield located[0], "a catastrophe study pools its few events without regard to place"
    if located and not spec.group:
        yield located[0], "it says where the groups lie, and there is no --group"
    if spec.neighbours and spec.map and spec.coordinates:
        yield "--coordinates", "--neighbours says which places are near, and --map draws them"
    if spec.smoothing == "none" and not located:
        yield "--smoothing", "it applies to places, from --neighbours, --coordinates or --map"
    if "nonpositive" in spec.exclude and not spec.value:
        yield "--exclude nonpositive", "it applies to --value, and a count of zero is evidence"
    if spec.link != "logit" and spec.kind != "proportion":
        yield "--link", "it applies to a proportion, which needs --count and --trials"
    logged = "--shift" if spec.shift else "--transform log" if spec.transform == "log" else None
    if logged and not spec.value:
        yield logged, "it applies to --value, and counts are modelled as they are"
    if spec.shift and spec.transform == "identity":
        yield "--shift", "it is added before a logarithm, and the transform is identity"
    if isinstance(spec.interactions, tuple) and len(spec.group) + len(spec.covariates) < 2:
        yield "--interactions", "a pair needs two factors or covariates, and there is only one"
    for covariate in spec.covariates:
        banded = matches(covariate.column, [*spec.bands, *spec.merge])
        if covariate.kind == "categorical" or banded:
            numeric_only = {"log": covariate.log, "shape": covariate.shape != "curve"}
            for key in (key for key, given in numeric_only.items() if given):
                yield f"`{key}` on '{covariate.column}'", "that covariate is a set of labels"
