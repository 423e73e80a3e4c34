import numpy as np
import pandas as pd
import pytest
from passages import catalogue, said


def test_open_claims_leave_premiums_whole_and_are_on_page_one():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({"g": rng.choice(list("abcde"), 5000), "e": 1.0})
    rows["n"] = rng.poisson(0.4, len(rows))
    blank = (rows.n > 0) & (rows.index % 5 < 2)
    rows["x"] = np.where(blank, np.nan, rng.gamma(4 * rows.n, 250))
    made = catalogue(rows, group="g", value="x", count="n", exposure="e")
    total = made.analysis.estimates.total
    assert total["actual"] == pytest.approx(1000 * rows.n.sum(), rel=0.06)
    assert total["fitted"] == pytest.approx(total["actual"], rel=0.03)
    without, every = rows.n[blank].sum(), rows.n.sum()
    share = f"{without:,} of the {every:,} claims ({without / every:.0%})"
    assert share in said(made, "summary")
    assert "each claim with no amount stands at the average" in said(made, "data")


def test_page_one_names_a_code_and_rows_with_no_label_but_no_filtered_row():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({"g": list("abcde") * 20, "x": rng.normal(50, 5, 100), "ok": "yes"})
    rows.loc[:5, "x"], rows.loc[80:, "g"] = -99, None
    verdict = said(catalogue(rows, group="g", value="x"), "summary")
    assert "x is −99 in six rows" in verdict and "--missing -99" in verdict
    assert "g is blank in 20 rows" in verdict
    rows.loc[:5, "ok"] = "no"
    made = catalogue(rows.dropna(), group="g", value="x", filter="ok = yes")
    assert "−99" not in said(made, "summary")
    assert made.item("tbl-excluded") is None and "tbl-excluded" not in said(made, "rows")
