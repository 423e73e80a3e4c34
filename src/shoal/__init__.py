"""Validated reports of Bayesian hierarchical models. Start with `shoal.analyse`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shoal.api import Result, Results, analyse, audit, monitor, verify
    from shoal.errors import ShoalError
    from shoal.scorer import Scorer, load
    from shoal.spec import Spec

# Each name is imported when it is first used, so that `shoal --help` answers at once.
_HOMES = {
    "analyse": "api",
    "audit": "api",
    "monitor": "api",
    "verify": "api",
    "Result": "api",
    "Results": "api",
    "load": "scorer",
    "Scorer": "scorer",
    "Spec": "spec",
    "ShoalError": "errors",
}
__all__ = [
    "Result",
    "Results",
    "Scorer",
    "ShoalError",
    "Spec",
    "analyse",
    "audit",
    "load",
    "monitor",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("shoal")
    if name not in _HOMES:
        raise AttributeError(f"module 'shoal' has no attribute '{name}'")
    return getattr(import_module(f"shoal.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
