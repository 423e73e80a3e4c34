"""An audit as an analysis: one part, with checks and no estimates of Shoal's own."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from shoal.analysis.observations import headline_observations
from shoal.analysis.records import Analysis, Part, without_estimates
from shoal.arrays import Array
from shoal.auditing.examination import NAME, examine
from shoal.auditing.rows import labelled, unlabelled
from shoal.auditing.tree import Tree, open_tree
from shoal.checks.protocol import LackingError
from shoal.checks.table import check_thresholds
from shoal.errors import ShoalError
from shoal.models.choice import Choice
from shoal.spec import ModelSettings, Spec


def run_audit(spec: Spec, progress: Callable[[str], None]) -> Analysis:
    """Read the fit and any data, and check the one against the other."""
    assert spec.audit
    check_thresholds(spec)
    progress(f"Reading {spec.audit.name}")
    with open_tree(spec.audit) as data:
        tree = Tree(data, spec.audit.name, spec.observed)
        dataset, witness, y = unlabelled(tree.source, tree.size), None, np.zeros(tree.size)
        with suppress(LackingError):
            y = tree.observed()
            dataset, witness = labelled(spec, y) if spec.data else (dataset, None)
        role = "count" if _counted(tree, y) else "value"
        numbers = dataset.numbers.assign(**{role: y})
        if spec.trials and "exposure" in numbers:
            numbers = numbers.rename(columns={"exposure": "trials"})
            if role != "count" or (y > numbers["trials"]).any():
                raise ShoalError(
                    f"{tree.outcome} is not a count out of {spec.trials}. Drop --trials."
                )
        named = spec.model_copy(update={role: tree.outcome or "the value"})
        observations = headline_observations(named, replace(dataset, numbers=numbers))
        progress("Checking the fit")
        validation, audit = examine(tree, observations, named, witness)
    part = Part(observations, Choice(ModelSettings(), False, ""), None, validation)
    return Analysis(
        spec,
        dataset.account,
        observations,
        (part,),
        {NAME: without_estimates()},
        NAME,
        NAME,
        audit=audit,
    )


def _counted(tree: Tree, y: Array) -> bool:
    """Whether the model is of counts. Whole observations alone may be rounded measurements."""
    with suppress(LackingError):
        y = np.append(y, tree.pointwise("posterior_predictive")[:20])
        return bool(y.min() >= 0 and (y == y.round()).all())
    return False
