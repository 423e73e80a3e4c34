"""Whether later experience calls for a refit. Each check uses the full significance level."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from shoal import words
from shoal.analysis.monitoring.cuts import ESTIMATE
from shoal.checks.check import MATERIAL, SIGNIFICANCE, grade
from shoal.checks.finding import Finding
from shoal.checks.measures import chance, change, pair, two_sided
from shoal.checks.scan import SUMMED
from shoal.spec import Spec

STABLE = 0.1
"""The customary limit of the population stability index."""
_REFIT = "Refit the model on data that include these rows."


@dataclass(frozen=True)
class Judge:
    """Turns tables of tests into findings.

    Each table has `kind`, `variable`, `first`, `last`, the totals, `score` and `share`.
    """

    spec: Spec

    @property
    def limits(self) -> dict[str, float]:
        """The thresholds, by name."""
        return {t.name: t.value(self.spec) for t in (SIGNIFICANCE, MATERIAL)}

    def flagged(self, tests: pd.DataFrame, material: float) -> pd.DataFrame:
        """The tests, worst first. `p` has Bonferroni's correction, with an equal share of the
        significance level for each variable. `clear` means significant, and `off` means that the
        gap is also over `material` times the threshold of that name."""
        sizes = tests.groupby(["kind", "variable"])["score"]
        unadjusted = two_sided(tests["score"].to_numpy())
        p = (unadjusted * sizes.transform("size") * sizes.ngroups).clip(0, 1)
        clear = p < self.limits[SIGNIFICANCE.name]
        off = clear & (tests["share"] > material * self.limits[MATERIAL.name])
        table = tests.assign(p=p, clear=clear, off=off, size=tests["score"].abs())
        return table.sort_values(["off", "clear", "size"], ascending=False)

    def overall(self, tests: pd.DataFrame, segments_hold: bool) -> Finding:
        """The overall level. Half the usual gap is material here, since it affects every row."""
        table = self.flagged(tests, 0.5)
        top: Any = table.iloc[0] if table["clear"].any() else table.loc[0]
        status, gap = grade(top["clear"], top["off"]), words.capital(self._gap(top))
        message = f"{gap}, which is within chance ({chance(top['p'])})."
        remedy = "The gap is too small to call for a refit. Watch it in the next period."
        if top["clear"]:
            message = f"{gap}: {self._change(top)} ({chance(top['p'])})."
        if top["off"]:
            held = " No segment is off beyond that, so a new base rate may serve until then."
            remedy = f"Check that the rows are complete, and on the fitted basis. {_REFIT}"
            remedy += held * segments_hold
        blind = "Errors that cancel. Claims that are not yet reported or settled look like a fall."
        return self._finding("level", "Overall level", status, message, remedy, blind, top)

    def segments(self, tests: pd.DataFrame, levelled: bool) -> Finding:
        """`levelled` says that the expected figures were first moved to the overall level."""
        table = self.flagged(tests, 1)
        top, off = table.iloc[0], table[table["off"]]
        allowing = " after allowing for the overall level" * levelled
        if top["off"]:
            others = [name for name in off["variable"].unique() if name != top["variable"]]
            message = (
                f"In {_place(top)}, {self._gap(top)}{allowing}: {self._change(top)} "
                f"({chance(top['p'])}, allowing for {len(table):,} places)."
            )
            message += f" Misfit also shows by {words.listing(others)}." * bool(others)
        else:
            message = (
                f"Of {len(table):,} places, none is off both materially and beyond chance"
                f"{allowing}. The least likely: in {_place(top)}, {self._gap(top)} (adjusted "
                f"{chance(top['p'])})."
            )
        blind = "It looks along one variable at a time, and a thin segment can hide a large gap."
        status = grade(False, top["off"])
        return self._finding("segments", "Segments", status, message, _REFIT, blind, top)

    def periods(self, tests: pd.DataFrame, levelled: bool) -> Finding:
        """A period that stands apart may be a season or an accident, so it asks only for review."""
        top = self.flagged(tests, 1).iloc[0]
        allowing = " after allowing for the overall level" * levelled
        found = f"{_place(top)}, {self._gap(top)}{allowing}"
        message = f"No period stands apart. The least likely: in {found}"
        message = f"In {found}: {self._change(top)}" if top["off"] else message
        message += f" (adjusted {chance(top['p'])})."
        remedy = (
            "Find what happened then. If it is a trend, and not a season or an accident, refit."
        )
        blind = "It cannot tell a trend from a season, or from claims that are reported late."
        return self._finding("periods", "Periods", grade(top["off"]), message, remedy, blind, top)

    def mix(self, table: pd.DataFrame) -> Finding:
        """A shift does not make the model wrong, so it asks only for review."""
        p = (table["p"] * len(table)).clip(upper=1)
        shifted = (p < self.limits[SIGNIFICANCE.name]) & (table["index"] > STABLE)
        table = table.assign(p=p, shifted=shifted)
        top = table.sort_values(["shifted", "index"], ascending=False).iloc[0]
        index = f"{words.number(top['index'], places=3)}, {chance(top['p'])}"
        message = (
            "No variable’s mix has moved both materially and beyond chance. The largest stability "
            f"index is that of {top['variable']} ({index})."
        )
        if top["shifted"]:
            others = [name for name in table["variable"][shifted] if name != top["variable"]]
            message = (
                f"The mix by {top['variable']} has moved (stability index {index}): "
                f"{top['level']} went from {words.percent(top['before'])} to "
                f"{words.percent(top['now'])} of the volume."
            ) + f" So has that by {words.listing(others)}." * bool(others)
        remedy = (
            "Find why the mix changed. The figures for segments that were thin or absent in the "
            "fitted rows rest on little, so refit if those have grown."
        )
        blind = "With few rows, as where each is a total, only a large shift is clear."
        return self._finding("mix", "Mix", grade(top["shifted"]), message, remedy, blind, top)

    def _finding(
        self, id_: str, title: str, status: Any, message: str, remedy: str, blind: str, top: Any
    ) -> Finding:
        doubt = status != "pass"
        figures = {
            key: float(top[key]) for key in ("actual", "expected", "index", "p") if key in top
        }
        place = _place(top) if doubt and id_ in ("segments", "periods") else ""
        return Finding(
            id_,
            title,
            status,
            message,
            remedy * doubt,
            blind,
            figures["p"],
            self.limits,
            place=place,
            figures=figures,
        )

    def _gap(self, top: Any) -> str:
        """`Claims totals 212 where 131 was expected`."""
        spec, kind = self.spec, top["kind"]
        counted = kind in ("frequency", "proportion")
        column = (counted and spec.count) or spec.value
        per = 1 if kind in SUMMED else top["volume"]
        actual, expected = pair(top["actual"] / per, top["expected"] / per)
        actual = words.integer(top["actual"]) if counted else actual
        subject = f"capped {column}" if spec.cap and not counted else column
        subject = f"the log of {subject}" if top["logged"] else subject
        verb = "totals" if kind in SUMMED else "averages"
        actual += " per claim" * (kind == "severity")
        return f"{subject} {verb} {actual} where {expected} was expected"

    @staticmethod
    def _change(top: Any) -> str:
        actual, expected = top["actual"] / top["volume"], top["expected"] / top["volume"]
        return change(actual - expected, 0) if top["signed"] else change(actual, expected)


def _place(top: Any) -> str:
    """`Zone 3`; or for a run of classes, from the first's start to the last's end."""
    ends = top["first"].partition(" to ")[0], top["last"].rpartition(" to ")[2]
    label = top["first"] if top["first"] == top["last"] else " to ".join(ends)
    if top["variable"] == ESTIMATE:
        return f"the rows with an estimate of {label}"
    return words.named(top["variable"], label, always=True)
