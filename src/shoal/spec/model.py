"""Settings that say which model is fitted, and how it is sampled."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from shoal.spec.base import Names, Settings, listed
from shoal.spec.priors import Priors


class ModelSettings(Settings):
    """A family and its options. The spec holds one; `alternatives` holds more."""

    family: str | None = None
    transform: Literal["identity", "log"] | None = None
    shift: float = 0.0
    link: Literal["logit", "probit"] = "logit"
    mixture: Names = ()
    priors: Priors = Priors()

    @model_validator(mode="before")
    @classmethod
    def _spell_transform(cls, given: Any) -> Any:
        """Accept `none`, `ln` and `log(x + 50)` as well."""
        if not isinstance(given, dict) or not isinstance(given.get("transform"), str):
            return given
        text = given["transform"].lower().replace(" ", "")
        if text in ("none", "raw", "identity"):
            return given | {"transform": "identity"}
        match = re.fullmatch(r"(?:log|ln)(?:\(?x?([+-]\d+(?:\.\d+)?)?\)?)", text)
        if not match:
            raise ValueError(f"transform '{text}' is unknown. Use identity, log or log(x+50).")
        if match[1] and (shift := given.get("shift")) and float(str(shift)) != float(match[1]):
            raise ValueError(f"transform is {text}, but shift is {shift}. Remove one of them.")
        return given | {"transform": "log"} | ({"shift": match[1]} if match[1] else {})


class Covariate(Settings):
    """A column that explains part of the variation; `by` lets its slope vary by a factor."""

    column: str
    by: str | None = None
    kind: Literal["numeric", "categorical"] | None = None
    log: bool = False
    shape: Literal["curve", "line", "rising", "falling"] = "curve"

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"column": given} if isinstance(given, str) else given


def _pairs(given: Any) -> Any:
    """Read `auto`, `none`, or pairs written as `Zone:Class` or `[Zone, Class]`."""
    items = listed(given)
    if len(items) == 1 and str(items[0]).lower() in ("auto", "none"):
        return str(items[0]).lower()
    if len(items) == 2 and all(isinstance(i, str) and not re.search("[:*,]", i) for i in items):
        items = [items]
    pairs = [re.split(r"\s*[:*,]\s*", i.strip()) if isinstance(i, str) else i for i in items]
    if any(not isinstance(pair, list | tuple) or len(pair) != 2 for pair in pairs):
        raise ValueError("write auto, none, or pairs of columns such as Zone:Class.")
    return pairs or "none"


Interactions = Annotated[
    Literal["auto", "none"] | tuple[tuple[str, str], ...], BeforeValidator(_pairs)
]


class Sampler(Settings):
    """NUTS settings. With `draws` given, a fit that falls short is never lengthened."""

    chains: int = Field(4, ge=2, le=16)
    draws: int | None = Field(None, ge=10, le=100_000)
    tune: int = Field(400, ge=10, le=100_000)
    target_accept: float = Field(0.85, gt=0.5, lt=1)
