"""Every family, by name. A new one is a file in this folder and a line here."""

from importlib import import_module

from shoal.models.model import Family

_MODULES = (
    "means",
    "normal",
    "lognormal",
    "gamma",
    "pareto",
    "weibull",
    "poisson",
    "binomial",
    "negative_binomial",
    "beta_binomial",
    "student_t",
    "mixture",
    "conjugate",
)
FAMILIES: dict[str, Family] = {
    name.replace("_", "-"): import_module(f"{__name__}.{name}").FAMILY for name in _MODULES
}
