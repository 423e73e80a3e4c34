"""A model's figures, or those of a product of models, on the data's own scale."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from shoal.analysis.excess import Excess
from shoal.analysis.rating import rating_table
from shoal.analysis.records import Estimates
from shoal.analysis.tariff import tariff_of
from shoal.arrays import Array
from shoal.errors import ShoalError
from shoal.models.fit import Fit, interval, product
from shoal.models.observations import JOINER, Observations, find_label, match_label
from shoal.spec import Spec


def estimates(
    observations: Observations,
    fits: Sequence[Fit],
    spec: Spec,
    excess: Excess | None = None,
    rated: bool = True,
    rows: Array | None = None,
) -> Estimates:
    """The product of the fits' expected values and any loads, beside `observations`'s own averages.

    `rows` counts each group's rows in the file, where `observations` holds totals of them.
    """
    groups, one = observations.moments, len(fits) == 1
    loads, overall = ([excess.loads], [excess.overall]) if excess else ([], [])
    draws = product([fit.expected for fit in fits] + loads)
    estimate = np.prod([fit.estimate for fit in fits] + [x.mean(axis=0) for x in loads], axis=0)
    lower, upper = fits[0].interval if one and not excess else interval(draws)
    exists = all(fit.likelihood.statistic == "mean" for fit in fits)
    credibility = fits[0].credibility if one and not spec.ungrouped else None
    table = pd.DataFrame(
        {
            "group": observations.labels,
            "n": groups.n if rows is None else rows,
            "volume": groups.weight,
            "observed": np.where(groups.n > 0, groups.mean, np.nan),
            "estimate": estimate,
            "lower": lower,
            "upper": upper,
            # Without a posterior mean there is no SD, so give that of a normal with this interval.
            "sd": draws.std(axis=0) if exists else (upper - lower) / 3.92,
            "credibility": credibility.factor if credibility else np.nan,
            "statistic": "mean" if exists else "median",
        }
    )
    if observations.tariff is not None:
        table["tariff"] = fits[0].model.tariff
        table["change"] = table["estimate"] / table["tariff"] - 1
    for fit in () if one else fits:
        table[fit.observations.kind] = fit.estimate
    fitted = estimate
    if observations.bounds:
        # Totals are compared as they were recorded, under each row's own limit and deductible.
        draws = fits[0].as_recorded
        fitted = table["as_recorded"] = draws.mean(axis=0)
    low, high = interval(draws @ groups.weight)
    total = {"actual": groups.weight @ groups.mean, "fitted": groups.weight @ fitted}
    contrast = "ratio" if (lower > 0).all() and (groups.mean >= 0).all() else "difference"
    tariff = tariff_of(observations, fits, excess, spec.base) if rated else None
    every, own = observations.detailed, fitted
    if tariff and observations.combinations:
        own = np.bincount(every.group, every.weight * tariff.estimate(every)) / every.moments.weight
    return Estimates(
        table,
        observations.levels,
        _summary(product([fit.new_group for fit in fits] + overall)),
        {key: float(value) for key, value in (total | {"lower": low, "upper": high}).items()},
        rating_table(every, fits, own, spec.base, contrast, excess) if rated else pd.DataFrame(),
        contrast,  # type: ignore[arg-type]
        _predictions(
            observations, fits, entries(observations, spec) if rated else [], table, excess
        ),
        float(excess.overall.mean()) if excess else 1.0,
        tariff and tariff.thinned(),
    )


def entries(observations: Observations, spec: Spec) -> list[dict[str, str]]:
    """The entries of `predict`, keyed by the data's own factors and covariates."""
    factors = [str(name) for name in observations.levels]
    names = factors + [covariate.column for covariate in observations.covariates]
    found = []
    for entry in spec.predict:
        if isinstance(entry, str):
            if len(factors) > 1:
                example = ", ".join(f"{factor}: …" for factor in factors)
                raise ShoalError(f"With several factors, write each of `predict` as {{{example}}}.")
            entry = {factors[0]: entry}
        found.append({names[find_label(key, names, "predict")]: entry[key] for key in entry})
    return found


def _summary(draws: Array) -> dict[str, float]:
    lower, upper = interval(draws)
    return {"estimate": float(np.median(draws)), "lower": float(lower), "upper": float(upper)}


def _predictions(
    observations: Observations,
    fits: Sequence[Fit],
    wanted: Iterable[dict[str, str]],
    groups: pd.DataFrame,
    excess: Excess | None,
) -> pd.DataFrame:
    """A listed group that is in the data repeats its own figures."""
    rows = []
    for number, entry in enumerate(wanted):
        label = JOINER.join(entry.get(str(factor), "(new)") for factor in observations.levels)
        at = [f"{name} {value}" for name, value in entry.items() if name not in observations.levels]
        seen = match_label(label, observations.labels)
        if seen is not None and not at:
            figures = groups.loc[seen, ["estimate", "lower", "upper", "statistic"]].to_dict()
        else:
            draws = [
                fit.model.predict(fit.draws, np.random.default_rng([fit.seed, 2, number]), entry)
                for fit in fits
            ]
            if excess:
                draws.append(excess.at(seen, entry))
            figures = _summary(product(draws)) | {"statistic": "median"}
        place = {"seen": seen is not None, "outside": _outside(observations, entry)}
        rows.append({"group": ", ".join([label, *at])} | place | figures)
    columns = ["group", "seen", "estimate", "lower", "upper", "statistic", "outside"]
    return pd.DataFrame(rows, columns=columns)


def _outside(observations: Observations, entry: dict[str, str]) -> bool:
    """Whether the entry takes some numeric covariate beyond its range in the data."""
    return any(
        not values.min() <= float(entry[key.column]) <= values.max()
        for key, values in observations.covariates.items()
        if key.column in entry and isinstance(values, np.ndarray)
    )
