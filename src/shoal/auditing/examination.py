"""Run every check that a stored fit allows."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from shoal import words
from shoal.auditing.parameters import MOST
from shoal.auditing.records import Audit
from shoal.auditing.stored import Stored
from shoal.auditing.tree import PRIORS, SPECIFICATION, Tree, elements
from shoal.checks.context import CheckContext, CheckedModel
from shoal.checks.finding import Finding, Untested, worst_first
from shoal.checks.observed import CheckedRows
from shoal.checks.protocol import LackingError
from shoal.checks.table import CHECKS
from shoal.checks.validation import Validation
from shoal.models.observations import Observations
from shoal.spec import Spec

NAME = "audited"
_WITHOUT_VALUES = ("convergence", "pareto-k", "sensitivity")
"""The checks that need no observed values."""
_GROUPED = ("scan", "challengers")
"""Those that need each observation's group."""
_OTHERS = ("missing-code", "pile", "priors", "weights", "fit", "balance", "loo", "drift")
"""The others that an audit can run. Any not listed refits the model, or needs its structure."""


def examine(
    tree: Tree, observations: Observations, spec: Spec, witness: str | None
) -> tuple[Validation, Audit]:
    """Every check's outcome, and the facts for the audit's document.

    Unlike Shoal's own fits, one that did not converge still faces the other checks: it cannot be
    rerun here, and its owner will want every fault at once.
    """
    model = Stored(tree, observations)
    context = CheckContext(CheckedModel(model, CheckedRows(observations, spec), f"{NAME} model"))
    results = list(_results(tree, context))
    validation = Validation(
        {},
        {NAME: worst_first(found for found in results if isinstance(found, Finding))},
        NAME,
        NAME,
        titles={NAME: context.subject.title},
        untested={NAME: tuple(found for found in results if isinstance(found, Untested))},
        notes=tuple(_notes(tree, context)),
    )
    first, scaled = next(iter(tree.parameters.values())), tuple[str, ...]()
    with suppress(LackingError):
        scaled = tuple(model.priors)
    audit = Audit(
        tree.source,
        _software(tree),
        first.sizes["chain"],
        first.sizes["draw"],
        tree.outcome,
        model.parameters,
        str(tree.attributes.get(SPECIFICATION, "")),
        json.loads(tree.attributes.get(PRIORS, "{}")),
        scaled,
        witness,
        _quantiles(tree, context),
    )
    return validation, audit


def _results(tree: Tree, context: CheckContext) -> Iterator[Finding | Untested | None]:
    unknown = None
    try:
        tree.observed()
    except LackingError as lack:
        unknown = Untested(lack.reason, lack.code)
    ungrouped = Untested("It needs each observation’s group.", "--data FILE --group COLUMN")
    for check in (c for c in CHECKS if c.id in (*_WITHOUT_VALUES, *_GROUPED, *_OTHERS)):
        if unknown and check.id not in _WITHOUT_VALUES:
            optional = check.scope == "data" or check.id in ("weights", "drift")
            yield None if optional else replace(unknown, id=check.id, title=check.title)
        elif check.id in _GROUPED and not context.spec.group:
            yield replace(ungrouped, id=check.id, title=check.title)
        else:
            yield check.run(context)
    if context.model.chains.diverging is None:
        absent = tree.lacking("sample_stats", "The fit holds no record of divergent draws.")
        yield Untested(absent.reason, absent.code, "divergences", "Divergences")
    for other in (name for name in tree.outcomes if name != tree.outcome):
        reason = "An audit examines one observed variable."
        yield Untested(reason, f"--observed {other}", "observed", f"The fit to {other}")


def _notes(tree: Tree, context: CheckContext) -> Iterator[str]:
    if large := [name for name, values in tree.parameters.items() if elements(values) > MOST]:
        yield f"Of {words.listing(large)}, at most {MOST:,} evenly spaced elements were examined."
    first, used = next(iter(tree.parameters.values())), len(context.model.figures.draws)
    if used < (total := first.sizes["chain"] * first.sizes["draw"]):
        yield f"The checks other than convergence use {used:,} of the {total:,} draws."
    yield from context.data.notes() if tree.size else ()


def _software(tree: Tree) -> str:
    said = tree.attributes
    keys = (key for key in ("modeling_interface", "inference_library") if key in said)
    return words.listing(f"{said[key]} {said.get(f'{key}_version', '')}".strip() for key in keys)


def _quantiles(tree: Tree, context: CheckContext) -> pd.DataFrame:
    """Each quantile of the observations, and its range over the replicated data sets."""
    with suppress(LackingError):
        tree.observed()
        rows = context.data.rows
        n = min(len(rows), 100)
        share = (np.arange(n) + 0.5) / n
        replicates = context.model.posterior.thin(400).simulate(context.rng("quantiles"), rows)
        own, theirs = (
            np.quantile(y * rows.weight, share, axis=-1, method="inverted_cdf")
            for y in (rows.y, replicates)
        )
        lower, middle, upper = np.quantile(theirs, [0.025, 0.5, 0.975], axis=1)
        ends = {"lower": lower, "middle": middle, "upper": upper}
        return pd.DataFrame({"share": share, "observed": own, **ends})
    return pd.DataFrame()
