"""The changes from a current tariff, row by row."""

import numpy as np
import pytest
from motor import policies
from passages import catalogue, said

ROWS = policies(3000)
KEYS = {"group": "Zone", "count": "Claims", "exposure": "Years", "expected": "Premium"}


def test_the_changes_follow_from_the_estimates_whatever_the_loading():
    rows = ROWS.assign(Premium=ROWS["Years"])
    made = catalogue(rows, **KEYS)
    impact, groups = made.analysis.impact, made.analysis.estimates.groups.set_index("group")
    rate = rows["Zone"].map(groups["estimate"])
    level = np.average(rate, weights=rows["Years"])
    change = rate / level - 1
    assert impact.overall == pytest.approx(level - 1)
    assert impact.quantiles["50"] == pytest.approx(change.median(), abs=2e-3)
    assert impact.bands["n"].sum() == len(rows)
    assert impact.bands["indicated"].sum() == pytest.approx(rows["Premium"].sum())
    text = said(made, "impact")
    assert f"{(change > 0.1).mean():.0%} of the rows rise by more than a tenth" in text
    assert "rises are for Zone West (+" in text and "falls are for Zone East (−" in text


def test_a_tariff_that_is_right_moves_no_one():
    sums = ROWS.groupby("Zone")[["Claims", "Years"]].transform("sum")
    made = catalogue(ROWS.assign(Premium=ROWS["Years"] * sums["Claims"] / sums["Years"]), **KEYS)
    assert "No row then moves by more than 5%" in said(made, "impact")
    assert made.item("fig-impact") is None
