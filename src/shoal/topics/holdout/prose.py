"""What the held-out rows show."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from shoal import words
from shoal.analysis.holdout import NAMES, Detail, HoldoutScores
from shoal.analysis.holdout import Holdout as HoldoutRecord
from shoal.checks.check import SIGNIFICANCE
from shoal.content import Context, Topic, code, public_value
from shoal.topics.common.headline import highest
from shoal.topics.common.phrases import volume_noun


def detail(c: Context) -> Detail | None:
    """The held-out rows in bands, if there are any and they may be shown."""
    return c.analysis.holdout.detail if c.analysis.holdout else None


def deviance_format(scores: HoldoutScores) -> Callable[[float], str]:
    """A format with five digits, since good and poor models often differ only in the third."""
    places = words.decimals(scores.table["deviance"].min(), 5)
    return lambda value: words.number(value, places=places)


def standing(c: Context, row: pd.Series) -> str:
    """The model against one other predictor: *clearly better*, *clearly worse* or neither."""
    level = SIGNIFICANCE.value(c.spec)
    if row["p_better"] < level:
        return "clearly better"
    return "clearly worse" if row["p_worse"] < level else "not clearly different"


def _against(scores: HoldoutScores) -> str:
    """The model's deviance against the other predictors', as a clause."""
    write, deviance = deviance_format(scores), scores.table["deviance"]
    others = words.listing(f"{write(deviance[k])} for {NAMES[k]}" for k in deviance.index[1:])
    return f"the mean {scores.measure.title} is {write(deviance['model'])}, against {others}"


def result(c: Context) -> str:
    """The estimate's scores, as a sentence with no capital or full stop."""
    assert c.analysis.holdout
    scores, found = c.analysis.holdout.scores[0], detail(c)
    rows = c.rows(found.rows) if found else f"the {c.nouns.rows}"
    gini = scores.table["gini"]["model"]
    ranked = f"the Gini index is {words.number(gini, places=3)} and " * bool(np.isfinite(gini))
    return f"on {rows} held out of the fit, {ranked}{_against(scores)}"


def results_by_part(c: Context) -> list[str]:
    """The same for frequency and for severity, where the estimate is their product."""
    assert c.analysis.holdout
    return [f"{scores.kind}, {_against(scores)}" for scores in c.analysis.holdout.scores[1:]]


def _outside(table: pd.DataFrame) -> pd.Series:
    """Whether each actual figure is further from the expected one than chance allows."""
    return (table["actual"] - table["expected"]).abs() > table["margin"]


class Holdout(Topic[HoldoutRecord]):
    """The test on rows that were kept out of the fit."""

    rates = True

    def applies(self) -> HoldoutRecord | None:
        return self.c.analysis.holdout

    @property
    def _detail(self) -> Detail:
        assert self.record.detail
        return self.record.detail

    @public_value
    def result(self) -> str:
        """The deviances and the Gini index, in a sentence."""
        return result(self.c)

    @public_value
    def rule(self) -> str:
        """Which rows were held out: *a random 20% of the rows, drawn with seed 1*."""
        spec, rows = self.c.spec, self.c.nouns.rows
        if share := spec.holdout_share:
            size = f"{words.exact(100 * share)}%"
            return f"a random {size} of the {rows}, drawn with seed {spec.seed}"
        return f"the {rows} where {code(str(spec.holdout))}"

    @public_value
    def measure(self) -> str:
        """The measure of error: *Poisson deviance*."""
        return self.record.scores[0].measure.title

    @public_value
    def standing(self) -> str:
        """The model against the other predictors: *clearly better than the null model, and not
        clearly different from a plain GLM*."""
        alike: dict[str, list[str]] = {}
        for name, row in self.record.scores[0].table.drop("model").iterrows():
            alike.setdefault(standing(self.c, row), []).append(NAMES[str(name)])
        return ", and ".join(
            f"{how} from {words.listing(names, joiner='or')}"
            if how.startswith("not")
            else f"{how} than {words.listing(names)}"
            for how, names in sorted(alike.items())
        )

    def unseen(self) -> str | None:
        """The held-out rows with a level that the fitted rows lack: *12 rows*."""
        return self.c.rows(n) if (n := self._detail.unseen) else None

    def volume(self) -> str:
        """What the bands are tenths of: *exposure*."""
        return volume_noun(self.c)

    def actual_to_expected(self) -> str | None:
        """*103% of the expected one, which chance could explain*."""
        lift = self._detail.lift
        actual, expected = lift["actual"].sum(), lift["expected"].sum()
        if actual < 0 or (lift["expected"] <= 0).any():
            return None
        far = abs(actual - expected) > np.hypot.reduce(lift["margin"])
        chance = "a wider gap than chance would usually leave" if far else "a gap within chance"
        return f"{words.percent(actual / expected, 1)} of the expected one, {chance}"

    def riskiest_fifth(self) -> str | None:
        """The share of the actual total in the fifth of the volume that the model puts highest."""
        curves = self._detail.lorenz
        if curves.empty:
            return None
        return words.percent(1 - np.interp(0.8, curves["volume"], curves["model"]))

    def lift(self) -> str | None:
        """The actual figures at the two ends of the lift chart: *0.031 in the lowest band to 0.21
        in the highest, where the model expects…*."""
        lift = self._detail.lift
        if len(lift) < 2:
            return None
        ends = lift.iloc[[0, -1]]
        actual, expected = (
            list(map(self.c.amount, ends[name] / ends["volume"])) for name in ("actual", "expected")
        )
        return (
            f"{actual[0]} in the lowest band to {actual[1]} in the highest, where the model "
            f"expects {expected[0]} and {expected[1]}"
        )

    def classes_outside(self) -> str | None:
        """The classes whose actual figure is beyond chance: *3 of the 60*."""
        table = self._detail.by_variable
        return words.out_of(int(_outside(table).sum()), len(table)) if len(table) > 1 else None

    def widest_gap(self) -> str | None:
        """The furthest of those for its size: *Zone C, at 0.12 against an expected 0.09*."""
        table = self._detail.by_variable
        if not _outside(table).any():
            return None
        row = highest(table, (table["actual"] - table["expected"]).abs() / table["margin"])
        actual, expected = (self.c.amount(row[k] / row["volume"]) for k in ("actual", "expected"))
        name = words.named(row["variable"], row["level"], always=True)
        return f"{name}, at {actual} against an expected {expected}"

    def double_lift(self) -> str | None:
        """The bands in which the model is nearer than the tariff: *8 of the 10*."""
        table = self._detail.double_lift
        if len(table) < 2:
            return None
        model, tariff = ((table[k] - table["actual"]).abs() for k in ("expected", "tariff"))
        return words.out_of(int((model < tariff).sum()), len(table))
