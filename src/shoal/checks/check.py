"""What a check is: a measurement, its thresholds, and what it cannot tell."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from shoal.checks.finding import Finding, Status, Untested
from shoal.checks.protocol import LackingError
from shoal.spec import Spec

if TYPE_CHECKING:
    from shoal.checks.context import CheckContext


@dataclass(frozen=True)
class Threshold:
    """A limit that `thresholds` in the spec can set by name. It lies above 0 and below `upper`."""

    name: str
    default: float
    meaning: str
    upper: float = float("inf")

    def value(self, spec: Spec) -> float:
        """The user's value, or else the default."""
        return spec.thresholds.get(self.name, self.default)


SIGNIFICANCE = Threshold(
    "significance",
    0.01,
    "The chance that a check flags a correct model, after allowing for the number of places tested",
    upper=1,
)
MATERIAL = Threshold(
    "material",
    0.1,
    "The change in an estimate that matters, as a share of the estimate or, where the model is "
    "additive and that is smaller, of the rows’ standard deviation",
)


@dataclass(frozen=True)
class Remedy:
    """What to do, and the same as keys of the spec where a setting does it."""

    text: str = ""
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """What a check's `measure` returns. `Finding` explains the fields. The remedy is shown only if
    the status is not a pass."""

    status: Status
    message: str
    measurement: float
    remedy: Remedy = Remedy()
    groups: tuple[str, ...] = ()
    evidence: dict[str, pd.DataFrame] = field(default_factory=dict)
    place: str = ""
    figures: dict[str, float] = field(default_factory=dict)
    summary: str = ""


@dataclass(frozen=True)
class Check:
    """`measure` returns None where the check has no bearing, as drift has none without times."""

    id: str
    title: str
    measure: Callable[["CheckContext"], Outcome | Untested | None]
    blind_spot: str
    thresholds: tuple[Threshold, ...] = ()
    scope: Literal["data", "every model", "shown models"] = "shown models"
    """What it runs on: the rows, whatever the model; every challenger too; or only the models that
    the report shows."""

    def run(self, context: "CheckContext") -> Finding | Untested | None:
        """Measure one model."""
        try:
            found = self.measure(context)
        except LackingError as lack:
            found = Untested(lack.reason, lack.code)
        if not isinstance(found, Outcome):
            return found and replace(found, id=self.id, title=self.title)
        if found.status == "pass":
            found = replace(found, remedy=Remedy(), groups=(), place="", summary="")
        return Finding(
            self.id,
            self.title,
            found.status,
            found.message,
            found.remedy.text,
            self.blind_spot,
            float(found.measurement) if math.isfinite(found.measurement) else None,
            {limit.name: context.limit(limit) for limit in self.thresholds},
            found.groups,
            found.evidence,
            found.place,
            {name: float(value) for name, value in found.figures.items()},
            found.remedy.settings,
            found.summary,
        )


def grade(review: object, fail: object = False) -> Status:
    """The status that two conditions imply."""
    return "fail" if fail else "review" if review else "pass"
