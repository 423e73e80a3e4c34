import numpy as np
import pandas as pd
from passages import catalogue, said


def test_page_one_states_the_cap_and_its_load():
    paid = np.r_[np.random.default_rng(0).permutation(np.linspace(100, 900, 19)), 2050]
    rows = pd.DataFrame({"g": list("ab") * 10, "paid": paid})
    text = said(catalogue(rows, group="g", value="paid", cap=1000), "summary")
    assert "capped at 1,000" in text
    assert "load of 10%" in text or "load of 10.0%" in text
    assert "capped at" not in said(catalogue(rows, group="g", value="paid"), "summary")
