import re

import numpy as np
import pandas as pd
import pytest
from passages import catalogue, said

PAID = np.random.default_rng(0).gamma(4, 250, 200)
SETTINGS = {"group": "Region", "value": "Paid", "family": "means", "units": "£"}


def claims(largest):
    return pd.DataFrame({"Region": list("ABCDE") * 40, "Paid": [largest, *PAID[1:]]})


def test_ordinary_claims_raise_no_remark():
    assert said(catalogue(claims(2000), **SETTINGS), "cap") == ""


def test_one_dominant_claim_is_named_on_page_one():
    made = catalogue(claims(60_000), **SETTINGS)
    assert "£60,000" in said(made, "cap")
    assert "region A" in said(made, "summary")


def test_the_load_is_the_excess_over_the_capped_total():
    text = said(made := catalogue(claims(60_000), cap=10_000, **SETTINGS), "cap")
    assert "1 of the 200 claims and removes £50,000" in text
    load = float(re.search(r"a load of ([\d.]+)% in all", text)[1]) / 100
    assert load == pytest.approx(made.analysis.estimates.load - 1, abs=1e-3)
    assert load == pytest.approx(50_000 / (10_000 + PAID[1:].sum()), rel=0.25)
