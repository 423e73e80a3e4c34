"""Small simulated samples, and short cuts to the checks."""

from dataclasses import replace

import numpy as np

from shoal.analysis.observations import headline_observations
from shoal.checks.context import CheckContext, CheckedModel
from shoal.checks.fitted import Fitted
from shoal.checks.observed import CheckedRows
from shoal.checks.table import CHECKS
from shoal.checks.validation import validate
from shoal.data.load import load
from shoal.models.choice import choose
from shoal.models.fit import fit_model
from shoal.models.observations import Observations
from shoal.spec import Spec


def normal_sample(groups=8, rows=15, seed=0):
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(groups), rows)
    return Observations.of("mean", rng.normal(rng.normal(100, 5, groups)[group], 8), group)


def count_sample(groups=8, rows=12, seed=0):
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(groups), rows)
    return Observations.of("frequency", rng.poisson(rng.gamma(10, 0.6, groups)[group]), group)


def fitted(observations, spec):
    return fit_model(
        observations, choose(observations, spec.model).settings, spec.sampler, spec.seed
    )


def case_of(observations, **settings):
    spec = Spec(**settings)
    return CheckContext(
        CheckedModel(Fitted(fitted(observations, spec)), CheckedRows(observations, spec))
    )


def case_from(rows, **settings):
    """The same from a data frame, which the settings describe."""
    spec = Spec(**settings)
    observations = headline_observations(spec, load(spec, rows))
    return case_of(replace(observations, interactions=spec.interactions), **settings)


def result(case, check):
    return next(known for known in CHECKS if known.id == check).run(case)


def validated(observations, **settings):
    spec = Spec(**settings)
    return validate(fitted(observations, spec), spec, lambda message: None)


def statuses(validation, model=None):
    return {f.id: f.status for f in validation.findings[model or validation.requested]}
