import numpy as np
import pandas as pd
from passages import catalogue, said

from shoal import words


def test_page_one_states_the_cap_and_its_load():
    paid = np.r_[np.random.default_rng(0).permutation(np.linspace(100, 900, 19)), 2050]
    rows = pd.DataFrame({"g": list("ab") * 10, "paid": paid})
    found = catalogue(rows, group="g", value="paid", cap=1000)
    text = said(found, "summary")
    assert "capped at 1,000" in text
    assert f"load of {words.percent(found.analysis.estimates.load - 1)}" in text
    assert "capped at" not in said(catalogue(rows, group="g", value="paid"), "summary")
