"""The leading model on rows that it never saw, beside the null model and a plain GLM."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.analysis.excess import Excess
from shoal.analysis.glm import fit_glm
from shoal.analysis.observations import parts_of, priced_observations
from shoal.analysis.scores import Measure, by_decile, gini, lorenz, measure_for
from shoal.analysis.tariff import tariff_of
from shoal.analysis.variables import Variable, sums_by_class, variables_of
from shoal.arrays import Array
from shoal.checks.check import MATERIAL, SIGNIFICANCE, grade
from shoal.checks.finding import Finding
from shoal.checks.measures import chance
from shoal.data.dataset import Dataset
from shoal.errors import ShoalError
from shoal.models.fit import Fit
from shoal.models.observations import Observations
from shoal.scoring.axes import RiskRows
from shoal.scoring.tariff import Tariff
from shoal.spec import Kind, Spec

NAMES = {
    "model": "this model",
    "glm": "a plain GLM",
    "null": "the null model",
    "tariff": "the current tariff",
}
FEWEST_ROWS = 10
"""With fewer held-out rows that are not zero, no difference in deviance is called clear."""
_POINTS = np.linspace(0, 1, 101)
"""The shares of volume at which Lorenz curves are stored."""


@dataclass(frozen=True)
class HoldoutScores:
    """One quantity's predictors on the held-out rows."""

    kind: Kind
    measure: Measure
    table: pd.DataFrame
    """By the keys of `NAMES`: the mean `deviance` per row, and `gini`; `gain`, by which the
    model's deviance is lower, with its standard `error`; and `p_better` and `p_worse`, which
    allow for the number of comparisons."""


@dataclass(frozen=True)
class Detail:
    """The held-out rows in bands. Each table has n, volume, and the totals `actual` and `expected`;
    `margin` is the half-width of a 95% interval for their difference."""

    rows: int
    unseen: int
    """The rows with a level that the fitted rows lack."""
    lorenz: pd.DataFrame
    """`volume`, and each predictor's share of the actual total. Empty for signed values."""
    lift: pd.DataFrame
    by_variable: pd.DataFrame
    double_lift: pd.DataFrame
    """In order of the model's prediction over the `tariff`'s. Empty without one."""


@dataclass(frozen=True)
class Holdout:
    """What the held-out rows show."""

    scores: tuple[HoldoutScores, ...]
    """Of the estimate; then, where it is their product, of frequency and of severity."""
    finding: Finding
    detail: Detail | None
    """None under `suppress`."""


def held_observations(spec: Spec, held: Dataset) -> Observations:
    """The held-out rows, having refused those on which no model could be scored."""
    numbers = held.numbers
    claimed = numbers[numbers["count"] > 0] if spec.value and "count" in numbers else numbers[:0]
    if len(claimed) and claimed["value"].isna().all():
        raise ShoalError(
            "No held-out claim has an amount, so there is nothing to score against. Hold out "
            "other rows, or remove --value to score frequency alone."
        )
    observations = priced_observations(spec, held)
    for key, values in observations.covariates.items():
        if key.log and isinstance(values, np.ndarray) and (values <= 0).any():
            raise ShoalError(
                f"'{key.column}' has `log`, so it must be above 0, which "
                f"{observations.cite(values <= 0)} not. Correct it, or remove `log`."
            )
    return observations


def score_holdout(
    spec: Spec,
    fitted: Observations,
    held: Observations,
    tariff: Tariff,
    fits: Sequence[Fit],
    excess: Excess | None,
) -> Holdout:
    """`fitted` is before any cap, and so are the amounts that are scored."""
    variables = variables_of(RiskRows.of(fitted))
    measure, predicted = _predictions(fitted, held, tariff, variables)
    scores = [_scores(fitted, held, measure, predicted)]
    if len(fits) > 1:
        for own, rows, fit in zip(parts_of(fitted), parts_of(held), fits, strict=True):
            if len(rows):
                part = tariff_of(own, [fit], excess if own.kind == "severity" else None)
                found = _predictions(own, rows, part, variables_of(RiskRows.of(own)))
                scores.append(_scores(own, rows, *found))
    comparisons, p = sum(len(each.table) - 1 for each in scores), ["p_better", "p_worse"]
    for each in scores:
        each.table[p] = (each.table[p] * comparisons).clip(upper=1)
    detail = _detail(fitted, held, measure, predicted, variables)
    return Holdout(tuple(scores), _finding(spec, scores, held), detail)


def _predictions(
    fitted: Observations, held: Observations, tariff: Tariff, variables: list[Variable]
) -> tuple[Measure, dict[str, Array]]:
    """The measure, and each predictor's figure for each held-out row."""
    model, overall = tariff.estimate(held), fitted.moments.overall
    measure = measure_for(fitted.kind, np.append(fitted.y, held.y), np.append(model, overall))
    known, new = ([v.codes(rows) for v in variables] for rows in map(RiskRows.of, (fitted, held)))
    # The GLM starts from the user's tariff, as the model does. These weights make it an offset.
    own, offset = (1.0 if rows.tariff is None else rows.tariff for rows in (fitted, held))
    glm = fit_glm(known, fitted.y / own, fitted.weight * own ** (2 - measure.power), measure)
    predicted = {
        "model": model,
        "glm": glm.predict(new) * offset,
        "null": np.full(len(held), overall),
    }
    if held.tariff is not None:
        predicted["tariff"] = held.tariff * fitted.against_tariff().moments.overall
    return measure, predicted


def _ranked(held: Observations) -> bool:
    """Whether a Lorenz curve can be drawn. It needs a positive total, and values that are not
    negative unless they are claim amounts, where a negative one is a refund."""
    totals = held.y * held.weight
    amounts = held.kind in ("severity", "pure-premium") or totals.min() >= 0
    return bool(totals.sum() > 0 and amounts and held.kind != "known-se")


def _widening(fitted: Observations, held: Observations) -> float:
    """The factor 1 + n(held out) / n(fitted) on the variance of a held-out mean. It allows for the
    sampling error of the fitted rows as well."""
    return 1 + len(held) / len(fitted)


def _testable(held: Observations) -> bool:
    return bool(np.count_nonzero(held.y) >= FEWEST_ROWS)


def _scores(
    fitted: Observations, held: Observations, measure: Measure, predicted: dict[str, Array]
) -> HoldoutScores:
    """Each predictor against the model, by a paired t test."""
    each = pd.DataFrame(
        {k: held.weight * measure.deviance(held.y, p) for k, p in predicted.items()}
    )
    gains = each.sub(each["model"], axis=0)
    table = pd.DataFrame({"deviance": each.mean(), "gini": np.nan, "gain": gains.mean()})
    table["error"] = gains.sem().drop("model") * np.sqrt(_widening(fitted, held))
    testable = (table["error"] > 0) & _testable(held)
    t = (table["gain"] / table["error"]).where(testable)
    table["p_better"], table["p_worse"] = (stats.t.sf(x, len(held) - 1) for x in (t, -t))
    if _ranked(held):
        curves = (lorenz(p, held.y * held.weight, held.weight) for p in predicted.values())
        table["gini"] = [gini(*curve) for curve in curves]
    return HoldoutScores(held.kind, measure, table)


def _detail(
    fitted: Observations,
    held: Observations,
    measure: Measure,
    predicted: dict[str, Array],
    variables: list[Variable],
) -> Detail:
    model, weight, rows = predicted["model"], held.weight, RiskRows.of(held)
    variance = measure.variance(model).clip(min=1e-300)
    dispersion = np.mean(weight * (held.y - model) ** 2 / variance)
    dispersion = max(dispersion, 1.0) if held.counted else dispersion
    sums = {"actual": held.y * weight, "expected": model * weight}
    sums["margin"] = dispersion * variance * weight * _widening(fitted, held)

    def with_margin(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(margin=1.96 * np.sqrt(table["margin"]))

    curves, double_lift = {}, pd.DataFrame()
    if _ranked(held):
        curves = {"volume": _POINTS} | {
            name: np.interp(_POINTS, *lorenz(values, sums["actual"], weight))
            for name, values in predicted.items()
            if name != "null"
        }
    if (tariff := predicted.get("tariff")) is not None:
        both = sums | {"tariff": tariff * weight}
        double_lift = with_margin(by_decile(model / tariff, weight, both))
    unseen = np.any([v.codes(rows) == len(v.labels) for v in variables], axis=0)
    return Detail(
        len(held),
        int(unseen.sum()),
        pd.DataFrame(curves),
        with_margin(by_decile(model, weight, sums)),
        with_margin(sums_by_class(variables, rows, {"volume": weight} | sums)),
        double_lift,
    )


def _finding(spec: Spec, scores: Sequence[HoldoutScores], held: Observations) -> Finding:
    """Review where another predictor is clearly better; fail where the null is, and materially."""
    limits = {t.name: t.value(spec) for t in (SIGNIFICANCE, MATERIAL)}
    tables = {place: each.table.drop("model") for place, each in enumerate(scores)}
    rivals = pd.concat(tables, names=["place", "name"]).reset_index()
    rivals["excess"] = -rivals["gain"] / rivals["deviance"]
    better = rivals[rivals["p_worse"] < limits[SIGNIFICANCE.name]].sort_values("excess")
    material = better["excess"] > limits[MATERIAL.name]
    failing = better[material & (better["name"] == "null") & (better["place"] == 0)]
    rows = words.count(len(held), "held-out row")
    others = " nor ".join(NAMES[name] for name in tables[0].index)
    worst = rivals.loc[rivals["place"] == 0, "excess"].max()
    found = Finding(
        "holdout",
        "Hold-out test",
        "pass",
        f"On {rows}, neither {others} predicts clearly better.",
        blind_spot="With few rows or heavy tails, only a large difference is clear.",
        measurement=float(worst) if np.isfinite(worst) else None,
        thresholds=limits,
    )
    if not _testable(held):
        return replace(
            found,
            status="review",
            message=f"The held-out rows have fewer than {FEWEST_ROWS} values other than zero, so "
            "the scores cannot tell one model from another.",
            remedy="Hold out more rows.",
            summary="Too few rows are held out to test the model.",
        )
    if better.empty:
        return found
    rival = (failing if len(failing) else better).iloc[-1]
    own, name = scores[rival["place"]], NAMES[rival["name"]]
    of = f" for {own.kind}" * bool(rival["place"])
    return replace(
        found,
        status=grade(True, len(failing)),
        message=f"On {rows}, the model’s {own.measure.title}{of} is "
        f"{words.percent(rival['excess'])} higher than that of {name} "
        f"({chance(rival['p_worse'])}).",
        remedy="Compare actual with expected by variable. If the held-out rows are a later period "
        "or other business, the effects do not carry over to them; if not, change the model’s "
        "family, shapes or priors.",
        measurement=float(rival["excess"]),
        summary=f"The model predicts the held-out rows worse than {name} does.",
    )
