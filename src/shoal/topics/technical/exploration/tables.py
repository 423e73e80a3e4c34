"""The groups' sample figures, and tests of normality on each scale."""

import numpy as np
import pandas as pd

from shoal import words
from shoal.content import Context, Table, item
from shoal.content.items import Tone
from shoal.explore.normality import LEVEL
from shoal.explore.rows import LISTED, LOG, RAW
from shoal.models.scales import Scale
from shoal.topics.common.columns import abridged_if_long, fixed
from shoal.topics.technical import helpers


def _heading(c: Context) -> str:
    return words.capital(helpers.unit(c))


def _frame(columns: list[tuple[str, object]]) -> pd.DataFrame:
    """A frame of these columns. A user's noun can repeat a heading, so a repeat gets a space."""
    named: dict[str, object] = {}
    for heading, values in columns:
        named[heading + " " * (heading in named)] = values
    return pd.DataFrame(named)


@item("tbl-sample", per_part=True, rates=True)
def sample(c: Context) -> Table:
    """Size, mean and spread of each group, as observed."""
    rows = helpers.explored(c)
    strata = rows.strata if len(rows.strata) <= LISTED else rows.largest(LISTED)
    n, volume, mean, variance = np.array([(s.n, s.volume, s.mean, s.variance) for s in strata]).T
    columns = [
        (_heading(c), [s.label for s in strata]),
        (words.capital(c.nouns.rows), n.astype(int)),
    ]
    note = ""
    if c.part.observations.weighted and c.kind != "known-se":
        columns.append((c.volume or "Volume", volume))
    if rows.amounts:
        sd = variance**0.5 * c.per
        columns += [("Mean", mean * c.per), ("SD", sd), ("Variance", variance * c.per**2)]
        if c.part.observations.weighted:
            note = "Means are weighted. The SD and variance are those of a row of average weight."
    elif c.kind == "known-se":
        columns += [("Mean", mean), ("Standard error", volume**-0.5)]
    else:
        columns += [(words.capital(c.nouns.events), np.rint(mean * volume)), ("Rate", mean * c.per)]
    units = f" ({c.units})" if c.units else ""
    caption = f"Sample figures of {helpers.measure(c)}{units} by {helpers.unit(c)}."
    caption += helpers.largest_only(c, len(strata))
    return abridged_if_long(Table(_frame(columns), caption, note=note), volume)


def _normality(c: Context, scale: Scale) -> Table | None:
    rows = helpers.explored(c)
    if not rows.amounts or scale not in rows.scales or not rows.tested(scale):
        return None
    pairs = zip(rows.largest(LISTED), rows.normality(scale), strict=True)
    ordered = sorted(pairs, key=lambda pair: np.nan_to_num(pair[1].p, nan=2))
    tests = [test for _, test in ordered]
    tones: list[Tone | None] = [
        None if t.untested else "fail" if t.rejected else "pass" for t in tests
    ]
    verdicts = [
        f"Not tested: {t.untested}" if t.untested else "Rejected" if t.rejected else "Not rejected"
        for t in tests
    ]
    data = _frame(
        [
            (_heading(c), [stratum.label for stratum, _ in ordered]),
            (words.capital(c.nouns.rows), [len(stratum.rows) for stratum, _ in ordered]),
            ("W", [test.statistic for test in tests]),
            ("p-value", [test.p for test in tests]),
            (f"Normality at {LEVEL:.0%}", verdicts),
        ]
    )
    what = f"{'the residuals of ' * rows.adjusted}{scale if scale.log else helpers.measure(c)}"
    return Table(
        data,
        f"Shapiro–Wilk tests of {what}, worst first.{helpers.rows_shown(c, len(tests))}",
        formats={"W": fixed(3), "p-value": words.p_value},
        tones={str(data.columns[-1]): tones},
        abridged=True,
    )


@item("tbl-normality", per_part=True)
def normality(c: Context) -> Table | None:
    """Shapiro–Wilk tests on the data's scale."""
    return _normality(c, RAW)


@item("tbl-normality-log", per_part=True)
def normality_log(c: Context) -> Table | None:
    """Shapiro–Wilk tests of ln x, where every value is positive."""
    return _normality(c, LOG)


@item("tbl-normality-shifted", per_part=True)
def normality_shifted(c: Context) -> Table | None:
    """Shapiro–Wilk tests of the shifted log, where one was asked for."""
    return _normality(c, c.part.requested.likelihood.scale) if helpers.explored(c).shifts else None


@item("tbl-shifts", per_part=True)
def shifts(c: Context) -> Table | None:
    """How the verdicts depend on the shift."""
    rows, asked = helpers.explored(c), c.part.requested.likelihood.scale
    if not (rows.shifts and rows.tested(asked)):
        return None
    rejected = [rows.rejected(scale) for scale in rows.shifts]
    data = pd.DataFrame(
        {
            "Transform": [f"{scale}{', as fitted' * (scale == asked)}" for scale in rows.shifts],
            "Rejections": [len(labels) for labels in rejected],
            "Normality rejected for": [words.listing(labels, 4) or "None" for labels in rejected],
        }
    )
    return Table(data, "The Shapiro–Wilk verdicts under other shifts.", brief=True)
