"""What a check reports."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

type Status = Literal["pass", "review", "fail"]
SEVERITY: dict[Status, int] = {"pass": 0, "review": 1, "fail": 2}


@dataclass(frozen=True)
class Finding:
    """One check's outcome for one model. Its sentences are plain text, never markup."""

    id: str
    title: str
    status: Status
    message: str
    """A sentence that holds the measurement."""
    remedy: str = ""
    blind_spot: str = ""
    """What this check cannot tell."""
    measurement: float | None = None
    thresholds: dict[str, float] = field(default_factory=dict)
    groups: tuple[str, ...] = ()
    """The groups at fault, worst first."""
    evidence: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The numbers behind the check's figures and tables."""
    place: str = ""
    """Where the fault lies, such as `Zone 3 with Class B`."""
    figures: dict[str, float] = field(default_factory=dict)
    """The numbers that the message quotes, by name."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The remedy as keys of the spec, where a setting is the remedy."""
    summary: str = ""
    """What is wrong, with no figure, label or row, so that it can stand under `suppress`."""


@dataclass(frozen=True)
class Untested:
    """Why a check could say nothing of a model. It is never counted as a pass."""

    reason: str
    code: str = ""
    """For a model fitted elsewhere, what would store the part that is missing."""
    id: str = ""
    title: str = ""


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Failures, then doubts, then passes, each in the order given."""
    return tuple(sorted(findings, key=lambda finding: -SEVERITY[finding.status]))
