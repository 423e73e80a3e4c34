"""The validated settings."""

from shoal.spec.model import Covariate, Interactions, ModelSettings, Sampler
from shoal.spec.priors import Distribution, GroupPrior, Priors
from shoal.spec.settings import Kind, Spec

__all__ = [
    "Covariate",
    "Distribution",
    "GroupPrior",
    "Interactions",
    "Kind",
    "ModelSettings",
    "Priors",
    "Sampler",
    "Spec",
]
