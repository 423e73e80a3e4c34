"""Every check, in running order. A new one is a file in this folder and a line here."""

from importlib import import_module

from shoal.checks.check import Check, Threshold
from shoal.errors import ShoalError, suggest
from shoal.spec import Spec

# Findings of one status are shown in this order, so a cause comes before its symptoms.
_MODULES = (
    "convergence",
    "approximation",
    "data.codes",
    "data.duplicates",
    "data.piles",
    "priors",
    "independence",
    "nesting",
    "weights",
    "influence",
    "scan",
    "fit",
    "tail_fit",
    "tail_family",
    "balance",
    "population",
    "holdout",
    "pareto",
    "drift",
    "backtest",
    "challengers",
    "sensitivity",
    "reliance",
    "calibration",
)
CHECKS: tuple[Check, ...] = tuple(import_module(f"shoal.checks.{name}").CHECK for name in _MODULES)
THRESHOLDS: dict[str, Threshold] = {t.name: t for check in CHECKS for t in check.thresholds}


def check_thresholds(spec: Spec) -> None:
    """Refuse a threshold that no check has, or a value that it cannot take."""
    for name, value in spec.thresholds.items():
        if name not in THRESHOLDS:
            raise ShoalError(f"thresholds.{name} is not a threshold. {suggest(name, THRESHOLDS)}")
        limit = THRESHOLDS[name]
        if not 0 < value < limit.upper:
            below = f" and below {limit.upper:g}" if limit.upper < float("inf") else ""
            raise ShoalError(
                f"thresholds.{name} is {value:g}. Give a number above 0{below}; the default is "
                f"{limit.default:g}."
            )
