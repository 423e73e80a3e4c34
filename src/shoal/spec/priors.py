"""Priors as users write them, such as `half-cauchy(5)`."""

import re
from typing import Any

from pydantic import PositiveFloat, model_serializer, model_validator

from shoal.errors import suggest
from shoal.spec.base import Settings

ARGUMENTS = {
    "normal": ("mean", "sd"),
    "student-t": ("df", "centre", "scale"),
    "half-normal": ("scale",),
    "half-t": ("df", "scale"),
    "half-cauchy": ("scale",),
    "exponential": ("rate",),
    "gamma": ("shape", "rate"),
    "lognormal": ("meanlog", "sdlog"),
    "beta": ("a", "b"),
}
_SHARE = "spatial_share"
_SIGNED = {"mean", "centre", "meanlog"}


class Distribution(Settings):
    """A named distribution and its arguments."""

    kind: str
    arguments: tuple[float, ...]

    @model_validator(mode="before")
    @classmethod
    def _parse(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        match = re.fullmatch(r"([A-Za-z_ -]+)\((.*)\)", given.strip())
        if not match:
            raise ValueError(f"'{given}' is not a prior. Write one such as normal(0, 5).")
        kind = re.sub(r"[_ ]", "-", match[1].strip().lower())
        return {"kind": kind, "arguments": [a.strip() for a in match[2].split(",")]}

    @model_validator(mode="after")
    def _check(self) -> "Distribution":
        if self.kind not in ARGUMENTS:
            raise ValueError(f"unknown distribution '{self.kind}'. {suggest(self.kind, ARGUMENTS)}")
        names = ARGUMENTS[self.kind]
        if len(names) != len(self.arguments):
            raise ValueError(f"write this prior as {self.kind}({', '.join(names)}).")
        for name, value in zip(names, self.arguments, strict=True):
            if value <= 0 and name not in _SIGNED:
                raise ValueError(f"the {name} of {self.kind} is {value:g}; it must be above 0.")
        return self

    @model_serializer
    def _write(self) -> str:
        return f"{self.kind}({', '.join(map(repr, self.arguments))})"

    def __str__(self) -> str:
        return f"{self.kind}({', '.join(f'{a:.4g}' for a in self.arguments)})"

    @property
    def positive(self) -> bool:
        """Whether all its mass lies above zero."""
        return self.kind not in ("normal", "student-t")


class GroupPrior(Settings):
    """What is believed of one group's expected value, in the data's own units."""

    mean: float
    sd: PositiveFloat


class Priors(Settings):
    """The user's priors, on the model's scale. Any left out is scaled to the data."""

    mean: Distribution | None = None
    between: Distribution | None = None
    spread: Distribution | None = None
    spread_between: Distribution | None = None
    slope: Distribution | None = None
    df: Distribution | None = None
    gap: Distribution | None = None
    shape: Distribution | None = None
    rate: Distribution | None = None
    place: Distribution | None = None
    spatial_share: Distribution | None = None
    a0: PositiveFloat | None = None
    b0: PositiveFloat | None = None
    A: PositiveFloat | None = None
    groups: dict[str, GroupPrior] = {}

    @model_validator(mode="after")
    def _beta_is_for_the_share(self) -> "Priors":
        for name, prior in self:
            if isinstance(prior, Distribution) and (prior.kind == "beta") != (name == _SHARE):
                raise ValueError(
                    f"{name} is {prior}. The prior of {_SHARE}, and no other, is a beta, such as "
                    "beta(0.5, 0.5)."
                )
        return self
