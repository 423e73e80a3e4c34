"""More combinations than can be listed, with the limits lowered to suit a small portfolio."""

import numpy as np
import pytest
from motor import policies
from passages import catalogue, plain, woven

from shoal.analysis import remainder
from shoal.errors import ShoalError

FACTORS = {"group": ["Zone", "Use", "Fuel", "Age"], "bands": {"Age": [25, 35, 50]}}
PREMIUM = FACTORS | {"value": "Paid", "count": "Claims", "exposure": "Years", "cap": 5000}


@pytest.fixture
def few_listed(monkeypatch):
    monkeypatch.setattr(remainder, "MAX_GROUPS", 20)
    monkeypatch.setattr(remainder, "LISTED", 10)


@pytest.mark.slow
def test_the_listed_groups_and_the_levels_are_as_if_all_were_listed(request):
    rows = policies().query("Claims <= 1")
    settings = PREMIUM | {"interactions": "none"}
    whole = catalogue(rows, **settings).analysis.estimates
    request.getfixturevalue("few_listed")
    short = catalogue(rows, **settings).analysis.estimates
    every, listed = (found.groups.set_index("group") for found in (whole, short))
    assert list(listed.index[:-1]) == [x for x in every.index if x in every.volume.nlargest(10)]
    assert listed.index[-1] == "(all other combinations)" and listed.n.sum() == len(rows)
    assert np.allclose(listed.estimate[:-1], every.estimate[listed.index[:-1]], rtol=0.03)
    assert short.total == pytest.approx(whole.total, rel=0.02)
    assert np.allclose(short.rating.actual, whole.rating.actual)
    assert np.allclose(short.rating.fitted, whole.rating.fitted, rtol=0.05)
    assert np.allclose(short.rating.relativity, whole.rating.relativity, rtol=0.05)


@pytest.mark.slow
def test_the_checks_and_documents_cover_every_level_and_say_what_is_listed(few_listed):
    rows = policies().assign(Year=np.arange(4000) % 5 + 2020)
    settings = FACTORS | {"count": "Claims", "exposure": "Years", "time": "Year"}
    made = catalogue(rows, validation="standard", **settings)
    assert made.analysis.verdict != "fail"
    for job in ("rating", "article"):
        text = plain(woven(made, job))
        assert f"pool holds {made.analysis.observations.detailed.n_groups} cells" in text
        assert "The largest, cell (all other" not in text
        assert "10 largest of the" in text and "Isles" in set(made.analysis.estimates.rating.level)
    with pytest.raises(ShoalError, match="--suppress takes up to 20"):
        catalogue(rows, suppress=5, **settings)
