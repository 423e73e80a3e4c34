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
from shoal.models.sample import Sample
from shoal.spec import Spec

_TARIFF_RANGE = 5


def headline_sample(spec: Spec, dataset: Dataset) -> Sample:
    """The quantity that the columns name."""
    sample = priced_sample(spec, dataset)
    if sample.tariff is not None:
        _check_tariff(sample, spec)
    return with_remainder(sample, spec)


def priced_sample(spec: Spec, dataset: Dataset) -> Sample:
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
    sample = Sample(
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
    )
    if spec.bounded:
        limit, deductible = bounds_of(spec, column)
        sample = replace(sample, bounds=Bounds.of(sample.y, deductible, limit))
    return at_average_cost(sample)


def _groups(factors: pd.DataFrame) -> tuple[Array, pd.DataFrame]:
    """Number the combinations of levels that occur, in the levels' order."""
    grouped = factors.groupby(list(factors.columns), observed=True)
    return grouped.ngroup().to_numpy(), grouped.size().index.to_frame(index=False)


def _check_tariff(sample: Sample, spec: Spec) -> None:
    assert sample.tariff is not None
    if (bad := sample.tariff <= 0).any():
        raise ShoalError(f"'{spec.expected}' must be above 0, which {sample.cite(bad)} not.")
    actual = sample.against_tariff().moments.overall
    if not 1 / _TARIFF_RANGE <= actual <= _TARIFF_RANGE:
        raise ShoalError(
            f"'{spec.value or spec.count}' totals {actual:,.3g} times '{spec.expected}'. Give "
            f"--expected a column that predicts '{spec.value or spec.count}' in the same units, "
            "row by row; a rate must first be multiplied by the exposure."
        )


def capped(sample: Sample, cap: float | None) -> Sample:
    """Each claim limited to `cap`, provided that this leaves something to model."""
    if cap is None:
        return sample
    below = limited(sample, cap)
    row, amounts = below.single_claims()
    differing = amounts[(priced(sample)[1][row] > 0) & (amounts != 0)]
    if below.y @ below.weight <= 0 or np.ptp(differing) <= 1e-12 * np.abs(differing).max():
        raise ShoalError(f"A cap of {cap:g} leaves the claims nothing to differ by. Raise it.")
    return below


def limited(sample: Sample, cap: float) -> Sample:
    """Each claim limited to `cap`."""
    if sample.counted or sample.kind == "known-se":
        raise ShoalError("--cap limits claim amounts, and these rows hold none. Remove it.")
    if sample.claims is None and (sample.weighted or sample.kind == "pure-premium"):
        raise ShoalError(
            "--cap limits single claims, but these values are totals or averages of an unknown "
            "number of claims. Use a file with one claim per row, or remove --cap."
        )
    settled = priced(sample)[1]
    if sample.amounts is None and (several := settled > 1).any():
        raise ShoalError(
            f"--cap limits single claims, but {sample.cite(several)} the total of several. Give "
            "the claims themselves with --claims and --key, use a file with at most one claim per "
            "row, or remove --cap."
        )
    row, amounts = sample.single_claims()
    amounts = amounts.clip(max=cap)
    each = None if sample.amounts is None else sample.amounts.clip(upper=cap)
    totals = np.bincount(row, amounts, len(sample))
    return at_average_cost(replace(sample, y=totals / sample.weight, amounts=each))


def parts_of(sample: Sample) -> list[Sample]:
    """Frequency and severity where a pure premium has counts; otherwise the sample itself.

    Frequency has every claim and all the exposure; severity has the claims with an amount.
    A tariff predicts amounts and not counts, so a premium is modelled whole against it.
    """
    if sample.kind != "pure-premium" or sample.claims is None or sample.tariff is not None:
        return [grossed_up(sample)]
    frequency = replace(sample, kind="frequency", y=sample.claims / sample.weight, unpriced=None)
    paid, settled = priced(sample)
    claimed, count = replace(sample, unpriced=None).take(settled > 0), settled[settled > 0]
    y = paid[settled > 0] / count
    severity = replace(claimed, kind="severity", y=y, weight=count, claims=count)
    return [frequency, severity]
