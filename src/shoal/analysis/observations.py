"""From clean rows to what is modelled: a rate and a volume per row."""

from dataclasses import replace

import numpy as np
import pandas as pd

from shoal.analysis.remainder import with_remainder
from shoal.analysis.unpriced import at_average_cost, grossed_up, priced
from shoal.arrays import Array
from shoal.data.bounds import bounds_of
from shoal.data.dataset import Dataset
from shoal.errors import ShoalError
from shoal.models.bounds import Bounds
from shoal.models.moments import combined, examples
from shoal.models.observations import Observations
from shoal.spec import Spec

_TARIFF_RANGE = 5
"""If the actual total differs from that of `expected` by more than this factor, the column is taken
to be in the wrong units."""


def headline_observations(spec: Spec, dataset: Dataset) -> Observations:
    """The quantity that the columns name."""
    observations = priced_observations(spec, dataset)
    if observations.tariff is not None:
        _check_tariff(observations, spec)
    return with_remainder(observations, spec)


def priced_observations(spec: Spec, dataset: Dataset) -> Observations:
    """The rows as a rate and a volume, with a stand-in for each missing amount."""
    column = {str(role): values.to_numpy() for role, values in dataset.numbers.items()}
    name = "value" if "value" in column else "count"
    volume = next(
        (column[r] for r in ("exposure", "trials", "count") if r in column and r != name), None
    )
    per_unit = 1.0 if volume is None else volume
    if "variance" in column:
        volume = 1 / column["variance"]
    elif volume is None:
        volume = column["se"] ** -2 if "se" in column else column.get("weight")
    group, levels = _groups(dataset.factors)
    unpriced = np.isnan(column[name])
    if dataset.amounts is not None:
        settled = dataset.amounts.index.value_counts().reindex(dataset.numbers.index, fill_value=0)
        unpriced = settled.to_numpy() < column["count"]
    observations = Observations(
        spec.kind,
        column[name] / per_unit,
        np.ones(len(group)) if volume is None else volume,
        group,
        levels,
        dataset.numbers.index.to_numpy(),
        spec.nested,
        column.get("time"),
        column["expected"] / per_unit if "expected" in column else None,
        column.get("count"),
        {
            covariate: values.array if values.dtype == "category" else values.to_numpy()
            for covariate, (_, values) in zip(
                spec.covariates, dataset.covariates.items(), strict=True
            )
        },
        unpriced=unpriced if unpriced.any() else None,
        amounts=dataset.amounts,
        identifiers=dataset.identifiers,
    )
    if spec.bounded:
        limit, deductible = bounds_of(spec, column)
        observations = replace(observations, bounds=Bounds.of(observations.y, deductible, limit))
    return at_average_cost(observations)


def _groups(factors: pd.DataFrame) -> tuple[Array, pd.DataFrame]:
    """Number the combinations of levels that occur, in the levels' order."""
    group = combined(np.zeros(1, int), *(own.cat.codes.to_numpy() for _, own in factors.items()))
    return group, factors.iloc[examples(group)].reset_index(drop=True)


def _check_tariff(observations: Observations, spec: Spec) -> None:
    assert observations.tariff is not None
    if (bad := observations.tariff <= 0).any():
        raise ShoalError(f"'{spec.expected}' must be above 0, which {observations.cite(bad)} not.")
    actual = observations.against_tariff().moments.overall
    if not 1 / _TARIFF_RANGE <= actual <= _TARIFF_RANGE:
        raise ShoalError(
            f"'{spec.value or spec.count}' totals {actual:,.3g} times '{spec.expected}'. Give "
            f"--expected a column that predicts '{spec.value or spec.count}' in the same units, "
            "row by row; a rate must first be multiplied by the exposure."
        )


def capped(observations: Observations, cap: float | None) -> Observations:
    """Each claim limited to `cap`, provided that this leaves something to model."""
    if cap is None:
        return observations
    below = limited(observations, cap)
    row, amounts = below.single_claims()
    differing = amounts[(priced(observations)[1][row] > 0) & (amounts != 0)]
    if below.y @ below.weight <= 0 or np.ptp(differing) <= 1e-12 * np.abs(differing).max():
        raise ShoalError(f"A cap of {cap:g} leaves the claims nothing to differ by. Raise it.")
    return below


def limited(observations: Observations, cap: float) -> Observations:
    """Each claim limited to `cap`."""
    if observations.counted or observations.kind == "known-se":
        raise ShoalError("--cap limits claim amounts, and these rows hold none. Remove it.")
    if observations.claims is None and (
        observations.weighted or observations.kind == "pure-premium"
    ):
        raise ShoalError(
            "--cap limits single claims, but these values are totals or averages of an unknown "
            "number of claims. Use a file with one claim per row, or remove --cap."
        )
    settled = priced(observations)[1]
    if observations.amounts is None and (several := settled > 1).any():
        raise ShoalError(
            f"--cap limits single claims, but {observations.cite(several)} the total of several. "
            "Give the claims themselves with --claims and --key, use a file with at most one claim "
            "per row, or remove --cap."
        )
    row, amounts = observations.single_claims()
    amounts = amounts.clip(max=cap)
    each = None if observations.amounts is None else observations.amounts.clip(upper=cap)
    totals = np.bincount(row, amounts, len(observations))
    return at_average_cost(replace(observations, y=totals / observations.weight, amounts=each))


def parts_of(observations: Observations) -> list[Observations]:
    """Frequency and severity where a pure premium has counts; otherwise the rows as they are.

    Frequency has every claim and all the exposure; severity has the claims with an amount.
    A tariff predicts amounts and not counts, so a premium is modelled whole against it.
    """
    if (
        observations.kind != "pure-premium"
        or observations.claims is None
        or observations.tariff is not None
    ):
        return [grossed_up(observations)]
    frequency = replace(
        observations, kind="frequency", y=observations.claims / observations.weight, unpriced=None
    )
    paid, settled = priced(observations)
    claimed, count = replace(observations, unpriced=None).take(settled > 0), settled[settled > 0]
    y = paid[settled > 0] / count
    severity = replace(claimed, kind="severity", y=y, weight=count, claims=count)
    return [frequency, severity]
